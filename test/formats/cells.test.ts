import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadCell } from '../../src/formats/cells.ts';
import { expiryNotation } from '../../src/formats/expiry.ts';
import { createKernel } from '../../src/kernel/kernel.ts';
import { scratchFolder } from '../support/cli.ts';
import { scanInRanges, tableDialect } from '../support/scan.ts';

const scratch = scratchFolder();
const kernel = createKernel();
const readInstant = (text) => kernel.readExpiryForHost(...loadCell(kernel, text));

async function sizeOf(text, notation = {}) {
  const layout = tableDialect({ delimiter: '\t', sizes: { scale: 1, ...notation } });
  return (await scanInRanges(scratch, `k\t${text}\n`, layout)).counts.topKeys[0].bytes;
}

describe('sizes', () => {
  test.each([
    ['0', 0],
    ['007', 7],
    [' 12 ', 12],
    ['99999999', 99_999_999],
    ['100000000', 1e8],
    ['9007199254740991', 2 ** 53 - 1],
    ['1,234,567', 1_234_567],
    ['1.234.567', 1_234_567],
    ['1 234', 1234],
    ['1\u00a0234', 1234],
    ['1\u202f234', 1234],
    ["1'234", 1234],
    ['1’234', 1234],
    ['12,34,567', 1_234_567],
    ['1,234.00', 1234],
    ['1.234,00', 1234],
    ['120.0', 120],
    ['1234.000', 1234],
    ['1.5E+03', 1500],
    ['72 B', 72],
    ['5 bytes', 5],
    ['1k', 1000],
    ['1kb', 1024],
    ['2,5 MiB', 2_621_440],
    ['0.125KiB', 128],
    ['1 234 KiB', 1_263_616],
  ])('%j is %i', async (text, bytes) => expect(await sizeOf(text)).toBe(bytes));

  test.each([
    ['48.3kB', { unitBase: 1000 }, 48_300],
    ['2.5K', { unitBase: 1024 }, 2560],
    ['1KiB', { unitBase: 1000 }, 1024],
    ['1.234', { decimalMark: ',' }, 1234],
    ['1,234', { decimalMark: '.' }, 1234],
    ['1.500', { decimalMark: '.', scale: 1024 }, 1536],
    ['3', { scale: 1024 }, 3072],
  ])('%j under %j is %i', async (text, notation, bytes) => expect(await sizeOf(text, notation)).toBe(bytes));

  test.each([
    '-1',
    'NaN',
    'Infinity',
    '12abc',
    '1,23',
    '12.5',
    '1,2345,678',
    '1.',
    '0x10',
    '1 2',
    '9007199254740993',
    '1e99',
    'kB',
    '1,234',
  ])('%j is refused', async (text) => expect(sizeOf(text)).rejects.toThrow(/line 1: the size/));
});

describe('instants', () => {
  test('equal those of Date, in every form', async () => {
    const dates = await fc.sample(
      fc.date({ min: new Date('1974'), max: new Date('2400'), noInvalidDate: true }),
      {
        numRuns: 500,
        seed: 9,
      },
    );
    for (const date of dates) {
      const iso = date.toISOString();
      const bare = iso.slice(0, -1);
      const forms = [
        [iso, iso],
        [`${bare}000`, iso],
        [bare.replace('T', ' '), iso],
        [bare.slice(0, 19), `${bare.slice(0, 19)}Z`],
        [bare.slice(0, 16), `${bare.slice(0, 16)}Z`],
        [bare.slice(0, 10).replaceAll('-', '/'), bare.slice(0, 10)],
        [bare.slice(0, 21), `${bare.slice(0, 21)}Z`],
        [`${bare}+05:30`, `${bare}+05:30`],
        [`${bare} -0800`, `${bare}-08:00`],
        [` ${iso} `, iso],
        [String(date.getTime()), iso],
        [String(Math.floor(date.getTime() / 1000)), `${bare.slice(0, 19)}Z`],
      ];
      expect(forms.map(([text]) => readInstant(text))).toEqual(forms.map(([, meant]) => Date.parse(meant)));
    }
  });

  test.each(['', '-1', '0'])('%j is no expiry', (text) => {
    expect(readInstant(text)).toBe(Infinity);
  });

  test.each(['2030-13-01', '2030-01-01T1', '47484', 'soon'])('%j tells no time', (text) => {
    expect(readInstant(text)).toBeNaN();
  });

  test('under a name such as ttl, all but epoch milliseconds and dates is the time left', () => {
    const texts = ['1893456000', '1893456000000', '2030-01-01', '-1'];
    expect(texts.map((text) => expiryNotation('ttl', [text], {}).timeLeftUnit)).toEqual([1000, 0, 0, 1000]);
  });
});
