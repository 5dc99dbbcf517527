import { describe, expect, test } from 'vitest';
import { MEMORY_REPORT_HEADER, memoryReportRow, usualKeys } from '../../src/bench/workload.ts';
import { Tally } from '../../src/kernel/tally/index.ts';
import { mergeProfiles, scan } from '../../src/index.ts';
import { seededRandom } from '../../src/model/random.ts';
import { listSlotNames } from '../../src/profile/slot-names.ts';
import { scratchFolder } from '../support/cli.ts';
import { expectedSlot, expectedTag } from '../support/oracle.ts';
import { lacks, startServer } from '../support/servers.ts';
import { expectHistogram } from '../support/scan.ts';

const scratch = scratchFolder();
const report = (name, rows) =>
  scratch.write(name, [MEMORY_REPORT_HEADER, ...rows.map(memoryReportRow)].join('\n'));
const textOf = (name) => Buffer.from(name, 'latin1').toString();
const loadOf = (rows) => ({ keys: rows.length, bytes: rows.reduce((total, { bytes }) => total + bytes, 0) });
const byWeight = (measure) => (a, b) => b[measure] - a[measure] || (a.key < b.key ? -1 : 1);

function groups(rows, nameOf) {
  const grouped = new Map();
  for (const row of rows) {
    const name = nameOf(row);
    if (name !== undefined) (grouped.get(name) ?? grouped.set(name, []).get(name)).push(row);
  }
  return grouped;
}

function tally(rows, settings = {}) {
  const counter = Tally.begin(['bytes'], { name: 'keys', ...settings });
  for (const row of rows) counter.add(typeof row === 'string' ? { key: row, bytes: 1 } : row);
  return counter.finish();
}

const next = usualKeys(1);
const rows = Array.from({ length: 30_000 }, (_, index) => next(index));
const whole = report('whole.csv', rows);

describe('one pass over a memory report', () => {
  test('finds the largest keys, overall and in each slot, with ties by name', async () => {
    const { topKeys, longestKeys, slots } = await scan(whole, { top: 300 });
    expect(topKeys.map(({ name }) => textOf(name))).toEqual(
      rows
        .toSorted(byWeight('bytes'))
        .slice(0, 300)
        .map(({ key }) => key),
    );
    const collections = rows.filter(({ type }) => type !== 'string');
    expect(longestKeys.map(({ name }) => textOf(name))).toEqual(
      collections
        .sort(byWeight('elements'))
        .slice(0, 300)
        .map(({ key }) => key),
    );
    const largest = Array(16384).fill(undefined);
    for (const { key } of rows.toSorted(byWeight('bytes'))) largest[expectedSlot(key)] ??= key;
    expect(listSlotNames(slots.largestKeys).map((key) => key && textOf(key.name))).toEqual(largest);
  });

  test('breaks keys down by type, size and day of expiry', async () => {
    const { byType, bySize, expiry } = await scan(whole);
    for (const [type, group] of groups(rows, (row) => row.type.replace('sortedset', 'zset')))
      expect(byType[type]).toEqual(loadOf(group));
    for (const [size, group] of groups(rows, ({ bytes }) => bytes.toString(2).length))
      expect(bySize[size]).toEqual(loadOf(group));
    const days = groups(rows, (row) =>
      row.expiry ? Math.floor(Date.parse(`${row.expiry}Z`) / 86_400_000) : undefined,
    );
    expect(expiry.byDay).toEqual(new Map([...days].map(([day, group]) => [day, loadOf(group)])));
    expect(expiry.never).toEqual(loadOf(rows.filter((row) => !row.expiry)));
  });

  test('judges expiry against a given time', async () => {
    const asOf = Date.UTC(2030, 0, 10);
    const expired = rows.filter((row) => row.expiry && Date.parse(`${row.expiry}Z`) <= asOf);
    expect((await scan(whole, { asOf })).expiry.remaining[0]).toEqual(loadOf(expired));
    expectHistogram(await scan(whole, { asOf, expired: 'only' }), expired);
    expectHistogram(
      await scan(whole, { asOf, expired: 'exclude' }),
      rows.filter((row) => !expired.includes(row)),
    );
    await expect(scan(whole, { expired: 'only' })).rejects.toThrow(/needs --as-of/);
  });

  test('filters by glob, type and database', async () => {
    const kept = rows.filter(({ key, type }) => /^[uf].*7:/.test(key) && type === 'hash');
    const profile = await scan(whole, { match: '[uf]*7:*', types: ['hash'], databases: [0, 3] });
    expectHistogram(profile, kept);
    expect(profile.filteredOut.keys).toBe(rows.length - kept.length);
    expect((await scan(whole, { databases: [1] })).sources[0].keys).toBe(0);
    await expect(scan(scratch.write('list.txt', 'a:1\n'), { types: ['hash'] })).rejects.toThrow(
      /--type cannot apply/,
    );
  });

  test('shows the slots as they would be without a tag', async () => {
    const { withoutTags } = await scan(whole, { dropTags: ['tenant:1', '{tenant:2}'] });
    expectHistogram(
      { slots: withoutTags },
      rows.map((row) => ({ ...row, key: row.key.replace(/\{(tenant:[12])\}/, '$1') })),
    );
  });

  test('equals the merge of its parts', async () => {
    const parts = [0, 1, 2].map((part) =>
      report(
        `part${part}.csv`,
        rows.filter((_, index) => index % 3 === part),
      ),
    );
    const merged = mergeProfiles(await Promise.all(parts.map((part) => scan(part))));
    const { slots, topKeys, byType } = await scan(whole);
    expect(merged.slots).toEqual(slots);
    expect([merged.topKeys, merged.byType]).toEqual([topKeys, byType]);
  });

  test('is refused beside a copy of itself in another order', async () => {
    await expect(scan([whole, report('copy.csv', rows.toReversed())])).rejects.toThrow(
      /whole.csv and .*copy.csv share .* 100.0%/,
    );
  });

  test('is refused beside a profile of itself that ranks more keys', async () => {
    const profiles = [await scan(whole), await scan(whole, { top: 300 })];
    expect(() => mergeProfiles(profiles)).toThrow(/would count twice/);
  });
});

test('the same key names from another kind of dump are refused, and other keys of one tag are not', async () => {
  const list = scratch.write('names.txt', rows.map(({ key }) => key).join('\n'));
  await expect(scan([whole, list])).rejects.toThrow(/would count twice/);
  expect((await scan([scratch.write('one.txt', '{a}1'), scratch.write('two.txt', '{a}2')])).warnings).toEqual(
    [],
  );
});

test.each([
  ['', ''],
  ['key,size\n', ',8'],
])('different keys under the same tags are no copy (%j)', async (header, size) => {
  const half = (name) =>
    scratch.write(
      `${name}.csv`,
      header + Array.from({ length: 99 }, (_, user) => `{user${user}}:${name}${size}\n`).join(''),
    );
  expect((await scan([half('cart'), half('orders')])).sources).toHaveLength(2);
});

describe('hash tags', () => {
  test('are counted exactly while they are few', () => {
    const some = rows.slice(0, 4000);
    const expected = [...groups(some, ({ key }) => expectedTag(key))].map(([tag, group]) => [
      tag,
      loadOf(group),
    ]);
    const { entries, missed } = tally(some).tags;
    expect(new Map(entries.map(({ name, keys, bytes }) => [name, { keys, bytes }]))).toEqual(
      new Map(expected),
    );
    expect(missed).toEqual({ keys: 0, bytes: 0 });
  });

  test('stay within their stated bounds among very many, even if the heavy one comes late', async () => {
    const random = seededRandom(10);
    const many = Array.from({ length: 300_000 }, (_, index) => {
      const tag =
        index > 200_000 && index % 20 === 0
          ? 'late'
          : random() < 0.3
            ? Math.floor(1e4 ** random())
            : `a-rather-long-tag-${index}`;
      return { key: `{${tag}}:${index}`, bytes: Math.floor(50 / (random() + 0.001)) };
    });
    const halves = [many.slice(0, 220_000), many.slice(220_000)];
    const { tags } = await scan(
      halves.map((half, index) =>
        scratch.write(
          `tags${index}.csv`,
          `key,bytes\n${half.map(({ key, bytes }) => `${key},${bytes}`).join('\n')}`,
        ),
      ),
    );
    const found = new Map(tags.entries.map((entry) => [entry.name, entry]));
    const outOfBounds = [...groups(many, ({ key }) => expectedTag(key))].filter(([tag, group]) => {
      const entry = found.get(tag) ?? { keys: 0, bytes: 0, missed: tags.missed };
      return Object.entries(loadOf(group)).some(
        ([measure, truth]) => truth < entry[measure] || truth > entry[measure] + entry.missed[measure],
      );
    });
    expect(outOfBounds).toEqual([]);
    expect(found.get('late').keys).toBeGreaterThan(4900);
    expect(tags.missed.keys).toBeLessThan(many.length / 1000);
  });
});

test('long names are cut, and keep their true length', () => {
  const { topKeys, slots, tags } = tally([`{${'t'.repeat(5000)}}`]);
  const kept = [topKeys[0], listSlotNames(slots.largestKeys).find(Boolean), tags.entries[0]];
  expect(kept.map(({ name, nameLength }) => [name.length, nameLength])).toEqual([
    [4096, 5002],
    [256, 5002],
    [256, 5000],
  ]);
});

test.skipIf(lacks('system'))('globs match what KEYS matches', async () => {
  const random = seededRandom(11);
  const word = (alphabet, most) =>
    Array.from({ length: 1 + random() * most }, () => alphabet[Math.floor(random() * alphabet.length)]).join(
      '',
    );
  const keys = [...new Set(Array.from({ length: 400 }, () => word('abc-]*\\^', 4)))];
  const server = await startServer('system');
  try {
    await server.client.mset(keys.flatMap((key) => [key, 1]));
    for (let round = 0; round < 250; round++) {
      const match = word('abc**??[[]]-^\\', 7);
      const { topKeys } = tally(keys, { scope: { match: [match] }, top: 400 });
      expect(new Set(topKeys.map(({ name }) => name)), match).toEqual(
        new Set(await server.client.keys(match)),
      );
    }
  } finally {
    await server.stop();
  }
});
