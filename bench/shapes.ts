// The inputs that the benchmark times: every format, and the shapes that a scanner could stumble on.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { GeneratedKey } from '../src/bench/workload.ts';
import { MEMORY_REPORT_HEADER, memoryReportRow, usualKeys, writeLines } from '../src/bench/workload.ts';
import { FILLS, writeSnapshot } from './snapshots.ts';

export type Peer = 'duckdb' | 'cluster-key-slot' | 'zlib' | 'redis-check-rdb';

export interface Shape {
  name: string;
  format: 'table' | 'list' | 'json' | 'rdb';
  /** What the name of its file ends with. */
  suffix: string;
  write: (path: string, count: number) => Promise<void> | void;
  /** For shapes that would outgrow the disk cache. */
  mostKeys?: number;
  peers?: Peer[];
  viaPipe?: boolean;
}

type Line = (key: GeneratedKey, index: number) => string;
type Write = Shape['write'];

function lines(line: Line, header?: string, first = 0): Write {
  return (path, count) => {
    const next = usualKeys(first + 1);
    writeLines(path, count, (index) => line(next(first + index), first + index), header);
  };
}

function report(
  change: (key: GeneratedKey, index: number) => Partial<GeneratedKey> = () => ({}),
  first = 0,
): Write {
  return lines(
    (key, index) => memoryReportRow({ ...key, ...change(key, index) }),
    MEMORY_REPORT_HEADER,
    first,
  );
}

function compressed(program: string, ...flags: string[]): Write {
  return async (path, count) => {
    const plain = path.replace(/\.\w+$/, '');
    await report()(plain, count);
    execFileSync(program, [...flags, plain]);
  };
}

async function shards(folder: string, count: number): Promise<void> {
  mkdirSync(folder);
  for (let shard = 0; shard < 100; shard++) {
    await report(undefined, (shard * count) / 100)(join(folder, `shard-${shard}.csv`), count / 100);
  }
}

/** Letters only, and none of them a hex digit, so that it is not folded as an id. */
const word = (index: number): string =>
  index.toString(16).replace(/./g, (digit) => 'ghijklmnopqrstuv'[parseInt(digit, 16)]);
const quoteAll = (row: string): string => `"${row.replaceAll(',', '","')}"`;
const WIDE = Array.from({ length: 48 }, (_, column) => column);

const table = (name: string, write: Write, more: Partial<Shape> = {}): Shape => ({
  name,
  format: 'table',
  suffix: '.csv',
  write,
  peers: ['duckdb'],
  ...more,
});
const list = (name: string, line: Line, more: Partial<Shape> = {}): Shape => ({
  name,
  format: 'list',
  suffix: '.txt',
  write: lines(line),
  peers: ['duckdb'],
  ...more,
});
const json = (name: string, write: Write, more: Partial<Shape> = {}): Shape => ({
  name,
  format: 'json',
  suffix: '.jsonl',
  write,
  mostKeys: 5e6,
  ...more,
});
const snapshot = (name: string, fill: string, more: Partial<Shape> = {}): Shape => ({
  name,
  format: 'rdb',
  suffix: '.rdb',
  write: (path, count) => writeSnapshot(path, count, fill),
  mostKeys: 1e7,
  peers: ['redis-check-rdb'],
  ...more,
});

const record = ({ key, type, bytes }: GeneratedKey): string =>
  JSON.stringify({ key, type, memoryUsage: bytes });

export const SHAPES: Shape[] = [
  table('CSV', report(), { peers: ['duckdb', 'cluster-key-slot'] }),
  table(
    'CSV, two columns',
    lines(({ key, bytes }) => `${key},${bytes}`, 'key,size_in_bytes'),
  ),
  table(
    'CSV, 8-byte keys',
    report((_, index) => ({ key: String(index).padStart(8, 'k') })),
  ),
  table(
    'CSV, 500-byte keys',
    report(({ key }) => ({ key: key.padEnd(500, ':padding') })),
    { mostKeys: 2e6 },
  ),
  table(
    'CSV, no tags',
    report(({ key }) => ({ key: key.replace(/[{}]/g, '') })),
  ),
  table(
    'CSV, one slot',
    report(({ key }) => ({ key: `{a}${key}` })),
  ),
  table(
    'CSV, every tag distinct',
    report((_, index) => ({ key: `{customer:${index}}:orders:open` })),
  ),
  table(
    'CSV, every prefix distinct',
    report((_, index) => ({ key: `${word(index)}:settings:notifications` })),
  ),
  table(
    'CSV, sizes rising',
    report((_, index) => ({ bytes: index + 1, elements: index + 1 })),
  ),
  table(
    'CSV, sizes all equal',
    report(() => ({ bytes: 72, elements: 3 })),
  ),
  table(
    'CSV, every field quoted',
    lines((key) => quoteAll(memoryReportRow(key)), quoteAll(MEMORY_REPORT_HEADER)),
  ),
  table(
    'CSV, sizes with units',
    lines(({ key, bytes }) => `${key},${(bytes / 1024).toFixed(2)} KiB`, 'key,size'),
    { peers: [] },
  ),
  table(
    'CSV, 50 columns',
    lines(({ key, bytes }) => `${key},${WIDE.join(',')},${bytes}`, `key,c${WIDE.join(',c')},size_in_bytes`),
    { mostKeys: 5e6 },
  ),
  table('CSV, 100 shard files', shards, { suffix: '', peers: [] }),
  table('CSV, stdin', report(), { viaPipe: true, peers: [] }),
  table('CSV, gzip', compressed('gzip', '-1'), { suffix: '.csv.gz', peers: ['duckdb', 'zlib'] }),
  table('CSV, zstd', compressed('zstd', '-q', '--rm'), { suffix: '.csv.zst', mostKeys: 5e6 }),
  list('List', ({ key }) => key, { peers: ['duckdb', 'cluster-key-slot'] }),
  list('List, 8-byte keys', (_, index) => String(index).padStart(8, 'k')),
  list('List, 500-byte keys', ({ key }) => key.padEnd(500, ':padding'), { mostKeys: 2e6 }),
  list('List, every tag distinct', (_, index) => `{customer:${index}}:orders:open`),
  list('List, spaces in keys', ({ key }) => key.replace(':', ' ')),
  list('List, redis-cli quotes', ({ key }, index) => `"${key}${index % 10 === 0 ? '\\xff' : ''}"`),
  json('JSON Lines', lines(record), { peers: ['duckdb'] }),
  json(
    'JSON Lines, escapes in keys',
    lines((key) => record({ ...key, key: `${key.key}\n` })),
    { peers: ['duckdb'] },
  ),
  snapshot('RDB', FILLS.usual),
  snapshot('RDB, tiny keys', FILLS.tiny),
  snapshot('RDB, huge collections', FILLS.huge),
  snapshot('RDB, 20 kB strings', FILLS.blobs, { mostKeys: 5e4 }),
  snapshot('RDB, stdin', FILLS.usual, { viaPipe: true, mostKeys: 2e6 }),
];
