// The profiles in the fixtures were written by release 0.1.0, and each JSON file is part of its analysis of one.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { analyze, encodeProfile, evenTopology, scan } from '../../src/index.ts';
import { fixture, scratchFolder, slotscopeJson } from '../support/cli.ts';

const { write } = scratchFolder();
const saved = (name) => fixture(`profile/v1-${name}.profile`);
const dump = (name, count, line) =>
  write(name, `key,size_in_bytes\n${Array.from({ length: count }, (_, id) => `${line(id)}\n`).join('')}`);

test.each(['sampled', 'small', 'redacted'])(
  'the %s one gives the figures that it gave, also once saved again',
  async (name) => {
    const expected = JSON.parse(readFileSync(fixture(`profile/v1-${name}.json`), 'utf8'));
    const opened = await scan(saved(name));
    for (const profile of [opened, await scan(write('again.profile', encodeProfile(opened)))]) {
      const analysis = analyze(profile, evenTopology(3));
      expect({ ...analysis, topKeys: analysis.topKeys.slice(0, 2) }).toMatchObject(expected);
    }
  },
);

test('one merges with a new scan, in prefixes of its own depth and with its margins', async () => {
  const added = dump('added.csv', 1000, (id) => `{9}:user:${id}:y,100`);
  const [alone, merged] = [
    analyze(await scan(saved('sampled'))),
    analyze(await scan([saved('sampled'), added])),
  ];
  expect(merged.totals.keys).toBe(151_000);
  const [users, events] = alone.topPrefixes;
  expect(users.margin.keys).toBeGreaterThan(0);
  expect(merged.topPrefixes).toEqual([
    { ...users, keys: users.keys + 1000, bytes: users.bytes + 100_000 },
    events,
  ]);
});

test.each([
  [[], /^event:\*$/],
  [['--redact'], /^prefix-\d:\*$/],
])('growth is measured from one to a new scan (%j)', async (flags, name) => {
  const now = dump('now.csv', 1200, (id) => (id < 100 ? `user:${id}:cart:items,100` : `event:${id},40`));
  const since = ['--since', saved('small'), '--interval', '30d'];
  const { measuredGrowth } = await slotscopeJson(['capacity', now, '--nodes', '1', ...since, ...flags]);
  const prefix = expect.stringMatching(name);
  expect(measuredGrowth.prefixes).toMatchObject([{ prefix, before: 4000, now: 44_000, margin: 0 }]);
});
