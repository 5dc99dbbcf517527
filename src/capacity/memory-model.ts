// From the sizes of keys to `used_memory`.
import type { Profile, ServerVersion } from '../profile/profile.ts';
import type { SlotRange } from '../model/slots.ts';
import { sumOver } from '../model/slots.ts';
import type { Topology } from '../topology/topology.ts';
import { listAssumptions } from './assumptions.ts';
import type { Basis } from './basis.ts';
import { basisOf } from './basis.ts';
import { comparableMemory, corrections, correctSlots } from './reconcile.ts';
import type { MemoryParts } from './result.ts';
import { layoutOf } from '../servers/servers.ts';
import { slackShares } from './sources.ts';
import type { TableCost } from './tables.ts';

export interface MemoryOptions {
  /** Such as `redis-7.4` or `valkey-9.1`; by default the server that the keys came from. */
  server?: string;
  /** Mean `MEMORY USAGE` of a key in bytes, for input without sizes. */
  keySize?: number;
}

/** A primary's `used_memory` is `base` plus `perSlot` over its slots. */
export interface MemoryModel {
  base: number;
  /** Where tables are node-wide (Redis up to 7.2), they are priced at their emptiest, which errs high. */
  perSlot: Float64Array;
  /** The exact figures for each primary of the topology, node-wide tables included. */
  primaries: MemoryParts[];
  /** Each one's `used_memory` as its server stated it, where that is known and comparable. */
  reported: (number | null)[];
  server: ServerVersion;
  assumptions: string[];
}

interface Tables {
  perSlot: Float64Array;
  over(slots: readonly SlotRange[]): number;
}

/** A table doubles when it is full, so it is emptiest just past a power of two. */
const JUST_DOUBLED = 2 ** 20 + 1;

/**
 * Undefined if the input has no sizes and `keySize` is not given. With the topology that the snapshots
 * were taken under, each primary's slots get what its own snapshot tells, and not the cluster's mean.
 */
export function memoryModel(
  profile: Profile,
  options: MemoryOptions = {},
  topology: Topology = { primaries: [], migrating: [] },
): MemoryModel | undefined {
  const basis = basisOf(profile, options);
  if (!basis) return undefined;
  const { base, backlog, keyTable, expiryTable, slotHeaders } = layoutOf(basis.server);
  const data = dataBySlot(profile, basis, slackShares(profile, topology));
  const keyTables = tablesOf(profile.slots.keys, keyTable, slotHeaders?.keys);
  const expiryTables = tablesOf(profile.slots.expiringKeys, expiryTable, slotHeaders?.expiry);
  const modelled = topology.primaries.map(({ slots, replicas }) => ({
    data: sumOver(data, slots),
    keyTables: keyTables.over(slots),
    expiryTables: expiryTables.over(slots),
    // The backlog fills with what has been written, up to its size.
    base: base + (replicas.length > 0 ? Math.min(backlog, sumOver(data, slots)) : 0),
    correction: 0,
  }));
  const reported = comparableMemory(profile, topology, basis);
  const gaps = corrections(modelled, reported);
  const perSlot = data.map((bytes, slot) => bytes + keyTables.perSlot[slot] + expiryTables.perSlot[slot]);
  return {
    base: Math.max(base, ...modelled.map((parts) => parts.base)),
    perSlot: correctSlots(perSlot, topology, gaps),
    primaries: modelled.map((parts, index) => ({ ...parts, correction: gaps[index] })),
    reported,
    server: basis.server,
    assumptions: listAssumptions(profile, basis, gaps),
  };
}

/** What the keys and values take on the modelled server, without their entries in its tables. */
function dataBySlot({ slots }: Profile, basis: Basis, slack: Float64Array): Float64Array {
  const { keySize, entryInSize, roundingShare } = basis;
  const moreForTtl = layoutOf(basis.server).reported.expiry - layoutOf(basis.origin).reported.expiry;
  return slots.keys.map((keys, slot) => {
    const bytes =
      keySize === undefined ? slots.bytes[slot] * (1 + slack[slot] + roundingShare) : keys * keySize;
    return Math.max(0, Math.round(bytes - keys * entryInSize + slots.expiringKeys[slot] * moreForTtl));
  });
}

function tablesOf(counts: Float64Array, cost: TableCost, slotHeader: number | undefined): Tables {
  const priced = (keys: number, header = 0): number => (keys > 0 ? Math.round(header + cost(keys)) : 0);
  if (slotHeader === undefined) {
    const mostPerKey = cost(JUST_DOUBLED) / JUST_DOUBLED;
    return {
      perSlot: counts.map((keys) => Math.ceil(keys * mostPerKey)),
      over: (slots) => priced(sumOver(counts, slots)),
    };
  }
  const perSlot = counts.map((keys) => priced(keys, slotHeader));
  return { perSlot, over: (slots) => sumOver(perSlot, slots) };
}
