// Collects the lowest hashes of the key names, from which src/profile/sketch.ts tells whether inputs share keys.
import { BATCH_CAPACITY } from '../../src/kernel/contract';
import { SKETCH_BITS, SKETCH_SIZE } from '../limits';
import { drainSketch } from '../host';
import { Slots } from '../slot';
import { Hash } from './hash';

/** As doubles, in no order, and perhaps with repeats. */
export const SKETCH_HASHES = memory.data((2 * SKETCH_SIZE + BATCH_CAPACITY) * 8, 64);
export let sketchCount: u32;
let highest: u64;

/** Empties the list. Only hashes below `bar` are added from now on. */
export function restartSketch(bar: f64): void {
  sketchCount = 0;
  highest = ((<u64>bar) << (64 - SKETCH_BITS)) - 1;
}

/** Call it between `foldKeys` and `assignSlots`, while the residues are those of the whole keys. */
export function sketchKeys(rows: u32): void {
  const bar = highest;
  for (let row: u32 = 0; row < rows; row++) {
    const hash = Hash.of(Slots.residue(row));
    if (hash <= bar) store<f64>(sketchCount++ << 3, <f64>(<i64>(hash >> (64 - SKETCH_BITS))), SKETCH_HASHES);
  }
  if (sketchCount >= 2 * SKETCH_SIZE) drainSketch();
}
