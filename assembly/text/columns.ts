// Reads a batch's facts from a table, one column at a time.
import { BATCH_CAPACITY, NO_COLUMN, TextFault } from '../../src/kernel/contract';
import { readExpiry } from '../cells/expiry';
import { AMBIGUOUS_SIZE, EMPTY_SIZE, readCount, SizeMemo, sizeScale } from '../cells/size';
import { readTypes } from '../cells/type';
import { readWholeNumbers } from '../cells/whole-numbers';
import { LISTED_BYTES, ROW_LIST, Rows } from '../rows';
import {
  Batch,
  BYTES,
  DATABASE,
  ELEMENTS,
  EXPIRES_AT,
  NO_EXPIRY,
  SERIALIZED_BYTES,
  UNKNOWN_EXPIRY,
} from '../tally/batch';
import { gatherColumn, stripQuotes } from './cells';
import { countEmptySize, refuse } from './outcome';
import { sliceHasQuotes } from './separators';

let bytesColumn: i32;
let serializedColumn: i32;
let typeColumn: i32;
let elementsColumn: i32;
let expiryColumn: i32;
let databaseColumn: i32;

// The cells of the column being read.
const STARTS = memory.data(BATCH_CAPACITY * 4, 64);
const ENDS = memory.data(BATCH_CAPACITY * 4, 64);

export function setFactColumns(
  bytes: i32,
  serialized: i32,
  type: i32,
  elements: i32,
  expiry: i32,
  database: i32,
): void {
  bytesColumn = bytes;
  serializedColumn = serialized;
  typeColumn = type;
  elementsColumn = elements;
  expiryColumn = expiry;
  databaseColumn = database;
  SizeMemo.forget();
}

export function readFactColumns(rows: u32, lastColumn: i32, opensWithZeros: bool): void {
  if (gather(bytesColumn, lastColumn, rows)) readNumbers(rows, BYTES);
  if (gather(serializedColumn, lastColumn, rows)) readNumbers(rows, SERIALIZED_BYTES);
  if (gather(elementsColumn, lastColumn, rows)) readNumbers(rows, ELEMENTS);
  if (databaseColumn === 0 && opensWithZeros) memory.fill(DATABASE, 0, rows << 3);
  else if (gather(databaseColumn, lastColumn, rows)) readNumbers(rows, DATABASE);
  if (gather(typeColumn, lastColumn, rows)) readTypes(STARTS, ENDS, rows);
  if (gather(expiryColumn, lastColumn, rows)) readExpiries(rows);
}

/** Finds a column's cells, inside their quotes. Returns false if the table has no such column. */
function gather(column: i32, lastColumn: i32, rows: u32): bool {
  if (column === NO_COLUMN) return false;
  gatherColumn(column, column === lastColumn, rows, STARTS, ENDS);
  if (sliceHasQuotes) stripQuotes(rows, STARTS, ENDS);
  return true;
}

function readNumbers(rows: u32, values: usize): void {
  const areSizes = values === BYTES;
  for (let row: u32 = 0; row < rows;) {
    if (!areSizes || sizeScale === 1) row = readWholeNumbers(STARTS, ENDS, row, rows, <u32>areSizes, values);
    for (const stop = min(row + 4, rows); row < stop; row++) {
      const start = load<usize>(row << 2, STARTS);
      const end = load<usize>(row << 2, ENDS);
      // The other numbers only describe a key, so there a cell that is none counts as 0.
      store<i64>(
        values + (row << 3),
        areSizes ? readSizeCell(start, end) : <i64>max<f64>(readCount(start, end), 0),
      );
    }
  }
}

function readSizeCell(start: usize, end: usize): i64 {
  const size = SizeMemo.read(start, end);
  if (size >= 0) return <i64>size;
  if (size === EMPTY_SIZE) countEmptySize();
  else refuse(size === AMBIGUOUS_SIZE ? TextFault.AmbiguousSize : TextFault.BadSize, start, end);
  return 0;
}

function readExpiries(rows: u32): void {
  const none = i64x2.splat(NO_EXPIRY);
  for (let at: usize = 0; at < rows << 3; at += 64) {
    v128.store(at, none, EXPIRES_AT);
    v128.store(at, none, EXPIRES_AT + 16);
    v128.store(at, none, EXPIRES_AT + 32);
    v128.store(at, none, EXPIRES_AT + 48);
  }
  const listEnd = Rows.longerThan(STARTS, ENDS, rows, 0);
  for (let list = ROW_LIST; list < listEnd; list += LISTED_BYTES) {
    const row = Rows.at(list);
    const start = load<usize>(row << 2, STARTS);
    const end = load<usize>(row << 2, ENDS);
    const expiresAt = inline.always(readExpiry(start, end));
    if (expiresAt === UNKNOWN_EXPIRY) refuse(TextFault.BadExpiry, start, end);
    Batch.setExpiresAt(row, expiresAt);
  }
}
