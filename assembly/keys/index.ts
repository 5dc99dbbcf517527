// Writes the keys of a batch as rows of text, for the `keys` command.
//
// The host gives each column a label (src/keys/columns.ts): the punctuation that comes before its value, or nothing
// if it is left out. So the formats differ here in little but how they write a name (names.ts).
import { KeyType } from '../../src/kernel/contract';
import { KeyColumn, Label, NODE_NAMES_CAPACITY, RowFormat } from '../../src/kernel/writer-contract';
import { QUOTE } from '../bytes';
import { MAX_KEY_BYTES, SLOT_COUNT } from '../limits';
import { Slots } from '../slot';
import { Batch, FIRST_FREQUENCY, NO_ACCESS, NO_EXPIRY, PADDING } from '../tally/batch';
import { Name, writeHex } from './names';
import { Digits, writeInstant } from './numbers';

// The host writes these: a label for each column, a label for each type, and for each slot the 32-bit addresses at
// which the name of its owner starts and ends among NODE_NAMES, or two zeros.
export const COLUMN_LABELS = memory.data(KeyColumn.COUNT * Label.SIZE, 64);
export const TYPE_LABELS = memory.data((KeyType.Module + 1) * Label.SIZE, 64);
export const SLOT_NODES = memory.data(SLOT_COUNT * 8, 64);
export const NODE_NAMES = memory.data(NODE_NAMES_CAPACITY + PADDING, 64);

/** No row is begun past this much. */
const ENOUGH_BYTES: u32 = 256 << 10;
/** A byte takes up to 6 as an escape, and a key's 2 more in hex. */
const LONGEST_ROW: u32 = 8 * MAX_KEY_BYTES + 6 * NODE_NAMES_CAPACITY + 4096;

/** The bytes of `null`. */
const NULL: u32 = 0x6c6c756e;

export const KEY_ROWS = memory.data(ENOUGH_BYTES + LONGEST_ROW, 64);
export let keyRowsEnd: usize;

let format: i32;

/** A server gives every key an idle time, or a counter, or neither (then `End`). So one row speaks for the batch. */
export function accessColumn(): i32 {
  if (Batch.access(0) === NO_ACCESS) return KeyColumn.End;
  return Batch.access(0) > NO_ACCESS ? KeyColumn.IdleSeconds : KeyColumn.Frequency;
}

export function beginKeyRows(rowFormat: i32): void {
  format = rowFormat;
}

/** Fills KEY_ROWS from this row of the batch on, and returns the first row that is left. */
export function writeKeyRows(row: u32, rows: u32): u32 {
  let out = KEY_ROWS;
  for (; row < rows && out < KEY_ROWS + ENOUGH_BYTES; row++) {
    out = Name.write(Column.label(out, KeyColumn.Key), Batch.keyStart(row), Batch.keyEnd(row), format);
    const needsHex = Name.needsHex;
    if (needsHex && format === RowFormat.Json) out = writeKeyHex(Column.label(out, KeyColumn.KeyHex), row);
    if (format !== RowFormat.Text) out = inline.always(writeFacts(out, row));
    if (format === RowFormat.Csv) out = Column.label(out, KeyColumn.KeyHex);
    if (needsHex && format === RowFormat.Csv) out = writeKeyHex(out, row);
    out = Column.label(out, KeyColumn.End);
  }
  keyRowsEnd = out;
  return row;
}

/** Not a loop over the columns, whose branches the processor would often mispredict. */
function writeFacts(out: usize, row: u32): usize {
  out = Column.number(out, KeyColumn.Slot, Slots.of(row));
  out = Column.label(out, KeyColumn.Node);
  if (Column.hasValue(KeyColumn.Node)) out = writeNode(out, Slots.of(row));
  out = Column.label(out, KeyColumn.Type);
  if (Column.hasValue(KeyColumn.Type)) out = Column.text(out, TYPE_LABELS + Batch.type(row) * Label.SIZE);
  out = Column.number(out, KeyColumn.Bytes, Batch.bytes(row));
  out = Column.number(out, KeyColumn.SerializedBytes, Batch.serializedBytes(row));
  out = Column.number(out, KeyColumn.Elements, Batch.elements(row));
  out = Column.label(out, KeyColumn.ExpiresAt);
  if (Column.hasValue(KeyColumn.ExpiresAt)) out = writeExpiry(out, Batch.expiresAt(row), false);
  out = Column.label(out, KeyColumn.TimeLeft);
  if (Column.hasValue(KeyColumn.TimeLeft)) out = writeExpiry(out, Batch.expiresAt(row), true);
  out = Column.number(out, KeyColumn.Database, Batch.database(row));
  out = Column.number(out, KeyColumn.IdleSeconds, Batch.access(row));
  return Column.number(out, KeyColumn.Frequency, FIRST_FREQUENCY - Batch.access(row));
}

class Column {
  @inline static hasValue(column: i32): bool {
    return load<bool>(COLUMN_LABELS + column * Label.SIZE, Label.HasValue);
  }

  @inline static label(out: usize, column: i32): usize {
    return Column.text(out, COLUMN_LABELS + column * Label.SIZE);
  }

  /** With its label. A negative number is missing. */
  @inline static number(out: usize, column: i32, number: i64): usize {
    out = Column.label(out, column);
    if (!Column.hasValue(column)) return out;
    return number < 0 ? writeMissing(out) : Digits.write(out, number);
  }

  @inline static text(out: usize, label: usize): usize {
    const length = load<u8>(label, Label.Length);
    v128.store(out, v128.load(label));
    if (length > 16) v128.store(out, v128.load(label, 16), 16);
    return out + length;
  }
}

function writeKeyHex(out: usize, row: u32): usize {
  return writeQuote(writeHex(writeQuote(out), Batch.keyStart(row), Batch.keyEnd(row)));
}

/** The time left is counted from a clock that stands at 0. */
function writeExpiry(out: usize, expiresAt: i64, isTimeLeft: bool): usize {
  if (expiresAt === NO_EXPIRY) return writeMissing(out);
  return isTimeLeft ? Digits.write(out, expiresAt) : writeQuote(writeInstant(writeQuote(out), expiresAt));
}

function writeNode(out: usize, slot: u32): usize {
  const start = load<usize>(slot << 3, SLOT_NODES);
  return start === 0
    ? writeMissing(out)
    : Name.write(out, start, load<usize>(slot << 3, SLOT_NODES + 4), format);
}

function writeMissing(out: usize): usize {
  store<u32>(out, NULL);
  return out + select<usize>(4, 0, format === RowFormat.Json);
}

/** For a text that needs quotes only in JSON. */
function writeQuote(out: usize): usize {
  store<u8>(out, QUOTE);
  return out + <usize>(format === RowFormat.Json);
}
