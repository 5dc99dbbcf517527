import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { diff, encodeProfile, evenTopology, redactProfile, render, scan } from '../../src/index.ts';
import { prose, rowsIn } from '../analysis/dumps.ts';
import { loadOf, randomTools, tenantKeyspace, toCsv } from '../profile/keyspace.ts';
import { expectRefusal, fixture, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';
import { lacks, startServer } from '../support/servers.ts';

const { write } = scratchFolder();
const row = (key, bytes, more = {}) => ({ key, bytes, type: 'string', expires: true, ...more });
const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const filesOf = (before, after) => [write('old.csv', toCsv(before)), write('new.csv', toCsv(after))];
async function compare(before, after, options = {}, topology?) {
  const [older, newer] = filesOf(before, after);
  return diff(await scan(older, options), await scan(newer, options), topology);
}
const gain = ({ before, after }) => Math.abs(after.bytes - before.bytes);

const ALL = tenantKeyspace(1, 40_000);
const [BEFORE, AFTER] = [ALL.slice(0, 39_000), ALL.slice(700)];
const LEAK = many(120, (at) => row(`debug:trace:${at}`, 300, { expires: false, prefix: 'debug:trace:*' }));

test('each list equals a plain count of both inputs, ranked by the size of the change', async () => {
  const topology = evenTopology(3);
  const result = await compare(BEFORE, AFTER, { groups: ['tenant:(*):*'] }, topology);
  const expectCounts = (rows, field, nameOf) => {
    const [before, after] = [BEFORE, AFTER].map((keys) => Map.groupBy(keys, nameOf));
    const counted = [...new Set([...before.keys(), ...after.keys()])].map((name) => [
      name,
      [loadOf(before.get(name) ?? []), loadOf(after.get(name) ?? [])],
    ]);
    expect(new Map(rows.map((each) => [each[field], [each.before, each.after]]))).toEqual(new Map(counted));
    expect(rows.map(gain)).toEqual(rows.map(gain).sort((a, b) => b - a));
  };
  const ownerOf = ({ key }) => topology.primaries.find(({ slots }) => expectedSlot(key) <= slots[0][1]).id;
  expect(result.totals).toMatchObject({ before: loadOf(BEFORE), after: loadOf(AFTER) });
  expectCounts(result.prefixes, 'prefix', ({ prefix }) => prefix);
  expectCounts(result.groups, 'name', ({ key }) => /^tenant:(.*?):/.exec(key)?.[1] ?? '(other)');
  expectCounts(result.nodes, 'id', ownerOf);
  expectCounts(result.types, 'type', ({ type }) => type);
  expectCounts(result.expiry, 'within', ({ expires }) => (expires ? 'sometime' : 'never'));
  expect(result.prefixes.filter(({ outgrowing }) => outgrowing)).toEqual([]);
  expect(result.warnings).toEqual([]);
});

test('the same keys in another order have not changed', async () => {
  const result = await compare(BEFORE, BEFORE.toReversed());
  expect([result.prefixes, result.tags, result.keys]).toEqual([[], [], []]);
  expect(await prose(result)).toMatch(/^No figure changed/);
});

describe('a leak of 0.3%', () => {
  test('under a new prefix leads the report, though other prefixes changed more', async () => {
    const result = await compare(ALL.slice(0, 36_000), [...ALL, ...LEAK]);
    expect(result.prefixes.at(-1).prefix).toBe('debug:trace:*');
    expect(await prose(result)).toMatch(
      /^The data grew by [^→]* 120 keys under the new prefix debug:trace:\* have no TTL \(35.2 KiB, 0.3% of all\)/,
    );
  });

  test('is found where keys only lost their TTL, and where the whole shrank', async () => {
    let left = 120;
    const lost = BEFORE.map((key) =>
      key.prefix === 'sess:*' && left-- > 0 ? { ...key, expires: false } : key,
    );
    expect(await prose(await compare(BEFORE, lost))).toMatch(/120 more keys under sess:\* have no TTL/);
    expect(await prose(await compare(ALL, [...BEFORE, ...LEAK]))).toMatch(
      /^The data shrank [^→]*debug:trace:\*/,
    );
  });

  test('is found in lists without sizes', async () => {
    const list = (name, rows) => scan(write(name, rows.map(({ key }) => `${key}\n`).join('')));
    const result = diff(await list('old.txt', BEFORE), await list('new.txt', [...AFTER, ...LEAK]));
    expect(result.totals.after).toEqual({ keys: 39_420, bytes: null });
    expect(await prose(result)).toContain('debug:trace:* is new, with 120 keys.');
  });
});

describe('a large key', () => {
  const filler = many(60_000, (at) => row(`item:${at}`, 100 + (at % 400))).filter(
    ({ key }) => expectedSlot(key) > 100,
  );

  test('is new, gone or resized only where both inputs show it', async () => {
    const used = new Set(filler.map(({ key }) => expectedSlot(key)));
    const [fresh, dropped] = many(50_000, (at) => `alone-${at}`).filter(
      (key) => !used.has(expectedSlot(key)),
    );
    const { keys } = await compare(
      [...filler, row('grows', 1e6), row(dropped, 3e6)],
      [...filler.with(0, row('item:0', 7e6)), row('grows', 6e6), row(fresh, 4e6)],
    );
    expect(keys.map(({ key, status, before, after }) => [key, status, before?.bytes, after.bytes])).toEqual([
      ['item:0', 'newly-large', undefined, 7e6],
      ['grows', 'grown', 1e6, 6e6],
      [fresh, 'new', 0, 4e6],
      [dropped, 'gone', 3e6, 0],
    ]);
    expect(keys[0].atMost).toBeLessThan(500);
  });

  test('is not listed for having only moved up into the ranking', async () => {
    const large = many(300, (at) => row(`large:${at}`, 1e6 + at));
    const { keys } = await compare([...filler, ...large], [...filler, ...large.slice(0, 200)]);
    expect(keys.filter(({ after }) => after?.keys)).toEqual([]);
  });
});

test.each([1, 2, 3])(
  'whatever is said of a key or a tag is true, among too many to keep (seed %i)',
  async (seed) => {
    const { random, below } = randomTools(seed);
    const size = () => Math.ceil(50 / random() ** 0.7);
    const before = many(60_000, (at) => row(`{t${below(30_000)}}:${at}`, size()));
    const after = [
      ...before.filter(() => random() < 0.9).map((key) => (random() < 0.1 ? { ...key, bytes: size() } : key)),
      ...many(3000, (at) => row(`{t${below(40_000)}}:new${at}`, size())),
      ...many(500, (at) => row(`{hot}:${at}`, 5000)),
    ];
    const [older, newer] = filesOf(before, after);
    const saved = await scan(write('old.profile', encodeProfile(await scan(older))));
    const { tags, keys } = diff(saved, await scan(newer));
    expect(saved.tags.missed.bytes).toBeGreaterThan(0);
    expect(tags.map(({ tag }) => tag)).toContain('hot');
    expect(keys.length).toBeGreaterThan(5);

    const sides = Object.entries({ before, after }).map(([side, rows]) => ({
      side,
      byTag: Map.groupBy(rows, ({ key }) => /\{(.*)\}/.exec(key)[1]),
      byKey: Map.groupBy(rows, ({ key }) => key),
    }));
    for (const tag of tags) {
      const [then, now] = sides.map(({ side, byTag }) => {
        const { bytes } = loadOf(byTag.get(tag.tag) ?? []);
        expect(bytes).toBeGreaterThanOrEqual(tag[side].bytes);
        expect(bytes).toBeLessThanOrEqual(tag[side].bytes + tag.missed[side].bytes);
        return bytes;
      });
      expect(Math.sign(now - then)).toBe(Math.sign(tag.after.bytes - tag.before.bytes));
    }
    for (const key of keys) {
      for (const { side, byKey } of sides) {
        const truth = loadOf(byKey.get(key.key) ?? []);
        expect(key[side] ?? truth).toEqual(truth);
        expect(truth.bytes).toBeLessThanOrEqual(key[side]?.bytes ?? key.atMost);
      }
    }
  },
);

test('a missing shard leads the report, with or without a topology', async () => {
  for (const topology of [evenTopology(3), undefined]) {
    const result = await compare(BEFORE, rowsIn(AFTER, 0, 10_922), {}, topology);
    expect(result.warnings).toMatchObject([
      { code: 'partial-dump', message: expect.stringMatching(/^The newer/) },
    ]);
    expect(await prose(result)).toMatch(/^The two inputs probably do not cover the same shards/);
  }
});

test('an empty input compares with any other', async () => {
  const [empty, full] = [
    await scan(write('empty.csv', toCsv([]))),
    await scan(write('full.csv', toCsv(LEAK))),
  ];
  for (const result of [diff(empty, full), diff(full, empty), diff(empty, empty, evenTopology(3))]) {
    for (const format of ['text', 'markdown', 'csv', 'html']) {
      const report = (await render(result, { format })).replace(/data-\w+="[^"]{200,}"|<script>[^]*/g, '');
      expect(report).not.toMatch(/NaN|undefined|Infinity/);
    }
  }
});

describe('the command', () => {
  test('filters both inputs alike, and writes every list as CSV', async () => {
    const args = [
      'diff',
      ...filesOf(BEFORE, AFTER),
      '--nodes',
      '3',
      '--owner',
      'node-1',
      '--match',
      'order:*',
    ];
    const rows = parse((await slotscope([...args, '-f', 'csv'])).stdout, { columns: true, cast: true });
    const [before, after] = [BEFORE, AFTER].map((keys) =>
      loadOf(rowsIn(keys, 0, 5460).filter(({ prefix }) => prefix === 'order:*')),
    );
    const figures = {
      keys_before: before.keys,
      bytes_after: after.bytes,
      bytes_change: after.bytes - before.bytes,
    };
    expect(rows.slice(0, 3)).toMatchObject([
      { by: 'total', ...figures },
      { by: 'prefix', name: 'order:*', ...figures },
      { by: 'node', name: 'node-1', ...figures },
    ]);
  });

  test('--redact hides every name and keeps every figure', async () => {
    const files = filesOf(BEFORE, [...AFTER, ...LEAK, row('bull:{emails}:big', 1e6)]);
    const args = ['diff', ...files, '--group', 'tenant:(*):*', '--exclude', 'login:*'];
    const [plain, hidden] = [await slotscopeJson(args), await slotscopeJson([...args, '--redact'])];
    expect(JSON.stringify(hidden)).not.toMatch(/bull|emails|debug|tenant|login|invoice/);
    for (const list of ['prefixes', 'groups', 'tags', 'keys']) {
      const sizes = (result) =>
        result[list].map(({ before, after }) => [before?.bytes, after?.bytes].join()).sort();
      expect(sizes(hidden)).toEqual(sizes(plain));
    }
  });

  test('does not compare the names in a redacted profile', async () => {
    const [older, newer] = filesOf(LEAK.slice(50), LEAK);
    const hidden = write('hidden.profile', encodeProfile(redactProfile(await scan(older))));
    const result = await slotscopeJson(['diff', hidden, newer, '--redact']);
    expect(result).toMatchObject({ prefixes: [], tags: [], keys: [] });
    expect(result.warnings.map(({ code }) => code)).toContain('redacted-input');
  });

  test('gives the margins of a profile of version 1, and no change within them', async () => {
    const sampled = fixture('profile/v1-sampled.profile');
    expect((await slotscopeJson(['diff', sampled, sampled])).prefixes).toEqual([]);
    const { prefixes } = await slotscopeJson(['diff', sampled, filesOf([], LEAK)[1]]);
    expect(prefixes[0].margin.keys).toBeGreaterThan(0);
    expect(prefixes.at(-1)).toMatchObject({ prefix: 'debug:trace:*', after: loadOf(LEAK), withoutTtl: null });
  });

  test('sees no growth where a profile of version 1 only lost track of names', async () => {
    // Release 0.1.0 made the profile from these keys, and kept a few hundred of the users.
    const word = (at) =>
      at
        .toString(26)
        .padStart(4, '0')
        .replace(/./g, (digit) => 'bcdfghjklmnpqrstvwxzaeiouy'[parseInt(digit, 26)]);
    const same = many(30_000, (at) => row(at % 5 ? `{q}:user:z${word(at)}` : `{q}:jobs:${at}`, 100));
    const saved = fixture('profile/v1-overflow.profile');
    const grown = [...same, ...many(30_000, (at) => row(`{q}:jobs:9${at}`, 100))];
    const [unchanged, changed] = await Promise.all(
      filesOf(same, grown).map((file) => slotscopeJson(['diff', saved, file])),
    );
    expect(unchanged).toMatchObject({ prefixes: [], warnings: [{ code: 'coarse-prefixes' }] });
    expect(changed.prefixes).toMatchObject([
      { prefix: '{q}:jobs:*', before: { keys: 6000 }, after: { keys: 36_000 } },
    ]);
  });

  test('reads one input from stdin, but not both', async () => {
    const [older] = filesOf(LEAK, []);
    const { totals } = await slotscopeJson(['diff', older, '-'], { input: toCsv(LEAK.slice(20)) });
    expect([totals.before.keys, totals.after.keys]).toEqual([120, 100]);
    await expectRefusal(['diff', '-', '-'], /Only one input can come from stdin/);
  });

  test('refuses inputs that were filtered differently, and an output that is an input', async () => {
    const [older, newer] = filesOf(LEAK, LEAK);
    const filtered = write('some.profile', encodeProfile(await scan(older, { match: '*1' })));
    await expectRefusal(['diff', filtered, newer], /different filters/);
    await expectRefusal(['diff', older, newer, '--out', older], /is an input/);
  });
});

test.skipIf(lacks('system'))(
  'finds the sessions that lost their TTL between two snapshots of a real server',
  async () => {
    const server = await startServer('system');
    try {
      const { client } = server;
      const snapshot = async (name) => {
        await client.save();
        const [, folder] = await client.config('GET', 'dir');
        return scan(write(name, readFileSync(join(folder, 'dump.rdb'))));
      };
      const set = (count, from, ...ttl) =>
        client.pipeline(many(count, (at) => ['set', `session:${from + at}`, 'x'.repeat(100), ...ttl])).exec();
      await set(20_000, 0, 'EX', 80_000);
      const older = await snapshot('old.rdb');
      await set(60, 20_000);
      const result = diff(older, await snapshot('new.rdb'));
      expect(await prose(result)).toMatch(/60 more keys under session:\* have no TTL \(.*, 0.3% of all\)/);
      expect(result.expiry.map(({ within, after }) => [within, after.keys])).toEqual([
        ['never', 60],
        ['day', 20_000],
      ]);
    } finally {
      await server.stop();
    }
  },
);
