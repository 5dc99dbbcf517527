// The files are compared, byte for byte, with those that a plain sorting of the records gives.
import { readdirSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { evenTopology } from '../../src/index.ts';
import { seededRandom } from '../../src/model/random.ts';
import {
  aux,
  bytes,
  compressed,
  integer,
  length,
  littleEndian,
  record,
  snapshot,
  string,
} from '../formats/rdb/build.ts';
import { rounds } from '../support/fuzz.ts';
import { expectedSlot } from '../support/oracle.ts';
import { splitter } from './support.ts';

const { run } = splitter();
const SELECT = [254, 0];
const VERSION = aux('redis-ver', '8.8.0');
const key = (name) => record(0, name, string('v'));
const library = (name, code = '') => bytes(245, string(`#!lua name=${name}\n${code}`));
const moduleData = (when, text) => bytes(247, 0x81, 1, 2, 3, 4, 5, 6, 7, 8, 2, when, 5, string(text), 0);

function expectFiles(files, header, opening, keys, closing = []) {
  const slots = keys.map(({ name }) => expectedSlot(name));
  const expected = evenTopology(files.length).primaries.map(({ slots: [[from, to]] }) => {
    const own = keys.filter((_, index) => slots[index] >= from && slots[index] <= to);
    return snapshot(
      header,
      opening,
      own.map(({ written }) => written),
      closing,
    );
  });
  expect(files.map((file, index) => file.equals(expected[index]))).toEqual(files.map(() => true));
}

function randomKeys(seed, count, mostBytes) {
  const random = seededRandom(seed);
  const upTo = (limit) => Math.floor(limit ** random());
  const pick = (...makers) => makers[Math.floor(random() * makers.length)]();
  const text = (size) => string(Buffer.alloc(size, `${random()}`));
  return Array.from({ length: count }, (_, index) => {
    const long = `${index}:${'k'.repeat(upTo(index % 100 ? 100 : 300_000))}`;
    const [name, writtenName] = pick(
      () => [long, string(long)],
      () => [long, compressed(long)],
      () => [`${index}`, integer(index, 4)],
    );
    const size = upTo(index % 40 ? 80 : mostBytes);
    const items = upTo(40);
    const [type, value] = pick(
      () => [0, text(size)],
      () => [2, [length(items), Array.from({ length: items }, () => text(Math.ceil(size / items)))]],
    );
    const expires = random() < 0.3;
    const before = [
      expires ? [252, littleEndian(4e12 + index, 8)] : [],
      pick(
        () => [],
        () => [],
        () => [248, length(upTo(1e6))],
        () => [249, 5],
        () => [243, 1, 'abcd', 5, text(size), 0],
      ),
    ];
    return { name, expires, written: bytes(before, type, writtenName, value) };
  });
}

test.each(Array.from({ length: rounds(4) }, (_, seed) => seed))('random records, seed %d', async (seed) => {
  const keys = randomKeys(seed, 3000, 700_000);
  const records = keys.map(({ written }, index) =>
    index % 500 ? written : [244, 1, 1, 0, aux('note', 'x'), written],
  );
  const input = snapshot('REDIS0014', VERSION, aux('repl-id', 'a'.repeat(40)), SELECT, [251, 1, 1], records);
  const nodes = [1, 3, 5, 400][seed % 4];
  const whole = await run([seed % 2 ? gzipSync(input) : input], { nodes });
  expectFiles(whole.files, 'REDIS0014', [VERSION, SELECT], keys);
  expect(whole.totals).toMatchObject({ keys: keys.length, fileBytes: Buffer.concat(whole.files).length });

  const kept = keys.filter(({ name, expires }) => !expires && !name.includes('7'));
  const filtered = await run([input], { withoutTtl: true, exclude: '*7*' });
  expectFiles(filtered.files, 'REDIS0014', [VERSION, SELECT], kept);
  expect(filtered.leftOut.keys).toBe(keys.length - kept.length);
});

test('values that are larger than what is kept in memory are copied or left out whole', async () => {
  const items = Array.from({ length: 5000 }, (_, index) => string(`${index}`.padEnd(1000, '.')));
  const keys = ['set:kept', 'set:dropped', 'set:also'].flatMap((name) => [
    { name, written: bytes(252, littleEndian(4e12, 8), record(2, name, length(items.length), items)) },
    { name: `${name}:text`, written: record(0, `${name}:text`, string(Buffer.alloc(1 << 20, name))) },
  ]);
  const { files, into } = await run(
    [
      snapshot(
        'REDIS0011',
        keys.map(({ written }) => written),
      ),
    ],
    { exclude: '*dropped*' },
  );
  expectFiles(
    files,
    'REDIS0011',
    [],
    keys.filter(({ name }) => !name.includes('dropped')),
  );
  expect(readdirSync(into)).toEqual(['node-1', 'node-2', 'node-3']);
});

const named = (...names) => names.map((name) => ({ name, written: key(name) }));

test.each([
  ['REDIS0009', 'REDIS0012', 'REDIS0012'],
  ['VALKEY080', 'REDIS0011', 'VALKEY080'],
  ['REDIS0003', 'REDIS0004', 'REDIS0006'],
])('%s and %s share files in %s', async (first, second, header) => {
  const { files } = await run([snapshot(first, SELECT, key('a')), snapshot(second, SELECT, key('b'))]);
  expectFiles(files, header, [SELECT], named('a', 'b'));
});

test('every file has each function library once, however it was compressed', async () => {
  const code = `#!lua name=common\n${'-'.repeat(99)}`;
  const large = library('large', '-'.repeat(2 << 20));
  const inputs = [
    snapshot('REDIS0011', bytes(245, string(code)), large, key('a')),
    snapshot('REDIS0011', bytes(245, compressed(code)), large),
    snapshot('REDIS0011', library('extra')),
  ];
  const { files, totals } = await run(inputs, { nodes: 1 });
  expectFiles(files, 'REDIS0011', [245, string(code), large], named('a'), [library('extra')]);
  expect(totals.functionLibraries).toBe(3);
});

test("a module's own data is copied to its place in every file, or dropped, as asked", async () => {
  const inputs = ['a', 'b'].map((name) =>
    snapshot('REDIS0011', moduleData(1, 'before'), key(name), moduleData(2, 'after')),
  );
  const { files } = await run(inputs, { moduleData: 'copy' });
  expectFiles(files, 'REDIS0011', [moduleData(1, 'before')], named('a', 'b'), [moduleData(2, 'after')]);
  expectFiles((await run(inputs, { moduleData: 'drop' })).files, 'REDIS0011', [], named('a', 'b'));
  expect((await run([inputs[0]], { nodes: 1 })).files).toEqual([inputs[0]]);
});

test('every file has the hash templates', async () => {
  const template = bytes(242, 0, 2, string('first'), string('second'));
  const keys = ['a', 'b', 'c'].map((name) => ({
    name,
    written: record(32, name, 0, string('1'), string('2')),
  }));
  const { files } = await run([
    snapshot(
      'REDIS0015',
      template,
      keys.map(({ written }) => written),
    ),
  ]);
  expectFiles(files, 'REDIS0015', [template], keys);
});

test('other databases are left out, or merged into database 0', async () => {
  const input = snapshot('REDIS0011', SELECT, key('{t}a'), 254, 3, key('{t}b'));
  expectFiles((await run([input], { databases: [0] })).files, 'REDIS0011', [SELECT], named('{t}a'));
  expectFiles(
    (await run([input], { mergeDatabases: true })).files,
    'REDIS0011',
    [SELECT],
    named('{t}a', '{t}b'),
  );
});

test('keys that a node was importing stay with their source', async () => {
  const importing = [243, string('job'), 1, length(expectedSlot('b')), length(expectedSlot('b'))];
  const { files, warnings } = await run([snapshot('VALKEY080', importing, key('a'), key('b'), key('c'))]);
  expectFiles(files, 'VALKEY080', [], named('a', 'c'));
  expect(warnings.map(({ code }) => code)).toContain('importing-keys');
});
