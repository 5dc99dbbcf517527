// Snapshots of servers that the tests cannot run, built from their published layouts.
import { describe, expect, test } from 'vitest';
import { scan } from '../../../src/index.ts';
import { expectKeys, inputs } from '../support.ts';
import { aux, bytes, length, listpack, record, redis74, snapshot, string } from './build.ts';
import { read } from './read.ts';

const { save } = inputs();
const refusal = (contents) => scan(save(contents)).catch((error) => error.message);

describe('hash templates', () => {
  const template = (id, ...fields) => bytes(242, length(id), length(fields.length), fields.map(string));
  const redis810 = (...records) => snapshot('REDIS0015', aux('redis-ver', '8.10.2'), records);
  const templates = [template(0, 'age', 'name'), template(700, 'a', 'b', 'c')];

  test.each([1, 7, Infinity])('give each hash its fields, read %d bytes at a time', async (piece) => {
    const packed = listpack([
      [0, 1],
      [41, 1],
      [0x83, 'ann', 4],
    ]);
    const data = redis810(
      templates,
      record(30, 'packed', string(packed)),
      record(32, 'two', 0, string('41'), string('n'.repeat(300))),
      record(32, 'three', length(700), ['x', 'y', 'z'].map(string)),
    );
    const { keys, source } = await read(data, { piece });
    expect(keys).toMatchObject({
      packed: { type: 'hash', elements: 2 },
      two: { type: 'hash', elements: 2 },
      three: { type: 'hash', elements: 3 },
    });
    expect(source.roughBytes).toBe(keys.packed.bytes + keys.two.bytes + keys.three.bytes);
  });

  test('are known to every range of a large file', async () => {
    const names = Array.from({ length: 60_000 }, (_, index) => `user:${index}`);
    const values = bytes(length(700), ['x'.repeat(600), 'y', 'z'].map(string));
    const body = Buffer.concat(names.map((name) => record(32, name, values)));
    const path = save(bytes('REDIS0015', templates, 254, 0, body, 255, Buffer.alloc(8)));
    await expectKeys(path, names, { threads: 2 });
  });

  test('of one snapshot are not known to the next', async () => {
    await read(redis810(templates));
    await expect(read(redis810(record(32, 'key', 0, string('a'), string('b'))))).rejects.toThrow(
      'no hash template with the id 0',
    );
  });
});

test("Redis Enterprise's slot before each key is passed over", async () => {
  const data = redis74(
    121,
    length(10_778),
    record(0, 'user:1', string('v')),
    121,
    7,
    record(0, 'b', string('v')),
  );
  await expectKeys(save(data), ['user:1', 'b']);
});

describe('Dragonfly', () => {
  const dragonfly = (...records) =>
    snapshot('REDIS0009', aux('redis-ver', '6.2.11'), aux('df-ver', 'v1.33.1'), records);

  test('is not taken for the Redis that it claims to be', async () => {
    const { source, keys, warnings } = await read(dragonfly(record(0, 'a', string('v'))));
    expect(source).toMatchObject({ format: 'Dragonfly RDB 9', roughBytes: keys.a.bytes });
    expect(source.server).toBeUndefined();
    expect(warnings[0].message).toMatch(/from Dragonfly.*rough/);
  });

  test.each([30, 32, 202])('is named as the cause of its type or opcode %i', async (type) => {
    const message = await refusal(dragonfly(record(type, 'doc', string('{}'))));
    expect(message).toMatch(/from Dragonfly/);
    expect(message).not.toMatch(/corrupt/);
  });
});

const sound = redis74(aux('redis-bits', '64'), record(0, 'a', string('v')));

test.each([
  ['LZ4 envelope', bytes('VCS', 1, 1, 0, 1, 4, '"M', 0x18, 0x64, sound)],
  ['terminal', bytes(sound.toString('latin1').replaceAll('\n', '\r\n'))],
  ['saved as text', Buffer.from(sound.toString())],
])('the cause is given for a snapshot that is not corrupt: %s', async (cause, data) => {
  const message = await refusal(data);
  expect(message).toContain(cause);
  expect(message).not.toMatch(/corrupt/);
});

test('module types are named', async () => {
  const letters = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
  const value = (name) => {
    const id = name.split('').reduce((bits, letter) => (bits << 6n) | BigInt(letters.indexOf(letter)), 0n);
    return bytes(length(id << 10n), 5, string('{}'), 0);
  };
  const keys = ['ReJSON-RL', 'MBbloom--', 'ReJSON-RL'].map((name, at) => record(7, `k${at}`, value(name)));
  const { sources } = await scan(save(redis74(247, value('scdtype00'), keys)));
  expect(sources[0].moduleTypes).toEqual(['MBbloom--', 'ReJSON-RL']);
});
