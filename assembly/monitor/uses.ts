// Each use of a key is a row of the one tally, which gives the slots, hash tags and prefixes. A write is told from
// a read by the row's type. What the tally does not know is counted here: the busiest keys, and writes by slot.
import { BATCH_CAPACITY } from '../../src/kernel/contract';
import { SLOT_COUNT } from '../limits';
import { Slots } from '../slot';
import { tallyBatch } from '../tally';
import { Batch } from '../tally/batch';
import { HEAVY_HITTERS_BYTES, HeavyHitters } from '../tally/heavy-hitters';
import { Load } from '../tally/load';
import { releaseDecoded, unescapeKey } from '../text/decode';
import { Arguments } from './arguments';
import { residueOf } from './hash-set';

export const HOT_KEYS = changetype<HeavyHitters>(memory.data(HEAVY_HITTERS_BYTES, 64));
/** Doubles: the commands that wrote in each slot. */
export const SLOT_WRITES = memory.data(SLOT_COUNT * 8, 64);
/** Doubles: the keys in each slot whose command had named that slot already. */
export const SLOT_REPEATS = memory.data(SLOT_COUNT * 8, 64);

let rows: u32;

export function clearUses(): void {
  HOT_KEYS.reset();
  memory.fill(SLOT_WRITES, 0, SLOT_COUNT * 8);
  memory.fill(SLOT_REPEATS, 0, SLOT_COUNT * 8);
  dropUses();
}

export class Uses {
  /** Decodes an argument into the next row, and returns that row. It counts only after `keep`. */
  @inline static read(argument: u32): u32 {
    Batch.setKey(rows, Arguments.start(argument), Arguments.end(argument));
    if (Arguments.hasEscapes(argument)) unescapeKey(rows);
    return rows;
  }

  @inline static keep(isWrite: u32, bytes: u64): void {
    Batch.setType(rows, isWrite);
    Batch.setBytes(rows++, bytes);
  }

  /** One row is left over, to look at the next key. */
  @inline static isFull(): bool {
    return rows === BATCH_CAPACITY - 1;
  }

  /** Makes a command count once in a slot where it has several keys. */
  @inline static repeatSlot(slot: u32, isWrite: u32): void {
    increase(SLOT_REPEATS, slot, 1);
    increase(SLOT_WRITES, slot, -(<f64>isWrite));
  }
}

export function countUses(): void {
  if (rows > 0) tallyBatch(rows);
  for (let row: u32 = 0; row < rows; row++) {
    const start = Batch.keyStart(row);
    const end = Batch.keyEnd(row);
    const residue = inline.always(residueOf(start, end));
    HOT_KEYS.add(
      start,
      <u32>(end - start),
      residue,
      Slots.of(row),
      Load.ofKey(Batch.bytes(row)),
      Batch.type(row),
    );
    increase(SLOT_WRITES, Slots.of(row), Batch.type(row));
  }
  dropUses();
}

function dropUses(): void {
  rows = 0;
  releaseDecoded();
}

export function increase(doubles: usize, index: u32, amount: f64): void {
  store<f64>(doubles + (index << 3), load<f64>(doubles + (index << 3)) + amount);
}
