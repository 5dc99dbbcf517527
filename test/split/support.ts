import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { split } from '../../src/index.ts';
import { scratchFolder } from '../support/cli.ts';

/** Call it at the top level. An input is a path, or the bytes of a file. */
export function splitter() {
  const scratch = scratchFolder();
  let count = 0;
  const newPath = () => scratch.path(`out-${count++}`);
  const pathsOf = (inputs) =>
    inputs.map((input, index) =>
      typeof input === 'string' ? input : scratch.write(`${'abcdefgh'[index]}.rdb`, input),
    );

  async function run(inputs, options = {}) {
    const result = await split(pathsOf(inputs), { nodes: 3, into: newPath(), ...options });
    const read = (name) => result.nodes.map(({ folder }) => readFileSync(join(result.into, folder, name)));
    return { ...result, files: read('dump.rdb'), read };
  }

  async function expectRefusal(inputs, options, code, message = /./) {
    const into = newPath();
    await expect(run(inputs, { into, ...options })).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
    expect(existsSync(into)).toBe(false);
    expect(readdirSync(dirname(into)).filter((name) => name.includes(`.${basename(into)}.`))).toEqual([]);
  }

  return { scratch, newPath, run, expectRefusal };
}
