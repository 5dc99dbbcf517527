// Slow and plain, and sharing no code with the product.

export function bitwiseCrc16(bytes) {
  let crc = 0;
  for (const byte of bytes) {
    crc ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) crc = (crc & 0x8000 ? (crc << 1) ^ 0x1021 : crc << 1) & 0xffff;
  }
  return crc;
}

export function expectedTag(key) {
  return /^[^{]*\{([^}]+)\}/.exec(Buffer.from(key).toString('latin1'))?.[1];
}

export function expectedSlot(key) {
  const tag = expectedTag(key);
  return bitwiseCrc16(tag === undefined ? Buffer.from(key) : Buffer.from(tag, 'latin1')) % 16384;
}

/** Keys and bytes for each slot, from rows of `{ key, bytes }`. */
export function expectedHistogram(rows) {
  const histogram = { keys: Array(16384).fill(0), bytes: Array(16384).fill(0) };
  for (const { key, bytes = 0 } of rows) {
    const slot = expectedSlot(key);
    histogram.keys[slot] += 1;
    histogram.bytes[slot] += bytes;
  }
  return histogram;
}
