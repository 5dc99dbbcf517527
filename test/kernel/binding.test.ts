import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TYPE_CODES } from '../../src/kernel/codes.ts';
import * as contract from '../../src/kernel/contract.ts';
import { kernelModule, createKernel } from '../../src/kernel/kernel.ts';
import { Tally } from '../../src/kernel/tally/index.ts';
import { chooseModel } from '../../src/servers/memory-models.ts';
import { KEY_TYPES } from '../../src/model/key-facts.ts';

const ANY_NUMBER = expect.any(Number);

/** The members of the binding's `...Exports` interfaces, each with its number of parameters or as a global. */
function declaredExports() {
  const source = ['kernel', 'readers', 'writers']
    .map((name) => readFileSync(new URL(`../../src/kernel/${name}.ts`, import.meta.url), 'utf8'))
    .join('')
    .replaceAll(/\/\*.*?\*\/|\/\/[^\n]*/gs, '');
  const members = [...source.matchAll(/interface \w+Exports\b.*?\{(.*?)\n\}/gs)].flatMap(([, body]) =>
    body.split(';').filter((member) => member.trim()),
  );
  return members.map((member) => {
    const parameters = /\((.*)\)/s.exec(member)?.[1];
    const count = parameters?.includes('...') ? ANY_NUMBER : parameters?.match(/:/g)?.length;
    return [/\w+/.exec(member)[0], parameters === undefined ? 'global' : (count ?? 0)];
  });
}

test('the binding declares exactly what the module exports', () => {
  const kernel = createKernel();
  const exported = WebAssembly.Module.exports(kernelModule())
    .filter(({ kind }) => kind !== 'memory')
    .map(({ name, kind }) => [name, kind === 'function' ? kernel[name].length : kind]);
  const modelFields = Object.keys(chooseModel({ family: 'redis', version: '8.0.0' }).model);
  expect(Object.fromEntries(exported)).toEqual(
    Object.fromEntries([...declaredExports(), ...modelFields.map((field) => [field, 'global'])]),
  );
});

test.each(Object.entries(contract).filter(([, value]) => typeof value === 'function'))(
  'no two members of %s have the same number',
  (_, members) => {
    const numbers = Object.values(members);
    expect(new Set(numbers).size).toBe(numbers.length);
  },
);

test('the host has a name for each type of key', () => {
  // A profile keeps the code, and reads it as an index.
  expect(KEY_TYPES.map((type) => TYPE_CODES[type])).toEqual([...KEY_TYPES.keys()]);
  expect(Object.values(TYPE_CODES)).toEqual(Object.values(contract.KeyType));
});

test('a tally cannot be used once another has begun on its kernel', () => {
  const kernel = createKernel();
  const first = Tally.begin([], { name: 'first' }, kernel);
  Tally.begin([], { name: 'second' }, kernel);
  expect(() => first.finish()).toThrow(/first is no longer running/);
});
