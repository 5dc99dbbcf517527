import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scan } from '../../src/index.ts';
import { record, redis74, string } from '../formats/rdb/build.ts';
import { scratchFolder } from '../support/cli.ts';
import { rounds } from '../support/fuzz.ts';
import { expectedSlot } from '../support/oracle.ts';
import { keysText, rowsOf } from './support.ts';

const scratch = scratchFolder();
const snapshotOf = (keys) =>
  scratch.write('names.rdb', redis74(keys.map((key) => record(0, key, string('v')))));

const TEXTS = [
  '=',
  '+',
  '-',
  '@',
  ' ',
  '\t',
  '\r',
  '\n',
  '"',
  "'",
  ',',
  ';',
  '\\',
  '\\x41',
  '\0',
  '\x1b[2J',
  '\x7f',
];
const WORDS = [
  'key',
  'size',
  'Key Name',
  'slot',
  '1) ',
  '":"',
  '","',
  'ERR ',
  '{',
  '}',
  '[',
  '12',
  'plain:text:of:some:length',
];
const CHARACTERS = ['é', '键', '😀', '＝', '\u202e', '\u0085', '\ufeff', '\ufffd', '\u{e0041}', '\u{10ffff}'];
const NOT_UTF8 = ['80', 'ff', 'c080', 'e0809f', 'eda080', 'f4908080', 'e282', 'f09f98'];
const piece = fc.oneof(
  fc.constantFrom(...[...TEXTS, ...WORDS, ...CHARACTERS].map((text) => Buffer.from(text))),
  fc.constantFrom(...NOT_UTF8.map((hex) => Buffer.from(hex, 'hex'))),
  fc.uint8Array({ maxLength: 3 }),
);
const name = fc.array(piece, { maxLength: 6 }).map((pieces) => Buffer.concat(pieces));
const someNames = await fc.sample(name, { seed: 1, numRuns: 3000 });

const HIDDEN = /(?!\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;
const hex = (bytes) => Buffer.from(bytes).toString('hex');
const bytesOfRow = ({ key, keyHex }) => keyHex ?? hex(key);

test('a JSON row has the key as UTF-8 reads it, and its bytes where that loses some', async () => {
  const text = await keysText(snapshotOf(someNames), { format: 'jsonl' });
  expect(text).not.toMatch(HIDDEN);
  expect(
    text
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(
    someNames.map((key) =>
      expect.objectContaining({
        key: key.toString(),
        slot: expectedSlot(key),
        ...(key.toString().includes('\ufffd') && { keyHex: hex(key) }),
      }),
    ),
  );
  expect(text.match(/"keyHex":"/g)).toHaveLength(
    someNames.filter((key) => key.toString().includes('\ufffd')).length,
  );
});

test('a CSV cell is no formula, whichever delimiter a spreadsheet expects, and gives the key in two ways', async () => {
  const text = await keysText(snapshotOf(someNames), { format: 'csv' });
  expect(text).not.toMatch(HIDDEN);
  const rows = parse(text, { columns: true }) as Record<string, string>[];
  const unescape = (cell) =>
    Buffer.from(cell)
      .toString('latin1')
      .replace(/\\x(..)/g, (_, byte) => String.fromCharCode(parseInt(byte, 16)));
  expect(rows.map(({ key }) => hex(Buffer.from(unescape(key), 'latin1')))).toEqual(someNames.map(hex));
  expect(rows.map(({ key, key_hex }) => key_hex || hex(key))).toEqual(someNames.map(hex));
  for (const delimiter of [',', ';', '\t']) {
    const cells = parse(text, { delimiter, relax_quotes: true, relax_column_count: true }).flat();
    expect(cells.filter((cell) => /^\s*[=+\-@＝＋－＠]/.test(cell) && !/^\s/.test(cell))).toEqual([]);
  }
  expect(rows.filter(({ key }) => key.startsWith(' '))).toEqual([]);
});

test('an ordinary name stands in a CSV as it is', async () => {
  const names = ['user:1', 'a-b=c d', '用户:é', 'a,b', 'say "hi"'];
  const text = await keysText(snapshotOf(names.map((key) => Buffer.from(key))), { format: 'csv' });
  expect(parse(text, { columns: true })).toMatchObject(names.map((key) => ({ key, key_hex: '' })));
});

test('a CSV keeps its escapes when a spreadsheet has moved, renamed and added columns', async () => {
  const edited = scratch.write('edited.csv', 'Note;Key Hex;Slot;Key\r\nodd;3d31;1;\\x3d1\r\n');
  expect(await rowsOf(edited)).toMatchObject([{ key: '=1' }]);
});

describe.each(['text', 'csv', 'jsonl'])('%s', (format) => {
  async function expectToReadBack(keys) {
    const snapshot = snapshotOf(keys);
    const listed = scratch.write('listed', await keysText(snapshot, { format }));
    expect((await rowsOf(listed)).map(bytesOfRow)).toEqual(keys.map(hex));
    return { snapshot, listed };
  }

  test('is read back to the same keys, slots and sizes', async () => {
    const { snapshot, listed } = await expectToReadBack(someNames);
    const [original, again] = [await scan(snapshot), await scan(listed)];
    expect(again.slots.keys).toEqual(original.slots.keys);
    expect(again.slots.bytes).toEqual(format === 'text' ? new Float64Array(16384) : original.slots.bytes);
  });

  test('is read back whatever its first keys look like', async () => {
    const firsts = [
      'key',
      'Key Name',
      'redis_key',
      'size',
      'a","key","size',
      'a";key;size',
      'a":"b',
      'a" key size "',
      '',
    ];
    for (const first of firsts) {
      await expectToReadBack([Buffer.from(first)]);
      await expectToReadBack([first, 'a', 'key', 'b'].map((key) => Buffer.from(key)));
    }
    await fc.assert(
      fc.asyncProperty(fc.uniqueArray(name, { minLength: 1, maxLength: 3, selector: hex }), async (keys) => {
        await expectToReadBack(keys);
      }),
      { seed: 2, numRuns: rounds(100) },
    );
  });

  test.each([0x01, 0xff])('keeps a key of the greatest length that is all byte %d', async (byte) => {
    await expectToReadBack([
      Buffer.from('first'),
      Buffer.alloc(1 << 20, byte),
      Buffer.alloc(1 << 20, byte - 1),
    ]);
  });
});
