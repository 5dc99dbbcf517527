import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { scan } from '../../src/index.ts';
import { InputError } from '../../src/model/errors.ts';
import { rounds } from '../support/fuzz.ts';
import { expectKeys, inputs, latin1 } from './support.ts';

const { save } = inputs();
const SEEDS = [
  'h:6379> scan 0\n1) "0"\n2) 1) "a\\xff"\n   2) "b"\n',
  '"a","b\\"","c"\n',
  'Title;;\r\nKey;Size (KB);TTL\r\n"a;b";1,5;-1\r\nc;2;60\r\n',
  'database,type,key,size_in_bytes,encoding,num_elements,len_largest_element,expiry\n0,set,"a,b","1.5kB",hash,6,"1 B",""\n',
  '[{"db":0,"key":"a","size":5,"hash":{"key":"b"}},\n{"db":0,"key":"c","size":"6"}]',
  '{"key":"a","ttl":-1,"memoryUsage":5}\n{"key":"b","value":["x"]}\n',
  '[{"a":"1","\\u00c3\\u00a9":["2"]},{"b":{}}]',
  '["0",["a","b"]]',
];

it('answers any mangled dump with a result or a refusal', async () => {
  const edit = fc.tuple(
    fc.nat(),
    fc.nat(4),
    fc.constantFrom(...'"\\,;\t\n\r{}[]:1 \0\xff'.split(''), '', 'key', 'null'),
  );
  const options = fc.constantFrom(
    {},
    {},
    { keyColumn: 1 },
    { keyColumn: 'key' },
    { header: false },
    { inputFormat: 'json' },
    { inputFormat: 'csv' },
    { inputFormat: 'json-names' },
    { inputFormat: 'redis-cli' },
  );
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...SEEDS),
      fc.array(edit, { maxLength: 4 }),
      options,
      async (seed, edits, format) => {
        const text = edits.reduce(
          (whole, [at, cut, put]) =>
            whole.slice(0, at % whole.length) + put + whole.slice((at % whole.length) + cut),
          seed,
        );
        const outcome = await scan(save(latin1(text)), format).then(
          () => 'read',
          (error) => (error instanceof InputError ? 'refused' : error.stack),
        );
        expect(outcome).toMatch(/^(read|refused)$/);
      },
    ),
    { seed: 1, numRuns: rounds(500) },
  );
});

it('reads the same keys from every lossless form, however it was saved', async () => {
  const hex = (key) =>
    [...Buffer.from(key)].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('');
  const table = (delimiter) => (keys) => [
    `size${delimiter}key`,
    ...keys.map((key) => `1${delimiter}"${key.replaceAll('"', '""')}"`),
  ];
  const forms = fc.constantFrom(
    (keys) => keys.map((key) => `"${hex(key)}"`),
    (keys) => keys.map((key, at) => `${at + 1}) "${hex(key)}"`),
    (keys) => [keys.map((key) => `"${hex(key)}"`).join()],
    (keys) => [JSON.stringify(keys)],
    (keys) => keys.map((key) => JSON.stringify({ key })),
    table(','),
    table(';'),
    table('\t'),
  );
  const saves = fc.constantFrom(
    (text) => text,
    (text) => `\ufeff${text}`,
    (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    (text) => gzipSync(text),
  );
  const keys = fc.array(
    fc.string({ unit: fc.constantFrom(...'a1é"\\,;\t\r\n{}[]: '.split(''), 'key', 'size'), minLength: 1 }),
    { minLength: 1 },
  );
  await fc.assert(
    fc.asyncProperty(keys, forms, fc.constantFrom('\n', '\r\n'), saves, async (names, form, end, saved) => {
      await expectKeys(save(saved(form(names).join(end) + end)), names);
    }),
    { seed: 2, numRuns: rounds(300) },
  );
});
