import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { hideQuoted } from '../../src/model/errors.ts';
import { scratchFolder, slotscope } from '../support/cli.ts';

const { write } = scratchFolder();

test.each([
  ['a shifted cell', 'key,bytes\na,1\n5,x" private" y\n', []],
  ['a row taken for a header', 'private,size\na,1\n', []],
  ['a server error', "ERR unknown command 'scan', with args beginning with: `private`\n", []],
  ['a bad flag', 'a\n', ['--top', "it's private"]],
])('--redact hides the name in %s', async (_, text, flags) => {
  const args = ['analyze', write('dump', text), ...flags];
  expect((await slotscope(args)).stderr).toContain('private');
  const { status, stderr } = await slotscope([...args, '--redact']);
  expect(status).toBe(2);
  expect(stderr).toContain('(hidden)');
  expect(stderr).not.toContain('private');
});

test("a message's own apostrophes hide nothing", () => {
  const message =
    "dump.csv, line 3: this row has fewer than the table's 8 cells, and the nodes' slots differ.";
  expect(hideQuoted(message)).toBe(message);
});

test('only fixed text goes to stderr past the function that hides names', () => {
  const source = new URL('../../src/', import.meta.url);
  const writers = globSync('**/*.ts', { cwd: source }).filter((file) =>
    /stderr\.write\((?!'[^']*'\))|console\.(error|warn)\(/.test(readFileSync(new URL(file, source), 'utf8')),
  );
  expect(writers.sort()).toEqual(['cli/messages.ts', 'cli/progress.ts']);
});
