// The cells of the rows in the batch, as places in the index of separators.
import { LINE_FEED, QUOTE, RETURN } from '../bytes';
import { BATCH_CAPACITY } from '../tally/batch';

const ROWS = memory.data(BATCH_CAPACITY * 4, 64);
const CRLF: u16 = ((<u16>LINE_FEED) << 8) | RETURN;

/** A cell is the address in the index of the separator in front of it. */
export class Cell {
  @inline static setFirst(row: u32, cell: usize): void {
    store<u32>(row << 2, cell, ROWS);
  }

  @inline static at(row: u32, column: u32): usize {
    return load<u32>(row << 2, ROWS) + (column << 2);
  }

  @inline static start(cell: usize): usize {
    return load<u32>(cell) + 1;
  }

  @inline static end(cell: usize): usize {
    const separator: usize = load<u32>(cell, 4);
    return separator - <usize>(load<u16>(separator - 1) === CRLF);
  }

  /** 1 if the text begins and ends with a quote, else 0. */
  @inline static quoteWidth(start: usize, end: usize): usize {
    return (
      <usize>(load<u8>(start) === QUOTE) & <usize>(load<u8>(end - 1) === QUOTE) & <usize>(end - start >= 2)
    );
  }

  @inline static isEmpty(cell: usize): bool {
    return Cell.end(cell) - Cell.start(cell) === 2 * Cell.quoteWidth(Cell.start(cell), Cell.end(cell));
  }
}
