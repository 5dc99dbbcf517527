import { linkSync, mkdirSync, symlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { listInputs } from '../../src/formats/folder.ts';
import { inputs, latin1 } from '../formats/support.ts';

const { path, write } = inputs();
const RDB = latin1('REDIS0009\xff\0\0\0\0\0\0\0\0');
const CSV = 'key,size\na,1\n';
let count = 0;

function folder(files) {
  const name = `folder-${count++}`;
  mkdirSync(path(name));
  for (const [file, contents] of Object.entries(files)) write(`${name}/${file}`, contents);
  return path(name);
}

async function list(files, options = {}) {
  const { names, skipped, ...rest } = await listInputs([folder(files)], options);
  return {
    names: names.map((name) => basename(name)),
    skipped: skipped.map(({ name }) => basename(name)),
    ...rest,
  };
}

it('reads only the snapshots, by content and in order', async () => {
  const files = { 'b.rdb': RDB, a: gzipSync(RDB), 'keys.csv': CSV, 'temp-17.rdb': RDB, '._b.rdb': '\0' };
  expect(await list(files)).toMatchObject({
    names: ['a', 'b.rdb'],
    skipped: ['._b.rdb', 'keys.csv', 'temp-17.rdb'],
    wholeCluster: false,
  });
});

it('otherwise reads profiles and tables with a header', async () => {
  const files = {
    'a.csv': CSV,
    'b.json': '{"format":"slotscope-profile"}',
    README: 'Dumps of May\n',
    'keys.txt': 'a\nb\n',
  };
  expect(await list(files)).toMatchObject({ names: ['a.csv', 'b.json'], skipped: ['README', 'keys.txt'] });
});

it('knows a header by the named column', async () => {
  expect((await list({ 'a.csv': 'id,n\na,1\n', README: 'Dumps\n' }, { keyColumn: 'id' })).names).toEqual([
    'a.csv',
  ]);
});

it.each([
  [{ 'a.rdb': RDB, 'b.rdb': '' }, /b\.rdb.*empty/],
  [{ 'a.csv': CSV, 'b.csv.gz': gzipSync(CSV).subarray(0, 20) }, /b\.csv\.gz.*gzip/],
  [{ 'a.csv': CSV, 'b.csv': 'from_key,to_key,size\na,b,1\n' }, /b\.csv.*--key-column/],
  [{ 'keys.txt': 'a\n' }, /key list must be named/],
  [
    { 'x.aof.1.base.rdb': RDB, 'x.aof.1.incr.aof': '*1\r\n$8\r\nFLUSHALL\r\n' },
    /incr\.aof.*would change the answer/,
  ],
])('refuses a folder that would give short or stale totals: $1', async (files, message) => {
  await expect(list(files)).rejects.toThrow(message);
});

it('reads an append-only folder with nothing after its base', async () => {
  expect((await list({ 'x.aof.1.base.rdb': RDB, 'x.aof.1.incr.aof': '' })).names).toEqual([
    'x.aof.1.base.rdb',
  ]);
});

it('takes a backup for whole only if each primary with slots is there', async () => {
  const node = (letter, slots, replicate = null) => ({
    name: letter.repeat(40),
    host: 'h',
    port: 1,
    replicate,
    slots,
  });
  const file = (letter) => `redis-node-h-1-${letter.repeat(40)}.rdb`;
  const nodes = [
    node('a', [[0, 99]]),
    node('b', [[100, 16383]]),
    node('c', []),
    node('d', [], 'a'.repeat(40)),
  ];
  const part = { 'nodes.json': JSON.stringify(nodes), [file('a')]: RDB, [file('c')]: RDB };
  expect(await list(part)).toMatchObject({ wholeCluster: false, skipped: [file('b')] });
  expect(await list({ ...part, [file('b')]: RDB })).toMatchObject({
    wholeCluster: true,
    skipped: [],
    topologyPath: expect.stringMatching(/nodes\.json$/),
  });
});

it('refuses the same file twice, naming both', async () => {
  const parent = folder({ 'a.csv': CSV });
  const file = `${parent}/a.csv`;
  linkSync(file, path('hard'));
  symlinkSync(file, path('soft'));
  await expect(listInputs([file, path('hard')])).rejects.toThrow(/a\.csv and .*hard are the same file/);
  await expect(listInputs([path('soft'), parent])).rejects.toThrow(/soft and .*a\.csv are the same file/);
  await expect(listInputs(['-', '-'])).rejects.toThrow(/standard input/);
});
