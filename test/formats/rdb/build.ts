// Writes snapshots by hand, for forms that no current server writes. It shares no code with the product.

/** Numbers are bytes, strings are Latin-1, and arrays nest. */
export function bytes(...parts) {
  return Buffer.concat(
    parts
      .flat(Infinity)
      .map((part) => (typeof part === 'number' ? Buffer.of(part) : Buffer.from(part, 'latin1'))),
  );
}

export function littleEndian(value, width) {
  const buffer = Buffer.alloc(8);
  buffer.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)));
  return buffer.subarray(0, width);
}

export function length(value) {
  if (value < 64) return bytes(value);
  if (value < 16384) return bytes(0x40 | (value >> 8), value & 255);
  return value < 2 ** 32
    ? bytes(0x80, littleEndian(value, 4).reverse())
    : bytes(0x81, littleEndian(value, 8).reverse());
}

export const string = (content) => bytes(length(bytes(content).length), content);
export const integer = (value, width) => bytes(0xc0 + Math.log2(width), littleEndian(value, width));
export const aux = (name, value) => bytes(250, string(name), string(value));
export const record = (type, key, ...value) => bytes(type, string(key), value);

/** LZF that looks for matches at one distance only. */
export function compressed(content, distance = 1) {
  const plain = bytes(content);
  const tokens = [];
  for (let at = 0; at < plain.length;) {
    let run = 0;
    while (
      at >= distance &&
      run < 264 &&
      at + run < plain.length &&
      plain[at + run] === plain[at + run - distance]
    )
      run++;
    const high = (distance - 1) >> 8;
    if (run < 3) tokens.push(0, plain[at]);
    else tokens.push(...(run < 9 ? [((run - 2) << 5) | high] : [0xe0 | high, run - 9]), (distance - 1) & 255);
    at += run < 3 ? 1 : run;
  }
  return bytes(0xc3, length(tokens.length), length(plain.length), Buffer.from(tokens));
}

/** Entries are given already encoded. */
export function listpack(entries) {
  const body = bytes(entries);
  return bytes(littleEndian(body.length + 7, 4), littleEndian(Math.min(entries.length, 65535), 2), body, 255);
}

export function ziplist(entries) {
  const body = bytes(entries);
  const count = littleEndian(Math.min(entries.length, 65535), 2);
  return bytes(littleEndian(body.length + 11, 4), littleEndian(10, 4), count, body, 255);
}

export function zipmap(pairs) {
  const size = (text) => (text.length < 254 ? text.length : [254, littleEndian(text.length, 4)]);
  const body = pairs.map(([field, value]) => [size(field), field, size(value), 2, value, 0, 0]);
  return bytes(Math.min(pairs.length, 254), body, 255);
}

export function crc64(data) {
  let [high, low] = [0, 0];
  for (const byte of data) {
    low ^= byte;
    for (let bit = 0; bit < 8; bit++) {
      const mask = -(low & 1);
      low = ((low >>> 1) | (high << 31)) ^ (0xac4bc9b5 & mask);
      high = (high >>> 1) ^ (0x95ac9329 & mask);
    }
  }
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

export function snapshot(header, ...records) {
  const body = bytes(header, records, 255);
  return Number(header.slice(-3)) < 5 ? body : bytes(body, littleEndian(crc64(body), 8));
}

export const redis74 = (...records) => snapshot('REDIS0012', aux('redis-ver', '7.4.1'), records);
