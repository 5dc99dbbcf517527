import * as fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { scan } from '../../src/index.ts';
import { JSON_TEXT_CAPACITY } from '../../src/kernel/contract.ts';
import { Tally } from '../../src/kernel/tally/index.ts';
import { rounds } from '../support/fuzz.ts';
import { decliningKernel, expectKeys, inputs, latin1, lines, readJsonChunks } from './support.ts';

const { save, open } = inputs();

/** The keys that JSON.parse finds in `chunks`, read in the dialect of `head`. */
async function keysOf(head, chunks) {
  const add = vi.spyOn(Tally.prototype, 'add');
  try {
    await readJsonChunks(await open(head), chunks, decliningKernel);
    return add.mock.calls.map(([{ key, bytes }]) => [Buffer.from(key).toString(), bytes]);
  } finally {
    add.mockRestore();
  }
}

it.each([
  [
    'raw bytes beside escapes',
    latin1('["\xff\\u00e9\\\\u00e9","\\ud83e\\udd89\xfe"]'),
    [latin1('\xff\xc3\xa9\\u00e9'), latin1('\xf0\x9f\xa6\x89\xfe')],
  ],
  ['replies of several nodes', '[]\n["a"]\n["b","c"]\n', ['a', 'b', 'c']],
  ['a SCAN reply', '[\n "0",\n ["a", "b"]\n]', ['a', 'b']],
  ['no keys', '[]\n', []],
  ['databases', '[{"a":"1","b":{"c":"2"}},{},{"a":["x"]}]', ['a', 'b', 'a']],
  ['a database with a key named key', '[{"key":"v","other":"w"}]', ['key', 'other']],
  ['names as bytes', '[{"\\u00c3\\u00a9":""}]', ['é']],
  ['names as code points', '[{"\\u00e9!":"","\\u57ce":""}]', ['é!', '城']],
  ['flattened members', '"__aux__" : {"a":"1"},\n  "a":"1",\n  "b":["2"]\n', ['a', 'b']],
  ['records with a key alone', '[{"key":"a"},{"key":"b"}]', ['a', 'b']],
  ['a key after a value longer than the head', `[{"value":"${'v'.repeat(70_000)}","key":"a"}]`, ['a']],
  ["rct's sizes", '{"key":"a","used_memory":"48.3kB"}\r\n', [{ key: 'a', bytes: 48_300 }]],
])('reads %s', (_, text, keys) => expectKeys(save(text), keys));

it.each([
  ['{"id":"a","key":"b","n":5}', { keyColumn: 'id', sizeColumn: 'n' }, [{ key: 'a', bytes: 5 }]],
  ['{"a":1,"b":2}', { inputFormat: 'json-names' }, ['a', 'b']],
  ['["\\\\xff\\\\n\\\\q"]', { escape: 'redis' }, [latin1('\xff\n\\q')]],
])('reads %s with %j', (text, options, keys) => expectKeys(save(text), keys, options));

it('keeps no largest keys where there are no sizes', async () => {
  expect((await scan(save('["a","b"]'))).slots.largestKeys.text).toBe('');
});

it('tells types apart that begin and end alike', async () => {
  const text = lines(4, (index) =>
    JSON.stringify({ key: `${index}`, type: index < 3 ? 'string' : 'striping' }),
  );
  const { byType } = await scan(save(text));
  expect([byType.string.keys, byType.unknown.keys]).toEqual([3, 1]);
});

it('takes up fields that first show late, and says what was missing', async () => {
  const text =
    '{"key":"a"}\n{"key":"b","size":5,"type":"sortedset","db":2,"expiration":"2100-01-01T00:00:00Z"}\n';
  const { sources, warnings, topKeys, expiry } = await scan(save(text));
  expect(sources[0].facts).toEqual(['bytes', 'type', 'expiry', 'database']);
  expect(topKeys[0]).toMatchObject({ name: 'b', bytes: 5, type: 'zset', database: 2 });
  expect([...expiry.byDay.keys()]).toEqual([Date.UTC(2100, 0, 1) / 86_400_000]);
  expect(warnings.map(({ code }) => code)).toEqual(['empty-sizes']);
});

it.each([
  ['[{"key":"a"},\n{"key":"b"}', /line 2.*cut short/],
  ['{"key":"a"}\n{"key":"b\n{"key":"c"}\n', /line 2.*not closed/],
  ['{"key":"a"}\n\n{"key":"b",}\n', /line 3.*not valid JSON/],
  ['{"key":"a"}\nOK\n', /line 2/],
  ['["a",\n]', /line 2/],
  ['["a" "b"]', /not valid JSON/],
  ['[{"a":"1"}{"b":"2"}]', /not valid JSON/],
  ['["a",1]', /not a string/],
  ['{"key":"a"}\n{"value":{"key":"b"}}\n', /line 2.*no key field/],
  ['{"key":"a","size":1}\n{"key":"b","size":-1}\n', /line 2.*size/],
  ['{"key":"a","size":1e999}', /size/],
  ['[{"name":"a","size":1}]', /"name", "size".*--key-column/],
  ['{"key":"a","size":9,"unit":"count"}', /--size-column none/],
  ['{"keys":["a"]}', /no key field/],
  ['// keys\n{"key":"a"}\n', /line 1.*Remove/],
  [`{"key":"a"}\n{"key":"b","value":${'['.repeat(256)}${']'.repeat(256)}}\n`, /line 2.*limit of 256/],
  [`["${'k'.repeat((1 << 20) + 1)}"]`, /key is longer than the limit/],
  [`[{"${'k'.repeat(7 << 20)}":""}]`, /key is longer than the limit/],
  [`{"key":"a"${',"f":1'.repeat(2 << 20)}}`, /record is longer than the limit/],
])('refuses damage and excess: $1', async (text, message) => {
  await expect(scan(save(text))).rejects.toThrow(message);
});

it('passes over values far beyond the record limit', async () => {
  const repeat = (text) => Array(20).fill(Buffer.alloc(1 << 20, text));
  const chunks = [
    latin1('{"value":"'),
    ...repeat('\\"'),
    latin1('","hash":['),
    ...repeat('"a",'),
    latin1('1],"key":"k"}'),
  ];
  expect(await keysOf('{"key":"k"}', chunks)).toEqual([['k', undefined]]);
});

it('finds what JSON.stringify wrote, however it is indented and wherever a read ends', async () => {
  const record = fc.record(
    { value: fc.jsonValue(), key: fc.string({ unit: 'binary' }), size: fc.nat() },
    { noNullPrototype: true },
  );
  const layouts = fc.constantFrom(
    (records, indent) => JSON.stringify(records, null, indent),
    (records, indent) => records.map((one) => JSON.stringify(one, null, indent)).join('\r\n'),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(record, { minLength: 1 }),
      layouts,
      fc.nat(2),
      fc.nat(),
      async (records, write, indent, cut) => {
        const text = Buffer.from(write(records, indent));
        // Blanks in front put the end of the first read at any place in the text.
        const chunks = [Buffer.alloc(JSON_TEXT_CAPACITY - (cut % text.length), ' '), text];
        expect(await keysOf(text, chunks)).toEqual(records.map(({ key, size }) => [key, size]));
      },
    ),
    { seed: 4, numRuns: rounds(300) },
  );
});
