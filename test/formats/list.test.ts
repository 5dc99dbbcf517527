import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FILE_READ_BYTES } from '../../src/io/reader.ts';
import { rounds } from '../support/fuzz.ts';
import { scratchFolder } from '../support/cli.ts';
import { expectHistogram, listDialect, scanInRanges } from '../support/scan.ts';

const scratch = scratchFolder();
const scan = (text, layout = {}, options = {}) => scanInRanges(scratch, text, listDialect(layout), options);
const asRows = (keys) => keys.map((key) => ({ key }));

describe('a bare list', () => {
  const distinctLines = (text) =>
    text
      .split(/\r?\n/)
      .filter(Boolean)
      .filter((line, index, lines) => line !== lines[index - 1]);

  test('counts each line, but for blanks and adjacent repeats, wherever it is cut', async () => {
    const line = fc.oneof(
      fc.constantFrom('', 'same', `a${'x'.repeat(40)}`, `b${'x'.repeat(40)}`, '\0same'),
      fc.string({ maxLength: 70 }),
    );
    const text = fc
      .array(fc.tuple(line, fc.constantFrom('\n', '\r\n')), { maxLength: 80, size: 'max' })
      .map((lines) => lines.flat().join(''));
    const property = fc.asyncProperty(text, fc.integer({ min: 60, max: 2000 }), async (list, rangeBytes) => {
      expectHistogram((await scan(list, {}, { rangeBytes })).counts, asRows(distinctLines(list)));
    });
    await fc.assert(property, { seed: 7, numRuns: rounds(100) });
  });

  test('with the end of a window in every place of a repeat', async () => {
    for (let before = 0; before < 12; before++) {
      const text = `${'x'.repeat(FILE_READ_BYTES - before - 1)}\nkey\r\nkey\r\nlast`;
      const { counts, warnings } = await scan(text);
      expectHistogram(counts, asRows(distinctLines(text)));
      expect(warnings[0].message).toMatch(/skipped 1 line/);
    }
  });

  test('of very short keys, more to a slice than a batch holds', async () => {
    const keys = Array.from({ length: 40_000 }, (_, index) => (index % 36).toString(36));
    expectHistogram((await scan(keys.join('\n'))).counts, asRows(keys));
  });
});

describe("redis-cli's output", async () => {
  const escape = (key) =>
    `"${[...key].map((byte) => ({ 34: '\\"', 92: '\\\\', 10: '\\n', 13: '\\r', 9: '\\t', 7: '\\a', 8: '\\b' })[byte] ?? (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : `\\x${byte.toString(16).padStart(2, '0')}`)).join('')}"`;
  const keys = await fc.sample(fc.uint8Array({ maxLength: 60, size: 'max' }), { numRuns: 6000, seed: 8 });

  test('gives back any bytes from quoted lines', async () => {
    const { counts } = await scan(
      keys.map(escape).join('\r\n'),
      { style: 'quoted', unescape: true },
      { rangeBytes: 100_000 },
    );
    expectHistogram(counts, asRows(keys));
  });

  test('gives back any bytes from one --csv line', async () => {
    expectHistogram(
      (await scan(keys.map(escape).join(','), { style: 'row', unescape: true })).counts,
      asRows(keys),
    );
  });

  test('skips prompts and the cursors of pasted SCAN replies', async () => {
    const text =
      '1) "17"\n2)  1) "a"\n    2) "5"\nhost:6379> SCAN 17\n1) "9"\n2) (empty array)\n1) "0"\n2) 1) "b\\q"\nhost:6379> KEYS 4*\n1) "42"\n2) "43"\n(0.52s)\nhost:6379> ';
    for (let rangeBytes = 5; rangeBytes < text.length; rangeBytes += 7) {
      const { counts } = await scan(text, { style: 'quoted', unescape: true }, { rangeBytes });
      expectHistogram(counts, asRows(['a', '5', 'b\\q', '42', '43']));
    }
  });

  test.each([
    ['quoted', '"a"\n"b\n"c"\n', /line 2: this is not a key in quotes/],
    ['row', '"a","b', /line 1: an unclosed quote/],
    ['row', '"a"\nERROR,"x"', /line 2: this is not a key in quotes/],
  ])('refuses a damaged %s list', async (style, text, message) => {
    await expect(scan(text, { style })).rejects.toThrow(message);
  });
});
