// Lists of row numbers, made without a branch for each row: the processor cannot predict which rows are which.

import { BATCH_CAPACITY } from './tally/batch';

/** Room for one list. A pass is done with it before the next begins. */
export const ROW_LIST = memory.data(BATCH_CAPACITY * 4 + 64, 64);

// For each four bits, the places of those that are set.
const PLACES = memory.data(16 * 16, 64);
for (let bits: u32 = 0; bits < 16; bits++) {
  for (let left = bits, at = bits << 4; left !== 0; left &= left - 1, at += 4)
    store<u32>(at, ctz(left), PLACES);
}

export class Rows {
  /** Appends those of the four rows from `first` whose bit is set, and returns the list's new end. */
  @inline static append(list: usize, first: u32, bits: u32): usize {
    v128.store(list, i32x4.add(v128.load(bits << 4, PLACES), i32x4.splat(first)));
    return list + (popcnt(bits) << 2);
  }

  /** Takes off what the last four rows added beyond the end of the batch. */
  @inline static trim(listEnd: usize, rows: u32): usize {
    while (listEnd > ROW_LIST && load<u32>(listEnd - 4) >= rows) listEnd -= 4;
    return listEnd;
  }

  /** Lists the rows in which a column of 64-bit numbers is above `bar`, or with `flip` set, is not. */
  @inline static above(column: usize, rows: u32, bar: i64, flip: bool = false): usize {
    const bars = i64x2.splat(bar);
    let listEnd = ROW_LIST;
    for (let row: u32 = 0; row < rows; row += 4, column += 32) {
      const left = i64x2.gt_s(v128.load(column), bars);
      const right = i64x2.gt_s(v128.load(column, 16), bars);
      listEnd = Rows.append(
        listEnd,
        row,
        i32x4.bitmask(i32x4.shuffle(left, right, 0, 2, 4, 6)) ^ (flip ? 15 : 0),
      );
    }
    return Rows.trim(listEnd, rows);
  }
}
