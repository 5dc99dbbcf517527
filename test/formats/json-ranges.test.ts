// A large file of JSON Lines is read as ranges side by side, which must give what one pass gives.
import { expect, test } from 'vitest';
import { JSON_FORMAT } from '../../src/formats/json/index.ts';
import { createKernel } from '../../src/kernel/kernel.ts';
import { Pool } from '../../src/scan/pool.ts';
import { expectHistogram } from '../support/scan.ts';
import { inputs } from './support.ts';

const { open } = inputs();
const COUNT = 6000;
const rows = Array.from({ length: COUNT }, (_, index) => ({ key: `user:${index}:"é"`, bytes: 10 + index }));
const toLines = (change) =>
  rows.map(({ key, bytes }, index) => `${change({ key, size: bytes }, index)}\n`).join('');

async function inRanges(input) {
  const { file, dialect } = input;
  const ranges = [0, 1, 2, 3, 4].map((part) =>
    [part, part + 1].map((at) => Math.floor((at * file.size) / 5)),
  );
  const pool = new Pool(1);
  return JSON_FORMAT.readRanges(file, dialect, { pool, settings: { name: 'dump' } }, ranges).finally(() =>
    pool.close(),
  );
}

test.each([
  ['alike', (record) => JSON.stringify({ ...record, ttl: 60 })],
  ['over several lines', (record) => JSON.stringify(record, null, 2)],
  [
    'with a field that comes late',
    (record, at) => JSON.stringify(at === 4000 ? { ...record, ttl: 60 } : record),
  ],
  ['with a field that stops early', (record, at) => JSON.stringify(at < 3 ? { ...record, ttl: 60 } : record)],
])('records %s count the same in ranges', async (_, change) => {
  const input = await open(toLines(change));
  const { counts, ...rest } = await inRanges(input);
  const thread = { kernel: createKernel(), afterRead() {} };
  const { counts: whole, ...expected } = await JSON_FORMAT.read(input, { name: 'dump' }, thread);
  expectHistogram(counts, rows);
  expect(counts.expiry).toEqual(whole.expiry);
  expect(rest).toEqual(expected);
});

test('a fault in a later range has its line in the file', async () => {
  const input = await open(toLines((record, at) => JSON.stringify(at === 4999 ? { size: 1 } : record)));
  await expect(inRanges(input)).rejects.toThrow(/line 5000: this record has no key/);
});
