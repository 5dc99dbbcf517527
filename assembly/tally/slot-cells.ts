// All that is counted for a slot lies in half a cache line, so that a key costs one miss.
import { SlotFigure } from '../../src/kernel/contract';
import { SLOT_COUNT } from '../limits';
import { Slots } from '../slot';
import { Load } from './load';

const CELL_BYTES: u32 = 32;
const CELLS = memory.data(SLOT_COUNT * CELL_BYTES, 64);
/** Never read: it keeps the compiler from dropping the loads of `fetchSlotCells`. */
const FETCHED = memory.data(8, 8);

const FIGURE_BYTES: u32 = SLOT_COUNT * 8;
/** Here the host finds the figures, and may leave the largest sizes it knows: a run of doubles for each. */
export const SLOT_FIGURES = memory.data(SlotFigure.COUNT * FIGURE_BYTES, 64);
export const LARGEST_BYTES = SLOT_FIGURES + SlotFigure.LargestBytes * FIGURE_BYTES;

/** A cell is known by its offset, since the address of the table then costs no instruction. */
export class SlotCell {
  @inline static of(slot: u32): u32 {
    return slot * CELL_BYTES;
  }
  @inline static ofRow(row: u32): u32 {
    return Slots.of(row) * CELL_BYTES;
  }
  @inline static load(cell: u32): v128 {
    return v128.load(cell, CELLS);
  }

  @inline static addLoad(cell: u32, added: v128): void {
    v128.store(cell, f64x2.add(SlotCell.load(cell), added), CELLS);
  }

  @inline static addKey(cell: u32): void {
    store<f64>(cell, load<f64>(cell, CELLS) + 1, CELLS);
  }

  @inline static addSerializedBytes(cell: u32, bytes: u64): void {
    store<u64>(cell, load<u64>(cell, CELLS + 16) + bytes, CELLS + 16);
  }

  /** In 32 bits, as no server holds more keys than that. */
  @inline static addExpiringKey(cell: u32): void {
    store<u32>(cell, load<u32>(cell, CELLS + 24) + 1, CELLS + 24);
  }

  /** The size of the slot's largest key, or as much of it as 32 bits hold. */
  @inline static bar(cell: u32): u64 {
    return load<u32>(cell, CELLS + 28);
  }

  @inline static setBar(cell: u32, bytes: u64): void {
    store<u32>(cell, <u32>min<u64>(bytes, u32.MAX_VALUE), CELLS + 28);
  }
}

/** WASM cannot prefetch. A loop that only loads keeps many more cache misses in flight than one that counts. */
export function fetchSlotCells(rows: u32): void {
  let fetched: u64 = 0;
  for (let row: u32 = 0; row < rows; row += 4) {
    fetched |= SlotCell.bar(SlotCell.ofRow(row)) | SlotCell.bar(SlotCell.ofRow(row + 1));
    fetched |= SlotCell.bar(SlotCell.ofRow(row + 2)) | SlotCell.bar(SlotCell.ofRow(row + 3));
  }
  store<u64>(FETCHED, fetched);
}

export function resetSlotCells(): void {
  memory.fill(CELLS, 0, SLOT_COUNT * CELL_BYTES);
  memory.fill(LARGEST_BYTES, 0, SLOT_COUNT * 8);
}

/** Makes smaller keys than those in LARGEST_BYTES be passed over. */
export function adoptLargestBytes(): void {
  for (let slot: u32 = 0; slot < SLOT_COUNT; slot++)
    SlotCell.setBar(SlotCell.of(slot), <i64>load<f64>(slot << 3, LARGEST_BYTES));
}

/** Keys, bytes, serialized bytes and expiring keys; the largest sizes are there already. */
export function packSlotFigures(): void {
  for (let slot: u32 = 0; slot < SLOT_COUNT; slot++) {
    const cell = SlotCell.of(slot);
    store<f64>(slot << 3, Load.keys(SlotCell.load(cell)), SLOT_FIGURES + SlotFigure.Keys * FIGURE_BYTES);
    store<f64>(slot << 3, Load.bytes(SlotCell.load(cell)), SLOT_FIGURES + SlotFigure.Bytes * FIGURE_BYTES);
    store<f64>(
      slot << 3,
      <f64>load<i64>(cell, CELLS + 16),
      SLOT_FIGURES + SlotFigure.SerializedBytes * FIGURE_BYTES,
    );
    store<f64>(
      slot << 3,
      <f64>load<u32>(cell, CELLS + 24),
      SLOT_FIGURES + SlotFigure.ExpiringKeys * FIGURE_BYTES,
    );
  }
}
