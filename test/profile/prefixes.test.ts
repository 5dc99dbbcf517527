import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import {
  analyze,
  encodeProfile,
  evenTopology,
  load,
  mergeProfiles,
  redactProfile,
  scan,
} from '../../src/index.ts';
import { createKernel } from '../../src/kernel/kernel.ts';
import { Tally } from '../../src/kernel/tally/index.ts';
import { prefixRows } from '../../src/profile/prefix-tree.ts';
import { UsageSum } from '../../src/profile/sum-usages.ts';
import { loadOf as usageLoad, rowsOf } from '../../src/profile/usage.ts';
import { scratchFolder, slotscopeJson } from '../support/cli.ts';
import { lacks, startServer } from '../support/servers.ts';
import { loadOf, plainCount, randomTools, reported, tenantKeyspace, toCsv } from './keyspace.ts';

const { write, path } = scratchFolder();
const topology = evenTopology(5);
const kernel = createKernel();

function tally(keys, scope = {}) {
  const counter = Tally.begin([], { name: 'keys', scope }, kernel);
  for (const key of keys) counter.add({ key });
  return { ...counter.finish(), scope };
}

const shown = (keys, scope = {}) =>
  Object.fromEntries(prefixRows([tally(keys, scope)]).map(({ name, loads }) => [name, loads[0].keys]));
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe('a key on its own', () => {
  test.each([
    ['user:1042:profile', 'user:*:profile'],
    ['a:b:c:d:e:f:g', 'a:b:c:d:e:*'],
    ['{tenant42}:order:9', '{tenant*}:order:*'],
    ['{tenant:42}:order:9', '{tenant:*}:order:*'],
    ['s:550e8400-e29b-41d4-abcd-446655440000:x', 's:*:x'],
    ['s:deadbeefcafe', 's:*'],
    ['s:a8Xk2pQ9', 's:*'],
    ['s:a8Xk2/pQ9z7+M3k5z==', 's:*'],
    ['feed:face', 'feed:face'],
    ['login:ann.lee@example.org:tries', 'login:*:tries'],
    ['{ann@example.org}:cart', '{*}:cart'],
    ['rate_limit_10.0.0.7', 'rate_limit_*'],
    ['day:2030-01-31', 'day:*'],
    ['i18n:userProfile', 'i18n:userProfile'],
    ['what?:[x]\\', 'what\\?:\\[x\\]\\\\'],
    ['bin:\x00\x01z:x', 'bin:*:x'],
    ['a::', 'a::'],
    ['', ''],
    ['plain', 'plain'],
  ])('%j is under %j', (key, prefix) => {
    expect(shown([key])).toEqual({ [prefix]: 1 });
  });

  test("keeps its name behind the header of Java's serialization, whatever byte gives its length", () => {
    const java = (text) =>
      Buffer.from(`\xac\xed\x00\x05t\x00${String.fromCharCode(text.length)}${text}`, 'latin1');
    const keys = ['user:', 'order:', ''].flatMap((start) =>
      times(120, (n) => java(start + '7'.repeat(n + 1))),
    );
    expect(shown([...keys, ...keys])).toEqual({ '*user:*': 240, '*order:*': 240, '*': 240 });
    expect(tally(keys, { match: ['*user:*'] }).filteredOut.keys).toBe(240);
  });

  test('follows the delimiter and the depth', () => {
    expect(shown(['a/1/b:c', 'a/2/d'], { prefixDelimiter: '/', prefixDepth: 2 })).toEqual({ 'a/*/*': 2 });
  });
});

describe.each([1, 2, 3])('odd keys (seed %i)', (seed) => {
  const { below, pick, text } = randomTools(seed);
  const parts = [
    '',
    'user',
    'feed',
    'i18n',
    'k8s',
    'v',
    '-',
    '_',
    '.',
    ':',
    ':',
    ':',
    '{',
    '}',
    '@',
    '?',
    '[',
    '\\',
    '*',
    '\xff',
    '\n',
    'long-'.repeat(12),
  ];
  const templates = times(60, () =>
    times(1 + below(7), () => (below(3) ? pick(parts) : pick([1, 2, 4, 6, 8]))),
  );
  // Keys of one template differ only in their hex digits, which is what the cache of shapes must tell apart.
  const keys = times(2500, () =>
    Buffer.from(
      pick(templates)
        .map((part) =>
          typeof part === 'number'
            ? text(pick(['0123456789', '19af', 'adE']), part)
            : part.replace('18', pick(['18', '10'])),
        )
        .join(''),
      'latin1',
    ),
  );

  test('have the same patterns among others as alone', () => {
    const expected = Map.groupBy(keys, (key) => [...rowsOf(tally([key]).prefixes.rows)][0][0]);
    const { rows } = tally([...keys, ...keys, ...keys]).prefixes;
    expect(new Map(rowsOf(rows).map(([pattern, usage]) => [pattern, usageLoad(usage).keys]))).toEqual(
      new Map([...expected].map(([pattern, same]) => [pattern, 3 * same.length])),
    );
  });

  test('match their prefix as it is shown', () => {
    for (const key of keys.slice(0, 300)) {
      const [glob] = Object.keys(shown([key]));
      expect(tally([key], { match: [glob] }).filteredOut.keys, `${key} under ${glob}`).toBe(0);
    }
  });
});

test('short hex ids make one row, even those without a digit', () => {
  const keys = times(2560, (n) => `blob:${(n % 256).toString(16).padStart(2, '0')}:${n}`);
  expect(shown([...keys, 'blob:feed:1', 'blob:feed:2'])).toEqual({ 'blob:*:*': 2560, 'blob:feed:*': 2 });
});

describe('a segment with very many values', () => {
  const { word, bytes } = randomTools(4);
  const names = [...new Set(times(9000, () => word() + word()))];

  test.each([150, 3000, 8000])(
    'is an id at the start of a key too, beside real prefixes (%i values)',
    (count) => {
      const keys = names.slice(0, count).flatMap((name) => [`${name}:orders:1`, `${name}:orders:2`]);
      // Past 4,096 values the profile no longer keeps any plain word apart there.
      const others = count > 4096 ? [] : times(500, (id) => `session:${id}`);
      expect(shown([...keys, ...others])).toEqual({
        '*:orders:*': 2 * count,
        ...(others.length > 0 && { 'session:*': 500 }),
      });
    },
  );

  test('does not take many real prefixes for ids', () => {
    expect(Object.keys(shown(names.slice(0, 300).map((name) => `${name}:1`)))).toHaveLength(300);
  });

  test('keeps the stem of keys that have no delimiter', () => {
    const keys = [
      ...names.map((name) => `user_${name}`),
      ...times(9000, () => `sess_${bytes(16).toString('base64')}`),
      'config',
    ];
    expect(shown(keys)).toEqual({ 'user_*': names.length, 'sess_*': 9000, config: 1 });
  });

  test('leaves alone the names that go on differently', () => {
    const keys = [...names.map((name) => `cache:${name}`), ...times(50, (id) => `cache:page:${id}`)];
    expect(shown(keys)).toEqual({ 'cache:*': names.length, 'cache:page:*': 50 });
  });

  test('in every position leaves the rows few, and the parent exact', () => {
    const { pick, shuffled } = randomTools(5);
    const few = names.slice(0, 60);
    const keys = [...times(100_000, () => `app:${times(4, () => pick(few)).join(':')}`), 'other:1'];
    const { prefixes } = tally(keys);
    expect([...rowsOf(prefixes.rows)].length).toBeLessThanOrEqual(20_000);
    const sorted = shown(keys.toSorted((a, b) => (a < b ? -1 : 1)));
    expect(Object.entries(shown(shuffled(keys))).join()).toBe(Object.entries(sorted).join());
    const rows = Object.entries(sorted).filter(([name]) => name.startsWith('app:'));
    expect(rows.reduce((total, [, count]) => total + count, 0)).toBe(100_000);
  });
});

describe.each([
  [1, 1500, 400],
  [2, 30_000, 3000],
  [3, 60_000, 3000],
])('a multi-tenant keyspace (seed %i, %i keys, %i tenants)', (seed, count, tenants) => {
  const rows = tenantKeyspace(seed, count, tenants);
  const whole = write(`whole${seed}.csv`, toCsv(rows));
  const { shuffled, below } = randomTools(seed);

  test('has the prefixes that a person would draw, equal to a plain count', async () => {
    const expected = plainCount(rows, ({ prefix }) => prefix, topology);
    const byNode = (await load(whole, { nodes: 5, byNode: true })).profile;
    for (const profile of [await scan(whole), byNode])
      expect(reported(analyze(profile, topology).topPrefixes)).toEqual(expected);
  });

  test('has parents that add up to their children', async () => {
    const { prefixTree } = analyze(await scan(whole), topology);
    const parents = prefixTree.filter(({ children }) => children.length > 0);
    const under = rows.filter(({ key }) => /^(bull|tenant):/.test(key));
    expect(reported(parents)).toEqual(
      plainCount(under, ({ key }) => (key.startsWith('bull') ? 'bull:*' : 'tenant:*:*'), topology),
    );
    expect(prefixTree.reduce((total, { bytes }) => total + bytes, 0)).toBe(loadOf(rows).bytes);
  });

  test('is counted alike in any order, split and number of threads', async () => {
    const groups = ['tenant:(*):*'];
    const counted = ({ prefixes, groups }) => ({ prefixes, groups });
    const expected = counted(await scan(whole, { groups }));
    const sorted = rows.toSorted((a, b) => (a.key < b.key ? -1 : 1));
    for (const [threads, order] of [
      [1, sorted],
      [2, shuffled(rows)],
      [3, sorted.toReversed()],
    ] as const) {
      const cuts = [0, ...times(threads + 1, () => 1 + below(count - 1)).sort((a, b) => a - b), count];
      const parts = cuts
        .slice(1)
        .map((end, part) =>
          write(`part${part}.csv.gz`, gzipSync(toCsv(order.slice(cuts[part], end)), { level: 1 })),
        );
      expect(counted(await scan(parts, { threads, groups }))).toEqual(expected);
      const saved = await Promise.all(
        parts.map(async (part, at) =>
          write(`part${at}.profile`, encodeProfile(await scan(part, { groups }))),
        ),
      );
      expect(counted(await scan(saved.toReversed()))).toEqual(expected);
    }
  });

  test('gives the same keys to --match for each prefix', async () => {
    for (const { prefix, keys } of analyze(await scan(whole)).topPrefixes) {
      expect((await scan(whole, { match: prefix })).sources[0].keys, prefix).toBe(keys);
    }
  });

  test('keeps its figures and hides its names when redacted', async () => {
    const profile = await scan(whole, { groups: ['tenant:(*):*', 'bull:*'] });
    const hidden = redactProfile(profile);
    const figures = ({ topPrefixes, prefixTree, groups }) =>
      JSON.stringify([topPrefixes, prefixTree, groups], (field, value) =>
        field === 'prefix' || field === 'name' ? undefined : value,
      );
    expect(figures(analyze(hidden, topology))).toBe(figures(analyze(profile, topology)));
    const text = encodeProfile(hidden);
    for (const name of ['tenant', 'bull', 'emails', 'invoice', '-inc', 'sketch'])
      expect(text).not.toContain(name);
    const reopened = analyze(await scan(write('hidden.profile', text)));
    expect(
      reopened.topPrefixes.map(({ prefix }) => prefix.replaceAll(/prefix-\d+|[*:{}]/g, '')).join(''),
    ).toBe('');
    expect(reopened.groups.filter(({ name }) => !/^group-\d+$/.test(name))).toMatchObject([
      { name: '(other)' },
    ]);
  });
});

describe('the load on each node', () => {
  const file = write('few.csv', toCsv(tenantKeyspace(6, 500)));

  test('is withheld where the keys were counted for other primaries', async () => {
    const { profile } = await load(file, { nodes: 3, byNode: true });
    const { topPrefixes, warnings } = analyze(
      await scan(write('three.profile', encodeProfile(profile))),
      topology,
    );
    expect(topPrefixes.map(({ nodes }) => nodes)).toEqual(topPrefixes.map(() => null));
    expect(warnings).toContainEqual(expect.objectContaining({ code: 'no-load-by-node' }));
  });

  test('is kept for the heavy prefixes of a saved profile that has very many in all slots', async () => {
    const { word } = randomTools(8);
    const names = [...new Set(times(70, word))];
    const keys = times(400_000, (id) => `${id % 2 ? 'heavy' : names[(id / 2) % names.length]}:${id}`);
    const halves = [keys.slice(0, 250_000), keys.slice(250_000)].map((half, at) =>
      write(`many${at}.txt`, half.join('\n')),
    );
    const saved = await scan(write('many.profile', encodeProfile(await scan(halves))));
    const [rows, exact] = [saved, (await load(halves, { nodes: 5, byNode: true })).profile].map(
      (profile) => analyze(profile, topology, { top: 100 }).topPrefixes,
    );
    expect(rows[0]).toEqual(exact[0]);
    expect(rows.slice(0, 48)).toEqual(exact.slice(0, 48));
    expect(rows.map((row, at) => ({ ...row, nodes: row.nodes ?? exact[at].nodes }))).toEqual(exact);
  });

  test('is given up for the lightest rows when there is no room, and never in part', async () => {
    const profile = await scan(file);
    const exact = reported(analyze(profile, topology, { top: 1000 }).topPrefixes);
    const small = new UsageSum(330);
    small.add(profile.prefixes.rows);
    profile.prefixes.rows = small.takeTable();
    const limited = [...reported(analyze(profile, topology, { top: 1000 }).topPrefixes)];
    expect(new Set(limited.map(([, { nodes }]) => nodes === null))).toEqual(new Set([true, false]));
    for (const [prefix, row] of limited)
      expect({ ...row, nodes: row.nodes ?? exact.get(prefix).nodes }).toEqual(exact.get(prefix));
  });
});

test('a profile for which counts were skipped can be neither saved nor merged', async () => {
  const profile = await scan(write('skipped.txt', 'a:1\n'), { skip: ['prefixes'] });
  expect(analyze(profile)).toMatchObject({ totals: { keys: 1 }, topPrefixes: [] });
  expect(() => encodeProfile(profile)).toThrow(/cannot be saved/);
  expect(() => mergeProfiles([profile])).toThrow(/cannot be merged/);
});

describe.skipIf(lacks('system'))('the snapshot of a real server', () => {
  const DAY = 86_400;

  /** Each third key has been idle for 40 days, or has an LFU counter of 0. */
  async function snapshot(policy, rows) {
    const server = await startServer('system');
    try {
      const { client } = server;
      await client.config('SET', 'maxmemory-policy', policy);
      await client.set('string', 'x').then(() => client.hset('hash', 'a', 1));
      const payloads = [await client.dumpBuffer('string'), await client.dumpBuffer('hash')];
      await client.flushall();
      const access = (isCold, at) =>
        policy.endsWith('lru') ? ['IDLETIME', isCold ? 40 * DAY : at % 20_000] : ['FREQ', isCold ? 0 : 200];
      const pipeline = client.pipeline();
      rows.forEach(({ key, type, expires }, at) =>
        pipeline.call(
          'RESTORE',
          key,
          expires ? 1e9 : 0,
          payloads[Number(type !== 'string')],
          ...access(at % 3 === 0, at),
        ),
      );
      await pipeline.exec();
      await client.save();
      const [[, folder], [, name]] = [
        await client.config('GET', 'dir'),
        await client.config('GET', 'dbfilename'),
      ];
      copyFileSync(join(folder, name), path(`${policy}.rdb`));
      return path(`${policy}.rdb`);
    } finally {
      await server.stop();
    }
  }

  const rows = tenantKeyspace(7, 20_000);
  const cold = new Set(rows.filter((_, at) => at % 3 === 0));

  test.each(['allkeys-lru', 'allkeys-lfu'])(
    'shows each prefix with its cold keys under %s',
    async (policy) => {
      const file = await snapshot(policy, rows);
      const { topPrefixes } = await slotscopeJson(['analyze', file, '--nodes', '3']);
      expect(
        new Map(topPrefixes.map((row) => [row.prefix, [row.keys, row.withoutTtl.keys, row.cold.keys]])),
      ).toEqual(
        new Map(
          [...Map.groupBy(rows, ({ prefix }) => prefix)].map(([prefix, all]) => [
            prefix,
            [
              all.length,
              all.filter(({ expires }) => !expires).length,
              all.filter((row) => cold.has(row)).length,
            ],
          ]),
        ),
      );
      const idleKeys = (idle) =>
        scan(file, { idle }).then(
          ({ sources }) => sources[0].keys,
          ({ code }) => code,
        );
      expect([await idleKeys(30 * DAY), await idleKeys(41 * DAY)]).toEqual(
        policy === 'allkeys-lru' ? [cold.size, 0] : ['filter-needs-fact', 'filter-needs-fact'],
      );
    },
  );
});
