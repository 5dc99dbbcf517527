// Writes the keys of a batch as rows of text, for the `keys` command.
//
// The host lists the columns (src/keys/columns.ts), each with the punctuation that comes before its value. So the
// formats differ here only in how they write a name (names.ts) and a missing value.
import { KeyType } from '../../src/kernel/contract';
import {
  KeyColumn,
  Label,
  MAX_KEY_COLUMNS,
  NODE_NAMES_CAPACITY,
  RowFormat,
} from '../../src/kernel/writer-contract';
import { QUOTE } from '../bytes';
import { MAX_KEY_BYTES, SLOT_COUNT } from '../limits';
import { Slots } from '../slot';
import { Batch, FIRST_FREQUENCY, NO_ACCESS, NO_EXPIRY, PADDING, UNKNOWN_EXPIRY } from '../tally/batch';
import { Name, writeHex } from './names';
import { Digits, writeInstant } from './numbers';

// The host writes these: a label for each column, a label for each type, and for each slot the 32-bit addresses at
// which the name of its owner starts and ends among NODE_NAMES, or two zeros.
export const COLUMN_LABELS = memory.data(MAX_KEY_COLUMNS * Label.SIZE, 64);
export const TYPE_LABELS = memory.data((KeyType.Module + 1) * Label.SIZE, 64);
export const SLOT_NODES = memory.data(SLOT_COUNT * 8, 64);
export const NODE_NAMES = memory.data(NODE_NAMES_CAPACITY + PADDING, 64);

/** No row is begun past this much. */
const ENOUGH_BYTES: u32 = 256 << 10;
/** A byte takes up to 6 as an escape, and a key's 2 more in hex. */
const LONGEST_ROW: u32 = 8 * MAX_KEY_BYTES + 6 * NODE_NAMES_CAPACITY + 4096;

export const KEY_ROWS = memory.data(ENOUGH_BYTES + LONGEST_ROW, 64);
export let keyRowsEnd: usize;

let format: i32;
let labelsEnd: usize;

/** A server's policy gives every key an idle time, or a counter, or neither. So the first row speaks for the batch. */
export function accessColumn(): i32 {
  if (Batch.access(0) === NO_ACCESS) return KeyColumn.Nothing;
  return Batch.access(0) > NO_ACCESS ? KeyColumn.IdleSeconds : KeyColumn.Frequency;
}

export function beginKeyRows(rowFormat: i32, columns: u32): void {
  format = rowFormat;
  labelsEnd = COLUMN_LABELS + columns * Label.SIZE;
}

/** Fills KEY_ROWS from this row of the batch on, and returns the first row that is left. */
export function writeKeyRows(row: u32, rows: u32): u32 {
  let out = KEY_ROWS;
  for (; row < rows && out < KEY_ROWS + ENOUGH_BYTES; row++) {
    let needsHex = false;
    for (let label = COLUMN_LABELS; label < labelsEnd; label += Label.SIZE) {
      const column = <i32>load<u8>(label, Label.Column);
      if (column === KeyColumn.KeyHex && !needsHex && format === RowFormat.Json) continue;
      out = inline.always(writeLabel(out, label));
      if (column === KeyColumn.Key) {
        out = Name.write(out, Batch.keyStart(row), Batch.keyEnd(row), format);
        needsHex = Name.needsHex;
      } else if (column !== KeyColumn.KeyHex) out = inline.always(writeValue(out, column, row));
      else if (needsHex) out = writeQuote(writeHex(writeQuote(out), Batch.keyStart(row), Batch.keyEnd(row)));
    }
  }
  keyRowsEnd = out;
  return row;
}

function writeValue(out: usize, column: i32, row: u32): usize {
  let number: i64;
  if (column === KeyColumn.Slot) number = Slots.of(row);
  else if (column === KeyColumn.Type)
    return inline.always(writeLabel(out, TYPE_LABELS + Batch.type(row) * Label.SIZE));
  else if (column === KeyColumn.Bytes) number = Batch.bytes(row);
  else if (column === KeyColumn.SerializedBytes) number = Batch.serializedBytes(row);
  else if (column === KeyColumn.Elements) number = Batch.elements(row);
  else if (column === KeyColumn.Database) number = Batch.database(row);
  else if (column === KeyColumn.Nothing) return out;
  else if (column === KeyColumn.Node) return writeNode(out, Slots.of(row));
  else if (column === KeyColumn.IdleSeconds) number = Batch.access(row);
  else if (column === KeyColumn.Frequency) number = FIRST_FREQUENCY - Batch.access(row);
  else return writeExpiry(out, Batch.expiresAt(row), column === KeyColumn.TimeLeft);
  return number < 0 ? writeMissing(out) : Digits.write(out, number);
}

/** The time left is counted from a clock that stands at 0. */
function writeExpiry(out: usize, expiresAt: i64, isTimeLeft: bool): usize {
  if (expiresAt === NO_EXPIRY) return writeMissing(out);
  if (expiresAt === UNKNOWN_EXPIRY) return writeQuote(writeWord(writeQuote(out), 'unreadable'));
  return isTimeLeft ? Digits.write(out, expiresAt) : writeQuote(writeInstant(writeQuote(out), expiresAt));
}

function writeNode(out: usize, slot: u32): usize {
  const start = load<usize>(slot << 3, SLOT_NODES);
  return start === 0
    ? writeMissing(out)
    : Name.write(out, start, load<usize>(slot << 3, SLOT_NODES + 4), format);
}

function writeLabel(out: usize, label: usize): usize {
  v128.store(out, v128.load(label));
  v128.store(out, v128.load(label, 16), 16);
  return out + load<u8>(label, Label.Length);
}

function writeMissing(out: usize): usize {
  return format === RowFormat.Json ? writeWord(out, 'null') : out;
}

/** For a text that needs quotes only in JSON. */
function writeQuote(out: usize): usize {
  store<u8>(out, QUOTE);
  return out + <usize>(format === RowFormat.Json);
}

function writeWord(out: usize, word: string): usize {
  for (let index = 0; index < word.length; index++) store<u8>(out++, word.charCodeAt(index));
  return out;
}
