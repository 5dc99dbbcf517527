import { expect } from 'vitest';
import { Pool } from '../../src/scan/pool.ts';
import { lineReaders } from '../../src/formats/lines/index.ts';
import { LIST_LINES } from '../../src/formats/list/index.ts';
import { TABLE_FORMAT } from '../../src/formats/table/index.ts';
import { expectedHistogram } from './oracle.ts';

export const listDialect = (overrides = {}) => ({
  kind: 'list',
  start: { offset: 0, line: 1 },
  style: 'bare',
  unescape: false,
  ...overrides,
});

export const tableDialect = (overrides = {}) => ({
  kind: 'table',
  start: { offset: 0, line: 1 },
  delimiter: ',',
  columnCount: 2,
  columns: { key: 0, bytes: 1 },
  quoting: 'rfc4180',
  unescape: false,
  sizes: { scale: 1 },
  timeLeftUnit: 0,
  ...overrides,
});

/** Scans text under a given dialect, cut into ranges of `rangeBytes`. */
export async function scanInRanges(
  scratch,
  text,
  dialect,
  { rangeBytes = Infinity, pool = new Pool(1), settings = {} } = {},
) {
  const size = Buffer.byteLength(text);
  const ranges = [];
  for (let from = 0; from === 0 || from < size; from += rangeBytes)
    ranges.push([from, Math.min(from + rangeBytes, size)]);
  const file = { path: scratch.write('ranges', text), size };
  try {
    const format = dialect.kind === 'table' ? TABLE_FORMAT : lineReaders(LIST_LINES);
    return await format.readRanges(file, dialect, { pool, settings: { name: 'input', ...settings } }, ranges);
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

/** A pool whose main thread is kept busy, so that a task finishes only if a worker runs it. */
export function workersOnly(workers) {
  const pool = new Pool(workers + 1);
  void pool.runOnMain(() => new Promise(() => {}));
  return pool;
}
