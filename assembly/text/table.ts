// The scanner of tables: RFC 4180, and the reports of RDB tools. That of lists (list.ts) has the same steps.
//
// A scanner works through the window a slice at a time. It first lists where the slice's line feeds
// (positions.ts) or separators (separators.ts) are. From that index it fills a batch with the places of the
// keys, and for a table with the other columns too (cells.ts, columns.ts). Keys stay where they were read
// unless quotes or escapes must be undone (decode.ts). keys.ts then hands the batch to the tally. A scanner
// returns how many bytes of whole records it took, and leaves faults and counts for the host in outcome.ts.
import { BATCH_CAPACITY, Quoting, TextFault } from '../../src/kernel/contract';
import { Bytes, LINE_FEED, QUOTE } from '../bytes';
import { skipBlanks } from '../cells/digits';
import { Batch, KEY_END, KEY_START } from '../tally/batch';
import { WINDOW } from '../window';
import { Cell, gatherColumn, ROW_ENDS, stripQuotes, TableRow } from './cells';
import { readFactColumns } from './columns';
import { undoubleQuotes } from './decode';
import { isHeader, setHeaderLength } from './header';
import { beginKeys, takeKeys } from './keys';
import { fault, refuse, resetOutcome, setScannedLines } from './outcome';
import { arePlainRows, opensWithZeros } from './plain-rows';
import { countLines, MAX_POSITIONS, POSITIONS, sealText, SLICE_BYTES } from './positions';
import {
  indexSeparators,
  sliceHasDoubledQuotes,
  sliceHasQuotedLineFeed,
  sliceHasQuotes,
  sliceRows,
  textAfterQuote,
} from './separators';

let delimiter: u8;
let columnCount: u32;
let keyColumn: u32;
let quoting: i32;

/** The first cell of the next row in the slice, and how many rows came before it. */
let nextRow: usize;
let rowsTaken: u32;

export function beginTable(
  delimiterByte: u8,
  columns: u32,
  key: u32,
  quotes: i32,
  headerBytes: u32,
  unescape: bool,
): void {
  delimiter = delimiterByte;
  columnCount = columns;
  keyColumn = key;
  quoting = quotes;
  setHeaderLength(headerBytes);
  beginKeys(unescape);
  resetOutcome();
}

/** Scans the window's whole rows that start before `stop`, and returns how many bytes those were. */
export function scanTable(length: u32, stop: u32): u32 {
  const end = WINDOW + length;
  const limit = WINDOW + min(stop, length);
  sealText(end);
  let start = WINDOW;
  let lines: u32 = 0;
  while (start < limit && fault === TextFault.None) {
    const listEnd = indexSeparators(start, end, delimiter, quoting === Quoting.Rfc4180);
    if (sliceRows === 0) {
      if (textAfterQuote !== 0) refuse(TextFault.TextAfterQuote, start, start);
      if (listEnd >= POSITIONS + MAX_POSITIONS * 4) refuse(TextFault.TooManyCells, start, start);
      break;
    }
    scanSlice(start, listEnd, limit);
    lines += sliceHasQuotedLineFeed ? countLines(start, Cell.start(nextRow)) : rowsTaken;
    start = Cell.start(nextRow);
  }
  setScannedLines(lines);
  return <u32>(start - WINDOW);
}

/** Tallies the slice's rows that start before `limit`, and moves `nextRow` past them. */
function scanSlice(start: usize, listEnd: usize, limit: usize): void {
  let last = listEnd - 4;
  while (load<u8>(load<usize>(last)) !== LINE_FEED) last -= 4;
  const plainRows = load<usize>(last) < limit && textAfterQuote === 0 ? takePlainRows(last) : 0;
  const keyRows = plainRows > 0 ? plainRows : takeEachRow(limit);
  for (let first: u32 = 0; first < keyRows; first += BATCH_CAPACITY) {
    const rows = min(keyRows - first, BATCH_CAPACITY);
    TableRow.batchStart = first;
    gatherColumn(keyColumn, keyColumn === columnCount - 1, rows, KEY_START, KEY_END);
    if (sliceHasQuotes) unquoteKeys(rows);
    readFactColumns(rows, columnCount - 1, plainRows > 0 && opensWithZeros);
    takeKeys(rows, start, Cell.start(nextRow));
  }
}

/** Rows with another number of cells than the table has: for each, its number and its last separator. */
const ODD_ROWS = memory.data(SLICE_BYTES * 8, 64);

/** Looks closely only at the rows that are not of the table's width. Returns how many hold a key, or 0 if it cannot tell. */
function takePlainRows(sliceEnd: usize): u32 {
  const width = columnCount << 2;
  let keyRows: u32 = 0;
  let blankRows: u32 = 0;
  let oddEnd = ODD_ROWS;
  for (let first = POSITIONS - 4, last = first; first < sliceEnd; first = last) {
    last = first + width;
    if (last > sliceEnd || load<u8>(load<usize>(last)) !== LINE_FEED) {
      last = lineFeedAfter(first);
      if (holdsNothing(first, last)) {
        blankRows++;
        continue;
      }
      store<u32>(oddEnd, keyRows);
      store<usize>(oddEnd, last, 4);
      oddEnd += 8;
    }
    TableRow.setFirstCell(keyRows, first);
    store<u32>(keyRows++ << 2, load<u32>(last), ROW_ENDS);
  }
  // With as many rows as line feeds, none of those lies inside a row.
  if (keyRows === 0 || keyRows + blankRows !== sliceRows) return 0;
  if (!arePlainRows(keyRows, sliceHasQuotes ? columnCount * 3 : columnCount, delimiter)) return 0;
  nextRow = sliceEnd;
  rowsTaken = sliceRows;
  for (let odd = ODD_ROWS; odd < oddEnd; odd += 8) {
    const row = load<u32>(odd);
    if (!regularize(TableRow.firstCell(row), load<usize>(odd, 4))) return row;
    setRow(row, TableRow.firstCell(row));
  }
  return keyRows;
}

/** Returns how many of the rows hold a key. */
function takeEachRow(limit: usize): u32 {
  let keyRows: u32 = 0;
  nextRow = POSITIONS - 4;
  for (rowsTaken = 0; rowsTaken < sliceRows && Cell.start(nextRow) < limit; rowsTaken++) {
    const first = nextRow;
    const last = (nextRow = lineFeedAfter(first));
    const start = Cell.start(first);
    const end = Cell.end(last - 4);
    // From the row's start, since a quote left open there is the likely cause.
    if (textAfterQuote >= start && textAfterQuote <= end) refuse(TextFault.TextAfterQuote, start, end);
    if (holdsNothing(first, last) || isHeader(start, end)) continue;
    if (last - first === columnCount << 2 || regularize(first, last)) setRow(keyRows++, first);
  }
  return keyRows;
}

function lineFeedAfter(cell: usize): usize {
  do cell += 4;
  while (load<u8>(load<usize>(cell)) !== LINE_FEED);
  return cell;
}

function setRow(row: u32, first: usize): void {
  TableRow.setFirstCell(row, first);
  store<u32>(row << 2, Cell.end(first + ((columnCount - 1) << 2)), ROW_ENDS);
}

/** For a row with another number of cells than the table has: refuses it, unless it can be read as one of that width. */
function regularize(first: usize, last: usize): bool {
  const start = Cell.start(first);
  const end = Cell.end(last - 4);
  const surplus = first + (columnCount << 2);
  if (last > surplus) {
    if (quoting !== Quoting.Rfc4180 && widenKey(first, last)) return true;
    // Delimiters that trail a row are harmless, unless they could belong to the key.
    if (keyColumn < columnCount - 1 && areEmpty(surplus, last)) return true;
  }
  refuse(last < surplus ? TextFault.TooFewCells : TextFault.TooManyCells, start, end);
  return false;
}

/** Counts the cells after the key from the row's end, and rewrites the index so that the key takes the rest. */
function widenKey(first: usize, last: usize): bool {
  const keyCell = first + (keyColumn << 2);
  let kept = last;
  let cell = last - 4;
  for (let column = columnCount - 1; column > keyColumn; column--, cell -= 4) {
    // redis-rdb-cli and spreadsheets quote a size that holds commas.
    if (load<u8>(Cell.end(cell) - 1) === QUOTE) {
      while (cell > keyCell && load<u8>(Cell.start(cell)) !== QUOTE) cell -= 4;
    }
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
function holdsNothing(first: usize, last: usize): bool {
  const end = Cell.end(last - 4);
  if (last - first !== columnCount << 2)
    return areEmpty(first, last) || skipBlanks(Cell.start(first), end) === end;
  return columnCount === 1 ? end === Cell.start(first) : areEmpty(first, last);
}

function unquoteKeys(rows: u32): void {
  const nothingToUndo = quoting === Quoting.RdbCli || (quoting === Quoting.Rfc4180 && !sliceHasDoubledQuotes);
  if (nothingToUndo) return stripQuotes(rows, KEY_START, KEY_END);
  for (let row: u32 = 0; row < rows; row++) {
    const start = Batch.keyStart(row);
    const end = Batch.keyEnd(row);
    if (!Cell.isQuoted(start, end)) continue;
    Batch.setKey(row, start + 1, end - 1);
    if (Bytes.find(start + 1, end - 1, QUOTE) === end - 1) continue;
    if (!undoubleQuotes(row)) Batch.setKey(row, start, end);
  }
}
