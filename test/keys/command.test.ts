import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { record, redis74, string } from '../formats/rdb/build.ts';
import { BIN, expectRefusal, fixture, scratchFolder, slotscope } from '../support/cli.ts';
import { eventually } from '../support/servers.ts';

const scratch = scratchFolder();
const lines = (count) => Array.from({ length: count }, (_, index) => `key:${index}\n`).join('');

function emptyFolder(name) {
  mkdirSync(scratch.path(name));
  return scratch.path(name);
}

/** Its input never ends. */
function startEndless(args) {
  const child = spawn(process.execPath, [BIN, 'keys', '-', ...args]);
  const text = lines(50_000);
  const feed = (error?) => error || child.stdin.write(text, feed);
  child.stdin.on('error', () => {});
  feed();
  return child;
}

test.each([
  ['keys.txt', '"a"\n'],
  ['keys.CSV', 'key,slot,key_hex\na,15495,\n'],
  ['keys.jsonl', '{"key":"a","slot":15495,"type":null,"bytes":null}\n'],
])('--out %s chooses the format', async (name, text) => {
  const result = await slotscope(['keys', '-', '--out', scratch.path(name)], { input: 'a\n' });
  expect(result).toEqual({ status: 0, stdout: '', stderr: '' });
  expect(readFileSync(scratch.path(name), 'utf8')).toBe(text);
});

test('a reader that has seen enough ends it quietly', async () => {
  const child = startEndless([]);
  const stderr = child.stderr.toArray();
  await once(child.stdout, 'data');
  child.stdout.destroy();
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(await stderr).toEqual([]);
});

test('damage at the end of the input leaves the earlier file as it was', async () => {
  const folder = emptyFolder('damaged');
  const out = scratch.write('damaged/keys.txt', 'earlier');
  await expectRefusal(['keys', '-', '--out', out], /unclosed quote/, { input: `key\n${lines(200_000)}"cut` });
  expect([readdirSync(folder), readFileSync(out, 'utf8')]).toEqual([['keys.txt'], 'earlier']);
});

test.each(['SIGINT', 'SIGTERM'] as const)('%s leaves no file', async (signal) => {
  const folder = emptyFolder(signal);
  const child = startEndless(['--out', `${folder}/keys.txt`]);
  await eventually(() => expect(readdirSync(folder)).toEqual([expect.stringMatching(/^\..*tmp$/)]));
  child.kill(signal);
  expect(await once(child, 'exit')).toEqual([null, signal]);
  expect(readdirSync(folder)).toEqual([]);
});

test('what it refuses', async () => {
  const snapshot = readFileSync(fixture('snapshot/redis88-cli.rdb'));
  await expectRefusal(['keys', '-'], /cut short|ends/, { input: snapshot.subarray(0, -20) });
  await expectRefusal(['keys', fixture('profile/v1-small.profile')], /saved profile, which holds totals/);
  await expectRefusal(['keys', '-', '--min-size', '1kb'], /does not say the size/, { input: 'a\n' });
  const folder = emptyFolder('inputs');
  const input = scratch.write('inputs/keys.csv', 'key,size\na,1\n');
  await expectRefusal(['keys', folder, '--out', input], /is an input of this command/);
  expect(readFileSync(input, 'utf8')).toBe('key,size\na,1\n');
});

test('bare names from several databases come with a warning', async () => {
  const input = redis74(record(0, 'a', string('v')), 254, 3, record(0, 'b', string('v')));
  expect((await slotscope(['keys', '-'], { input })).stderr).toMatch(/1 listed key is outside database 0/);
  expect(await slotscope(['keys', '-', '--db', '3'], { input })).toEqual({
    status: 0,
    stdout: '"b"\n',
    stderr: '',
  });
});
