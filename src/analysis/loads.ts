import type { Load } from '../profile/counts.ts';
import type { Profile } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import type { SlotRange } from '../model/slots.ts';
import { sumOver } from '../model/slots.ts';
import type { Topology } from '../topology/topology.ts';
import type { Amount, Measure } from './result.ts';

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
