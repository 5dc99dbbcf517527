// Puts stray keys (profile/strays.ts) on the primaries that hold them. Capacity and planning do the same.
import { SLOT_COUNT } from '../model/slots.ts';
import type { Load, RankedKey } from '../profile/counts.ts';
import { addLoad, noLoad } from '../profile/counts.ts';
import type { Profile, StraySlot } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import type { Topology } from '../topology/topology.ts';
import { slotOwners } from '../topology/topology.ts';
import type { Histograms } from './loads.ts';
import { loadOver, toAmount } from './loads.ts';
import type { Strays } from './result.ts';

const FIGURES = ['keys', 'bytes', 'serializedBytes', 'expiringKeys'] as const;

export interface KeyPlacement {
  /** The profile with only what each slot's owner holds in its slots and rankings. */
  reachable: Profile;
  /** In the order of the topology. */
  byPrimary: StraySlot[][];
  /** For results, the node with the most first. */
  strays: Strays[];
}

export function placeKeys(profile: Profile, topology: Topology): KeyPlacement {
  const { primaries } = topology;
  const byPrimary = primaries.map((): StraySlot[] => []);
  const holders = profile.sources.filter(({ node }) => node?.strays);
  if (holders.length === 0) return { reachable: profile, byPrimary, strays: [] };

  const owners = slotOwners(topology);
  const sized = knows(profile, 'bytes');
  const all: StraySlot[] = [];
  const strays = holders.flatMap(({ name, node }): Strays[] => {
    // After a failover, the node that was read is listed as a replica.
    const index = primaries.findIndex((primary) =>
      [primary, ...primary.replicas].some(({ id }) => id === node!.id),
    );
    // A later topology may have given it the slot.
    const slots = node!.strays!.filter(({ slot }) => index < 0 || owners[slot] !== index);
    if (slots.length === 0) return [];
    byPrimary[index]?.push(...slots);
    all.push(...slots);
    const bySlot = slots.toSorted(largerFirst).map((stray) => ({
      slot: stray.slot,
      owner: primaries[owners[stray.slot]]?.id ?? null,
      ...toAmount(stray, sized),
    }));
    return [
      { id: primaries[index]?.id ?? null, input: name, ...toAmount(strayLoad(slots), sized), slots: bySlot },
    ];
  });
  return { reachable: without(profile, all), byPrimary, strays: strays.sort(largerFirst) };
}

function largerFirst(a: Pick<Strays, 'keys' | 'bytes'>, b: typeof a): number {
  return (b.bytes ?? 0) - (a.bytes ?? 0) || b.keys - a.keys;
}

export function strayLoad(strays: readonly Load[]): Load {
  return strays.reduce(addLoad, noLoad());
}

/** What each primary holds, in the order of the topology: its slots, and its strays. */
export function heldLoads(
  reachable: Histograms,
  { primaries }: Topology,
  byPrimary: readonly Load[][],
): Load[] {
  return primaries.map(({ slots }, index) => strayLoad([loadOver(reachable, slots), ...byPrimary[index]]));
}

/** The same for a whole profile. */
export function loadsOnPrimaries(profile: Profile, topology: Topology): Load[] {
  const { reachable, byPrimary } = placeKeys(profile, topology);
  return heldLoads(reachable.slots, topology, byPrimary);
}

/** Each figure of some strays, for every slot. */
export function strayHistograms(
  strays: readonly StraySlot[],
): Record<(typeof FIGURES)[number], Float64Array> {
  const [keys, bytes, serializedBytes, expiringKeys] = FIGURES.map((figure) => {
    const perSlot = new Float64Array(SLOT_COUNT);
    for (const stray of strays) perSlot[stray.slot] += stray[figure];
    return perSlot;
  });
  return { keys, bytes, serializedBytes, expiringKeys };
}

export function subtract(perSlot: Float64Array, part: Float64Array): Float64Array {
  return perSlot.map((figure, slot) => Math.max(0, figure - part[slot]));
}

/** A ranking does not say which node a key is on, so only what cannot be on the owner is dropped from it. */
function without(profile: Profile, strays: readonly StraySlot[]): Profile {
  const lost = strayHistograms(strays);
  const slots = { ...profile.slots };
  for (const figure of FIGURES) slots[figure] = subtract(slots[figure], lost[figure]);
  slots.largestBytes = slots.largestBytes.map((bytes, slot) => (bytes > slots.bytes[slot] ? 0 : bytes));
  const fits = ({ slot, bytes }: RankedKey): boolean => slots.keys[slot] > 0 && bytes <= slots.bytes[slot];
  const entries = profile.tags.entries
    .map((tag) => ({
      ...tag,
      keys: tag.keys - lost.keys[tag.slot],
      bytes: Math.max(0, tag.bytes - lost.bytes[tag.slot]),
    }))
    .filter(({ keys }) => keys > 0);
  return {
    ...profile,
    slots,
    topKeys: profile.topKeys.filter(fits),
    longestKeys: profile.longestKeys.filter(fits),
    tags: { ...profile.tags, entries },
  };
}
