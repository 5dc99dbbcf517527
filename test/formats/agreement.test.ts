// One reading of each cell and line, whatever the format or the command.
import { stringify } from 'csv-stringify/sync';
import { describe, expect, test } from 'vitest';
import { scan } from '../../src/index.ts';
import { slotscopeJson } from '../support/cli.ts';
import { inputs, latin1 } from './support.ts';

const { save } = inputs();
const DAY = 86_400_000;

describe('a table gives one answer as CSV and as JSON', () => {
  /** The outcome that all three forms share. */
  async function read(column, cells, options = {}) {
    const records = cells.map((cell, index) => ({ key: `k\\x41${index}`, [column]: cell }));
    const forms = [
      stringify(records, { header: true }),
      JSON.stringify(records),
      records.map((record) => JSON.stringify(record)).join('\n'),
    ];
    const outcomes = [];
    for (const text of forms) {
      const outcome = await scan(save(text), { escape: 'redis', ...options }).then(
        ({ sources: [{ facts, keys, bytes }], topKeys, byType, expiry, warnings }) => ({
          facts,
          keys,
          bytes,
          topKeys,
          byType,
          expiry,
          warnings: warnings.map(({ code }) => code).sort(),
        }),
        ({ exitCode }) => ({ exitCode }),
      );
      outcomes.push(outcome);
    }
    expect(outcomes.slice(1)).toEqual([outcomes[0], outcomes[0]]);
    return outcomes[0];
  }

  test.each([
    ['size_kib', ['12.0'], {}, 12_288],
    ['size_kib', [12, 0.5], {}, 12_800],
    ['memory_mb', ['1', '2 KiB'], { sizeUnits: 1000 }, 1_002_048],
    ['size', ['1,234', '1 000', '1.2E+03', ''], {}, 3434],
    ['size', ['48.3kB', '2K'], {}, 51_459],
    ['size', ['1.234,00', '1,5 KiB'], { decimalMark: ',' }, 2770],
    ['size', ['1.234 KiB', '2,5 KiB'], {}, 1_266_176],
  ])('%s of %j with %j', async (column, cells, options, bytes) => {
    expect(await read(column, cells, options)).toMatchObject({ bytes });
  });

  test.each([
    [['12.3'], { decimalMark: ',' }],
    [[12.5], {}],
    [[-1], {}],
    [['12abc'], {}],
  ])('sizes of %j with %j are refused', async (cells, options) => {
    expect(await read('size', cells, options)).toEqual({ exitCode: 2 });
  });

  test.each([
    ['pttl', [5000, -1, 5000]],
    ['ttl', ['-1', '60', 60]],
    ['ttl', [...Array(500).fill(-1), 60, 60]],
    ['ttl', [4_102_444_800_000, -1, 4_102_444_800_000]],
    ['expiry', ['2100-01-01T00:00:00Z', '', 4_102_444_800]],
  ])('times in $0: $1', async (column, cells) => {
    const { expiry, keys, warnings } = await read(column, cells, { asOf: 20_000 * DAY });
    expect([keys - expiry.never.keys, warnings]).toEqual([2, []]);
    await read(column, cells);
  });
});

test.each([
  ['bare bytes', latin1('a\xff\r\n\r\n b \n'), 2],
  ['escapes', '"a\\xff\\n"\n"\\"{b}\\q"\n""\n', 3],
  ['a padded paste', 'h:6379> keys *\n 1) "a"  \n 2) "b"\t\n   \n(0.52s)\nh:6379> ', 2],
  ['a SCAN reply', '1) "0"\n2) 1) "a"\n   2) "b"\n', 2],
  ['a --csv reply', '"a,b","c\\"d"\n', 2],
])('slot and analyze find the same keys in %s', async (_, input, count) => {
  const { keys } = await slotscopeJson(['slot'], { input });
  const { slots } = await scan(save(input));
  const counted = [...slots.keys].flatMap((keysInSlot, slot) => Array(keysInSlot).fill(slot));
  expect(keys.map(({ slot }) => slot).sort((a, b) => a - b)).toEqual(counted);
  expect(keys).toHaveLength(count);
});
