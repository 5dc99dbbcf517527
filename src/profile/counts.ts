// What the tally yields for any run of keys. Counts of parts add up to the counts of the whole.
import type { KeyType } from '../model/key-facts.ts';
import { KEY_TYPES } from '../model/key-facts.ts';
import type { Name } from '../model/name.ts';
import { compareNames } from '../model/name.ts';
import type { SlotNames } from './slot-names.ts';
import { noSlotNames } from './slot-names.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import { release } from './packing.ts';
import type { PrefixCounts } from './prefixes.ts';
import type { Sketch } from './sketch.ts';
import type { Load, UsageTable } from './usage.ts';

export type { Load };

/** Each array has one entry for each slot. */
export interface SlotCounts {
  keys: Float64Array;
  bytes: Float64Array;
  serializedBytes: Float64Array;
  expiringKeys: Float64Array;
  largestBytes: Float64Array;
  /** None for an empty slot, and none at all where there are no sizes. */
  largestKeys: SlotNames;
}

/** A key that ranks among the largest. A figure that its source lacks is 0. */
export interface RankedKey extends Name {
  slot: number;
  bytes: number;
  serializedBytes: number;
  elements: number;
  type: KeyType;
  database: number;
}

export function largerFirst(measure: 'bytes' | 'elements'): (a: RankedKey, b: RankedKey) => number {
  return (a, b) => b[measure] - a[measure] || compareNames(a, b) || a.database - b.database;
}

/** A scan ranks at least this many keys, however few are shown. */
export const LEAST_RANKED_KEYS = 100;

/** A hash tag or a prefix, with the load that was seen under it. */
export interface HeavyHitter extends Name, Load {
  /** The slot of a hash tag; 0 for a prefix. */
  slot: number;
  /** At most this much more went uncounted. Zero means that the counts are exact. */
  missed: Load;
  /** Only for a key in a MONITOR log: how many of its uses were writes. */
  marked?: number;
}

/** The heaviest of any number of names, by keys and by bytes, in bounded memory. */
export interface HeavyHitters {
  /** In no particular order. */
  entries: HeavyHitter[];
  /** No name that is absent from `entries` has more than this. */
  missed: Load;
}

/** Upper ends, in milliseconds from the snapshot's time, of all classes of time to expiry but the last. */
export const EXPIRY_HORIZONS = [0, 3_600_000, 86_400_000, 7 * 86_400_000, 30 * 86_400_000];

export interface ExpiryCounts {
  /** Keys known not to expire. */
  never: Load;
  /** Where the time of the dump is known: expired, within an hour, a day, a week, 30 days, later. */
  remaining: Load[];
  /** Where it is not: by day of expiry, counted from 1970-01-01 UTC. */
  byDay: Map<number, Load>;
}

/** The prefixes in a profile of version 1, where those of small keys were counted from a sample. */
export interface SampledPrefixes extends HeavyHitters {
  /** One key in this many; 1 means that every key was counted. */
  oneIn: number;
  /** Keys larger than this were all counted. */
  largestBytes: number;
}

/** Class n holds the keys of 2^(n-1) to 2^n - 1 bytes; class 0 those of none. */
export const SIZE_CLASSES = 54;

export interface Counts {
  slots: SlotCounts;
  /** Largest first, ties by name. Empty without sizes. */
  topKeys: RankedKey[];
  /** Collections with the most elements first, ties by name. Empty without element counts. */
  longestKeys: RankedKey[];
  tags: HeavyHitters;
  prefixes: PrefixCounts;
  /** Those of the keys that came from a profile of version 1, which `prefixes` then lacks. */
  sampledPrefixes?: SampledPrefixes;
  /** By name, and sorted. Empty without `Scope.groups`. */
  groups: UsageTable;
  /** Of the keys that were scanned in this run. `Source.sketch` keeps it for each input. */
  sketch?: Sketch;
  byType: Record<KeyType, Load>;
  bySize: Load[];
  expiry: ExpiryCounts;
  outsideDatabase0: Load;
  /** Keys that a filter kept out of all the other counts. */
  filteredOut: Load;
  /** The histograms as they would be without the hash tags in `Scope.dropTags`. */
  withoutTags?: { keys: Float64Array; bytes: Float64Array };
}

export function noLoad(): Load {
  return { keys: 0, bytes: 0 };
}

/** Changes `total`, and returns it. */
export function addLoad(total: Load, { keys, bytes }: Load): Load {
  total.keys += keys;
  total.bytes += bytes;
  return total;
}

export function totalLoad({ byType }: Pick<Counts, 'byType'>): Load {
  return Object.values(byType).reduce(addLoad, noLoad());
}

/** For the counts of a part, once they are in a sum. */
export function releaseCounts({ slots, prefixes, groups }: Counts): void {
  release(slots.keys, slots.largestKeys.lengths, slots.largestKeys.bounds, prefixes.rows, groups);
}

export function emptyCounts(): Counts {
  return {
    slots: {
      keys: new Float64Array(SLOT_COUNT),
      bytes: new Float64Array(SLOT_COUNT),
      serializedBytes: new Float64Array(SLOT_COUNT),
      expiringKeys: new Float64Array(SLOT_COUNT),
      largestBytes: new Float64Array(SLOT_COUNT),
      largestKeys: noSlotNames(),
    },
    topKeys: [],
    longestKeys: [],
    tags: { entries: [], missed: noLoad() },
    prefixes: { rows: new Uint8Array(), level: 0 },
    groups: new Uint8Array(),
    byType: Object.fromEntries(KEY_TYPES.map((type) => [type, noLoad()])) as Record<KeyType, Load>,
    bySize: Array.from({ length: SIZE_CLASSES }, noLoad),
    expiry: {
      never: noLoad(),
      remaining: Array.from({ length: EXPIRY_HORIZONS.length + 1 }, noLoad),
      byDay: new Map(),
    },
    outsideDatabase0: noLoad(),
    filteredOut: noLoad(),
  };
}
