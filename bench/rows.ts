// The rows of the benchmark: an input, a command, and the peers that are given the same work.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, type Input, INPUTS } from './inputs.ts';
import type { Peer } from './peers.ts';

export interface Row {
  input: Input;
  /** With `slots`, only keys and bytes by slot are counted. */
  work: 'slots' | 'report';
  peers: Peer[];
  /** In place of the usual `analyze`. The input follows. */
  command?: string[];
  /** In place of the input's full size. */
  keys?: number;
  viaPipe?: boolean;
  /** Not timed. */
  beforeRound?: () => void;
}

const SPLIT_FOLDER = join(CACHE, 'split');
const ENGINES: Peer[] = ['clickhouse', 'polars', 'duckdb'];

function row(work: Row['work'], input: Input, more: Partial<Row> = {}): Row {
  return { input, work, peers: input.format === 'rdb' ? ['redis-check-rdb'] : ENGINES, ...more };
}

export const ROWS: Record<string, Row> = {
  'csv-slots': row('slots', INPUTS.csv),
  csv: row('report', INPUTS.csv),
  'list-slots': row('slots', INPUTS.list),
  list: row('report', INPUTS.list),
  rdb: row('report', INPUTS.rdb),
  'zstd-slots': row('slots', INPUTS.zstd),
  gzip: row('report', INPUTS.gzip),
  pipe: row('report', INPUTS.csv, { viaPipe: true, peers: ['clickhouse', 'duckdb'] }),
  jsonl: row('report', INPUTS.jsonLines),
  shards: row('report', INPUTS.shards),
  'small-files': row('report', INPUTS.smallFiles),
  'small-csv': row('report', INPUTS.csv, { keys: 1000 }),
  'small-rdb': row('report', INPUTS.rdb, { keys: 1000 }),
  names: row('report', INPUTS.names),
  words: row('report', INPUTS.words),
  'distinct-prefixes': row('report', INPUTS.distinctPrefixes),
  'distinct-tags': row('report', INPUTS.distinctTags),
  'long-keys': row('report', INPUTS.longKeys),
  'rising-sizes': row('report', INPUTS.risingSizes),
  'all-quoted': row('report', INPUTS.allQuoted),
  wide: row('report', INPUTS.wide),
  'quoted-list': row('report', INPUTS.quotedList),
  'rdb-tiny-keys': row('report', INPUTS.tinyKeys),
  'rdb-huge-keys': row('report', INPUTS.hugeKeys),
  'rdb-blobs': row('report', INPUTS.blobs),
  keys: row('report', INPUTS.rdb, { command: ['keys', '--format', 'csv', '--out', '/dev/null'] }),
  split: row('report', INPUTS.rdb, {
    command: ['split', '--nodes', '3', '--into', SPLIT_FOLDER],
    beforeRound: () => rmSync(SPLIT_FOLDER, { recursive: true, force: true }),
  }),
  groups: row('report', INPUTS.tenants, {
    command: ['analyze', '--nodes', '6', '--group', 'tenant:(*):*'],
    peers: [],
  }),
  profile: row('report', INPUTS.manyPrefixes, { command: ['profile', '--out', '-'], peers: [] }),
  'csv-parse': row('slots', INPUTS.csv, { keys: 2e6, peers: ['cluster-key-slot'] }),
};
