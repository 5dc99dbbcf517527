// From the sizes of keys to `used_memory`: the keys and values, the tables that hold them, and the server itself.
//
// Where a snapshot or `collect` recorded a server's own `used_memory`, that shows what the keys cannot:
// tables in the middle of a rehash, spare room in values, another allocator. The model is corrected to
// that figure if the gap is small enough for such things to explain. A larger gap, and whatever a running
// server says is not keys, is counted apart, since it does not move with the slots. Only a history can show
// that a larger gap belongs to the keys after all.
import { primaryLoads } from '../analysis/loads.ts';
import { serverStates } from '../analysis/memory-limits.ts';
import { strayLoad } from '../analysis/strays.ts';
import type { SlotRange } from '../model/slots.ts';
import { SLOT_COUNT, slotsIn, sumOver } from '../model/slots.ts';
import type { Load } from '../profile/counts.ts';
import type { Profile, Source } from '../profile/profile.ts';
import type { Scope } from '../profile/scope.ts';
import { isFiltered } from '../profile/scope.ts';
import { countedMemory, otherMemory } from '../profile/server-state.ts';
import type { TableCost } from '../servers/keyspace.ts';
import { layoutOf } from '../servers/keyspace.ts';
import type { ServerVersion } from '../servers/version.ts';
import type { Topology } from '../topology/topology.ts';
import type { Assumptions } from './assumptions.ts';
import { assumptionsFor, listAssumptions } from './assumptions.ts';
import type { MemoryParts } from './result.ts';

export interface MemoryOptions {
  /** Such as `redis-7.4` or `valkey-9.1`; by default the server that the keys came from. */
  server?: string;
  /** Mean `MEMORY USAGE` of a key in bytes, for input without sizes. */
  keySize?: number;
}

/** A primary's `used_memory` is `base` plus `perSlot` over its slots. */
export interface MemoryModel {
  base: number;
  /** Up to Redis 7.2 a node has one table for all slots. Each slot is charged the most that a key can cost in it. */
  perSlot: Float64Array;
  /** The exact figures for each primary of the topology, node-wide tables included. */
  primaries: MemoryParts[];
  /** Each one's `used_memory` as its server stated it, where that is known and comparable. */
  reported: (number | null)[];
  /** For each slot, what the keys and values of another profile of this cluster take. */
  dataOf(profile: Profile): Float64Array;
  /** What all the keys of another profile of this cluster take, with their tables. */
  keyMemoryOf(profile: Profile): number;
  /** What the key tables and the expiry tables of these slots would take, were their counts multiplied so. */
  tablesOver(slots: readonly SlotRange[]): (keyFactor: number, expiryFactor: number) => [number, number];
  server: ServerVersion;
  assumptions: string[];
}

interface Tables {
  perSlot: Float64Array;
  /** The cost over these slots, as a function of a factor on their counts. */
  over(slots: readonly SlotRange[]): (factor: number) => number;
}

export function keyMemory({ data, keyTables, expiryTables }: MemoryParts): number {
  return data + keyTables + expiryTables;
}

export function usedMemoryOf(parts: MemoryParts): number {
  return keyMemory(parts) + parts.base + parts.correction + parts.other;
}

/** A table doubles when it is full, so it is emptiest just past a power of two. */
const JUST_DOUBLED = 2 ** 20 + 1;

/**
 * Undefined if the input has no sizes and `keySize` is not given. With the topology that the snapshots
 * were taken under, each primary's slots get what its own snapshot tells, and not the cluster's mean.
 * `overhead` is the gap, as a share of the keys' memory, that is known to have grown with them.
 */
export function memoryModel(
  profile: Profile,
  options: MemoryOptions = {},
  topology: Topology = { primaries: [], migrating: [] },
  overhead = 0,
): MemoryModel | undefined {
  const assumed = assumptionsFor(profile, options);
  if (!assumed) return undefined;
  const { base, backlog, keyTable, expiryTable, slotHeaders } = layoutOf(assumed.server);
  const slack = slackShares(profile, topology);
  const data = dataBySlot(profile, assumed, slack);
  const tablesFor = ({ slots }: Profile): Tables[] => [
    tablesOf(slots.keys, keyTable, slotHeaders?.keys),
    tablesOf(slots.expiringKeys, expiryTable, slotHeaders?.expiry),
  ];
  const [keyTables, expiryTables] = tablesFor(profile);
  const states = serverStates(profile, topology);
  const modelled = topology.primaries.map(({ slots, replicas }, index): MemoryParts => {
    const other = otherMemory(states[index] ?? {});
    // The backlog fills with what has been written, up to its size. A running server states it among the rest.
    const hasBacklog = replicas.length > 0 && other === undefined;
    return {
      data: sumOver(data, slots),
      keyTables: keyTables.over(slots)(1),
      expiryTables: expiryTables.over(slots)(1),
      base: base + (hasBacklog ? Math.min(backlog, sumOver(data, slots)) : 0),
      correction: 0,
      other: other ?? 0,
    };
  });
  const reported = comparableMemory(profile, topology, assumed);
  // Unreachable keys are in a server's own figure, but not in the model of its slots.
  const forSlots = sourcesOf(profile, topology).map(
    (source, index) => reported[index] && reported[index] - straysOf(source).bytes,
  );
  const primaries = modelled.map((parts, index) => corrected(parts, forSlots[index], overhead));
  const gaps = primaries.map(({ correction }) => correction);
  const perSlot = data.map((bytes, slot) => bytes + keyTables.perSlot[slot] + expiryTables.perSlot[slot]);
  return {
    base: Math.max(base, ...modelled.map((parts) => parts.base)),
    perSlot: correctSlots(perSlot, topology, gaps),
    primaries,
    reported,
    dataOf: (other) => dataBySlot(other, assumed, slack),
    keyMemoryOf: (other) => {
      const tables = tablesFor(other).flatMap((table) =>
        topology.primaries.map(({ slots }) => table.over(slots)(1)),
      );
      return tables.reduce((sum, bytes) => sum + bytes, sumOver(dataBySlot(other, assumed, slack)));
    },
    tablesOver: (slots) => {
      const [forKeys, forExpiry] = [keyTables.over(slots), expiryTables.over(slots)];
      return (keyFactor, expiryFactor) => [forKeys(keyFactor), forExpiry(expiryFactor)];
    },
    server: assumed.server,
    assumptions: listAssumptions(profile, assumed, gaps),
  };
}

/** What the keys and values take on the modelled server, without their entries in its tables. */
function dataBySlot({ slots }: Profile, assumed: Assumptions, slack: Float64Array): Float64Array {
  const { keySize, entryInSize, roundingShare } = assumed;
  const moreForTtl = layoutOf(assumed.server).reported.expiry - layoutOf(assumed.origin).reported.expiry;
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
      over: (slots) => (factor) => priced(factor * sumOver(counts, slots)),
    };
  }
  return {
    perSlot: counts.map((keys) => priced(keys, slotHeader)),
    over: (slots) => {
      // Most slots share their count with many others.
      const alike = [...Map.groupBy(slotsIn(slots), (slot) => counts[slot])];
      return (factor) =>
        alike.reduce((sum, [keys, { length }]) => sum + length * priced(factor * keys, slotHeader), 0);
    },
  };
}

function straysOf(source: Source | undefined): Load {
  return strayLoad(source?.node?.strays ?? []);
}

/** For each primary, the input that came from it. A snapshot does not name its node, so keys and bytes must match. */
function sourcesOf({ sources, slots }: Profile, topology: Topology): (Source | undefined)[] {
  const signature = ({ keys, bytes }: Load): string => `${keys} ${bytes}`;
  const byLoad = Map.groupBy(sources, (source) => {
    const strays = straysOf(source);
    return signature({ keys: source.keys - strays.keys, bytes: source.bytes - strays.bytes });
  });
  return primaryLoads(slots, topology).map((load, index) => {
    const alike = byLoad.get(signature(load)) ?? [];
    const named = alike.find(({ node }) => node?.id === topology.primaries[index].id);
    return named ?? (alike.length === 1 && load.keys > 0 ? alike[0] : undefined);
  });
}

/** Each primary's `used_memory` as its own server stated it, if that ran in cluster mode. */
function reportedMemory(profile: Profile, topology: Topology): (number | null)[] {
  // Older snapshots do not record the mode, so the topology decides. The single made-up node of `--nodes 1`,
  // whose id is its address, does not show that the server ran in a cluster.
  const isCluster =
    topology.primaries.length > 1 || topology.primaries.some(({ id, address }) => id !== address);
  return sourcesOf(profile, topology).map((source) =>
    source && (source.clusterMode ?? isCluster)
      ? ((source.node && countedMemory(source.node)) ?? source.usedMemory ?? null)
      : null,
  );
}

/** For each slot, how far the memory that its keys take is above or below their sizes, as a share of those. */
function slackShares(profile: Profile, topology: Topology): Float64Array {
  const shareOf = (sources: readonly Source[]): number =>
    sources.reduce((sum, { slackBytes = 0 }) => sum + slackBytes, 0) /
    (sources.reduce((sum, { bytes }) => sum + bytes, 0) || 1);
  const own = sourcesOf(profile, topology);
  const placed = new Set(own);
  const shares = new Float64Array(SLOT_COUNT).fill(
    shareOf(profile.sources.filter((source) => !placed.has(source))),
  );
  own.forEach((source, index) => {
    if (!source) return;
    for (const [from, to] of topology.primaries[index].slots) shares.fill(shareOf([source]), from, to + 1);
  });
  return shares;
}

/** A gap below this share of `used_memory` is put down to clients' buffers, and is not corrected. */
const LEAST_GAP = 0.02;
/** A gap above this share of the keys' memory has a cause that would not move with them. */
const MOST_GAP = 0.35;

/** Each primary's own figure, unless that is for another server or for more keys than are being modelled. */
function comparableMemory(profile: Profile, topology: Topology, assumed: Assumptions): (number | null)[] {
  const sameServer = layoutOf(assumed.server) === layoutOf(assumed.origin);
  const comparable = sameServer && assumed.keySize === undefined;
  return reportedMemory(profile, topology).map((memory, index) =>
    comparable && takesAllKeys(profile.scope, topology.primaries[index].slots) ? memory : null,
  );
}

function takesAllKeys({ slots: taken, ...otherFilters }: Scope, slots: readonly SlotRange[]): boolean {
  const isTaken = ([from, to]: SlotRange): boolean =>
    taken?.some(([first, last]) => first <= from && to <= last) ?? true;
  return !isFiltered(otherFilters) && slots.every(isTaken);
}

function corrected(parts: MemoryParts, reported: number | null, overhead: number): MemoryParts {
  if (reported === null) return parts;
  const ofKeys = keyMemory(parts);
  const gap = reported - parts.base - parts.other - ofKeys;
  if (Math.abs(gap) <= LEAST_GAP * reported) return parts;
  if (Math.abs(gap) <= MOST_GAP * ofKeys) return { ...parts, correction: gap };
  if (gap < 0) return parts;
  const correction = Math.min(gap, Math.round(overhead * ofKeys));
  return { ...parts, correction, other: parts.other + gap - correction };
}

/** Shares each primary's correction among its slots, so that it moves with them. */
function correctSlots(perSlot: Float64Array, { primaries }: Topology, gaps: readonly number[]): Float64Array {
  const shared = perSlot.slice();
  primaries.forEach(({ slots }, index) => {
    if (gaps[index] === 0) return;
    const share = gaps[index] / sumOver(perSlot, slots);
    for (const slot of slotsIn(slots)) shared[slot] += Math.ceil(perSlot[slot] * share);
  });
  return shared;
}
