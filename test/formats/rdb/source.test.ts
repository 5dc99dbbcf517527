import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { scan } from '../../../dist/index.js';
import { expectRefusal, fixture, scratchFolder, slotscopeJson } from '../../support/cli.ts';
import { aux, bytes, compressed, record, redis74, snapshot, string } from './build.ts';
import { read, snapshotFixture } from './read.ts';

const { write } = scratchFolder();
const key = record(0, 'foo', string('value'));
const codes = ({ warnings }) => warnings.map(({ code }) => code);
const command = (...words) =>
  `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join('')}`;

test('the source is described by its aux fields', async () => {
  const id = 'ab'.repeat(20);
  const data = redis74(
    aux('ctime', '1700000000'),
    aux('repl-id', id),
    aux('repl-offset', '77'),
    aux('used-mem', '999'),
    key,
  );
  expect((await read(data)).source).toMatchObject({
    format: 'RDB 12',
    server: { family: 'redis', version: '7.4.1' },
    takenAt: 1_700_000_000_000,
    replicationId: id,
    replicationOffset: 77,
    usedMemory: 999,
    clusterMode: false,
    roughBytes: 0,
  });
});

test('fields that are senseless or too long are passed over', async () => {
  const script = [250, string('lua'), compressed('x'.repeat(2 << 20))];
  const data = snapshot('REDIS0009', aux('redis-ver', '\x1b[2J'), aux('ctime', 'now'), script, key);
  const { source, keys } = await read(data, { piece: 1000 });
  expect([source.server, source.takenAt, Object.keys(keys)]).toEqual([undefined, undefined, ['foo']]);
});

test.each([
  ['slot information', redis74(244, 0, 1, 0, key), true],
  ["Valkey's slot information", snapshot('VALKEY080', aux('slot-info', '0,1,0'), key), true],
  ['a server too old to tell', snapshot('REDIS0011', aux('redis-ver', '7.2.4'), key), undefined],
])('cluster mode is known from %s', async (_, data, clusterMode) => {
  expect((await read(data)).source.clusterMode).toBe(clusterMode);
});

describe('sizes are rough', () => {
  test.each([
    [[aux('redis-ver', '5.0.14')], /Redis 5.0.14.*follow Redis 6.2/],
    [[aux('redis-ver', '8.0.2')], /follow Redis 7.4/],
    [[aux('redis-ver', '8.10.0')], /follow Redis 8.8/],
    [[aux('redis-ver', '7.2.4'), aux('valkey-ver', '8.0.1')], /Valkey 8.0.1.*follow Redis 7.2/],
    [[aux('valkey-ver', '8.1.0'), aux('redis-ver', '7.2.4')], /Valkey 8.1.0.*follow Valkey 9.0/],
    [[aux('redis-ver', '7.2.4'), aux('redis-bits', '32')], /32-bit/],
    [[], /does not say which release.*follow Redis 7.2/],
  ])('for a server that was not measured: $1', async (fields, message) => {
    const { source, keys, warnings } = await read(snapshot('REDIS0011', fields, key));
    expect(source.roughBytes).toBe(keys.foo.bytes);
    expect(warnings).toEqual([{ code: 'unmeasured-version', message: expect.stringMatching(message) }]);
  });

  test('for modules', async () => {
    const { source, keys } = await read(redis74(key, record(7, 'module', 1, 5, string('data'), 0)));
    expect(source.roughBytes).toBe(keys.module.bytes);
  });
});

test('a newer format with known types is read, with a notice', async () => {
  const result = await read(snapshot('REDIS0016', aux('redis-ver', '8.8.1'), key));
  expect([Object.keys(result.keys), codes(result)]).toEqual([['foo'], ['newer-snapshot']]);
});

describe('keys being imported', () => {
  test("are left out of Valkey's snapshot, and reported", async () => {
    const { keys, warnings } = await read(snapshotFixture('valkey91-slot-import.rdb'), { piece: 5 });
    const imported = ({ slot }) => (slot >= 200 && slot <= 400) || (slot >= 1000 && slot <= 1100);
    expect(Object.values(keys).filter(imported)).toEqual([]);
    expect(warnings).toEqual([{ code: 'importing-keys', message: expect.stringContaining('32 keys') }]);
  });

  test.each([
    ['import', ['bar']],
    ['migrate', ['bar', 'foo']],
  ])("follow Redis's %s task", async (operation, names) => {
    const task = `1:${'a'.repeat(40)}:${'b'.repeat(40)}:${operation}:streaming-buffer:0-9 12182-12182`;
    const { keys } = await read(redis74(aux('cluster-asm-task', task), record(0, 'bar', 0), key));
    expect(Object.keys(keys).sort()).toEqual(names);
  });
});

describe('after the checksum', () => {
  test.each([
    ["a transfer's end marker", '0123456789'.repeat(4), []],
    ['commands that touch no key', `#TS:1700000000\r\n${command('SELECT', '0')}${command('multi')}`, []],
    ['anything else', 'stray', ['bytes-after-snapshot']],
  ])('may come %s', async (_, trailer, expected) => {
    expect(codes(await read(bytes(redis74(key), trailer), { piece: 3 }))).toEqual(expected);
  });

  test.each([
    ['a command', command('SELECT', '0') + command('DEL', 'foo'), /AOF.*change the keys/],
    ['a command behind many others', command('PING').repeat(9000) + command('DEL', 'foo'), /AOF/],
    ['another snapshot', redis74(key), /a second snapshot follows/],
  ])('%s is refused', async (_, trailer, message) => {
    await expect(read(bytes(redis74(key), trailer))).rejects.toThrow(message);
  });

  test("an AOF's base is read, with a notice", async () => {
    expect(codes(await read(snapshotFixture('redis74-aof-base.rdb')))).toEqual(['aof-base']);
  });
});

test('keys that have expired since the snapshot was taken still count', async () => {
  const { sources } = await scan(fixture('snapshot/redis74-expired.rdb'));
  expect(sources[0].keys).toBe(12);
});

describe('the command', () => {
  const path = fixture('snapshot/redis88-cli.rdb');
  const data = snapshotFixture('redis88-cli.rdb');

  test('gives one answer for a file, gzip and stdin', async () => {
    const [file, ...others] = await Promise.all([
      slotscopeJson(['analyze', path]),
      slotscopeJson(['analyze', write('dump.rdb.gz', gzipSync(data))]),
      slotscopeJson(['analyze', '-'], { input: data }),
    ]);
    expect(file.totals.keys).toBeGreaterThan(0);
    for (const { slots } of others) expect(slots).toEqual(file.slots);
  });

  test('refuses a copy, even a compressed one', () =>
    expectRefusal(['analyze', path, write('copy.rdb.gz', gzipSync(data))], /redis88-cli.rdb.*copy.rdb.gz/s));

  test('refuses an AOF with commands', () =>
    expectRefusal(
      ['analyze', fixture('snapshot/redis62-aof-preamble.aof')],
      /preamble.aof, offset \d+: this is an AOF/,
    ));
});
