import { expect } from 'vitest';
import { scan } from '../../src/index.ts';
import { openInput } from '../../src/formats/index.ts';
import { JSON_FORMAT } from '../../src/formats/json/index.ts';
import { createKernel } from '../../src/kernel/kernel.ts';
import { scratchFolder } from '../support/cli.ts';
import { expectedHistogram } from '../support/oracle.ts';

/** Call it at the top level of a test file. */
export function inputs() {
  const scratch = scratchFolder();
  let count = 0;
  const save = (contents) => scratch.write(`dump-${count++}`, contents);
  const open = (contents, options = {}) => openInput(save(contents), options);
  return { ...scratch, save, open };
}

export const latin1 = (text) => Buffer.from(text, 'latin1');

export const lines = (count, line) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');

export async function allBytes(opening) {
  const chunks = [];
  for await (const chunk of (await opening).chunks()) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** Keys are strings, bytes, or rows of `{ key, bytes }`. */
export async function expectKeys(path, keys, options = {}) {
  const profile = await scan(path, options);
  const expected = expectedHistogram(keys.map((key) => (key.key === undefined ? { key } : key)));
  const filled = (counts) => [...counts.entries()].filter(([, count]) => count > 0);
  expect(filled(profile.slots.keys)).toEqual(filled(expected.keys));
  if (keys[0]?.key !== undefined) expect(filled(profile.slots.bytes)).toEqual(filled(expected.bytes));
  return profile;
}

/** It is never told a field, and so leaves every JSON record to the host. */
export const decliningKernel = { ...createKernel(), setJsonFieldCount() {} };

/** Reads other bytes in the dialect of `input`. */
export function readJsonChunks(input, pieces, kernel) {
  async function* chunks() {
    yield* pieces;
  }
  return JSON_FORMAT.read(
    { ...input, file: undefined, chunks },
    { name: 'dump' },
    { kernel, afterRead() {} },
  );
}
