// Where each record lies in the snapshot, for a host that copies them. A key's record takes in what comes before
// it about that key: its expiry, its idle time or counter, and its metadata.
import { takeRecord } from '../host';
import { KeyBatch } from './key-batch';
import { Cursor } from './wire/cursor';

export class Records {
  static areCopied: bool = false;
  /** The offset at which the last whole record ended. */
  static start: u64 = 0;
  /** The last opcode that was read, and its offset. */
  static opcode: u32 = 0;
  static opcodeStart: u64 = 0;

  /** Call it once a record that is no key has been committed. */
  static endOther(): void {
    if (Records.areCopied) {
      KeyBatch.flush();
      takeRecord(Records.opcode, f64(Records.opcodeStart), f64(Cursor.offset()));
    }
    Records.start = Cursor.offset();
  }
}

/** Call it after `beginSnapshot`, to be told of each record that is no key. */
export function reportRecords(): void {
  Records.areCopied = true;
}

export function openRecordStart(): f64 {
  return f64(Records.start);
}
