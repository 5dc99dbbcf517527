// Stray keys lie on a node that does not own their slot, as after a migration that was abandoned or a snapshot
// that was restored on the wrong node. They take that node's memory, and no client can reach them.
//
// They are found when the keys are read, against the node's slots at that time, so a profile may later be judged
// against any topology. They stay in all counts. analysis/strays.ts takes them from the owner's load.
import type { SlotRange } from '../model/slots.ts';
import { SLOT_COUNT, slotsIn } from '../model/slots.ts';
import type { Profile, StraySlot } from './profile.ts';
import { type Cells, CellSum, forEachCell } from './cells.ts';
import { rowsOf, toTable, type UsageTable } from './usage.ts';

/** The shard that an input was taken from, as it was then. */
export interface Holder {
  /** Of the primary, even if the keys were read from a replica. */
  id: string;
  slots: SlotRange[];
  /** Slots that it was importing or migrating, whose keys clients reach on either node. */
  openSlots?: number[];
}

/** Records which node the profile's one source came from, and its stray keys. */
export function tieToNode(profile: Profile, { id, slots, openSlots = [] }: Holder): Profile {
  const [source] = profile.sources;
  const { keys, bytes, serializedBytes, expiringKeys, largestBytes } = profile.slots;
  const unowned = keys.slice();
  for (const [from, to] of slots) unowned.fill(0, from, to + 1);
  for (const slot of openSlots) unowned[slot] = 0;
  const strays: StraySlot[] = [];
  for (let slot = 0; slot < SLOT_COUNT; slot++) {
    if (unowned[slot] === 0) continue;
    strays.push({
      slot,
      keys: keys[slot],
      bytes: bytes[slot],
      serializedBytes: serializedBytes[slot],
      expiringKeys: expiringKeys[slot],
      largestBytes: largestBytes[slot],
    });
  }
  const node = { ...source.node, id, slots };
  if (strays.length === 0) return { ...profile, sources: [{ ...source, node }] };
  const relocate = relocator(profile, unowned, slots);
  return {
    ...profile,
    sources: [{ ...source, node: { ...node, strays } }],
    prefixes: { ...profile.prefixes, rows: relocate(profile.prefixes.rows) },
    groups: relocate(profile.groups),
  };
}

/** Prefixes and groups are placed by slot, so the stray part of each is put under one of the holder's own slots. */
function relocator(
  { slotSets = [] }: Profile,
  strayKeys: Float64Array,
  owned: SlotRange[],
): (table: UsageTable) => UsageTable {
  const placeOf = Uint16Array.from(strayKeys.keys());
  for (const ranges of slotSets) for (const slot of slotsIn(ranges)) placeOf[slot] = ranges[0][0];
  const strayPlaces = new Set(placeOf.filter((_, slot) => strayKeys[slot] > 0));
  for (const slot of slotsIn(owned)) strayPlaces.delete(placeOf[slot]);
  const sum = new CellSum(SLOT_COUNT);
  const relocate = (places: Cells): Cells | undefined => {
    if (owned.length === 0) return undefined;
    forEachCell(places, (slot, keys, bytes) =>
      sum.add(strayPlaces.has(slot) ? placeOf[owned[0][0]] : slot, keys, bytes),
    );
    return sum.take();
  };
  return (table) =>
    toTable(
      rowsOf(table).map(([name, { kinds, places }]) => [name, { kinds, places: places && relocate(places) }]),
    );
}
