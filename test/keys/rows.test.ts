import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { listKeys, scan, writeKeys } from '../../src/index.ts';
import { length, littleEndian, record, redis74, string } from '../formats/rdb/build.ts';
import { fixture, scratchFolder } from '../support/cli.ts';
import { keysText, rowsOf } from './support.ts';

const scratch = scratchFolder();
const manyKeys = Array.from({ length: 300_000 }, (_, index) => `key:${index}`);
const longList = scratch.write('long.txt', `${manyKeys.join('\n')}\n`);

test.each(['redis88-cli', 'redis62-cli-stdout', 'redis74-lru'])(
  'the rows of %s are what the server said',
  async (name) => {
    const truth = parse(readFileSync(fixture(`snapshot/${name}.truth.csv`)), { columns: true }) as Record<
      string,
      string
    >[];
    const rows = await rowsOf(fixture(`snapshot/${name}.rdb`));
    const told = rows.map(({ key, keyHex, slot, type, expiresAt, database }) =>
      [
        database,
        keyHex ?? Buffer.from(key).toString('hex'),
        slot,
        type,
        expiresAt ? Date.parse(expiresAt) : -1,
      ].join(),
    );
    const expected = truth.map((row) =>
      [row.db, row.key_hex, row.slot, row.type.replace('vectorset', 'module'), row.expire_at_ms].join(),
    );
    expect(told.sort()).toEqual(expected.sort());
  },
);

test('numbers and dates are written as JavaScript writes them', async () => {
  const edges = Array.from({ length: 15 }, (_, power) => [10 ** power - 1, 10 ** power]).flat();
  const sizes = [
    ...edges,
    ...(await fc.sample(fc.integer({ min: 0, max: 1e12 }), { seed: 1, numRuns: 2000 })),
  ];
  const table = scratch.write(
    'sizes.csv',
    `key,bytes\n${sizes.map((size, index) => `k${index},${size}\n`).join('')}`,
  );
  expect(await keysText(table, { format: 'csv' })).toMatch(new RegExp(`^k0,\\d+,0,$`, 'm'));
  expect((await rowsOf(table)).map(({ bytes }) => bytes)).toEqual(sizes);

  const last = Date.parse('9999-12-31T23:59:59.999Z');
  const days = Array.from({ length: 50_000 }, (_, day) => day * 86_400_000 - (day % 2));
  const times = [
    ...days,
    last,
    ...(await fc.sample(fc.integer({ min: 0, max: last }), { seed: 1, numRuns: 2000 })),
  ];
  const expiring = [...times, 2n ** 62n].map((time, index) => [
    252,
    littleEndian(time, 8),
    record(0, `k${index}`, string('v')),
  ]);
  const rows = await rowsOf(scratch.write('times.rdb', redis74(expiring)));
  expect(rows.map(({ expiresAt }) => expiresAt)).toEqual(
    [...times, last].map((time) => new Date(time).toISOString()),
  );
});

test.each([
  ['a list', 'a\n', { type: null, bytes: null }, 'key,slot,key_hex\na,15495,\n'],
  ['a table of sizes', 'key,size\na,5\n', { type: null, bytes: 5 }, 'key,slot,bytes,key_hex\na,15495,5,\n'],
  [
    'JSON',
    '{"key":"a","type":"hash"}\n',
    { type: 'hash', bytes: null },
    'key,slot,type,key_hex\na,15495,hash,\n',
  ],
  [
    'the time left',
    'key,ttl\na,60\n',
    { type: null, bytes: null, ttlMs: 60_000 },
    'key,slot,ttl_ms,key_hex\na,15495,60000,\n',
  ],
])('a row from %s claims no more than that tells', async (_, text, fields, csv) => {
  const input = scratch.write('input', text);
  expect(await rowsOf(input)).toEqual([{ key: 'a', slot: 15495, ...fields }]);
  expect(await keysText(input, { format: 'csv' })).toBe(csv);
});

test('a row has the idle time or the counter, and its node', async () => {
  const key = (name) => record(0, name, string('v'));
  const topology = scratch.write('half.txt', 'cache-a 0-8000\n');
  const idle = scratch.write('lru.rdb', redis74(248, length(90_000), key('a'), 248, 0, key('b')));
  expect(await rowsOf(idle, { topology })).toMatchObject([
    { key: 'a', node: null, idleSeconds: 90_000 },
    { key: 'b', node: 'cache-a', idleSeconds: 0 },
  ]);
  expect(await rowsOf(scratch.write('lfu.rdb', redis74(249, 200, key('a'))))).toMatchObject([
    { frequency: 200 },
  ]);
});

test.each([
  { match: ['zset:*', 'hash:*'], exclude: '*small*' },
  { slots: [[100, 9000]], types: ['hash', 'set'] },
  { nodes: 3, owners: ['node-2'], minSize: 100, withoutTtl: true },
])(
  'the keys that pass %j are those of the whole list that should',
  async (filters: Record<string, unknown>) => {
    const snapshot = fixture('snapshot/redis88-cli.rdb');
    const wanted = ({ key, slot, type, bytes, expiresAt }) => {
      if (filters.match) return /^(zset|hash):(?!.*small)/.test(key);
      if (filters.slots) return slot >= 100 && slot <= 9000 && ['hash', 'set'].includes(type);
      return slot >= 5461 && slot <= 10922 && bytes >= 100 && expiresAt === null;
    };
    const expected = (await rowsOf(snapshot, { nodes: filters.nodes as number })).filter(
      wanted as () => boolean,
    );
    expect(expected.length).toBeGreaterThan(3);
    expect(await rowsOf(snapshot, filters)).toEqual(expected);
  },
);

test('several inputs are listed in their order, on any number of threads', async () => {
  const inputs = [
    scratch.write('first.gz', gzipSync('z\ny\n')),
    longList,
    scratch.write('last.json', '["b","a"]'),
  ];
  const expected = ['z', 'y', ...manyKeys, 'b', 'a'].map((key) => `"${key}"\n`).join('');
  for (const threads of [1, 4]) expect((await keysText(inputs, { threads })) === expected).toBe(true);
});

test('a CSV keeps the columns of its first keys, and says what that leaves out', async () => {
  const [list, table] = [scratch.write('list', 'a\n'), scratch.write('table', 'key,size\nb,5\n')];
  expect(await keysText([table, list], { format: 'csv' })).toBe(
    'key,slot,bytes,key_hex\nb,3300,5,\na,15495,,\n',
  );
  const { warnings } = await writeKeys([list, table], () => {}, { format: 'csv' });
  expect(warnings).toEqual([
    { code: 'omitted-columns', message: expect.stringContaining('no column for bytes') },
  ]);
});

test('a CSV with no rows has its header, and reads back as empty', async () => {
  const text = await keysText(scratch.write('table', 'key,size\nb,5\n'), { format: 'csv', match: 'none' });
  expect(text).toBe('key,slot,bytes,key_hex\n');
  expect((await scan(scratch.write('empty.csv', text))).sources[0].keys).toBe(0);
});

test.each([
  ['{"key":"k#"}\n', { withoutTtl: true }, /does not say which keys expire/],
  ['{"key":"k#","expiry":"soon"}\n', { expired: 'only', asOf: 1.7e12 }, /is not a date/],
])('no row of %j is written when a filter cannot judge it', async (line, filters: object, message) => {
  const input = scratch.write('unjudged', manyKeys.map((_, index) => line.replace('#', `${index}`)).join(''));
  let written = 0;
  await expect(writeKeys(input, (rows) => void (written += rows.length), filters)).rejects.toThrow(message);
  expect(written).toBe(0);
});

test('the scan waits for a writer that is slow, and ends with its error', async () => {
  const [called, stalled] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  let bytesRead = 0;
  const write = () => (called.resolve(), stalled.promise);
  const written = writeKeys(longList, write, { onProgress: (progress) => ({ bytesRead } = progress) });
  await called.promise;
  for (let turn = 0; turn < 200; turn++) await setImmediate();
  expect(bytesRead).toBeLessThan(1 << 20);
  stalled.reject(new Error('no more'));
  await expect(written).rejects.toThrow('no more');
});

test('listKeys may be left early, throws for bad input, and passes warnings on', async () => {
  for await (const row of listKeys(longList)) if (row.key === 'key:5') break;
  await expect(rowsOf(scratch.write('cut.csv', 'key,size\na,1\n"b'))).rejects.toThrow(/unclosed quote/);
  const warnings = [];
  await rowsOf(scratch.write('twice', 'a\na\n'), { onWarning: ({ code }) => warnings.push(code) });
  expect(warnings).toEqual(['repeated-lines']);
});
