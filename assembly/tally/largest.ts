// The largest key of each slot; among equals, the first by name.
import { KEPT_NAME_BYTES } from '../../src/kernel/contract';
import { SLOT_COUNT } from '../limits';
import { Bytes } from '../bytes';
import { LISTED_BYTES, ROW_LIST, Rows } from '../rows';
import { Slots } from '../slot';
import { Batch } from './batch';
import { Names } from './names';
import { LARGEST_BYTES, SlotCell } from './slot-cells';

/** -1 where no key is held. */
export const LARGEST_NAME_LENGTHS = memory.data(SLOT_COUNT * 4, 64);

/** Where each slot's name starts among those that were packed, and then where the last ends. */
export const LARGEST_NAME_BOUNDS = memory.data((SLOT_COUNT + 1) * 4, 64);

// Where each slot's name lies. A place is taken when first needed and traded for a wider one only if a name
// does not fit, so that short names and small inputs touch few pages.
const PLACES = memory.data(SLOT_COUNT * 4, 64);
const LEADS = memory.data(SLOT_COUNT * 16, 64);
const NARROW: u32 = 64;
const NARROW_NAMES = memory.data(SLOT_COUNT * NARROW, 64);
const WIDE_NAMES = memory.data(SLOT_COUNT * KEPT_NAME_BYTES + 64, 64);
let nextNarrow: usize;

export function resetLargest(): void {
  memory.fill(LARGEST_NAME_LENGTHS, 0xff, SLOT_COUNT * 4);
  memory.fill(LEADS, 0xff, SLOT_COUNT * 16);
  nextNarrow = NARROW_NAMES;
}

/** Goes through the listed rows. */
export function findLargest(listEnd: usize): void {
  let keptEnd = ROW_LIST;
  for (let list = ROW_LIST; list < listEnd; list += LISTED_BYTES) {
    const row = Rows.at(list);
    const slot = Slots.of(row);
    const isLarger = Batch.bytes(row) >= min<u64>(SlotCell.bar(SlotCell.of(slot)) + 1, u32.MAX_VALUE);
    const mayLead = !Names.leadsLater(Names.leadOf(row), v128.load(slot << 4, LEADS));
    keptEnd = Rows.appendIf(keptEnd, row, <u32>isLarger | <u32>mayLead);
  }
  // Backwards, so that a dump sorted by size does not make every key the largest so far.
  while (keptEnd > ROW_LIST) {
    const row = Rows.at((keptEnd -= LISTED_BYTES));
    inline.always(offer(row));
  }
}

function offer(row: u32): void {
  const slot = Slots.of(row);
  const bytes = Batch.bytes(row);
  const heldBytes = <u64>(<i64>load<f64>(slot << 3, LARGEST_BYTES));
  if (bytes < heldBytes) return;
  const name = Batch.keyStart(row);
  const length = <u32>(Batch.keyEnd(row) - name);
  const heldLength = load<i32>(slot << 2, LARGEST_NAME_LENGTHS);
  let place = load<usize>(slot << 2, PLACES);
  if (heldLength < 0) {
    place = nextNarrow;
    nextNarrow += NARROW;
  } else if (bytes === heldBytes && Names.compare(name, length, place, heldLength, KEPT_NAME_BYTES) >= 0)
    return;
  if (length > NARROW) place = WIDE_NAMES + slot * KEPT_NAME_BYTES;
  Bytes.copy(place, name, min(length, KEPT_NAME_BYTES));
  v128.store(slot << 4, Names.lead(name, length), LEADS);
  store<u32>(slot << 2, place, PLACES);
  store<u32>(slot << 2, length, LARGEST_NAME_LENGTHS);
  store<f64>(slot << 3, <f64>(<i64>bytes), LARGEST_BYTES);
  SlotCell.setBar(SlotCell.of(slot), bytes);
}

/** Writes the names end to end at `to`, in slot order, and returns their total length. */
export function packLargestNames(to: usize): u32 {
  let at = to;
  for (let slot: u32 = 0; slot < SLOT_COUNT; slot++) {
    const kept = min<i32>(load<i32>(slot << 2, LARGEST_NAME_LENGTHS), KEPT_NAME_BYTES);
    if (kept > 0) {
      Bytes.copy(at, load<u32>(slot << 2, PLACES), kept);
      at += kept;
    }
    store<u32>(slot << 2, at - to, LARGEST_NAME_BOUNDS + 4);
  }
  return <u32>(at - to);
}
