import { Bytes, LOWER_CASE, SPACE, TAB, ZERO } from '../bytes';

export function skipDigits(start: usize, end: usize = usize.MAX_VALUE): usize {
  while (start < end && Bytes.isDigit(load<u8>(start))) start++;
  return start;
}

/** The value of any run of digits; exact up to 2^53. */
export function valueOfDigits(start: usize, end: usize): f64 {
  let value: f64 = 0;
  for (; start < end; start++) value = value * 10 + <f64>(load<u8>(start) - ZERO);
  return value;
}

/** Of the two hex digits at `at`; negative if either is none. */
export function hexValue(at: usize): i32 {
  return (hexDigit(load<u8>(at)) << 4) | hexDigit(load<u8>(at, 1));
}

function hexDigit(byte: u32): i32 {
  const letter = (byte | LOWER_CASE) - 0x61;
  return select<i32>(byte - ZERO, select<i32>(letter + 10, -1, letter < 6), Bytes.isDigit(byte));
}

export function skipBlanks(start: usize, end: usize): usize {
  while (start < end && (load<u8>(start) === SPACE || load<u8>(start) === TAB)) start++;
  return start;
}

export function trimBlanks(start: usize, end: usize): usize {
  while (end > start && (load<u8>(end - 1) === SPACE || load<u8>(end - 1) === TAB)) end--;
  return end;
}
