// How each line of servers lays out its keyspace in cluster mode, on 64 bits with its bundled jemalloc.
import { InputError } from '../../model/errors.js';
import type { ServerVersion } from '../../model/profile.js';
import type { TableCost } from './tables.js';
import { bucketedTable, chainedTable, taggedTable } from './tables.js';

export interface ServerLayout {
  family: ServerVersion['family'];
  /** The first version with this layout, as major and minor. */
  since: [number, number];
  /** `used_memory` of a primary without keys. */
  base: number;
  /** The header of each slot's own table. Absent where one table holds all the node's keys. */
  slotHeader?: number;
  keyTable: TableCost;
  expiryTable: TableCost;
  /** The part of `keyTable` that a key's size already includes. */
  entryInSize: number;
}

/** Oldest first within a family. */
const LAYOUTS: ServerLayout[] = [
  {
    family: 'redis',
    since: [0, 0],
    base: 1_530_000,
    keyTable: chainedTable(24 + 47),
    expiryTable: chainedTable(24),
    entryInSize: 24,
  },
  {
    family: 'redis',
    since: [7, 0],
    base: 1_610_000,
    keyTable: chainedTable(40),
    expiryTable: chainedTable(24),
    entryInSize: 24,
  },
  {
    family: 'redis',
    since: [7, 4],
    base: 2_300_000,
    slotHeader: 64,
    keyTable: chainedTable(24),
    expiryTable: chainedTable(24),
    entryInSize: 24,
  },
  {
    family: 'redis',
    since: [8, 2],
    base: 2_290_000,
    slotHeader: 96,
    keyTable: taggedTable,
    expiryTable: taggedTable,
    entryInSize: 0,
  },
  {
    family: 'valkey',
    since: [8, 1],
    base: 2_760_000,
    slotHeader: 96,
    keyTable: bucketedTable,
    expiryTable: bucketedTable,
    entryInSize: 0,
  },
];

export function layoutOf({ family, version }: ServerVersion): ServerLayout {
  const [major, minor = Infinity] = version.split('.').map(Number);
  const line = LAYOUTS.filter((layout) => layout.family === family);
  return line.findLast(({ since }) => (major - since[0] || minor - since[1]) >= 0) ?? line[0];
}

/** Reads `redis-7.4`, `valkey 9.1.0` or a bare Redis version. */
export function parseServer(text: string): ServerVersion {
  const match = /^(?:(redis|valkey)[-\s:@=]?)?v?(\d+(?:\.\d+){0,2})$/.exec(text.trim().toLowerCase());
  if (!match) {
    throw new InputError(
      'bad-server',
      `"${text}" is not a server version. Write it like redis-7.4 or valkey-9.1.`,
    );
  }
  return { family: match[1] === 'valkey' ? 'valkey' : 'redis', version: match[2] };
}
