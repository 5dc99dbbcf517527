// How each line of servers lays out its keyspace in cluster mode, on 64 bits with jemalloc.
import { InputError } from '../model/errors.ts';
import type { ServerVersion } from '../profile/profile.ts';
import type { TableCost } from '../capacity/tables.ts';
import { bucketedTable, chainedTable, taggedTable } from '../capacity/tables.ts';

export interface Layout {
  /** The first version with this layout, as major and minor. */
  since: [number, number];
  /** Why a prediction for this version is less sure; it follows the server's name. */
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

const REDIS_6: Layout = {
  since: [0, 0],
  caveat: 'keeps a second copy of every key name, which is priced for names of about 15 bytes.',
  base: 1_550_000,
  backlog: MIB,
  keyTable: chainedTable(DICT_ENTRY + SLOT_TREE_NODES),
  expiryTable: chainedTable(DICT_ENTRY),
  reported: { clusterEntry: DICT_ENTRY, standaloneEntry: DICT_ENTRY, expiry: 0 },
  unrounded: true,
};
const REDIS_7_0: Layout = {
  ...REDIS_6,
  since: [7, 0],
  caveat: undefined,
  base: 1_800_000,
  keyTable: chainedTable(DICT_ENTRY + SLOT_LINKS),
  reported: { ...REDIS_6.reported, clusterEntry: DICT_ENTRY + SLOT_LINKS },
  unrounded: false,
};
const REDIS_7_2: Layout = {
  ...REDIS_7_0,
  since: [7, 2],
  reported: { ...REDIS_6.reported, clusterEntry: DICT_ENTRY + 8 },
};
const REDIS_7_4: Layout = {
  ...REDIS_7_2,
  since: [7, 4],
  base: 2_600_000,
  keyTable: chainedTable(DICT_ENTRY),
  slotHeaders: { keys: 64, expiry: 64 },
  reported: REDIS_6.reported,
};
const REDIS_8_0: Layout = {
  ...REDIS_7_4,
  since: [8, 0],
  caveat: UNMEASURED,
  slotHeaders: { keys: HEADER_WITH_HISTOGRAM, expiry: 64 },
};
const REDIS_8_2: Layout = {
  ...REDIS_8_0,
  since: [8, 2],
  keyTable: taggedTable,
  expiryTable: taggedTable,
  reported: { clusterEntry: 0, standaloneEntry: 0, expiry: 8 },
  unrounded: true,
};
const REDIS_8_6: Layout = { ...REDIS_8_2, since: [8, 6], caveat: undefined };
const REDIS_8_8: Layout = { ...REDIS_8_6, since: [8, 8], slotHeaders: { keys: 96, expiry: 64 } };

const VALKEY_8_0: Layout = { ...REDIS_7_4, since: [8, 0], caveat: UNMEASURED, backlog: 10 * MIB };
const VALKEY_8_1: Layout = {
  ...VALKEY_8_0,
  since: [8, 1],
  base: 3_050_000,
  keyTable: bucketedTable,
  expiryTable: bucketedTable,
  slotHeaders: { keys: 96, expiry: 96 },
  reported: REDIS_8_2.reported,
};
const VALKEY_9_0: Layout = { ...VALKEY_8_1, since: [9, 0], caveat: undefined };

const LAYOUTS: Record<ServerVersion['family'], Layout[]> = {
  redis: [REDIS_6, REDIS_7_0, REDIS_7_2, REDIS_7_4, REDIS_8_0, REDIS_8_2, REDIS_8_6, REDIS_8_8],
  valkey: [REDIS_7_2, VALKEY_8_0, VALKEY_8_1, VALKEY_9_0],
};

/** A major version alone stands for its newest release. */
export function layoutOf({ family, version }: ServerVersion): Layout {
  const [major, minor = Infinity] = version.split('.').map(Number);
  const layouts = LAYOUTS[family];
  return layouts.findLast(({ since }) => (major - since[0] || minor - since[1]) >= 0) ?? layouts[0];
}

/** Reads `redis-7.4`, `valkey 9.1.0` or a bare Redis version. */
export function parseServer(text: string): ServerVersion {
  const match = /^(?:(redis|valkey)[-\s:@]?)?v?(\d{1,2}(?:\.\d+){0,2})$/.exec(text.trim().toLowerCase());
  if (!match) {
    throw new InputError(
      'bad-server',
      `"${text}" is not a server version. Write it like redis-7.4 or valkey-9.1.`,
    );
  }
  return { family: match[1] === 'valkey' ? 'valkey' : 'redis', version: match[2] };
}

export function serverName({ family, version }: ServerVersion): string {
  return `${family === 'valkey' ? 'Valkey' : 'Redis'} ${version}`;
}
