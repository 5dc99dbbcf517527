import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as library from '../../src/index.ts';

/** The page documents a function or class by naming it, as code, in the first column of a table. */
function documentedNames() {
  const page = readFileSync('docs/library.md', 'utf8');
  const firstCells = page.match(/^\| .*? \|/gm);
  return firstCells.flatMap((cell) => Array.from(cell.matchAll(/`(\w+)[^`]*`/g), ([, name]) => name));
}

test('docs/library.md names every value that the package exports, and nothing else', () => {
  expect(new Set(documentedNames())).toEqual(new Set(Object.keys(library)));
});
