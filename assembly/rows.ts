// Lists of row numbers, made without a branch for each row: the processor cannot predict which rows are which.
import { BATCH_CAPACITY } from '../src/kernel/contract';
import { Places } from './places';

export const LISTED_BYTES: u32 = 2;

/** Room for one list. A pass is done with it before the next begins. */
export const ROW_LIST = memory.data(BATCH_CAPACITY * LISTED_BYTES + 64, 64);

export class Rows {
  @inline static at(list: usize): u32 {
    return load<u16>(list);
  }

  /** Returns the list's new end. */
  @inline static appendIf(listEnd: usize, row: u32, isListed: u32): usize {
    store<u16>(listEnd, row);
    return listEnd + isListed * LISTED_BYTES;
  }

  /** Appends those of the eight rows from `first` whose 16-bit lane is negative. */
  @inline static appendEight(listEnd: usize, first: u32, lanes: v128): usize {
    return Places.append8(listEnd, i16x8.bitmask(lanes), i16x8.splat(<i16>first));
  }

  /** Takes off what the last eight rows added beyond the end of the batch. */
  @inline static trim(listEnd: usize, rows: u32): usize {
    while (listEnd > ROW_LIST && Rows.at(listEnd - LISTED_BYTES) >= rows) listEnd -= LISTED_BYTES;
    return listEnd;
  }

  /** Lists the rows whose text is over `length` bytes long, from columns of 32-bit addresses. */
  @inline static longerThan(starts: usize, ends: usize, rows: u32, length: u32): usize {
    const lengths = i32x4.splat(length);
    let listEnd = ROW_LIST;
    for (let row: u32 = 0; row < rows; row += 8, starts += 32, ends += 32) {
      const left = i32x4.sub(i32x4.add(v128.load(starts), lengths), v128.load(ends));
      const right = i32x4.sub(i32x4.add(v128.load(starts, 16), lengths), v128.load(ends, 16));
      listEnd = Rows.appendEight(listEnd, row, i16x8.narrow_i32x4_s(left, right));
    }
    return Rows.trim(listEnd, rows);
  }

  /** Lists the rows in which a column of 64-bit numbers is above `bar`, or with `flip` set, is not. */
  @inline static above(column: usize, rows: u32, bar: i64, flip: bool = false): usize {
    const bars = i64x2.splat(bar);
    let listEnd = ROW_LIST;
    for (let row: u32 = 0; row < rows; row += 8, column += 64) {
      const lanes = i16x8.narrow_i32x4_s(Rows.fourAbove(column, bars), Rows.fourAbove(column + 32, bars));
      listEnd = Rows.appendEight(listEnd, row, flip ? v128.not(lanes) : lanes);
    }
    return Rows.trim(listEnd, rows);
  }

  /** As `above`, for numbers from 0 up of which a batch seldom has any that high. */
  @inline static seldomAbove(column: usize, rows: u32, bar: i64): usize {
    let bits = i64x2.splat(0);
    for (let at = column; at < column + (rows << 3); at += 128) {
      bits = v128.or(bits, v128.or(Rows.bitsOfEight(at), Rows.bitsOfEight(at + 64)));
    }
    const ceiling = i64x2.extract_lane(bits, 0) | i64x2.extract_lane(bits, 1);
    return ceiling > bar ? Rows.above(column, rows, bar) : ROW_LIST;
  }

  @inline private static fourAbove(at: usize, bars: v128): v128 {
    return i32x4.shuffle(i64x2.gt_s(v128.load(at), bars), i64x2.gt_s(v128.load(at, 16), bars), 0, 2, 4, 6);
  }

  @inline private static bitsOfEight(at: usize): v128 {
    return v128.or(v128.or(v128.load(at), v128.load(at, 16)), v128.or(v128.load(at, 32), v128.load(at, 48)));
  }
}
