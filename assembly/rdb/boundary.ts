// Nothing marks where a record starts. But a walk from any other place soon fails, or else falls into step
// with the true records, so one that gets through several keys has most likely ended between two.
import { WINDOW } from '../window';
import { tryKeys } from './walker';
import { Cursor } from './wire/cursor';

const CONVINCING_KEYS: u32 = 8;
/** Where no record starts within this, the keys are too far apart for that many to be in the window. */
const SEARCHED_BYTES: u32 = 256 << 10;
/** A false walk inside a huge collection can go far, so all of them together may cover only this much. */
const MOST_WALKED_BYTES: usize = 32 << 20;

/** A likely boundary between two keys in the window's first `length` bytes, or 0. */
export function guessBoundary(length: u32): u32 {
  const end = WINDOW + length;
  const searchEnd = WINDOW + min(length, SEARCHED_BYTES);
  for (let start = WINDOW, walked: usize = 0; start < searchEnd && walked < MOST_WALKED_BYTES; start++) {
    if (tryKeys(start, end, CONVINCING_KEYS)) return <u32>(Cursor.committed - WINDOW);
    walked += Cursor.committed - start;
  }
  return 0;
}
