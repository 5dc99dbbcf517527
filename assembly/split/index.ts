// Copies the record of each key in a batch to the buffer of the node that owns its slot, for the `split` command.
//
// It does only the usual case. At a record that is not wholly in the window, or that has no buffer with room for
// it, it returns, and the host takes over (src/split/router.ts). hashes.ts serves the search for repeated keys.
import { NO_OUTPUT, OUTPUT_BUFFERS_CAPACITY } from '../../src/kernel/writer-contract';
import { Bytes } from '../bytes';
import { SLOT_COUNT } from '../limits';
import { Cursor } from '../rdb/wire/cursor';
import { Slots } from '../slot';
import { Batch, PADDING } from '../tally/batch';
import { WINDOW } from '../window';

export { hashKeys, KEY_HASHES } from './hashes';

/** For each slot, the 32-bit number of its output, which the host writes. */
export const SLOT_OUTPUTS = memory.data(SLOT_COUNT * 4, 64);
/** For each slot a byte, which is set to 1 when it gets a key. */
export const OCCUPIED_SLOTS = memory.data(SLOT_COUNT, 64);
/** A buffer for each output, all of one size, and in 32 bits how much each holds. */
export const OUTPUT_BUFFERS = memory.data(OUTPUT_BUFFERS_CAPACITY + PADDING, 64);
export const OUTPUT_LENGTHS = memory.data(SLOT_COUNT * 4, 64);

/** Returns the first row that it did not copy. */
export function routeRecords(row: u32, rows: u32, bufferBytes: u32): u32 {
  const windowStart = Cursor.origin + WINDOW;
  const windowEnd = Cursor.origin + Cursor.end;
  for (; row < rows; row++) {
    store<bool>(Slots.of(row), true, OCCUPIED_SLOTS);
    const output = load<i32>(Slots.of(row) << 2, SLOT_OUTPUTS);
    const start = Batch.recordStart(row);
    const end = Batch.recordEnd(row);
    if (output === NO_OUTPUT || start < windowStart || end > windowEnd) break;
    const held = load<u32>(output << 2, OUTPUT_LENGTHS);
    const length = <u32>(end - start);
    // The copy runs over a little, and must not reach the next buffer.
    if (held + length + PADDING > bufferBytes) break;
    Bytes.copy(OUTPUT_BUFFERS + output * bufferBytes + held, <usize>(start - Cursor.origin), length);
    store<u32>(output << 2, held + length, OUTPUT_LENGTHS);
  }
  return row;
}

export function rowSlot(row: u32): u32 {
  return Slots.of(row);
}

export function rowRecordStart(row: u32): f64 {
  return f64(Batch.recordStart(row));
}

export function rowRecordEnd(row: u32): f64 {
  return f64(Batch.recordEnd(row));
}

export function rowKeyStart(row: u32): usize {
  return Batch.keyStart(row);
}

export function rowKeyEnd(row: u32): usize {
  return Batch.keyEnd(row);
}
