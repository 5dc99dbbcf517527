// What a node's keyspace takes beyond its keys and values, in cluster mode, on 64 bits with jemalloc:
// first the cost of each kind of hash table, then the tables and constants of each version.
import type { ServerVersion } from './version.ts';
import { compareVersions } from './version.ts';

/** Bytes for a table of this many keys, without its header. */
export type TableCost = (keys: number) => number;

const POINTER = 8;
const CACHE_LINE = 64;
const BUCKET_PLACES = 7;

function powerOfTwo(atLeast: number): number {
  return 2 ** Math.max(0, Math.ceil(Math.log2(atLeast)));
}

function dictBuckets(keys: number): number {
  return Math.max(4, powerOfTwo(keys));
}

/** The classic dict: a pointer for each bucket, and an entry for each key. */
function chainedTable(entryBytes: number): TableCost {
  return (keys) => POINTER * dictBuckets(keys) + entryBytes * keys;
}

/** A dict whose chains end in the key itself, so that only keys that collide need an entry. */
function taggedTable(keys: number): number {
  const buckets = dictBuckets(keys);
  const occupied = buckets * (1 - (1 - 1 / buckets) ** keys);
  return POINTER * buckets + 2 * POINTER * (keys - occupied);
}

/** Valkey's table: cache lines of seven keys, where a full line gives up one place to link the next. */
function bucketedTable(keys: number): number {
  const buckets = powerOfTwo(keys / BUCKET_PLACES);
  return CACHE_LINE * buckets * (1 + (buckets > 1 ? overflowLines(keys, 1 / buckets) : 0));
}

/** The lines that a bucket is expected to add, when each key lands in it with this chance. */
function overflowLines(keys: number, hit: number): number {
  let lines = 0;
  let chance = (1 - hit) ** keys;
  for (let held = 1; held <= Math.min(keys, 4 * BUCKET_PLACES); held++) {
    chance *= ((keys - held + 1) / held) * (hit / (1 - hit));
    if (held > BUCKET_PLACES) lines += chance * Math.ceil((held - BUCKET_PLACES) / (BUCKET_PLACES - 1));
  }
  return lines;
}

export interface KeyspaceLayout {
  /** The first version with this layout, as major and minor. */
  since: string;
  /** Why a prediction for this version is less sure, as the rest of a sentence that starts with the server's name. */
  caveat?: string;
  /** `used_memory` of a primary without keys. */
  base: number;
  /** The default `repl-backlog-size`. */
  backlog: number;
  keyTable: TableCost;
  expiryTable: TableCost;
  /** The headers of each slot's own two tables. Absent where two tables serve the whole node. */
  slotHeaders?: { keys: number; expiry: number };
  /** What `MEMORY USAGE` counts of a key's table entry, in cluster mode and outside it, and of its TTL. */
  reported: { clusterEntry: number; standaloneEntry: number; expiry: number };
  /** Whether `MEMORY USAGE` leaves out the allocator's rounding of compact collections. */
  unrounded: boolean;
}

const MIB = 2 ** 20;
const DICT_ENTRY = 24;
/** A typical key's share of the radix tree that lists each slot's keys. */
const SLOT_TREE_NODES = 48;
/** The two links of the list that replaced that tree. */
const SLOT_LINKS = 16;
/** A slot's table with the histogram of key sizes that it carries. */
const HEADER_WITH_HISTOGRAM = 2560;

const UNMEASURED = 'is modelled on its design alone: the figures were not checked against a running server.';

const REDIS_6: KeyspaceLayout = {
  since: '0.0',
  caveat: 'keeps a second copy of every key name, which is priced for names of about 15 bytes.',
  base: 1_550_000,
  backlog: MIB,
  keyTable: chainedTable(DICT_ENTRY + SLOT_TREE_NODES),
  expiryTable: chainedTable(DICT_ENTRY),
  reported: { clusterEntry: DICT_ENTRY, standaloneEntry: DICT_ENTRY, expiry: 0 },
  unrounded: true,
};
const REDIS_7_0: KeyspaceLayout = {
  ...REDIS_6,
  since: '7.0',
  caveat: undefined,
  base: 1_800_000,
  keyTable: chainedTable(DICT_ENTRY + SLOT_LINKS),
  reported: { ...REDIS_6.reported, clusterEntry: DICT_ENTRY + SLOT_LINKS },
  unrounded: false,
};
const REDIS_7_2: KeyspaceLayout = {
  ...REDIS_7_0,
  since: '7.2',
  reported: { ...REDIS_6.reported, clusterEntry: DICT_ENTRY + 8 },
};
const REDIS_7_4: KeyspaceLayout = {
  ...REDIS_7_2,
  since: '7.4',
  base: 2_600_000,
  keyTable: chainedTable(DICT_ENTRY),
  slotHeaders: { keys: 64, expiry: 64 },
  reported: REDIS_6.reported,
};
const REDIS_8_0: KeyspaceLayout = {
  ...REDIS_7_4,
  since: '8.0',
  caveat: UNMEASURED,
  slotHeaders: { keys: HEADER_WITH_HISTOGRAM, expiry: 64 },
};
const REDIS_8_2: KeyspaceLayout = {
  ...REDIS_8_0,
  since: '8.2',
  keyTable: taggedTable,
  expiryTable: taggedTable,
  reported: { clusterEntry: 0, standaloneEntry: 0, expiry: 8 },
  unrounded: true,
};
const REDIS_8_6: KeyspaceLayout = { ...REDIS_8_2, since: '8.6', caveat: undefined };
const REDIS_8_8: KeyspaceLayout = { ...REDIS_8_6, since: '8.8', slotHeaders: { keys: 96, expiry: 64 } };

const VALKEY_8_0: KeyspaceLayout = { ...REDIS_7_4, since: '8.0', caveat: UNMEASURED, backlog: 10 * MIB };
const VALKEY_8_1: KeyspaceLayout = {
  ...VALKEY_8_0,
  since: '8.1',
  base: 3_050_000,
  keyTable: bucketedTable,
  expiryTable: bucketedTable,
  slotHeaders: { keys: 96, expiry: 96 },
  reported: REDIS_8_2.reported,
};
const VALKEY_9_0: KeyspaceLayout = { ...VALKEY_8_1, since: '9.0', caveat: undefined };

const LAYOUTS: Record<ServerVersion['family'], KeyspaceLayout[]> = {
  redis: [REDIS_6, REDIS_7_0, REDIS_7_2, REDIS_7_4, REDIS_8_0, REDIS_8_2, REDIS_8_6, REDIS_8_8],
  valkey: [REDIS_7_2, VALKEY_8_0, VALKEY_8_1, VALKEY_9_0],
};

export function layoutOf({ family, version }: ServerVersion): KeyspaceLayout {
  const layouts = LAYOUTS[family];
  return layouts.findLast(({ since }) => compareVersions(version, since) >= 0) ?? layouts[0];
}
