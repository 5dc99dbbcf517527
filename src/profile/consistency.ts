// Figures that every scan keeps in step, so that a changed or lost number shows.
import type { Load } from './counts.ts';
import { knows, type Profile } from './profile.ts';
import { slotsIn, sumOver, type SlotRange } from '../model/slots.ts';

/** `filled` holds every slot that has any figure. */
export function findContradiction(profile: Profile, filled: SlotRange[]): string | undefined {
  const { slots, sources, withoutTags } = profile;
  const total = { keys: sumOver(slots.keys, filled), bytes: sumOver(slots.bytes, filled) };
  const measures: (keyof Load)[] = knows(profile, 'bytes') ? ['keys', 'bytes'] : ['keys'];
  for (const measure of measures) {
    const stated = sources.reduce((sum, source) => sum + source[measure], 0);
    if (differ(stated, total[measure]))
      return `its slots hold ${total[measure]} ${measure} but its sources ${stated}`;
    if (withoutTags && differ(sumOver(withoutTags[measure]), total[measure])) {
      return `the ${measure} without hash tags do not add up to the total`;
    }
  }

  const oddSlot = slotsIn(filled).find(
    (slot) =>
      slots.keys[slot] === 0 ||
      slots.expiringKeys[slot] > slots.keys[slot] ||
      slots.largestBytes[slot] > slots.bytes[slot],
  );
  if (oddSlot !== undefined) return `the figures of slot ${oddSlot} contradict each other`;

  const oddKey = [...profile.topKeys, ...profile.longestKeys].find(
    ({ slot, bytes }) => slots.keys[slot] === 0 || bytes > slots.largestBytes[slot],
  );
  return oddKey && `a listed key does not fit the figures of slot ${oddKey.slot}`;
}

/** Sums of estimates, and sums past 2^53, depend a little on their order. */
function differ(a: number, b: number): boolean {
  return Math.abs(a - b) > Math.max(a, b) * 1e-12;
}
