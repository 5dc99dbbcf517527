// The inputs of an analysis, with the look-ups that all its parts share.
import type { Load } from '../profile/counts.ts';
import type { Profile } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import type { Topology } from '../topology/topology.ts';
import { slotOwners } from '../topology/topology.ts';
import { measureOf, slotFillers, toAmount } from './loads.ts';
import type { Amount, Measure, SlotFiller, Strays } from './result.ts';

export interface AnalysisContext {
  profile: Profile;
  /** Has no primaries if none was given. */
  topology: Topology;
  measure: Measure;
  sized: boolean;
  /** The length of the lists. */
  top: number;
  /** The slots' loads in the measure, lightest first. */
  sortedLoads: Float64Array;
  owners: Int32Array;
  ownerOf: (slot: number) => string | null;
  fillerOf: (slot: number) => SlotFiller | null;
  amount: (load: Load) => Amount;
}

/** The same context, in which a slot that is mostly stray keys is said to be with the node that holds them. */
export function withHolders(context: AnalysisContext, strays: readonly Strays[]): AnalysisContext {
  const loads = context.profile.slots[context.measure];
  const holders = new Map<number, string | null>();
  for (const { id, slots } of strays)
    for (const stray of slots)
      if (stray[context.measure]! > loads[stray.slot] / 2) holders.set(stray.slot, id);
  return { ...context, ownerOf: (slot) => (holders.has(slot) ? holders.get(slot)! : context.ownerOf(slot)) };
}

export function createContext(profile: Profile, given: Topology | undefined, top: number): AnalysisContext {
  const topology = given ?? { primaries: [], migrating: [] };
  const measure = measureOf(profile);
  const sized = knows(profile, 'bytes');
  const owners = slotOwners(topology);
  return {
    profile,
    topology,
    measure,
    sized,
    top,
    sortedLoads: profile.slots[measure].toSorted(),
    owners,
    ownerOf: (slot) => topology.primaries[owners[slot]]?.id ?? null,
    fillerOf: slotFillers(profile, measure),
    amount: (load) => toAmount(load, sized),
  };
}
