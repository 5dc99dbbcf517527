// A server's own `used_memory` shows what its keys cannot: tables left mid-rehash, spare room in
// values, another allocator. The model gives way to it where such things can explain the gap.
import type { Profile } from '../profile/profile.ts';
import { isFiltered } from '../profile/profile.ts';
import { slotsIn, sumOver } from '../model/slots.ts';
import type { Topology } from '../topology/topology.ts';
import type { Basis } from './basis.ts';
import type { MemoryParts } from './result.ts';
import { layoutOf } from '../servers/servers.ts';
import { reportedMemory } from './sources.ts';

/** A smaller gap, as a share of the whole, is a few clients' buffers. */
const LEAST_GAP = 0.02;
/** A larger one, as a share of the keys' memory, has some cause that would not move or grow with them. */
const MOST_GAP = 0.35;

/** Each primary's own figure, unless that is for another server or for more keys than are being modelled. */
export function comparableMemory(profile: Profile, topology: Topology, basis: Basis): (number | null)[] {
  const sameServer = layoutOf(basis.server) === layoutOf(basis.origin);
  const comparable = sameServer && basis.keySize === undefined && !isFiltered(profile.scope);
  return comparable ? reportedMemory(profile, topology) : topology.primaries.map(() => null);
}

/** What to add to each primary's modelled memory. */
export function corrections(modelled: readonly MemoryParts[], figures: readonly (number | null)[]): number[] {
  return figures.map((reported, index) => {
    if (reported === null) return 0;
    const { base, data, keyTables, expiryTables } = modelled[index];
    const ofKeys = data + keyTables + expiryTables;
    const gap = reported - base - ofKeys;
    return Math.abs(gap) > LEAST_GAP * reported && Math.abs(gap) <= MOST_GAP * ofKeys ? gap : 0;
  });
}

/** Shares each primary's correction among its slots, so that it moves with them. */
export function correctSlots(
  perSlot: Float64Array,
  { primaries }: Topology,
  gaps: readonly number[],
): Float64Array {
  const corrected = perSlot.slice();
  primaries.forEach(({ slots }, index) => {
    if (gaps[index] === 0) return;
    const share = gaps[index] / sumOver(perSlot, slots);
    for (const slot of slotsIn(slots)) corrected[slot] += Math.ceil(perSlot[slot] * share);
  });
  return corrected;
}
