// What every part of an analysis works from.
import type { Load } from '../model/counts.js';
import type { Profile } from '../model/profile.js';
import { knows } from '../model/profile.js';
import type { Topology } from '../topology/topology.js';
import { slotOwners } from '../topology/topology.js';
import { measureOf, toAmount } from './loads.js';
import type { Amount, Measure, SlotFiller } from './result.js';
import { slotFillers } from './slot-filler.js';

export interface Study {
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

export function createStudy(profile: Profile, given: Topology | undefined, top: number): Study {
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
