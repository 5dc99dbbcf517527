// Finds a table's cells from the index of separators: one at a time, or a whole column of a batch.
import { Bytes, LINE_FEED, QUOTE, RETURN } from '../bytes';
import { SLICE_BYTES } from './positions';

export const CRLF: u16 = ((<u16>LINE_FEED) << 8) | RETURN;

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
    return load<u8>(start) === QUOTE && ((load<u8>(end - 1) ^ QUOTE) | <u32>(end - start < 2)) === 0;
  }

  @inline static isEmpty(cell: usize): bool {
    const length = Cell.end(cell) - Cell.start(cell);
    return length === 0 || (length === 2 && Cell.isQuoted(Cell.start(cell), Cell.end(cell)));
  }
}

/** Where the last cell of each row ends, which is before a carriage return. */
export const ROW_ENDS = memory.data(SLICE_BYTES * 4 + 1024, 64);
/** The first cell of each row. The others follow it in the index. */
export const FIRST_CELLS = memory.data(SLICE_BYTES * 4 + 1024, 64);

/** The rows of a slice that hold a key. */
export class TableRow {
  /** The first of them in the batch. */
  static batchStart: u32;

  @inline static firstCell(row: u32): usize {
    return load<usize>(row << 2, FIRST_CELLS);
  }

  @inline static setFirstCell(row: u32, cell: usize): void {
    store<usize>(row << 2, cell, FIRST_CELLS);
  }
}

/** Writes where each row's cell in a column starts and ends, as two lists of 32-bit addresses. */
export function gatherColumn(column: u32, isLast: bool, rows: u32, starts: usize, ends: usize): void {
  const minusOne = Bytes.splat(0xff);
  const offset: usize = column << 2;
  let row = FIRST_CELLS + (TableRow.batchStart << 2);
  for (let at: usize = 0; at < rows << 2; at += 16, row += 16) {
    const left = v128.load64_lane(
      load<usize>(row, 4) + offset,
      v128.load64_zero(load<usize>(row) + offset),
      1,
    );
    const right = v128.load64_lane(
      load<usize>(row, 12) + offset,
      v128.load64_zero(load<usize>(row, 8) + offset),
      1,
    );
    v128.store(starts + at, i32x4.sub(i32x4.shuffle(left, right, 0, 2, 4, 6), minusOne));
    v128.store(ends + at, i32x4.shuffle(left, right, 1, 3, 5, 7));
  }
  if (isLast) memory.copy(ends, ROW_ENDS + (TableRow.batchStart << 2), rows << 2);
  // Columns are read four rows at a time, so the first cell is repeated past the end.
  for (let at: usize = rows << 2; at % 16 !== 0; at += 4) {
    store<u32>(starts + at, load<u32>(starts));
    store<u32>(ends + at, load<u32>(ends));
  }
}

/** Narrows each of the listed cells that is in quotes to what lies between them, up to a multiple of four rows. */
export function stripQuotes(rows: u32, starts: usize, ends: usize): void {
  for (const last = starts + (((rows + 3) & ~3) << 2); starts < last; starts += 4, ends += 4) {
    const start = load<usize>(starts);
    // In most columns no cell has a quote, and its end need not be loaded.
    if (load<u8>(start) !== QUOTE) continue;
    const end = load<usize>(ends);
    if (!Cell.isQuoted(start, end)) continue;
    store<usize>(starts, start + 1);
    store<usize>(ends, end - 1);
  }
}
