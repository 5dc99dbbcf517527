// Adds up the figures of each slot, and keeps the largest key that any part had there.
import type { SlotCounts } from './counts.ts';
import { release } from './packing.ts';
import type { SlotNames } from './slot-names.ts';
import { nameIn, NO_NAME } from './slot-names.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import { compareNames } from '../model/name.ts';

const SUMMED = ['keys', 'bytes', 'serializedBytes', 'expiringKeys'] as const;
/** What a part does to a slot's largest key. */
const [KEPT, REPLACED, TIED] = [0, 1, 2];

/** Most inputs are one part, and a loop over all slots would be the longest step of a small one. */
export function copySlots(total: SlotCounts, { largestKeys, ...figures }: SlotCounts): void {
  for (const [name, perSlot] of Object.entries(figures)) total[name as keyof typeof figures].set(perSlot);
  total.largestKeys.lengths.set(largestKeys.lengths);
  total.largestKeys.bounds.set(largestKeys.bounds);
  total.largestKeys.text = largestKeys.text;
}

export function addSlots(total: SlotCounts, part: SlotCounts): void {
  for (const figure of SUMMED) addPerSlot(total[figure], part[figure]);
  const [held, rivals] = [total.largestKeys, part.largestKeys];
  const outcomes = raiseLargest(total.largestBytes, held.lengths, part.largestBytes, rivals.lengths);
  for (let slot = outcomes.indexOf(TIED); slot >= 0; slot = outcomes.indexOf(TIED, slot + 1))
    outcomes[slot] = compareNames(nameIn(rivals, slot)!, nameIn(held, slot)!) < 0 ? REPLACED : KEPT;
  total.largestKeys = mixNames(held, rivals, outcomes);
  release(held.lengths, held.bounds);
}

export function addPerSlot(total: Float64Array, part: Float64Array): void {
  for (let slot = 0; slot < SLOT_COUNT; slot++) total[slot] += part[slot];
}

/** The loops over all slots take bare arrays, which V8 compiles quickly and once. */
function raiseLargest(
  sizes: Float64Array,
  lengths: Int32Array,
  rivalSizes: Float64Array,
  rivalLengths: Int32Array,
): Uint8Array {
  const outcomes = new Uint8Array(SLOT_COUNT);
  for (let slot = 0; slot < SLOT_COUNT; slot++) {
    if (rivalLengths[slot] === NO_NAME) continue;
    const lead = rivalSizes[slot] - sizes[slot];
    if (lengths[slot] === NO_NAME || lead > 0) {
      sizes[slot] = rivalSizes[slot];
      outcomes[slot] = REPLACED;
    } else if (lead === 0) outcomes[slot] = TIED;
  }
  return outcomes;
}

function mixNames(held: SlotNames, rivals: SlotNames, outcomes: Uint8Array): SlotNames {
  const lengths = new Int32Array(SLOT_COUNT);
  const bounds = new Int32Array(SLOT_COUNT + 1);
  const runs: string[] = [];
  // Neighbours from the same side are copied together.
  for (let first = 0, end = 0; first < SLOT_COUNT; first = end) {
    const isKept = outcomes[first] === KEPT;
    const source = isKept ? held : rivals;
    end = outcomes.indexOf(isKept ? REPLACED : KEPT, first);
    if (end < 0) end = SLOT_COUNT;
    runs.push(source.text.slice(source.bounds[first], source.bounds[end]));
    copyPlaces(lengths, bounds, source.lengths, source.bounds, first, end);
  }
  return { lengths, bounds, text: runs.join('') };
}

function copyPlaces(
  lengths: Int32Array,
  bounds: Int32Array,
  fromLengths: Int32Array,
  fromBounds: Int32Array,
  first: number,
  end: number,
): void {
  const shift = bounds[first] - fromBounds[first];
  for (let slot = first; slot < end; slot++) {
    lengths[slot] = fromLengths[slot];
    bounds[slot + 1] = fromBounds[slot + 1] + shift;
  }
}
