// What the host sees of the snapshot reader.
import { Key } from './key';
import { KeyBatch } from './key-batch';
import { Text } from './text';
import { Cursor } from './wire/cursor';

export { guessBoundary } from './boundary';
export { addToChecksum, beginChecksum, finishChecksum, joinChecksums } from './crc64';
export { importedKeys, markImportedSlots } from './imports';
export * from './memory/model';
export { adoptMemoryModel, beginSnapshot, couldBeginHere, openSnapshotWindow, walkSnapshot } from './walker';

/** Where the walk goes on, or where it met a fault. It may lie past the window. */
export function snapshotOffset(): f64 {
  return f64(Cursor.offset());
}

export function snapshotDatabase(): u32 {
  return Key.database;
}

export function snapshotSlackBytes(): f64 {
  return f64(KeyBatch.slackBytes);
}

export function snapshotTextStart(): usize {
  return Text.start;
}

export function snapshotTextEnd(): usize {
  return Text.end;
}

export function snapshotFault(): i32 {
  return Cursor.fault;
}

export function snapshotCulprit(): u64 {
  return Cursor.culprit;
}
