// One key with its value, and what the records before it said about it.
import { BATCH_CAPACITY, KeyType } from '../../src/kernel/contract';
import { Batch, NO_ACCESS, NO_EXPIRY, setFacts } from '../tally/batch';
import { Imports } from './imports';
import { Allocation } from './memory/allocation';
import { KeyMemory, NO_TEXT } from './memory/keys';
import { KeyBatch } from './key-batch';
import { Records } from './records';
import { Text } from './text';
import { readCollection, ValueType } from './values/read-value';
import { FIRST_STEP, Value } from './values/value';
import { Cursor } from './wire/cursor';
import { Str } from './wire/string';

let valueOffset: u64 = 0;

export class Key {
  static database: u32 = 0;
  static expiresAt: i64 = NO_EXPIRY;
  static access: i32 = NO_ACCESS;
  /** What modules have attached to it. */
  static metadataBytes: u64 = 0;

  @inline static readName(): bool {
    if (KeyBatch.rows === BATCH_CAPACITY || Text.isArenaCrowded()) KeyBatch.flush();
    Str.open();
    if (!Text.read()) return false;
    valueOffset = Cursor.origin + Cursor.committed;
    Value.step = FIRST_STEP;
    Value.bytes = 0;
    Allocation.slack = 0;
    return true;
  }

  /** Returns whether the value is complete, and the key in the batch. */
  @inline static readValue(type: ValueType): bool {
    const length = u32(Text.end - Text.start);
    const expires = Key.expiresAt !== NO_EXPIRY;
    if (type === ValueType.String) {
      if (!Str.pass()) return false;
      Key.addRow(KeyType.String, 1, KeyMemory.of(length, expires, Str.isInteger() ? NO_TEXT : Str.length));
      return true;
    }
    if (!readCollection(type)) return false;
    Key.addRow(Value.type, Value.elements, KeyMemory.of(length, expires, NO_TEXT) + Value.bytes);
    return true;
  }

  @inline private static addRow(type: i32, elements: u64, bytes: u64): void {
    const row = KeyBatch.rows;
    Batch.setKey(row, Text.start, Text.end);
    const serializedBytes = Cursor.offset() - valueOffset;
    inline.always(
      setFacts(row, bytes + Key.metadataBytes, serializedBytes, type, elements, Key.expiresAt, Key.database),
    );
    Batch.setAccess(row, Key.access);
    Batch.setRecord(row, Records.start, Cursor.offset());
    Records.start = Cursor.offset();
    Key.access = NO_ACCESS;
    Key.expiresAt = NO_EXPIRY;
    Key.metadataBytes = 0;
    if (Imports.any && Imports.leavesOut(Text.start, Text.end)) return;
    KeyBatch.rows = row + 1;
    KeyBatch.slackBytes += Allocation.slack;
  }
}
