import { Bytes, SPACE, TAB, ZERO } from '../bytes';

const ZEROS: u64 = 0x3030303030303030;

/** Eight characters at a time, in one 64-bit word. */
export class Digits {
  /** The last `length` characters before `end` as digit values, the last in the top byte. */
  @inline static before(end: usize, length: u32): u64 {
    const ignored = <u64>(64 - 8 * length);
    return ((load<u64>(end - 8) ^ ZEROS) >> ignored) << ignored;
  }

  @inline static areValid(digits: u64): bool {
    return ((digits | (digits + 0x7676767676767676)) & 0x8080808080808080) === 0;
  }

  /** Each byte becomes the two-digit number that starts there. */
  @inline static pairs(digits: u64): u64 {
    return digits * 10 + (digits >> 8);
  }

  @inline static value(digits: u64): u64 {
    const fours = ((Digits.pairs(digits) & 0x00ff00ff00ff00ff) * ((100 << 16) + 1)) >> 16;
    return ((fours & 0x0000ffff0000ffff) * (((<u64>10000) << 32) + 1)) >> 32;
  }

  /** The value of one to eight plain digits, else -1. */
  @inline static read(start: usize, end: usize): i64 {
    const length = <u32>(end - start);
    const digits = Digits.before(end, length);
    if (length - 1 >= 8 || !Digits.areValid(digits)) return -1;
    return Digits.value(digits);
  }
}

export function skipDigits(start: usize, end: usize): usize {
  while (start < end && Bytes.isDigit(load<u8>(start))) start++;
  return start;
}

/** The value of any run of digits; exact up to 2^53. */
export function valueOfDigits(start: usize, end: usize): f64 {
  let value: f64 = 0;
  for (; start < end; start++) value = value * 10 + <f64>(load<u8>(start) - ZERO);
  return value;
}

export function skipBlanks(start: usize, end: usize): usize {
  while (start < end && (load<u8>(start) === SPACE || load<u8>(start) === TAB)) start++;
  return start;
}

export function trimBlanks(start: usize, end: usize): usize {
  while (end > start && (load<u8>(end - 1) === SPACE || load<u8>(end - 1) === TAB)) end--;
  return end;
}
