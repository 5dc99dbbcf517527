import type { HeavyHitter } from '../profile/counts.ts';
import { compareNames, nameFields } from '../model/name.ts';
import type { Profile } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import { nameIn } from '../profile/slot-names.ts';
import { toAmount } from './loads.ts';
import type { Measure, SlotFiller } from './result.ts';

/** A tag that is this much one key is a big key: dropping the tag would only move the problem. */
const KEY_PART_OF_TAG = 0.8;

/** Orders tags or prefixes: heaviest first, ties by name. */
export function heavierFirst(measure: Measure): (a: HeavyHitter, b: HeavyHitter) => number {
  return (a, b) => b[measure] - a[measure] || b.keys - a.keys || compareNames(a, b);
}

/** The heaviest hash tag that the scan kept for each slot. */
export function heaviestTags({ tags }: Profile, measure: Measure): Map<number, HeavyHitter> {
  const order = heavierFirst(measure);
  const bySlot = new Map<number, HeavyHitter>();
  for (const tag of tags.entries) {
    const rival = bySlot.get(tag.slot);
    if (!rival || order(tag, rival) < 0) bySlot.set(tag.slot, tag);
  }
  return bySlot;
}

/** Gives a function that names the hash tag or key holding at least half of a slot, if there is one. */
export function slotFillers(profile: Profile, measure: Measure): (slot: number) => SlotFiller | null {
  const tags = heaviestTags(profile, measure);
  const sized = knows(profile, 'bytes');
  const { largestKeys, largestBytes, [measure]: loads } = profile.slots;
  return (slot) => {
    const tag = tags.get(slot);
    const tagLoad = tag?.[measure] ?? 0;
    const key = measure === 'bytes' ? nameIn(largestKeys, slot) : undefined;
    const half = loads[slot] / 2;
    if (key && largestBytes[slot] >= Math.max(half, tagLoad * KEY_PART_OF_TAG)) {
      return { kind: 'key', ...nameFields('key', key), keys: 1, bytes: largestBytes[slot] };
    }
    return tag && tagLoad >= half
      ? { kind: 'tag', ...nameFields('tag', tag), ...toAmount(tag, sized) }
      : null;
  };
}
