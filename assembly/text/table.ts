// Delimited tables: RFC 4180, and the report of redis-rdb-tools, which quotes nothing.
import { Bytes, QUOTE } from '../bytes';
import { skipBlanks } from '../cells/digits';
import { Batch, BATCH_CAPACITY, PADDING } from '../tally/batch';
import { WINDOW } from '../window';
import { Cell } from './cells';
import { bytesColumn, NO_COLUMN, readFactColumns } from './columns';
import { undoubleQuotes } from './decode';
import { setUnescaping, tallyKeys } from './keys';
import { fault, Fault, refuse, resetOutcome, setScannedLines } from './outcome';
import { countLines, POSITIONS, sealText } from './positions';
import {
  checkQuotes,
  indexRows,
  ROW_ENDS,
  sliceHasQuotedLineFeed,
  sliceHasQuotes,
  sliceOverflowed,
} from './separators';

export const HEADER_CAPACITY: u32 = 65536;
/** The host writes the header line here, so that its repeats can be skipped. */
export const HEADER = memory.data(HEADER_CAPACITY + PADDING, 64);

const BYTE_ORDER_MARK: u32 = 0xbfbbef;

let delimiter: u8;
let columnCount: u32;
let keyColumn: u32;
let quotesNothing: bool;
let headerLength: u32;

export function beginTable(
  delimiterByte: u8,
  columns: u32,
  key: u32,
  unquoted: bool,
  headerBytes: u32,
  unescape: bool,
): void {
  delimiter = delimiterByte;
  columnCount = columns;
  keyColumn = key;
  quotesNothing = unquoted;
  headerLength = headerBytes;
  setUnescaping(unescape);
  resetOutcome();
}

/** Scans the window's whole rows that start before `stop`, and returns how many bytes those were. */
export function scanTable(length: u32, stop: u32): u32 {
  const end = WINDOW + length;
  const limit = WINDOW + min(stop, length);
  sealText(end);
  let start = WINDOW;
  let lines: u32 = 0;
  while (start < limit && fault === Fault.None) {
    store<u32>(POSITIONS - 4, start - 1);
    store<u32>(ROW_ENDS - 4, POSITIONS - 4);
    let listEnd = indexRows(start, end, delimiter, !quotesNothing);
    if (sliceOverflowed) refuse(Fault.TooManyCells, start, start);
    while (listEnd > ROW_ENDS && Cell.start(load<u32>(listEnd - 8)) >= limit) listEnd -= 4;
    const next = Cell.start(load<u32>(listEnd - 4));
    checkQuotes(listEnd, next === start ? end : next);
    if (next === start) break;
    for (let list = ROW_ENDS; list < listEnd; list += BATCH_CAPACITY * 4) {
      const rows = takeRows(list, min(list + BATCH_CAPACITY * 4, listEnd));
      readFactColumns(rows, sliceHasQuotes);
      if (sliceHasQuotes) unquoteKeys(rows);
      tallyKeys(rows, start, next);
    }
    lines += sliceHasQuotedLineFeed ? countLines(start, next) : <u32>(listEnd - ROW_ENDS) >> 2;
    start = next;
  }
  setScannedLines(lines);
  return <u32>(start - WINDOW);
}

/** Puts the rows that hold a key into the batch, and returns their number. */
function takeRows(list: usize, listEnd: usize): u32 {
  const rowWidth = columnCount << 2;
  const keyOffset = keyColumn << 2;
  const headerStart = load<u16>(HEADER);
  let rows: u32 = 0;
  for (; list < listEnd; list += 4) {
    const first = load<usize>(list - 4);
    const last = load<usize>(list);
    if (last - first !== rowWidth && !regularize(first, last)) continue;
    const start = Cell.start(first + keyOffset);
    const end = Cell.end(first + keyOffset);
    const rowStart = load<u16>(Cell.start(first));
    const isSuspect =
      <u32>(end - start <= 2) | <u32>(rowStart === headerStart) | <u32>(rowStart === <u16>BYTE_ORDER_MARK);
    if (isSuspect && (isBlank(first, last) || isHeader(Cell.start(first), Cell.end(last - 4)))) continue;
    Cell.setFirst(rows, first);
    Batch.setKey(rows++, start, end);
  }
  return rows;
}

/** For a row with another number of cells than the table has: returns whether it still holds a key. */
function regularize(first: usize, last: usize): bool {
  const start = Cell.start(first);
  const end = Cell.end(last - 4);
  const surplus = first + (columnCount << 2);
  if (isBlank(first, last) || skipBlanks(start, end) === end) return false;
  if (last > surplus) {
    if (quotesNothing && widenKey(first, last)) return true;
    // Delimiters that trail a row are harmless, unless they could belong to the key.
    if (keyColumn < columnCount - 1 && areEmpty(surplus, last)) return true;
  }
  refuse(last < surplus ? Fault.TooFewCells : Fault.TooManyCells, start, end);
  return false;
}

/** Counts the cells after the key from the row's end, and rewrites the index so that the key takes the rest. */
function widenKey(first: usize, last: usize): bool {
  const keyCell = first + (keyColumn << 2);
  let kept = last;
  let cell = last - 4;
  for (let column = columnCount - 1; column > keyColumn; column--, cell -= 4) {
    // redis-rdb-cli quotes its sizes, and in some locales they hold a comma.
    if (load<u8>(Cell.end(cell) - 1) === QUOTE && load<u8>(Cell.start(cell)) !== QUOTE) cell -= 4;
    if (cell <= keyCell) return false;
    store<u32>((kept -= 4), load<u32>(cell));
  }
  for (let to = keyCell + 4; kept <= last; kept += 4, to += 4) store<u32>(to, load<u32>(kept));
  return true;
}

function areEmpty(first: usize, last: usize): bool {
  for (let cell = first; cell < last; cell += 4) if (!Cell.isEmpty(cell)) return false;
  return true;
}

/** In a table of one column, `""` is the empty key. */
function isBlank(first: usize, last: usize): bool {
  return columnCount === 1 && last === first + 4
    ? Cell.end(first) === Cell.start(first)
    : areEmpty(first, last);
}

/** Files that were joined bring their headers along, and their byte order marks. */
function isHeader(start: usize, end: usize): bool {
  if ((load<u32>(start) & 0xffffff) === BYTE_ORDER_MARK) start += 3;
  return headerLength > 0 && start + headerLength === end && Bytes.equal(start, HEADER, headerLength);
}

function unquoteKeys(rows: u32): void {
  for (let row: u32 = 0; row < rows; row++) {
    const start = Batch.keyStart(row);
    const end = Batch.keyEnd(row);
    if (load<u8>(start) !== QUOTE || !Cell.quoteWidth(start, end)) continue;
    Batch.setKey(row, start + 1, end - 1);
    if (Bytes.find(start + 1, end - 1, QUOTE) === end - 1) continue;
    // redis-rdb-cli, which also quotes its sizes, does not double the quotes inside a key.
    if (
      quotesNothing &&
      bytesColumn !== NO_COLUMN &&
      load<u8>(Cell.start(Cell.at(row, bytesColumn))) === QUOTE
    )
      continue;
    if (!undoubleQuotes(row)) Batch.setKey(row, start, end);
  }
}
