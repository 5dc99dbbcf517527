import { Bytes, SPACE, TAB, ZERO } from '../bytes';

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
