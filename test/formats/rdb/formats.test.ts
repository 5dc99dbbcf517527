import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { MAX_KEY_BYTES } from '../../../src/model/limits.ts';
import { expectedSlot } from '../../support/oracle.ts';
import {
  aux,
  bytes,
  compressed,
  integer,
  length,
  listpack,
  littleEndian,
  record,
  redis74,
  snapshot,
  string,
  ziplist,
} from './build.ts';
import { ALL_FORMS, FORM_FACTS } from './forms.ts';
import { read, snapshotFixture } from './read.ts';

/** Each has beside it what its server said of every key after loading it. */
const SAVED = [
  'redis62-cli-stdout',
  'redis72-lfu',
  'redis74-lru',
  'redis74-aof-base',
  'redis88-cli',
  'redis88-module',
  'valkey91-aof-base',
];

async function expectSameInPieces(data, pieces = [1, 2, 7, 61, 1000]) {
  const whole = await read(data);
  for (const piece of pieces) expect(await read(data, { piece }), `by ${piece}`).toEqual(whole);
  return whole;
}

describe.each(SAVED)('%s', (name) => {
  const data = snapshotFixture(`${name}.rdb`);

  test('holds the keys that its server reported', async () => {
    const truth = parse(snapshotFixture(`${name}.truth.csv`), { columns: true });
    const { keys } = await read(data);
    expect(Object.keys(keys)).toHaveLength(new Set(truth.map((row) => row.key_hex)).size);
    for (const { key_hex, db, slot, type, encoding, elements, memory_usage } of truth) {
      const key = Buffer.from(key_hex, 'hex').toString('latin1');
      const isBuiltIn = ['string', 'list', 'set', 'zset', 'hash', 'stream', 'array'].includes(type);
      expect(keys[key], key).toMatchObject({
        database: Number(db),
        slot: Number(slot),
        type: isBuiltIn ? type : 'module',
        elements: type === 'string' ? 1 : Number(elements),
      });
      if (!isBuiltIn || type === 'array') continue;
      const tolerance = ['skiplist', 'hashtable', 'stream'].includes(encoding) ? 0.1 : 0;
      expect(Math.abs(keys[key].bytes / memory_usage - 1), key).toBeLessThanOrEqual(tolerance);
    }
  });

  test('reads the same in pieces of any size', () => expectSameInPieces(data));
});

test('old and rare records are read, in pieces too', async () => {
  const { keys, expiry } = await expectSameInPieces(ALL_FORMS);
  expect(keys).toMatchObject(FORM_FACTS);
  expect([...expiry.byDay.keys()]).toEqual([Math.floor(2_000_000_000 / 86_400)]);
});

test('type 22 follows the family of the header', async () => {
  const value = [
    2,
    string('a'),
    string('b'),
    littleEndian(-1, 8),
    string('c'),
    string('d'),
    littleEndian(2 ** 42, 8),
  ];
  const { keys } = await expectSameInPieces(snapshot('VALKEY080', record(22, 'hash', value)));
  expect(keys.hash).toMatchObject({ type: 'hash', elements: 2 });
});

test('formats before 5 have no checksum', async () => {
  const { keys, source } = await read(snapshot('REDIS0001', record(0, 'key', string('value'))));
  expect([Object.keys(keys), source.format]).toEqual([['key'], 'RDB 1']);
});

describe('keys', () => {
  test('are hashed as the text that an integer or LZF stands for', async () => {
    const numbers = [
      [0, 1],
      [-128, 1],
      [9, 1],
      [10, 1],
      [-32768, 2],
      [999_999_999, 4],
      [1e9, 4],
      [-(2 ** 31), 4],
    ];
    const long = `${'a'.repeat(90)}{tag}`;
    const encoded = [...numbers.map(([value, width]) => integer(value, width)), compressed(long), string('')];
    const { keys } = await expectSameInPieces(
      redis74(encoded.map((key) => [0, key, string('v'.repeat(200))])),
    );
    const names = [...numbers.map(([value]) => String(value)), long, ''];
    expect(keys).toMatchObject(Object.fromEntries(names.map((name) => [name, { slot: expectedSlot(name) }])));
  });

  test('of the greatest length outlast the window and the arena', async () => {
    const names = ['a', 'b', 'c', 'd'].map((letter) => letter.repeat(MAX_KEY_BYTES));
    const value = string('v'.repeat(300_000));
    const { keys } = await read(
      redis74(names.map((name, index) => [0, index < 3 ? compressed(name) : string(name), value])),
    );
    const slots = Object.values(keys).map(({ slot }) => slot);
    expect(new Set(slots)).toEqual(new Set(names.map(expectedSlot)));
  });

  test('keep their database, and an expiry applies to one only', async () => {
    const expiring = [252, littleEndian(1_000_000_500, 8)];
    const { keys, expiry, outsideDatabase0 } = await expectSameInPieces(
      redis74(
        aux('ctime', '1000000'),
        expiring,
        record(0, 'a', 0),
        record(0, 'b', 0),
        254,
        length(150),
        record(0, 'c', 0),
      ),
    );
    expect([keys.b.database, keys.c.database, outsideDatabase0.keys]).toEqual([0, 150, 1]);
    expect([expiry.never.keys, ...expiry.remaining.map((load) => load.keys)]).toEqual([2, 0, 1, 0, 0, 0, 0]);
  });
});

test('short strings give the same by the shortcut as byte by byte', async () => {
  const expiries = [
    [],
    [252, littleEndian(2 ** 41, 8)],
    [252, littleEndian(-1, 8)],
    [253, littleEndian(2 ** 30, 4)],
  ];
  const hints = [[], [249, 200], [248, 5], [248, length(300)], [248, length(70_000)], [248, length(2 ** 33)]];
  const texts = [
    '',
    '12',
    '-0',
    '9223372036854775807',
    '9223372036854775808',
    'x'.repeat(63),
    'x'.repeat(64),
  ];
  const values = [...texts.map(string), integer(5, 1), integer(500, 2), integer(2 ** 30, 4)];
  const records = expiries.flatMap((expiry) =>
    hints.flatMap((hint) => values.map((value) => [expiry, hint, value])),
  );
  const data = redis74(
    records.map(([expiry, hint, value], index) => [
      expiry,
      hint,
      record(0, `${index}`.padEnd(index % 70), value),
    ]),
  );
  expect(Object.keys((await expectSameInPieces(data, [1])).keys)).toHaveLength(records.length);
});

describe('a packed value with more entries than its header can count', () => {
  const text = (size) => [0xf0, littleEndian(size - 5, 4), 'x'.repeat(size - 5)];
  const listpackEntries = [
    [0x83, 'abc', 4],
    [0xc1, 0, 2],
    [0xe0, 200, 'x'.repeat(200), 1, 0xca],
    [0xf1, 'ab', 3],
    [0xf2, 'abc', 4],
    [0xf3, 'abcd', 5],
    [0xf4, 'abcdefgh', 9],
    // Servers differ in how they write the size of an entry of exactly this many bytes.
    [text(16383), 0x7f, 0xff],
    [text(16383), 0, 0xff, 0xff],
    [text(50_000), 3, 0x86, 0xd0],
  ];
  const ziplistEntries = [
    [0, 3, 'abc'],
    [5, 0x41, 0, 'x'.repeat(256)],
    [254, 'size', 0x80, 0, 1, 0, 0, 'x'.repeat(65536)],
    [9, 0xc0, 'ab'],
    [9, 0xd0, 'abcd'],
    [9, 0xe0, 'abcdefgh'],
    [9, 0xf0, 'abc'],
    [9, 0xfe, 'a'],
  ];

  test.each([
    [20, listpack([...listpackEntries, ...Array(70_000).fill(bytes(1, 1))]), 70_010],
    [10, ziplist([...ziplistEntries, ...Array(70_000).fill(bytes(2, 0xf2))]), 70_008],
  ])('is counted, as type %i', async (type, packed, elements) => {
    const data = redis74(
      record(type, 'plain', string(packed)),
      record(type, 'compressed', compressed(packed, 8192)),
    );
    const { keys } = await expectSameInPieces(data, [3, 5000]);
    expect(keys).toMatchObject({ plain: { elements }, compressed: { elements } });
  });
});
