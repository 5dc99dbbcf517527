import { describe, expect, it } from 'vitest';
import { fixture, slotscopeJson } from '../support/cli.ts';
import { expectedHistogram, expectedSlot } from '../support/oracle.ts';
import { analyzer, prose, taggedRows, total, uniformRows } from './dumps.ts';

const analyzed = analyzer();
const rows = [
  ...uniformRows(20_000),
  ...taggedRows('acme', 500),
  ...taggedRows('zeta', 40),
  { key: 'big', bytes: 9000 },
];

describe('the slots', () => {
  it('are summed up as a plain sort would', async () => {
    const { keys, bytes } = expectedHistogram(rows);
    const ranked = [...bytes.keys()].sort((a, b) => bytes[b] - bytes[a] || a - b);
    const analysis = await analyzed(rows);
    expect(analysis).toMatchObject({ slots: { keys, bytes }, nodes: [], uncovered: [], balance: null });
    expect(analysis.topSlots.map(({ slot }) => slot)).toEqual(ranked.slice(0, 20));
    expect(analysis.distribution).toEqual({
      mean: total(rows).bytes / 16384,
      median: bytes[ranked[8192]],
      p99: bytes[ranked[163]],
      max: bytes[ranked[0]],
      empty: keys.filter((count) => count === 0).length,
    });
  });

  it('each have their owner, largest key and tag, but only on request', async () => {
    expect(await analyzed(rows, 2)).not.toHaveProperty('slotDetails');
    const { slotDetails } = await analyzed(rows, 2, { slotDetails: true });
    const largest = Array(16384).fill(0);
    for (const { key, bytes } of rows)
      largest[expectedSlot(key)] = Math.max(largest[expectedSlot(key)], bytes);
    expect(slotDetails.largestKeyBytes).toEqual(largest);
    expect(slotDetails.largestKey.names[expectedSlot('big')]).toBe('big');
    expect(new Set(slotDetails.tag.names)).toEqual(new Set([null, 'acme', 'zeta']));
    expect(slotDetails.owner.slice(8191, 8193)).toEqual([0, 1]);
  });
});

describe('the rankings', () => {
  it('name keys, tags and folded prefixes, heaviest first', async () => {
    const { topKeys, topTags, topPrefixes } = await analyzed(rows, 3);
    expect(topKeys[0]).toMatchObject({ key: 'big', slot: expectedSlot('big'), bytes: 9000, type: null });
    expect(topTags).toMatchObject([
      { tag: 'acme', slot: expectedSlot('acme'), keys: 500, bytes: 50_000, missed: { keys: 0, bytes: 0 } },
      { tag: 'zeta', keys: 40 },
    ]);
    expect(topPrefixes[0]).toMatchObject({
      prefix: 'user:*:profile',
      keys: 20_000,
      margin: { keys: 0, bytes: 0 },
    });
  });

  it.each([0, 1])('are as long as asked: %i', async (top) => {
    const analysis = await analyzed(rows, 30, { top });
    for (const list of ['topSlots', 'topKeys', 'topTags', 'topPrefixes'])
      expect(analysis[list]).toHaveLength(top);
    expect(await prose(analysis)).toContain('{acme}');
  });

  it('give the margin of a prefix that an earlier release sampled', async () => {
    const analysis = await slotscopeJson(['analyze', fixture('profile/v1-sampled.profile')]);
    expect(await prose(analysis)).toContain('three sigma');
  });
});

describe('the breakdowns', () => {
  const report = [
    'database,type,key,size_in_bytes,encoding,num_elements,len_largest_element,expiry',
    '0,string,a,63,string,1,1,',
    '0,string,b,64,string,1,1,2027-01-01T00:30:00.000000',
    '0,hash,c,5000,hashtable,70,9,2027-01-03T12:00:00.000000',
    '2,set,d,127,intset,9,1,2026-12-31T23:00:00.000000',
    '',
  ].join('\n');

  it('count by type and size', async () => {
    const { byType, bySize, longestKeys } = await analyzed(report);
    expect(byType).toEqual([
      { type: 'hash', keys: 1, bytes: 5000 },
      { type: 'string', keys: 2, bytes: 127 },
      { type: 'set', keys: 1, bytes: 127 },
    ]);
    expect(bySize).toEqual([
      { from: 32, to: 63, keys: 1, bytes: 63 },
      { from: 64, to: 127, keys: 2, bytes: 191 },
      { from: 4096, to: 8191, keys: 1, bytes: 5000 },
    ]);
    expect(longestKeys[0]).toMatchObject({ key: 'c', elements: 70, type: 'hash' });
  });

  it('give expiry by date, or as time left once a time is known', async () => {
    expect((await analyzed(report)).byExpiry).toMatchObject({
      never: { keys: 1 },
      remaining: [],
      byDate: [{ date: '2026-12-31' }, { date: '2027-01-01' }, { date: '2027-01-03', bytes: 5000 }],
    });
    expect((await analyzed(report, undefined, { asOf: Date.UTC(2027, 0, 1) })).byExpiry).toMatchObject({
      remaining: [
        { within: 'expired', bytes: 127 },
        { within: 'hour', bytes: 64 },
        { within: 'week', bytes: 5000 },
      ],
      byDate: [],
    });
  });

  it('group many dates by month', async () => {
    const days = Array.from(
      { length: 20 },
      (_, day) => `0,string,k${day},10,string,1,1,2027-03-${day + 10}T00:00:00.000000\n`,
    );
    expect((await analyzed(report + days.join(''))).byExpiry.byDate.at(-1)).toEqual({
      date: '2027-03',
      keys: 20,
      bytes: 200,
    });
  });

  it('are absent where the input lacks the fact', async () => {
    expect(await analyzed('a\nb\n')).toMatchObject({
      byType: null,
      bySize: null,
      byExpiry: null,
      topKeys: [],
    });
  });

  it('flag keys outside database 0, unless a filter leaves them out', async () => {
    const all = await analyzed(report);
    expect(all.totals.outsideDatabase0).toEqual({ keys: 1, bytes: 127 });
    expect(all.warnings).toMatchObject([{ code: 'outside-database-0' }]);
    const filtered = await analyzed(report, undefined, { databases: [0] });
    expect(filtered.warnings).toEqual([]);
    expect(await prose(filtered)).toContain('Filter: --db 0, which left out 1 key, 127 B.');
  });
});

it('does not call a primary heavy for owning the slots that a filter takes', async () => {
  const text = await prose(await analyzed(uniformRows(3000), 3, { slots: [[0, 5460]] }));
  expect(text).toMatch(/^The heaviest slot/);
  expect(text).not.toContain('over its share');
});

it('shows the load without a hash tag beside the real one', async () => {
  const hot = [...uniformRows(20_000), ...taggedRows('user', 6000)];
  const analysis = await analyzed(hot, 3, { dropTags: ['user'] });
  expect(analysis.slots).toEqual(expectedHistogram(hot));
  expect(analysis.nodes[1].ratio).toBeGreaterThan(1.4);
  expect(analysis.withoutTags.nodes[1].ratio).toBeCloseTo(1, 1);
  expect(await prose(analysis)).toMatch(
    /Without \{user\} the heaviest slot would hold .* node-2 \S+ 1\.4\dx (1\.0|0\.9)\dx/,
  );
});
