// The snapshot reader, and what the host sees of it.
//
// walker.ts goes through the records, and can stop at the end of any window and resume in the next. For each
// key, key.ts reads the name (text.ts), has values/ pass over the value and count its elements, and has memory/
// work out what the server would report for it. wire/ reads the lengths and strings that all of these are made
// of. short-strings.ts is a faster path for the commonest records. boundary.ts guesses where a record starts,
// so that a file can be walked in ranges, and crc64.ts computes checksums that can be joined.
import { Key } from './key';
import { KeyBatch } from './key-batch';
import { Text } from './text';
import { Cursor } from './wire/cursor';

export { guessBoundary } from './boundary';
export { addToChecksum, beginChecksum, finishChecksum, joinChecksums } from './crc64';
export { importedKeys, markImportedSlots } from './imports';
export * from './memory/model';
export { openRecordStart, reportRecords } from './records';
export { setTemplateCount, TEMPLATE_FIELDS, templateCount } from './values/template';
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
