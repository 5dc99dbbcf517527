// Servers turn text into integers and back, both in memory and in a snapshot.
import { MINUS, ZERO } from '../../bytes';

const LETTER_BITS: u32 = 0xc0;
const MAX_DIGITS: usize = 19;

export class Decimal {
  /** What `parse` last accepted. */
  static value: i64 = 0;

  /** Whether the text is a 64-bit integer written the one way a server would write it. */
  @inline static parse(start: usize, length: u64): bool {
    if (length - 1 > MAX_DIGITS) return false;
    // This rules out most other text, hexadecimal included, with one branch. The first byte may be a sign.
    const last = start + usize(length) - 1;
    const letters = (load<u8>(start) | load<u8>(last) | load<u8>((start + last) >> 1)) & LETTER_BITS;
    if (letters !== 0) return false;
    return Decimal.parseDigits(start, start + usize(length));
  }

  @inline static lengthOf(value: i32): u32 {
    const magnitude = u64(abs(i64(value))) | 1;
    // 1233 / 4096 is just under log10(2), so this is the number of digits or one fewer.
    const digits = (u32(64 - clz(magnitude)) * 1233) >> 12;
    return digits + u32(magnitude >= load<u64>(POWERS_OF_TEN + (digits << 3))) + u32(value < 0);
  }

  static write(value: i32, start: usize, end: usize): void {
    let magnitude = u32(abs(value));
    for (; end > start; magnitude /= 10) store<u8>(--end, ZERO + (magnitude % 10));
    if (value < 0) store<u8>(start, MINUS);
  }

  private static parseDigits(start: usize, end: usize): bool {
    const negative = load<u8>(start) === MINUS;
    const first = start + usize(negative);
    if (first === end || end - first > MAX_DIGITS) return false;
    if (load<u8>(first) === ZERO && end - start > 1) return false;
    let magnitude: u64 = 0;
    for (let at = first; at < end; at++) {
      const digit = u32(load<u8>(at)) - ZERO;
      if (digit > 9) return false;
      magnitude = magnitude * 10 + digit;
    }
    Decimal.value = negative ? -i64(magnitude) : i64(magnitude);
    return magnitude <= u64(i64.MAX_VALUE) + u64(negative);
  }
}

const POWERS_OF_TEN = memory.data<u64>([
  1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000, 10_000_000_000,
]);
