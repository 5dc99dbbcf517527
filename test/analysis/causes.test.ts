import { describe, expect, it } from 'vitest';
import { expectedSlot } from '../support/oracle.ts';
import { analyzer, prose, rowsIn, taggedRows, THREE_NODES, total, uniformRows } from './dumps.ts';

const analyzed = analyzer();
const background = uniformRows(30_000);
const kinds = ({ balance }) => balance.heavyNodes[0].causes.map(({ kind }) => kind);

describe('a planted cause', () => {
  it('is found by name if it is a large tag', async () => {
    // {user} hashes to slot 5474, on the second primary.
    const hot = taggedRows('user', 6000);
    const analysis = await analyzed([...background, ...hot], THREE_NODES);
    const [node] = analysis.balance.heavyNodes;
    const held = total(rowsIn([...background, ...hot], 5461, 10922)).bytes;
    expect(node.id).toBe('10.0.0.2:6379');
    expect(node.ratio).toBeCloseTo((3 * held) / total([...background, ...hot]).bytes, 10);
    expect(node.causes[0]).toEqual({ kind: 'hot-tag', part: expect.closeTo(1, 1), slots: 1 });
    expect(node.slots[0]).toMatchObject({ slot: 5474, filler: { kind: 'tag', tag: 'user', ...total(hot) } });
    expect(analysis.balance.oversizedSlot).toBeNull();
    expect(await prose(analysis)).toMatch(
      /^10\.0\.0\.2:6379 holds 1\.3\dx its share .* large hash tag \{user\}\. → Run slotscope plan/,
    );
  });

  it('is found in a list without sizes', async () => {
    const list = [...background, ...taggedRows('user', 6000)].map(({ key }) => `${key}\n`).join('');
    const analysis = await analyzed(list, 3);
    expect(analysis).toMatchObject({ measure: 'keys', totals: { bytes: null }, slots: { bytes: null } });
    expect(analysis.balance.heavyNodes[0].slots[0].filler).toEqual({
      kind: 'tag',
      tag: 'user',
      keys: 6000,
      bytes: null,
    });
  });

  it.each(['leaderboard', 'board:{eu}'])('is found by name if it is the large key %s', async (key) => {
    const analysis = await analyzed([...background, ...taggedRows('eu', 20), { key, bytes: 700_000 }], 3);
    expect(kinds(analysis)[0]).toBe('big-key');
    expect(analysis.balance.heavyNodes[0].slots[0]).toMatchObject({
      slot: expectedSlot(key),
      filler: { kind: 'key', key, bytes: 700_000 },
    });
    expect(await prose(analysis)).toContain(`because of the large key ${key}.`);
  });

  it('is uneven slot counts, even where all keys have tags', async () => {
    const tenants = Array.from({ length: 150 }, (_, index) => taggedRows(`tenant-${index}`, 40)).flat();
    for (const rows of [background, tenants]) {
      const analysis = await analyzed(rows, 'a 0-9999\nb 10000-13000\nc 13001-16383\n');
      expect(kinds(analysis)[0]).toBe('slot-count');
      expect(await prose(analysis)).toMatch(/^a holds .* uneven slot counts: it owns 10,000 slots/);
    }
  });

  it('shares the blame by how much of the excess it explains', async () => {
    // Of 3.5 MB, 1,092 slots too many explain 233 kB, and the tag 60% of its 500 kB.
    const analysis = await analyzed(
      [...background, ...taggedRows('user', 5000)],
      'a 0-6552\nb 6553-11467\nc 11468-16383\n',
    );
    expect(analysis.balance.heavyNodes[0].causes.slice(0, 2)).toMatchObject([
      { kind: 'hot-tag', part: expect.closeTo(0.56, 1) },
      { kind: 'slot-count', part: expect.closeTo(0.44, 1) },
    ]);
  });

  it('is not called chance if all the slots of a primary are heavier', async () => {
    const extra = rowsIn(uniformRows(15_000, 2), 0, 5460);
    expect(kinds(await analyzed([...background, ...extra], 3))).toEqual(['unexplained']);
  });

  it('is beyond any reshard if one slot exceeds a share', async () => {
    const analysis = await analyzed([...background, ...taggedRows('user', 6000)], 30);
    expect(analysis.balance.oversizedSlot).toMatchObject({
      slot: 5474,
      ratio: expect.closeTo(5, 1),
      filler: { tag: 'user' },
    });
    expect(await prose(analysis)).toContain(
      "No reshard can even this out: slot 5474 alone holds 5.0x a primary's share.",
    );
  });
});

it('says that four equal tags cannot be even on three primaries', async () => {
  const analysis = await analyzed(
    ['a', 'b', 'c', 'd'].flatMap((tag) => taggedRows(tag, 100)),
    3,
  );
  expect(analysis.balance).toMatchObject({ floorRatio: expect.closeTo(1.5, 10), oversizedSlot: null });
  expect(await prose(analysis)).toContain('some primary keeps at least 1.50x its share');
});

describe('uniform keys', () => {
  it('are balanced on a few primaries', async () => {
    const analysis = await analyzed(background, 3);
    expect(analysis.balance).toMatchObject({ status: 'balanced', heavyNodes: [], oversizedSlot: null });
    expect(await prose(analysis)).toMatch(/^Balanced: .* No reshard is needed\./);
  });

  it.each([
    [1, 3],
    [1, 1000],
    [20, 3],
    [300, 30],
    [3000, 100],
    [30_000, 1000],
  ])('are uneven only by chance: %i keys on %i primaries', async (count, nodes) => {
    for (const seed of [1, 2, 3]) {
      const { balance } = await analyzed(uniformRows(count, seed), nodes);
      expect(balance.status).toBe('skewed');
      expect(new Set(balance.heavyNodes.map(({ causes }) => causes[0].kind))).toEqual(new Set(['chance']));
    }
  });
});
