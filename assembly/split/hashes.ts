import { BATCH_CAPACITY } from '../../src/kernel/contract';
import { KEEP_FIRST } from '../bytes';
import { Batch } from '../tally/batch';
import { Hash } from '../tally/hash';

/** A hash of each key's whole name, as a double. */
export const KEY_HASHES = memory.data(BATCH_CAPACITY * 8, 64);

const SPARE_BITS: u64 = 64 - 53;

export function hashKeys(rows: u32): void {
  for (let row: u32 = 0; row < rows; row++) {
    const end = Batch.keyEnd(row);
    let hash = <u64>(end - Batch.keyStart(row));
    for (let at = Batch.keyStart(row); at < end; at += 16) {
      const bytes = v128.and(v128.load(at), v128.load(KEEP_FIRST - min<usize>(end - at, 16)));
      hash = Hash.of(i64x2.replace_lane(i64x2.splat(Hash.of(bytes)), 0, hash));
    }
    store<f64>(row << 3, <f64>(<i64>(hash >> SPARE_BITS)), KEY_HASHES);
  }
}
