import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { scan } from '../../src/index.ts';
import { createKernel } from '../../src/kernel/kernel.ts';
import { rounds } from '../support/fuzz.ts';
import { decliningKernel, expectKeys, inputs, lines, readJsonChunks } from './support.ts';

const { save, open } = inputs();
const kernel = createKernel();
const RUNS = rounds(600);

/** What was read, in a form that is quick to compare, or the error. */
async function outcomeOf(reading) {
  try {
    const { counts, source, warnings } = await reading;
    const { topKeys, longestKeys, byType, bySize, expiry, outsideDatabase0 } = counts;
    const keys = topKeys.map((key) => JSON.stringify(key)).sort();
    return { keys, longest: longestKeys.length, byType, bySize, expiry, outsideDatabase0, source, warnings };
  } catch (error) {
    return error.message;
  }
}

let taken = 0;
const counting = {
  ...kernel,
  scanRecords(start, end, row, ...flags) {
    const rows = kernel.scanRecords(start, end, row, ...flags);
    taken += rows - row;
    return rows;
  },
};

const usually = (usual, ...odd) =>
  fc.oneof({ weight: 12, arbitrary: usual }, { weight: 1, arbitrary: fc.constantFrom(...odd) });
const count = usually(fc.nat(1e6).map(String), 'null', '"12"', '1.0', '1e3', '0', '9007199254740991', '""');
const expiry = usually(
  fc.constantFrom('-1', '0', '3600', '1893456000', '1893456000000', '"2030-01-01T00:00:00Z"'),
  'null',
  '""',
  '"soon"',
  '1.5',
  'true',
  '"-1"',
);
const unit = (code) => `\\u${code.toString(16).padStart(4, '0')}`;
const escaped = fc
  .array(
    usually(
      fc.oneof(
        fc.constantFrom('a:', '{', '}', 'é', 'a long run of plain text', '\\uD83D\\ude00', '\\udbff\\udfff'),
        fc.constantFrom(...'"/bfnrt'.split('')).map((letter) => `\\${letter}`),
        fc.constantFrom(0, 0x7b, 0x7f, 0x80, 0x7ff, 0x800, 0xd7ff, 0xe000, 0xffff).map(unit),
      ),
      '\\\\x41',
      ...[0x5c, 0xd800, 0xdc00, 0xfffd].map(unit),
    ),
    { maxLength: 6 },
  )
  .map((parts) => `"${parts.join('')}"`);
const member = (name, value) => value.map((text) => `"${name}":${text}`);
const members = fc
  .tuple(
    member(
      'key',
      usually(fc.oneof(fc.stringMatching(/^[a-c{}:é]{0,40}$/).map(JSON.stringify), escaped), '"\ufffd"'),
    ),
    member('size', count),
    fc.array(
      fc.oneof(
        member('type', usually(fc.constantFrom('"hash"', '"string"', '"zset"'), 'null', '3', '"h\\u0061sh"')),
        member('value', fc.jsonValue({ maxDepth: 3 }).map(JSON.stringify)),
        ...['elements', 'db', 'serializedLength', 'size', 's\\u0069ze'].map((name) => member(name, count)),
        ...['ttl', 'expiry'].map((name) => member(name, expiry)),
      ),
      { maxLength: 4 },
    ),
  )
  .chain(([key, size, more]) => fc.shuffledSubarray([key, size, ...more], { minLength: 2 + more.length }));
const dump = fc
  .tuple(
    fc.array(members, { minLength: 2, maxLength: 30, size: 'max' }),
    fc.constantFrom('', ' ', '\r\n\t'),
    fc.boolean(),
  )
  .map(([records, gap, inArray]) => {
    const texts = records.map((record) => `{${gap}${record.join(`,${gap}`)}${gap}}`);
    const first = '{"key":"a","size":1}';
    return Buffer.from(inArray ? `[${[first, ...texts].join(`,${gap}`)}]` : [first, ...texts].join('\n'));
  });
const damage = fc.option(fc.tuple(fc.nat(), fc.constantFrom(...Buffer.from('"\\{}[],:-0.e\n\0 x'), 0xff)), {
  freq: 2,
});

test('the kernel reads and refuses records as JSON.parse does, whole or damaged', async () => {
  await fc.assert(
    fc.asyncProperty(dump, damage, fc.constantFrom('none', 'redis'), async (text, damaged, escape) => {
      const input = await open(text, { inputFormat: 'json', escape });
      if (damaged) text[22 + (damaged[0] % (text.length - 22))] = damaged[1];
      expect(await outcomeOf(readJsonChunks(input, [text], counting))).toEqual(
        await outcomeOf(readJsonChunks(input, [text], decliningKernel)),
      );
    }),
    { seed: 9, numRuns: RUNS, endOnFailure: true },
  );
  expect(taken).toBeGreaterThan(RUNS);
});

test('records keep their keys and their line numbers across many reads', async () => {
  const rowOf = (index) => ({
    key: index % 700 === 0 ? `"${index}` : `{${index % 90}}:${index}`,
    bytes: index,
  });
  const rows = Array.from({ length: 40_000 }, (_, index) => rowOf(index));
  const text = lines(rows.length, (index) => JSON.stringify(rows[index]));
  await expectKeys(save(text), rows);
  await expectKeys(save(JSON.stringify(rows, null, 2)), rows);
  await expectKeys(save(JSON.stringify(rows)), rows);
  await expect(scan(save(`${text}{"key":"a","bytes":01}\n`))).rejects.toThrow(/line 40001: /);
});
