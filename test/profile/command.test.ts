import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { analyze, evenTopology, redactProfile, saveProfile, scan } from '../../src/index.ts';
import { BIN, expectRefusal, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { expectedHistogram } from '../support/oracle.ts';

const { folder, path, write } = scratchFolder();
const rows = Array.from({ length: 900 }, (_, n) => ({
  key: `user:{${n % 50}}:${n}`,
  bytes: (n * 7919) % 1000,
}));
const table = (name, part) =>
  write(name, `key,size\n${part.map(({ key, bytes }) => `${key},${bytes}\n`).join('')}`);
const whole = table('whole.csv', rows);
const shards = [0, 1, 2].map((shard) =>
  table(`shard-${shard}.csv`, rows.slice(shard * 300, shard * 300 + 300)),
);

async function saved(name, inputs, options = {}) {
  saveProfile(await scan(inputs, options), path(name));
  return path(name);
}

test('a saved profile gives the report that its dump gives', async () => {
  expect(await slotscope(['profile', whole, '--out', path('whole.json')])).toEqual({
    status: 0,
    stdout: '',
    stderr: '',
  });
  const fromProfile = await slotscopeJson(['analyze', path('whole.json'), '--nodes', '3']);
  expect(fromProfile).toEqual(analyze(await scan(whole), evenTopology(3)));
});

test('a saved profile says when it ranks fewer keys than were asked for', async () => {
  const profile = await scan(await saved('short.json', whole));
  expect(analyze(profile, undefined, { top: 100 }).warnings).toEqual([]);
  expect(analyze(profile, undefined, { top: 101 }).warnings).toMatchObject([{ code: 'short-lists' }]);
});

test('the input is never overwritten, and a failed run keeps the old profile', async () => {
  await expectRefusal(['profile', whole, '--out', whole], /is an input/);
  const old = write('old.json', 'old');
  await expectRefusal(['profile', write('bad.csv', 'key,size\na,1\nb,lots\n'), '--out', old], /line 3/);
  expect(readFileSync(old, 'utf8')).toBe('old');
});

describe('merging', () => {
  test('notices a shard that is already in a saved merge', async () => {
    const both = await saved('both.json', [await saved('first.json', shards[0]), shards[1]]);
    await expect(scan([both, shards[0]])).rejects.toThrow(/count twice/);
  });

  test('gives no bytes where a part has no sizes', async () => {
    const mixed = await saved('mixed.json', [shards[0], write('list.txt', 'a\nb\n')]);
    const analysis = analyze(await scan(mixed), undefined, { top: 400 });
    expect(analysis).toMatchObject({ totals: { keys: 302, bytes: null }, warnings: [] });
  });

  test('refuses a redacted part, whose names are only numbers', async () => {
    saveProfile(redactProfile(await scan(shards[0])), path('hidden.json'));
    const again = await saved('again.json', path('hidden.json'));
    await expect(scan([again, shards[1]])).rejects.toThrow(/again\.json is redacted/);
    await expect(scan([shards[1], again])).rejects.toThrow(/again\.json is redacted/);
  });

  test('refuses a filter that needs a scan', async () => {
    await expect(scan(await saved('plain.json', whole), { match: 'a*' })).rejects.toThrow(
      /--match needs a scan/,
    );
  });
});

const lacksParallel = spawnSync('parallel', ['--version']).status !== 0 && process.env.CI !== 'true';

describe.skipIf(lacksParallel)('the fleet recipe in the manual', () => {
  const manual = readFileSync(new URL('../../docs/profiles.md', import.meta.url), 'utf8');
  const [, recipe] = /```sh\n(mkdir[^`]+)```/.exec(manual);

  /** Every host is this machine: `ssh` drops the host's name and runs the command. */
  function runRecipe(dumps) {
    for (const output of ['profiles', 'cluster.profile'])
      rmSync(path(output), { recursive: true, force: true });
    mkdirSync(path('bin'), { recursive: true });
    chmodSync(write('bin/ssh', '#!/bin/sh\nshift\nexec sh -c "$*"\n'), 0o755);
    chmodSync(write('bin/slotscope', `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n`), 0o755);
    write('shards.txt', dumps.map((dump, index) => `host-${index} ${dump}\n`).join(''));
    const env = { ...process.env, PATH: `${path('bin')}:${process.env.PATH}`, HOME: folder };
    return spawnSync('sh', ['-c', recipe], { cwd: folder, env, encoding: 'utf8' });
  }

  test('gives the slots and largest keys of one scan', async () => {
    const { status, stderr } = runRecipe(shards);
    expect(status, stderr).toBe(0);
    const { slots, topKeys } = await scan(path('cluster.profile'));
    expect({ keys: [...slots.keys], bytes: [...slots.bytes] }).toEqual(expectedHistogram(rows));
    expect(topKeys).toEqual((await scan(whole)).topKeys);
  });

  test('gives nothing when a shard fails', () => {
    expect(runRecipe([shards[0], path('missing.rdb')]).stderr).toMatch(/no such file/);
    expect(existsSync(path('cluster.profile'))).toBe(false);
  });
});
