// A shortcut for the records that there can be most of: short keys with short strings. A whole one is sure to
// lie in the window, so nothing needs to be resumed and the position can stay in a register. It stops before
// anything else, and the walker would read all of these to the same effect.
import { BATCH_CAPACITY, KeyType, Opcode } from '../../src/kernel/contract';
import { Batch, FIRST_FREQUENCY, NO_ACCESS, NO_EXPIRY, setFacts } from '../tally/batch';
import { Key } from './key';
import { Allocation } from './memory/allocation';
import { KeyMemory, NO_TEXT } from './memory/keys';
import { KeyBatch } from './key-batch';
import { Records } from './records';
import { ValueType } from './values/read-value';
import { Cursor, Length } from './wire/cursor';
import { Decimal } from './wire/decimal';
import { Prefix } from './wire/string';

/** An expiry, an idle time, the type, and two strings. */
const LONGEST_RECORD: usize = 9 + 6 + 1 + 2 * Length.TwoBytes;

export function readShortStrings(): void {
  const end = Cursor.end;
  const origin = Cursor.origin;
  let start = Cursor.at;
  let row = KeyBatch.rows;
  Allocation.slack = 0;
  for (; row < BATCH_CAPACITY && start + LONGEST_RECORD <= end; row++) {
    let type = start;
    let expiresAt = NO_EXPIRY;
    Batch.setAccess(row, NO_ACCESS);
    if (load<u8>(start) !== ValueType.String) {
      const expires = load<u8>(start) === Opcode.ExpiryMilliseconds;
      if (expires) expiresAt = load<i64>(start, 1);
      type = inline.always(readAccess(expires ? start + 9 : start, row));
      if (load<u8>(type) !== ValueType.String || expiresAt < 0) break;
    }
    const keyLength: u32 = load<u8>(type, 1);
    if (keyLength >= u32(Length.TwoBytes)) break;
    const value = type + 2 + keyLength;
    const prefix: u32 = load<u8>(value);
    let stored = prefix;
    let textLength = NO_TEXT;
    if (prefix < u32(Length.TwoBytes)) {
      if (!Decimal.parse(value + 1, prefix)) textLength = prefix;
    } else if (prefix - Prefix.Int8 <= u32(Prefix.Int32 - Prefix.Int8)) stored = 1 << (prefix & 3);
    else break;
    const bytes = KeyMemory.of(keyLength, expiresAt !== NO_EXPIRY, textLength);
    Batch.setKey(row, type + 2, value);
    inline.always(setFacts(row, bytes, 1 + stored, KeyType.String, 1, expiresAt, Key.database));
    Batch.setRecord(row, origin + start, origin + value + 1 + stored);
    start = value + 1 + stored;
  }
  KeyBatch.rows = row;
  KeyBatch.slackBytes += Allocation.slack;
  Cursor.moveTo(start);
  Records.start = Cursor.offset();
}

/** Reads an LFU counter or an idle time, if there is one, and returns where the record goes on. */
function readAccess(at: usize, row: u32): usize {
  const opcode: u32 = load<u8>(at);
  const prefix: u32 = load<u8>(at, 1);
  if (opcode === Opcode.Frequency) {
    Batch.setAccess(row, FIRST_FREQUENCY - prefix);
    return at + 2;
  }
  if (opcode !== Opcode.IdleTime || prefix > u32(Length.FourMore)) return at;
  if (prefix === Length.FourMore) {
    Batch.setAccess(row, min<u32>(bswap<u32>(load<u32>(at, 2)), i32.MAX_VALUE));
    return at + 6;
  }
  Batch.setAccess(row, prefix < u32(Length.TwoBytes) ? prefix : ((prefix & 0x3f) << 8) | load<u8>(at, 2));
  return at + 2 + (prefix >> 6);
}
