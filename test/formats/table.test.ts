import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { FILE_READ_BYTES } from '../../src/io/reader.ts';
import { seededRandom } from '../../src/model/random.ts';
import { rounds } from '../support/fuzz.ts';
import { scratchFolder } from '../support/cli.ts';
import { expectHistogram, scanInRanges, tableDialect, workersOnly } from '../support/scan.ts';

const scratch = scratchFolder();
const scan = (text, layout = {}, options = {}) => scanInRanges(scratch, text, tableDialect(layout), options);

function parsedRows(text, { delimiter = ',', columns = { key: 0, bytes: 1 } } = {}) {
  const options = {
    encoding: null,
    delimiter,
    relax_quotes: true,
    skip_empty_lines: true,
    record_delimiter: ['\r\n', '\n'],
  };
  return parse(Buffer.from(text), options).map((cells) => ({
    key: cells[columns.key],
    bytes: Number(String(cells[columns.bytes])),
  }));
}

const awkwardText = fc.string({ unit: fc.constantFrom(...'"",;\n\r{}ab é'.split('')), maxLength: 90 });
const cell = fc
  .tuple(awkwardText, fc.boolean())
  .map(([text, quoted]) => (quoted || /^"|[,;\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text));
const size = fc
  .tuple(fc.oneof(fc.nat(999), fc.nat(), fc.bigInt(0n, 2n ** 40n)), fc.boolean())
  .map(([bytes, quoted]) => (quoted ? `"${bytes}"` : `${bytes}`));

const table = fc
  .record({
    order: fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }),
    delimiter: fc.constantFrom(',', ';'),
    rows: fc.array(fc.tuple(cell, size, cell, cell, fc.constantFrom('\n', '\r\n', '\n\n')), {
      minLength: 1,
      maxLength: 60,
      size: 'max',
    }),
    endsWithLineFeed: fc.boolean(),
  })
  .map(({ order, delimiter, rows, endsWithLineFeed }) => {
    const text = rows.map((row) => order.map((column) => row[column]).join(delimiter) + row[4]).join('');
    return {
      text: endsWithLineFeed ? text : text.replace(/\r?\n+$/, ''),
      layout: { delimiter, columnCount: 4, columns: { key: order.indexOf(0), bytes: order.indexOf(1) } },
    };
  });

describe('the scanner equals csv-parse', () => {
  test('on tables full of quotes and line breaks, cut anywhere', async () => {
    const property = fc.asyncProperty(
      table,
      fc.integer({ min: 150, max: 3000 }),
      async ({ text, layout }, rangeBytes) => {
        expectHistogram((await scan(text, layout, { rangeBytes })).counts, parsedRows(text, layout));
      },
    );
    await fc.assert(property, { seed: 3, numRuns: rounds(120) });
  });

  const TRICKY = '"a,""b""\r\n{c}",12\r\nd"e,"345"\n"",6\n';

  test('with a range that ends at every byte', async () => {
    for (let rangeBytes = 1; rangeBytes < TRICKY.length; rangeBytes++) {
      expectHistogram((await scan(TRICKY, {}, { rangeBytes })).counts, parsedRows(TRICKY));
    }
  });

  test.each([64, 48 << 10, FILE_READ_BYTES])(
    'with an edge at %i bytes in every place of a row',
    async (edge) => {
      for (let before = 0; before <= TRICKY.length; before++) {
        const text = `${`,${'x'.repeat(edge)}`.slice(1, edge - before - 2)},1\n${TRICKY}`;
        expectHistogram((await scan(text)).counts, parsedRows(text));
      }
    },
  );

  test('on plain tables of any width', async () => {
    const random = seededRandom(4);
    for (const columnCount of [2, 3, 9, 70, 4096]) {
      const row = (index) => [
        `k:${'x'.repeat(random() * 50)}${index}`,
        ...Array(columnCount - 2).fill(index % 3 ? '' : 'v'),
        Math.floor(10 ** (random() * 10)),
      ];
      const text = Array.from(
        { length: Math.ceil(40_000 / columnCount) },
        (_, index) => `${row(index).join(',')}\r\n`,
      ).join('');
      const layout = { columnCount, columns: { key: 0, bytes: columnCount - 1 } };
      expectHistogram((await scan(text, layout)).counts, parsedRows(text, layout));
    }
  });
});

test('long records of many cells, with or without quotes, equal csv-parse', async () => {
  for (const quote of ['', '"']) {
    const row = (index) =>
      Array.from({ length: 3000 }, (_, column) =>
        column === 2999 ? index : `${quote}${'k'.repeat(column % 90)}${index}${quote}`,
      );
    const text = [1, 2, 3].map((index) => `${row(index).join(',')}\n`).join('');
    const layout = { columnCount: 3000, columns: { key: 2000, bytes: 2999 } };
    expectHistogram((await scan(text, layout)).counts, parsedRows(text, layout));
  }
});

test('the database is read once any row is outside the first', async () => {
  const rows = Array.from(
    { length: 20_000 },
    (_, index) => `${index % 7000 === 100 ? '03' : 0},some:key:${index},5\n`,
  );
  const { counts } = await scan(rows.join(''), {
    columnCount: 3,
    columns: { database: 0, key: 1, bytes: 2 },
  });
  expect(counts.outsideDatabase0).toEqual({ keys: 3, bytes: 15 });
});

describe('threads', () => {
  const pools = [1, 2].map(workersOnly);
  afterAll(() => Promise.all(pools.map((pool) => pool.close())));

  test('do not change any count, with more tags than the tables hold', async () => {
    const random = seededRandom(5);
    const row = (index) =>
      `"{t${Math.floor(3e5 ** random())}}:${index % 7 ? 'a' : '\n'}:${index}",${Math.floor(40 / random())}\n`;
    const text = Array.from({ length: 600_000 }, (_, index) => row(index)).join('');
    const options = { rangeBytes: 1_500_000 };
    const alone = await scan(text, {}, options);
    expect(alone.counts.tags.missed.keys).toBeGreaterThan(0);
    for (const pool of pools) expect(await scan(text, {}, { ...options, pool })).toEqual(alone);
  });
});

describe('rows that hold no key', () => {
  test('blank ones and repeated headers are skipped', async () => {
    const text = 'a,1\n\n,\n"",""\n  \nkey,size\n\ufeffkey,size\r\n,2\nb,3,,\n';
    const { counts } = await scan(text, { header: Buffer.from('key,size') });
    expectHistogram(counts, [
      { key: 'a', bytes: 1 },
      { key: '', bytes: 2 },
      { key: 'b', bytes: 3 },
    ]);
  });

  test('in one column, only "" is the empty key', async () => {
    const { counts } = await scan('a\n\n""\n \n', { columnCount: 1, columns: { key: 0 } });
    expectHistogram(counts, [{ key: 'a' }, { key: '' }, { key: ' ' }]);
  });
});

test('redis-rdb-tools keys take in their commas and quotes', async () => {
  const rows = [
    ['a,b,,c', '1', 'a,b,,c', 1],
    ['"open', '2', '"open', 2],
    ['"x""y,z"', '3', 'x"y,z', 3],
    ['"x"y"', '4', '"x"y"', 4],
    ['"saved ""again"" by, say, Excel"', '"1,600,000"', 'saved "again" by, say, Excel', 1_600_000],
  ];
  const text = rows.map(([key, size]) => `0,hash,${key},${size},ziplist,1,1,\n`).join('');
  const layout = {
    quoting: 'rdb-tools',
    columnCount: 8,
    columns: { key: 2, bytes: 3 },
    sizes: { scale: 1, unitBase: 1000 },
  };
  expectHistogram(
    (await scan(text, layout)).counts,
    rows.map(([, , key, bytes]) => ({ key, bytes })),
  );
});

describe('damage is refused with its line', () => {
  const good = '"two\nlines",1\n'.repeat(3000);
  test.each([
    ['"open,1\nb,2\n', /line 6001: an unclosed quote/],
    ['"open,1\n"b",2\n', /line 6001: a quote in this row is unclosed/],
    ['a\nb,x\n', /line 6001: this row has fewer/],
    ['a,1,2\n', /line 6001: this row has more/],
    ['a,1,2\nb\n', /line 6001: this row has more/],
    ['a,1\nb,12abc\nc\n', /line 6002: the size "12abc"/],
    ['a,-1\n', /line 6001: the size "-1"/],
    ['a,1.234\n', /line 6001: .*--decimal-mark/],
    [`${'k'.repeat((1 << 20) + 1)},1\n`, /line 6001: a key is over/],
    [`${','.repeat(150_000)}a\n`, /line 6001: this row has more/],
    [`"${'k'.repeat(9 << 20)}`, /line 6001: this record is over/],
  ])('$1', async (bad, message) => {
    for (const rangeBytes of [Infinity, bad.length / 4 + 5000].map(Math.floor)) {
      await expect(scan(good + bad, {}, { rangeBytes })).rejects.toThrow(message);
    }
  });

  test('or read, but never a crash, whatever the bytes', async () => {
    const text = fc.string({
      unit: fc.constantFrom(...'"",,,\n\n\r1209.-:T kB{}\0'.split('')),
      maxLength: 400,
      size: 'max',
    });
    const columns = { database: 0, key: 1, bytes: 2, type: 0, elements: 2, expiry: 2 };
    const property = fc.asyncProperty(
      text,
      fc.constantFrom('rfc4180', 'rdb-tools', 'rdb-cli'),
      async (bytes, quoting) => {
        const outcome = await scan(bytes, { quoting, columnCount: 3, columns, unescape: true }).catch(
          (error) => error,
        );
        expect(outcome.counts !== undefined || outcome.exitCode === 2).toBe(true);
      },
    );
    await fc.assert(property, { seed: 6, numRuns: rounds(400) });
  });
});
