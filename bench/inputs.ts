// The inputs that the benchmark times: every format, and the shapes that a scanner could stumble on.
// Each is generated once and kept, since making it takes far longer than reading it.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { GeneratedKey } from '../src/bench/workload.ts';
import {
  csvCell,
  MEMORY_REPORT_HEADER,
  memoryReportRow,
  usualKeys,
  writeLines,
} from '../src/bench/workload.ts';
import { seededRandom } from '../src/model/random.ts';
import { FILLS, writeSnapshot } from './snapshots.ts';

export const CACHE = join(homedir(), '.cache', 'slotscope', 'bench');

export interface Input {
  /** Its name in the cache, after the number of keys. */
  file: string;
  format: 'table' | 'list' | 'json' | 'rdb';
  /** How many it has at full size. */
  keys: number;
  write: (path: string, count: number) => Promise<void> | void;
}

/** Generates the input unless the cache has it. */
export async function pathOf(input: Input, count: number): Promise<string> {
  const path = join(CACHE, `${count}-${input.file}`);
  if (existsSync(path)) return path;
  const draft = `${path}.draft`;
  mkdirSync(CACHE, { recursive: true });
  rmSync(draft, { recursive: true, force: true });
  await input.write(draft, count);
  renameSync(draft, path);
  // Writing back the file would compete with the first runs.
  execFileSync('sync', [path]);
  return path;
}

type Line = (key: GeneratedKey, index: number) => string;
type Change = (key: GeneratedKey, index: number) => Partial<GeneratedKey>;

function lines(line: Line, header?: string, first = 0): Input['write'] {
  return (path, count) => {
    const next = usualKeys(first + 1);
    writeLines(path, count, (index) => line(next(first + index), first + index), header);
  };
}

function report(change?: Change, first = 0): Input['write'] {
  return lines(
    (key, index) => memoryReportRow({ ...key, ...change?.(key, index) }),
    MEMORY_REPORT_HEADER,
    first,
  );
}

function compressed(...command: string[]): Input['write'] {
  return async (path, count) =>
    void execFileSync('sh', ['-c', '"$@" >"$0"', path, ...command, await pathOf(INPUTS.csv, count)]);
}

function shards(files: number): Input['write'] {
  return async (folder, count) => {
    const each = Math.ceil(count / files);
    mkdirSync(folder);
    for (let shard = 0; shard < files; shard++)
      await report(undefined, shard * each)(join(folder, `shard-${shard}.csv`), each);
  };
}

const random = seededRandom(1);
const below = (limit: number): number => Math.floor(random() * limit);
/** Letters only, and none of them a hex digit, so that it is not taken for an id. */
const word = (index: number): string =>
  index.toString(16).replace(/./g, (digit) => 'ghijklmnopqrstuv'[parseInt(digit, 16)]);
const WORDS = Array.from({ length: 65_000 }, (_, index) => word(4096 + index));
const base64 = (): string => Buffer.from(Array.from({ length: 18 }, () => below(256))).toString('base64');

/** Ids that no pattern of digits gives away: names of tenants, e-mail addresses and base64. */
function namedKey(index: number): string {
  if (index % 4 === 0) return `sess:${base64()}`;
  if (index % 4 === 1) return `login:${WORDS[below(5000)]}.${WORDS[below(5000)]}@example.com`;
  return `tenant:${WORDS[below(3000)]}:${below(2) ? 'orders' : 'users'}:${index}`;
}

function quotedRow({ key, type, bytes, elements, expiry }: GeneratedKey): string {
  return `"${type}","${key.replaceAll('"', '""')}","${bytes}","${elements}","${expiry}"`;
}

const WIDE = Array.from({ length: 48 }, (_, column) => column);

const table = (file: string, keys: number, write: Input['write']): Input => ({
  file,
  format: 'table',
  keys,
  write,
});
const list = (file: string, keys: number, line: Line): Input => ({
  file,
  format: 'list',
  keys,
  write: lines(line),
});
const snapshot = (file: string, keys: number, fill: string): Input => ({
  file,
  format: 'rdb',
  keys,
  write: (path, count) => writeSnapshot(path, count, fill),
});

export const INPUTS = {
  csv: table('usual.csv', 20e6, report()),
  zstd: table('usual.csv.zst', 20e6, compressed('zstd', '-c')),
  gzip: table('usual.csv.gz', 5e6, compressed('gzip', '-1', '-c')),
  shards: table('shards', 10e6, shards(100)),
  smallFiles: table('small-files', 1e6, shards(1000)),
  names: table(
    'names.csv',
    8e6,
    report((_, index) => ({ key: namedKey(index) })),
  ),
  tenants: table(
    'tenants.csv',
    8e6,
    report((_, index) => ({ key: `tenant:${WORDS[below(65_000)]}:${index}` })),
  ),
  manyPrefixes: table(
    'prefixes.csv',
    8e6,
    report((_, index) => ({ key: `${WORDS[below(300)]}:${index}` })),
  ),
  words: table(
    'words.csv',
    8e6,
    report(() => ({ key: [0, 1, 2, 3].map(() => WORDS[below(60)]).join(':') })),
  ),
  distinctPrefixes: table(
    'distinct.csv',
    8e6,
    report((_, index) => ({ key: `${word(index)}:settings:mail` })),
  ),
  distinctTags: table(
    'tags.csv',
    8e6,
    report((_, index) => ({ key: `{customer:${index}}:orders:open` })),
  ),
  longKeys: table(
    'long.csv',
    1e6,
    report(({ key }) => ({ key: key.padEnd(500, ':padding') })),
  ),
  risingSizes: table(
    'rising.csv',
    8e6,
    report((_, index) => ({ bytes: index + 1, elements: index + 1 })),
  ),
  allQuoted: table(
    'quoted.csv',
    8e6,
    lines(quotedRow, '"type","key","size_in_bytes","num_elements","expiry"'),
  ),
  wide: table(
    'wide.csv',
    3e6,
    lines(
      ({ key, bytes }) => `${csvCell(key)},${WIDE.join(',')},${bytes}`,
      `key,c${WIDE.join(',c')},size_in_bytes`,
    ),
  ),
  list: list('usual.txt', 20e6, ({ key }) => key),
  quotedList: list(
    'quoted.txt',
    10e6,
    ({ key }, index) => `"${key.replaceAll('"', '\\"')}${index % 10 ? '' : '\\xff'}"`,
  ),
  jsonLines: {
    file: 'usual.jsonl',
    format: 'json',
    keys: 10e6,
    write: lines(({ key, type, bytes }) => JSON.stringify({ key, type, size_in_bytes: bytes })),
  },
  rdb: snapshot('usual.rdb', 10e6, FILLS.usual),
  tinyKeys: snapshot('tiny.rdb', 10e6, FILLS.tiny),
  hugeKeys: snapshot('huge.rdb', 10e6, FILLS.huge),
  blobs: snapshot('blobs.rdb', 5e4, FILLS.blobs),
} satisfies Record<string, Input>;
