// Adds up the figures of each slot, and keeps the largest key that any part had there.
import type { SlotCounts } from './counts.js';
import type { SlotNames } from './slot-names.js';
import { NO_NAME } from './slot-names.js';
import { SLOT_COUNT } from './slots.js';

const SUMMED = ['keys', 'bytes', 'serializedBytes', 'expiringKeys'] as const;

/** Most inputs are one part, and a loop over all slots would be the longest step of a small one. */
export function copySlots(total: SlotCounts, { largestKeys, ...figures }: SlotCounts): void {
  for (const [name, perSlot] of Object.entries(figures)) total[name as keyof typeof figures].set(perSlot);
  total.largestKeys = largestKeys;
}

export function addSlots(total: SlotCounts, part: SlotCounts): void {
  for (const figure of SUMMED) addPerSlot(total[figure], part[figure]);
  total.largestKeys = mixNames(total.largestKeys, part.largestKeys, raiseLargest(total, part));
}

export function addPerSlot(total: Float64Array, part: Float64Array): void {
  for (let slot = 0; slot < SLOT_COUNT; slot++) total[slot] += part[slot];
}

/** Gives 1 for each slot whose largest key is now the part's. Among keys of one size, that is the first by name. */
function raiseLargest({ largestKeys, largestBytes }: SlotCounts, part: SlotCounts): Uint8Array {
  const { largestKeys: rivals, largestBytes: rivalBytes } = part;
  const won = new Uint8Array(SLOT_COUNT);
  for (let slot = 0; slot < SLOT_COUNT; slot++) {
    if (rivals.lengths[slot] === NO_NAME) continue;
    const isHeld = largestKeys.lengths[slot] !== NO_NAME;
    if (isHeld && (largestBytes[slot] - rivalBytes[slot] || compareIn(slot, rivals, largestKeys)) >= 0)
      continue;
    largestBytes[slot] = rivalBytes[slot];
    won[slot] = 1;
  }
  return won;
}

function compareIn(slot: number, a: SlotNames, b: SlotNames): number {
  let left = a.bounds[slot];
  let right = b.bounds[slot];
  for (; left < a.bounds[slot + 1] && right < b.bounds[slot + 1]; left++, right++) {
    if (a.bytes[left] !== b.bytes[right]) return a.bytes[left] - b.bytes[right];
  }
  return a.lengths[slot] - b.lengths[slot];
}

function mixNames(held: SlotNames, rivals: SlotNames, won: Uint8Array): SlotNames {
  const lengths = new Int32Array(SLOT_COUNT);
  const bounds = new Int32Array(SLOT_COUNT + 1);
  const bytes = new Uint8Array(held.bytes.length + rivals.bytes.length);
  for (let slot = 0, runStart = 0; slot < SLOT_COUNT; slot++) {
    const source = won[slot] ? rivals : held;
    lengths[slot] = source.lengths[slot];
    bounds[slot + 1] = bounds[slot] + source.bounds[slot + 1] - source.bounds[slot];
    // Neighbours from the same side are copied together.
    if (slot + 1 < SLOT_COUNT && won[slot + 1] === won[slot]) continue;
    bytes.set(source.bytes.subarray(source.bounds[runStart], source.bounds[slot + 1]), bounds[runStart]);
    runStart = slot + 1;
  }
  return { lengths, bounds, bytes: bytes.subarray(0, bounds[SLOT_COUNT]) };
}
