import { expect } from 'vitest';
import { Pool } from '../../src/scan/pool.ts';
import { scanTextFile } from '../../src/scan/text/file.ts';
import { expectedHistogram } from './oracle.ts';

export const listLayout = (overrides = {}) => ({
  kind: 'list',
  start: { offset: 0, line: 1 },
  style: 'bare',
  unescape: false,
  ...overrides,
});

export const tableLayout = (overrides = {}) => ({
  kind: 'table',
  start: { offset: 0, line: 1 },
  delimiter: ',',
  columnCount: 2,
  columns: { key: 0, bytes: 1 },
  quoting: 'rfc4180',
  unescape: false,
  sizes: { scale: 1 },
  expiry: 'instant',
  ...overrides,
});

/** Scans text under a given layout, cut into ranges of `rangeBytes`. */
export async function scanInRanges(
  scratch,
  text,
  layout,
  { rangeBytes = Infinity, pool = new Pool(1), settings = {} } = {},
) {
  const size = Buffer.byteLength(text);
  const ranges = [];
  for (let from = 0; from === 0 || from < size; from += rangeBytes)
    ranges.push([from, Math.min(from + rangeBytes, size)]);
  const file = { path: scratch.write('ranges', text), size };
  try {
    return await scanTextFile(file, layout, { pool, settings: { name: 'input', ...settings } }, ranges);
  } finally {
    if (pool.threads === 1) await pool.close();
  }
}

const occupied = (perSlot) =>
  Object.fromEntries([...perSlot].flatMap((value, slot) => (value ? [[slot, value]] : [])));

export function expectHistogram({ slots }, rows) {
  const expected = expectedHistogram(rows);
  expect(occupied(slots.keys)).toEqual(occupied(expected.keys));
  expect(occupied(slots.bytes)).toEqual(occupied(expected.bytes));
}
