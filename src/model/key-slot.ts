// The pure TypeScript slot function: the benchmark's baseline, and the answer for single keys.
import { SLOT_COUNT } from './slots.ts';

const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

/** By the polynomial x^16 + x^12 + x^5 + 1. */
const CRC_TABLE = new Uint16Array(256).map((_, byte) => {
  const quotient = byte ^ (byte >> 4);
  return (quotient << 12) ^ (quotient << 5) ^ quotient;
});

/** CRC16/XMODEM. */
export function crc16(bytes: Uint8Array, start = 0, end = bytes.length): number {
  let crc = 0;
  for (let at = start; at < end; at++) crc = ((crc << 8) & 0xffff) ^ CRC_TABLE[(crc >> 8) ^ bytes[at]];
  return crc;
}

/** What lies between the first `{` and the first `}` after it, unless that is empty. */
export function hashTag(key: Uint8Array): Uint8Array | undefined {
  const open = key.indexOf(OPEN_BRACE);
  const close = open < 0 ? -1 : key.indexOf(CLOSE_BRACE, open + 1);
  return close > open + 1 ? key.subarray(open + 1, close) : undefined;
}

/** A string stands for its UTF-8 bytes. */
export function keySlot(key: Uint8Array | string): number {
  const bytes = typeof key === 'string' ? Buffer.from(key) : key;
  return crc16(hashTag(bytes) ?? bytes) % SLOT_COUNT;
}
