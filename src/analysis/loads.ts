// Reading loads from a profile: of slots, of primaries, and of the hash tag or key that fills a slot.
// Capacity and planning use these too.
import { compareNames, nameFields } from '../model/name.ts';
import type { SlotRange } from '../model/slots.ts';
import { sumOver } from '../model/slots.ts';
import type { HeavyHitter, Load } from '../profile/counts.ts';
import type { Profile } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import { nameIn } from '../profile/slot-names.ts';
import type { Topology } from '../topology/topology.ts';
import type { Amount, Measure, SlotFiller } from './result.ts';

export type Histograms = Record<Measure, Float64Array>;

/** The load of some slots, or of all. */
export function loadOver({ keys, bytes }: Histograms, ranges?: readonly SlotRange[]): Load {
  return { keys: sumOver(keys, ranges), bytes: sumOver(bytes, ranges) };
}

/** The load of each primary, in the order of the topology. */
export function primaryLoads(slots: Histograms, { primaries }: Topology): Load[] {
  return primaries.map((primary) => loadOver(slots, primary.slots));
}

export function measureOf(profile: Profile): Measure {
  return knows(profile, 'bytes') && profile.slots.bytes.some((bytes) => bytes > 0) ? 'bytes' : 'keys';
}

/** A load as a result gives it. */
export function toAmount({ keys, bytes }: Load, sized: boolean): Amount {
  return { keys, bytes: sized ? bytes : null };
}

/** If one key holds this part of a tag, the key is to blame: dropping the tag would only move the load. */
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
    const heaviest = bySlot.get(tag.slot);
    if (!heaviest || order(tag, heaviest) < 0) bySlot.set(tag.slot, tag);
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
