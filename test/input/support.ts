import { openInput } from '../../src/input/open.js';
import { scratchFolder } from '../support/cli.js';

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
