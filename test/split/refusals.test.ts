import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scan } from '../../src/index.ts';
import { refuseRepeatedKeys } from '../../src/split/repeats.ts';
import { bytes, littleEndian, record, redis74, snapshot, string } from '../formats/rdb/build.ts';
import { BIN, expectRefusal as expectExit2, fixture, slotscopeJson } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';
import { eventually } from '../support/servers.ts';
import { splitter } from './support.ts';

const { scratch, newPath, run, expectRefusal } = splitter();
const key = (name) => record(0, name, string('v'));
const serial = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);
const holding = (names) => snapshot('REDIS0011', names.map(key));
const shards = [0, 1, 2].map((shard) =>
  holding(serial('user:', 3000).filter((name) => Math.floor(expectedSlot(name) / 5462) === shard)),
);

test('damage', async () => {
  const changed = Buffer.from(shards[0]);
  changed[changed.indexOf('user')]++;
  await expectRefusal([changed], {}, 'bad-checksum');
  await expectRefusal([shards[0], shards[1], shards[2].subarray(0, -9)], {}, 'truncated-snapshot');
  await expectRefusal(
    [redis74(252, littleEndian(4e12, 8), [254, 0], key('a'))],
    {},
    'bad-snapshot',
    /key should follow/,
  );
});

test('input that has no values', async () => {
  await expectRefusal(['examples/keys.csv'], {}, 'needs-snapshot');
  await expectRefusal([fixture('profile/v1-small.profile')], {}, 'needs-snapshot');
});

test('a missing shard, unless its slots are left out', async () => {
  await expectRefusal([shards[0], shards[2]], {}, 'missing-shard', /slots 54\d\d-109\d\d\./);
  expect((await run(shards)).warnings.filter(({ code }) => code === 'partial-dump')).toEqual([]);
  expect((await run([shards[0], shards[1]], { slots: [[0, 10923]] })).nodes[2].keys).toBeLessThan(3);
  expect((await run([shards[1]])).warnings.map(({ code }) => code)).toContain('partial-dump');
});

test('a missing shard that only the nodes.conf beside the others shows', async () => {
  const ids = ['a', 'b', 'c'].map((letter) => letter.repeat(40));
  const folders = ['b', 'c'].map((name, own) => {
    mkdirSync(scratch.path(name));
    const lines = ['0-5460', '5461-10922', '10923-16383'].map(
      (slots, index) =>
        `${ids[index]} 127.0.0.1:${7000 + index}@0 ${index === own ? 'myself,' : ''}master - 0 0 1 connected ${slots}\n`,
    );
    scratch.write(`${name}/nodes.conf`, lines.join(''));
    scratch.write(`${name}/dump.rdb`, holding([name]));
    return scratch.path(name);
  });
  await expectRefusal(folders, {}, 'missing-shard', /slots 10923-16383/);
});

test.each(['', 'k', 'user:', '{'])(
  'serial names such as %s1 are not taken for a missing shard',
  async (prefix) => {
    for (const count of [10, 100, 300, 1000, 10_000]) {
      const names = serial(prefix, count).map((name) => (prefix === '{' ? `${name}}` : name));
      expect((await run([holding(names.slice(0, 5)), holding(names.slice(5))])).totals.keys).toBe(count);
    }
  },
);

test('one key in two inputs, among many that are not', async () => {
  const [first, second] = [serial('first:', 30_000), serial('second:', 30_000)];
  expect((await run([holding(first), holding(second)])).totals.keys).toBe(60_000);
  const inputs = [holding(first), holding([...second, 'first:777'])];
  await expectRefusal(inputs, {}, 'repeated-key', /"first:777", is in both .*a\.rdb and .*b\.rdb/);
  expect((await run(inputs, { exclude: 'first:777' })).totals.keys).toBe(59_999);
  const databases = redis74(key('a'), 254, 2, key('a'));
  await expectRefusal(
    [databases],
    { mergeDatabases: true },
    'repeated-key',
    /database 0 of .* and database 2 of/,
  );
});

test('a primary and its replica are refused by their own names', async () => {
  const shard = holding(serial('key:', 3000));
  await expectRefusal([shard, shard], {}, 'repeated-key', /is in both .*a\.rdb and .*b\.rdb/);
});

test('the search for a repeated key works in parts', async () => {
  const everywhere = ['a', 'b'].map((name) => ({
    name,
    database: 0,
    occupied: new Uint8Array(16384).fill(1),
  }));
  const search = async (names) => {
    const path = scratch.write('parts.rdb', holding(names));
    return refuseRepeatedKeys({ path, slots: [[0, 16383]] }, everywhere, (await scan(path)).slots.keys, 5000);
  };
  await search(serial('k', 40_000));
  expect(globSync(scratch.path('parts.rdb*'))).toHaveLength(1);
  for (const name of ['k0', 'k123', 'k39999'])
    await expect(search([...serial('k', 40_000), name])).rejects.toThrow(`"${name}"`);
});

test('keys in uncovered slots or other databases', async () => {
  const topology = scratch.write('half.txt', 'only 0-8000\n');
  await expectRefusal([holding(['b', 'a'])], { topology }, 'uncovered-slots', /slot 15495/);
  expect((await run([holding(['b', 'a'])], { topology, slots: [[0, 8000]] })).totals.keys).toBe(1);
  await expectRefusal([redis74(key('a'), 254, 3, key('b'), 254, 0)], {}, 'outside-database-0', /database 3/);
});

test('records that cannot share a file', async () => {
  await expectRefusal([redis74(key('a')), snapshot('VALKEY080', key('b'))], {}, 'formats-differ');
  const templates = ['a', 'b'].map((field) => snapshot('REDIS0015', 242, 0, 1, string(field)));
  await expectRefusal(templates, {}, 'formats-differ', /templates/);
  const libraries = ['1', '2'].map((code) => redis74(245, string(`#!lua name=jobs\n${code}`)));
  await expectRefusal(libraries, {}, 'functions-differ', /library jobs/);
  await expectRefusal([redis74(252, littleEndian(4e12, 8), 107, 5, key('a'))], {}, 'enterprise-snapshot');
});

test("a module's own data", async () => {
  await expectRefusal([fixture('snapshot/redis88-module.rdb')], {}, 'module-data', /--module-data copy/);
  const differing = ['1', '2'].map((text) => redis74(247, 0x81, 'moduleid', 2, 1, 5, string(text), 0));
  await expectRefusal(differing, { moduleData: 'copy' }, 'module-data', /cannot be merged/);
});

test('a folder that is not empty, and no topology but that of the inputs', async () => {
  const [into, input] = [newPath(), scratch.write('input.rdb', holding(['a']))];
  mkdirSync(into, 0o700);
  await expectExit2(['split', input, '--into', into], /Give --topology FILE or --nodes N/);
  const { nodes } = await slotscopeJson(['split', input, '--nodes', '2', '--into', into]);
  expect(nodes).toMatchObject([
    { id: 'node-1', address: 'node-1', folder: 'node-1', keys: 0 },
    { id: 'node-2', address: 'node-2', folder: 'node-2', keys: 1 },
  ]);
  expect(statSync(into).mode & 0o777).toBe(0o700);
  await expectExit2(['split', input, '--nodes', '3', '--into', into], /is not empty/);
  await expectExit2(['split', input, '--nodes', '3', '--into', input], /not a folder/);
  expect(readdirSync(into)).toEqual(['node-1', 'node-2']);
});

test('a write that fails leaves nothing', async () => {
  const into = newPath();
  mkdirSync(into);
  const input = scratch.write('large.rdb', redis74(record(0, 'a', string(Buffer.alloc(4 << 20)))));
  const limited = [
    '-c',
    'ulimit -f 2000; exec "$@"',
    '-',
    process.execPath,
    BIN,
    'split',
    input,
    '-n',
    '2',
    '--into',
    into,
  ];
  await expect(promisify(execFile)('bash', limited)).rejects.toMatchObject({ code: 2, stdout: '' });
  expect(readdirSync(into)).toEqual([]);
});

test.each(['SIGINT', 'SIGKILL'] as const)(
  '%s leaves nothing that looks complete, and it can be run again',
  async (signal) => {
    const into = newPath();
    mkdirSync(into);
    const child = spawn(process.execPath, [BIN, 'split', '-', '--nodes', '2', '--into', into]);
    child.stdin.on('error', () => {}).write(bytes('REDIS0011', serial('k', 200_000).map(key)));
    await eventually(() =>
      expect(statSync(globSync(`${into}/.*/node-1/dump.rdb`)[0]).size).toBeGreaterThan(1000),
    );
    child.kill(signal);
    await once(child, 'exit');
    expect(readdirSync(into)).toEqual(signal === 'SIGINT' ? [] : [`.split.${child.pid}.tmp`]);
    for (const draft of globSync(`${into}/.*/*/dump.rdb`))
      await expect(scan(draft, { inputFormat: 'rdb' })).rejects.toThrow(/header/);
    expect((await run([holding(['a'])], { into })).totals.keys).toBe(1);
  },
);
