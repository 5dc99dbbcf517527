// Sizes such as `1.25 KiB` are slow to read, and a column repeats a few thousand of them.
import { KEEP_FIRST } from '../bytes';
import { readSize } from './size';

const MEMO_BITS: u64 = 12;
/** A cell holds the text, its length, and the size. */
const CELL_BYTES: u32 = 32;
const MEMO_BYTES: u32 = CELL_BYTES << u32(MEMO_BITS);
const MEMO = memory.data(MEMO_BYTES, 64);

let isUsed = false;

export class SizeMemo {
  /** As `readSize`. */
  @inline static read(start: usize, end: usize): f64 {
    const length = <u32>(end - start);
    if (length - 1 >= 16) return readSize(start, end);
    const text = v128.and(v128.load(start), v128.load(KEEP_FIRST - length));
    const mixed = <u64>(i64x2.extract_lane(text, 0) + i64x2.extract_lane(text, 1)) * 0x9e3779b97f4a7c15;
    const cell = <u32>(mixed >> (64 - MEMO_BITS)) * CELL_BYTES;
    if (v128.any_true(v128.xor(v128.load(cell, MEMO), text)) || load<u32>(cell, MEMO + 16) !== length) {
      v128.store(cell, text, MEMO);
      store<u32>(cell, length, MEMO + 16);
      store<f64>(cell, readSize(start, end), MEMO + 24);
      isUsed = true;
    }
    return load<f64>(cell, MEMO + 24);
  }

  /** Call it whenever the notation may change. */
  static forget(): void {
    if (isUsed) memory.fill(MEMO, 0, MEMO_BYTES);
    isUsed = false;
  }
}
