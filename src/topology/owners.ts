import { type SlotRange, slotsIn, toRanges } from '../model/slots.ts';
import { findPrimary, type Topology } from './topology.ts';

/** The slots that both `--slot` and `--owner` let through, if either is set. */
export function slotsOfOwners(
  topology: Topology,
  { slots, owners = [] }: { slots?: SlotRange[]; owners?: string[] },
): SlotRange[] | undefined {
  if (owners.length === 0) return slots;
  const owned = new Set(owners.flatMap((owner) => slotsIn(findPrimary(topology, owner).slots)));
  return toRanges(slots ? owned.intersection(new Set(slotsIn(slots))) : owned);
}
