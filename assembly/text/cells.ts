// Cells, as places in the index of separators, and a batch's cells a column at a time.
import { LINE_FEED, QUOTE, RETURN } from '../bytes';
import { SLICE_BYTES } from './positions';

const CRLF: u16 = ((<u16>LINE_FEED) << 8) | RETURN;

/** A cell is the address in the index of the separator in front of it. */
export class Cell {
  @inline static start(cell: usize): usize {
    return load<usize>(cell) + 1;
  }

  @inline static end(cell: usize): usize {
    const separator = load<usize>(cell, 4);
    return separator - <usize>(load<u16>(separator - 1) === CRLF);
  }

  @inline static isQuoted(start: usize, end: usize): bool {
    return load<u8>(start) === QUOTE && end - start >= 2 && load<u8>(end - 1) === QUOTE;
  }

  @inline static isEmpty(cell: usize): bool {
    const length = Cell.end(cell) - Cell.start(cell);
    return length === 0 || (length === 2 && Cell.isQuoted(Cell.start(cell), Cell.end(cell)));
  }
}

const FIRST_CELLS = memory.data(SLICE_BYTES * 4 + 1024, 64);
const ROW_ENDS = memory.data(SLICE_BYTES * 4 + 1024, 64);

/** The rows of a slice that hold a key. */
export class TableRow {
  /** The first of them in the batch. */
  static batchStart: u32;

  /** `end` is that of the row's last cell. */
  @inline static set(row: u32, firstCell: usize, end: usize): void {
    store<u32>(row << 2, firstCell, FIRST_CELLS);
    store<u32>(row << 2, end, ROW_ENDS);
  }

  /** Of a row in the batch. */
  @inline static cell(row: u32, column: u32): usize {
    return load<usize>((TableRow.batchStart + row) << 2, FIRST_CELLS) + (column << 2);
  }

  /** Columns are read four rows at a time, so a row is repeated past the end. */
  @inline static pad(rows: u32): void {
    v128.store(rows << 2, v128.load32_splat(FIRST_CELLS), FIRST_CELLS);
    v128.store(rows << 2, v128.load32_splat(ROW_ENDS), ROW_ENDS);
  }
}

/** Writes where each row's cell in a column starts and ends, as two lists of 32-bit addresses. */
export function gatherColumn(column: u32, isLast: bool, rows: u32, starts: usize, ends: usize): void {
  const offset = column << 2;
  const minusOne = i32x4.splat(-1);
  const first: usize = TableRow.batchStart << 2;
  const end = first + (rows << 2);
  starts -= first;
  ends -= first;
  for (let at = first; at < end; at += 16) {
    let left = v128.load64_zero(load<usize>(at, FIRST_CELLS) + offset);
    let right = v128.load64_zero(load<usize>(at, FIRST_CELLS + 8) + offset);
    left = v128.load64_lane(load<usize>(at, FIRST_CELLS + 4) + offset, left, 1);
    right = v128.load64_lane(load<usize>(at, FIRST_CELLS + 12) + offset, right, 1);
    v128.store(starts + at, i32x4.sub(i32x4.shuffle(left, right, 0, 2, 4, 6), minusOne));
    v128.store(ends + at, isLast ? v128.load(at, ROW_ENDS) : i32x4.shuffle(left, right, 1, 3, 5, 7));
  }
}
