import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { loadCell } from '../../src/formats/cells.ts';
import { scan } from '../../src/index.ts';
import { createKernel } from '../../src/kernel/kernel.ts';
import { expectRefusal, slotscopeJson } from '../support/cli.ts';
import { scanInRanges, tableDialect } from '../support/scan.ts';
import { inputs, lines } from './support.ts';

const scratch = inputs();
const { save } = scratch;
const kernel = createKernel();
const read = (text) => kernel.readExpiryForHost(...loadCell(kernel, text));

const asCsv = (cells, name = 'expiry') =>
  `key;${name}\n${lines(cells.length, (at) => `k${at};${cells[at]}`)}`;
const asJson = (cells, name = 'expiry') =>
  lines(cells.length, (at) => JSON.stringify({ key: `k${at}`, [name]: cells[at] }));

async function daysOf(contents, options = {}) {
  const { expiry } = await scan(save(contents), options);
  return [...expiry.byDay.keys()].map((day) => new Date(day * 86_400_000).toISOString().slice(0, 10)).sort();
}

describe('a cell', () => {
  test.each([
    ['25.03.2027 10:00', '2027-03-25T10:00Z'],
    ['25/03/2027 22:05:09', '2027-03-25T22:05:09Z'],
    ['25-03-2027', '2027-03-25'],
    ['3/25/27 9:00', '2027-03-25T09:00Z'],
    ['3/25/2027 12:30:00 AM', '2027-03-25T00:30Z'],
    ['3/25/2027 1:30\u202fPM', '2027-03-25T13:30Z'],
    ['2027/3/5 9:00:00.25', '2027-03-05T09:00:00.250Z'],
    ['5-Mar-27', '2027-03-05'],
    ['March 5, 2027', '2027-03-05'],
    ['29 Feb 2028 10:00 +01:00', '2028-02-29T09:00Z'],
    ['2027-03-25 10:00:00 +0800 CST', '2027-03-25T02:00Z'],
    ['1805968800.5', '2027-03-25T10:00Z'],
  ])('%j is %s', (text, meant) => expect(read(text)).toBe(Date.parse(meant)));

  test.each(['Permanent', '\\N', 'No limit', '1970-01-01 00:00:00', '0001-01-01T00:00:00Z'])(
    '%j is no expiry',
    (text) => expect(read(text)).toBe(Infinity),
  );

  test.each([
    '2027-02-30',
    '30.02.2027',
    '2100-02-29',
    '31 Apr 2027',
    '2027-03-25 25:00',
    '25.03.99',
    '13/13/2027',
  ])('%j is no date', (text) => expect(read(text)).toBeNaN());
});

describe.each([asCsv, asJson])('a column, %o', (write) => {
  const filler = (cell) => Array.from({ length: 12_000 }, () => cell);

  test('takes the order of day and month from any of its dates, however late', async () => {
    const early = filler('02/04/2027');
    expect(await daysOf(write([...early, '25/03/2027']))).toEqual(['2027-03-25', '2027-04-02']);
    expect(await daysOf(gzipSync(write([...early, '25/03/2027'])))).toEqual(['2027-03-25', '2027-04-02']);
    expect(await daysOf(write([...early, '03/25/2027']))).toEqual(['2027-02-04', '2027-03-25']);
  });

  test('is refused if no date shows the order, until it is given', async () => {
    const text = write(['02.04.2027', '05.05.2027']);
    await expect(daysOf(text)).rejects.toThrow(/ambiguous.*--expiry-format dmy or mdy/);
    expect(await daysOf(text, { expiryFormat: 'mdy' })).toEqual(['2027-02-04', '2027-05-05']);
    expect(await daysOf(text, { expiryFormat: 'none' })).toEqual([]);
  });

  test.each([
    [['25/03/2027', '03/25/2027'], 'expiry', /day first and others the month/],
    [['2027-02-28', '2027-02-30'], 'expiry', /line \d: the expiry "2027-02-30"/],
    [['46471'], 'expiry', /the expiry "46471"/],
    [['3600', '1805968800000'], 'ttl', /time left and others a date/],
  ])('%j is refused', (cells, name, message) => expect(daysOf(write(cells, name))).rejects.toThrow(message));

  test('called ttl may show only late whether it holds instants or the time left', async () => {
    expect(await daysOf(write([...filler(-1), 1_805_968_800_000], 'ttl'))).toEqual(['2027-03-25']);
    const { expiry } = await scan(save(write([...filler(-1), 7200], 'ttl')));
    expect(expiry.remaining.map(({ keys }) => keys)).toEqual([0, 0, 1, 0, 0, 0]);
  });
});

test('the ranges of a file settle the order together', async () => {
  const dialect = tableDialect({ columns: { key: 0, expiry: 1 } });
  const text = `${lines(50, (at) => `k${at},02/04/2027`)}last,03/25/2027\n`;
  const { rereadWith } = await scanInRanges(scratch, text, dialect, { rangeBytes: 100 });
  expect(rereadWith).toEqual({ expiryFormat: 'mdy' });
});

test('--expired goes by the dates of a spreadsheet', async () => {
  const path = save('key;bytes;expiry\na;1;25.03.2027 10:00\nb;2;\nc;4;02.04.2027 10:00\n');
  const { totals } = await slotscopeJson(['analyze', path, '--as-of', '2027-04-01', '--expired', 'only']);
  expect(totals).toMatchObject({ keys: 1, bytes: 1 });
});

test('a pipe that shows the order too late names the flag', () =>
  expectRefusal(['analyze', '-'], /--expiry-format dmy/, {
    input: asCsv([...Array.from({ length: 12_000 }, () => '02/04/2027'), '25/03/2027']),
  }));
