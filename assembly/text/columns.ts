// Reads a batch's facts from a table, one column at a time. Each loop is short, and has a quick way for plain
// cells in front of the general one.
import { Digits } from '../cells/digits';
import { readDuration, readInstant } from '../cells/instant';
import { AMBIGUOUS_SIZE, EMPTY_SIZE, readCount, readSize, sizeScale } from '../cells/size';
import { TypeMemo } from '../cells/type';
import { Batch, BATCH_CAPACITY, Fact, NO_EXPIRY, UNKNOWN_EXPIRY } from '../tally/batch';
import { now } from '../tally/expiry';
import { Cell } from './cells';
import { countEmptySize, Fault, refuse } from './outcome';

export const NO_COLUMN = -1;

export let bytesColumn: i32;
let serializedColumn: i32;
let typeColumn: i32;
let elementsColumn: i32;
let expiryColumn: i32;
let databaseColumn: i32;
let millisecondsPerUnit: i32;

const FILLED_ROWS = memory.data(BATCH_CAPACITY * 4, 64);

/** `timeLeftUnit` is the milliseconds in 1 of an expiry cell, or 0 if it holds an instant. */
export function setFactColumns(
  bytes: i32,
  serialized: i32,
  type: i32,
  elements: i32,
  expiry: i32,
  database: i32,
  timeLeftUnit: i32,
): void {
  bytesColumn = bytes;
  serializedColumn = serialized;
  typeColumn = type;
  elementsColumn = elements;
  expiryColumn = expiry;
  databaseColumn = database;
  millisecondsPerUnit = timeLeftUnit;
}

export function readFactColumns(rows: u32, mayBeQuoted: bool): void {
  if (bytesColumn !== NO_COLUMN) inline.always(readColumn(Fact.Bytes, bytesColumn, rows, mayBeQuoted));
  if (serializedColumn !== NO_COLUMN)
    inline.always(readColumn(Fact.SerializedBytes, serializedColumn, rows, mayBeQuoted));
  if (typeColumn !== NO_COLUMN) inline.always(readColumn(Fact.Type, typeColumn, rows, mayBeQuoted));
  if (elementsColumn !== NO_COLUMN)
    inline.always(readColumn(Fact.Elements, elementsColumn, rows, mayBeQuoted));
  if (databaseColumn !== NO_COLUMN)
    inline.always(readColumn(Fact.Database, databaseColumn, rows, mayBeQuoted));
  if (expiryColumn !== NO_COLUMN) readExpiries(rows, mayBeQuoted);
}

/** Inlined once for each fact, which leaves a loop with only that fact's branch. */
function readColumn(fact: Fact, column: u32, rows: u32, mayBeQuoted: bool): void {
  const isScaled = sizeScale !== 1;
  for (let row: u32 = 0; row < rows; row++) {
    const cell = Cell.at(row, column);
    let start = Cell.start(cell);
    let end = Cell.end(cell);
    if (mayBeQuoted) {
      const quote = Cell.quoteWidth(start, end);
      start += quote;
      end -= quote;
    }
    if (fact === Fact.Type) {
      Batch.setType(row, TypeMemo.read(start, end));
      continue;
    }
    let value = Digits.read(start, end);
    if (fact === Fact.Bytes) {
      if (value < 0 || isScaled) value = readSizeCell(start, end);
      Batch.setBytes(row, value);
      continue;
    }
    // These only describe a key, so a cell that is no number counts as 0.
    if (value < 0) value = start === end ? 0 : <i64>max<f64>(readCount(start, end), 0);
    if (fact === Fact.SerializedBytes) Batch.setSerializedBytes(row, value);
    else if (fact === Fact.Elements) Batch.setElements(row, value);
    else Batch.setDatabase(row, <u32>value);
  }
}

function readSizeCell(start: usize, end: usize): i64 {
  const size = readSize(start, end);
  if (size >= 0) return <i64>size;
  if (size === EMPTY_SIZE) countEmptySize();
  else refuse(size === AMBIGUOUS_SIZE ? Fault.AmbiguousSize : Fault.BadSize, start, end);
  return 0;
}

function readExpiries(rows: u32, mayBeQuoted: bool): void {
  const column = expiryColumn;
  let filled: u32 = 0;
  for (let row: u32 = 0; row < rows; row++) {
    const cell = Cell.at(row, column);
    Batch.setExpiresAt(row, NO_EXPIRY);
    store<u32>(filled << 2, row, FILLED_ROWS);
    filled += <u32>(mayBeQuoted ? !Cell.isEmpty(cell) : Cell.end(cell) > Cell.start(cell));
  }
  for (let index: u32 = 0; index < filled; index++) {
    const row = load<u32>(index << 2, FILLED_ROWS);
    const cell = Cell.at(row, column);
    const quote = Cell.quoteWidth(Cell.start(cell), Cell.end(cell));
    const start = Cell.start(cell) + quote;
    const end = Cell.end(cell) - quote;
    Batch.setExpiresAt(
      row,
      millisecondsPerUnit === 0 ? readInstant(start, end) : afterTimeLeft(readDuration(start, end)),
    );
  }
}

function afterTimeLeft(duration: i64): i64 {
  return duration === NO_EXPIRY || duration === UNKNOWN_EXPIRY
    ? duration
    : now + duration * millisecondsPerUnit;
}
