import { describe, expect, it } from 'vitest';

import { capacity, checkCapacity, evenTopology, render } from '../../src/index.ts';
import { expectRefusal, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { GIB, MIB, profileOf } from './clusters.ts';

const four = evenTopology(4);
const START = Date.UTC(2026, 0, 1);
/** Each of four primaries holds as many GiB as `gibOf(its index)` says. */
const on = (day, gibOf, source = {}) =>
  profileOf((slot) => (gibOf(slot >> 12) * MIB) / 4, {
    source: { takenAt: START + day * 86_400_000, ...source },
  });
const forecast = (profiles, options = {}) =>
  capacity(profiles.at(-1), four, { history: profiles.slice(0, -1), maxmemory: '8gb', ...options });
const everyMonth = (...sizes) => sizes.map((size, month) => on(30 * month, () => size));
const verdict = async (result) => (await render(result, { format: 'markdown' })).split('**')[1];
const codes = ({ warnings }) => warnings.map(({ code }) => code);

describe('a history', () => {
  const steady = everyMonth(2, 2.5, 3, 3.5, 4);

  it('of steady growth goes on in a straight line, whatever its order', async () => {
    const result = forecast(steady);
    // 4 GiB are left, less the server's own few MiB, at 0.5 GiB in 30 days.
    expect(result.nodes[0]).toMatchObject({ model: 'linear', fullOn: '2026-12-26', fullMonth: 8 });
    expect(result.nodes[0].daysToFull).toBeCloseTo(240, 0);
    expect(result.measuredGrowth.check.error).toBe(0);
    expect(forecast([steady[2], steady[0], steady[3], steady[1], steady[4]])).toEqual(result);
    expect(await verdict(result)).toBe(
      'node-1 fills first: it needs 4.00 GiB of 8.00 GiB (50.0%) today. ' +
        'Gaining 519 MiB a month, it is full in 240 days, on 2026-12-26. ' +
        'To keep the headroom for 12 months, add 3 more primaries of 8.00 GiB.',
    );
  });

  it('compounds where it clearly does, or where --model says so', () => {
    const compound = everyMonth(...[0, 1, 2, 3, 4].map((month) => 4 * 2 ** ((month - 4) / 6)));
    expect(forecast(compound).nodes[0].daysToFull).toBeCloseTo(180, 0);
    expect(forecast(compound, { model: 'linear' }).nodes[0].daysToFull).toBeGreaterThan(300);
    expect(forecast(steady, { model: 'compound' }).nodes[0].daysToFull).toBeLessThan(130);
  });

  it('of two dates is a straight line, with compounding as the early end of its range', () => {
    const [node] = capacity(steady[4], four, { since: steady[0], maxmemory: '8gb' }).nodes;
    expect([node.daysToFull, node.daysToFullRange.earliest].map(Math.round)).toEqual([240, 120]);
  });

  it('that bends only slightly is a straight line, with compounding in its range', () => {
    // 5% a month, give or take 0.3%, is full in 432 days.
    const [node] = forecast(everyMonth(3.3, 3.44, 3.63, 3.79, 3.99)).nodes;
    expect(node.model).toBe('linear');
    expect(node.daysToFullRange.earliest).toBeLessThan(432);
  });

  it('does not repeat a step', async () => {
    const result = forecast(everyMonth(1, 1.5, 3, 3.5, 4));
    expect(result.nodes[0].daysToFull).toBeCloseTo(240, 0);
    expect(await render(result, { format: 'markdown' })).toContain(
      '4.00 GiB between 2026-01-31 and 2026-03-02 was a single step',
    );
  });

  it('of one day advises no purchase', async () => {
    const result = forecast([on(0, () => 2), on(1, () => 4)]);
    expect(codes(result)).toEqual(['short-interval']);
    expect(await verdict(result)).toMatch(/not a single step.*too short to say what to buy/);
    expect(await render(result, { verbose: true })).not.toMatch(/TiB|PiB|--add/);
  });

  it('is called too short for a far horizon', () => {
    expect([12, 24].map((months) => codes(forecast(steady, { months })))).toEqual([[], ['short-history']]);
  });

  it('names the node that fills first, not the one that loses its headroom first', async () => {
    const history = [0, 1, 2, 3].map((month) =>
      on(30 * month, (node) => [7 + month / 100, 1 + month, 1, 1][node]),
    );
    const text = await render(forecast(history), { format: 'markdown' });
    expect(text).toMatch(/\*\*node-2 fills first.*full in 120 days/);
    expect(text).toContain('node-1 is short of its 25% headroom already.');
  });

  it('is refused if it lacks a shard of an earlier topology', () => {
    const partial = profileOf((slot) => (slot >= 2000 && slot < 6000 ? 0 : MIB), {
      source: { takenAt: START },
    });
    expect(() => forecast([partial, steady[4]])).toThrow(/older input has no keys of slots 2000-5999/);
  });

  it('is refused if it holds the shards of one date apart', () => {
    expect(() => forecast([steady[0], steady[0], steady[4]])).toThrow(/whole cluster at one date/);
  });
});

describe('memory that is not keys', () => {
  const whole = { primaries: [{ ...evenTopology(1).primaries[0], address: 'a:1' }], migrating: [] };
  const daysToFull = (usedMemoryOf, writtenOf = () => 0) => {
    const [now, ...history] = [4, 3, 2, 1].map((size) =>
      on(30 * size, () => size, {
        usedMemory: usedMemoryOf(4 * size) * GIB,
        replicationOffset: writtenOf(4 * size) * GIB,
      }),
    );
    return capacity(now, whole, { history, maxmemory: '36gb' }).nodes[0].daysToFull;
  };

  it('is counted, but does not grow', () => {
    expect(daysToFull((keys) => keys + 4)).toBeCloseTo(120, 0);
    expect(daysToFull((keys) => keys + 12)).toBeCloseTo(60, 0);
  });

  it("is told apart from an allocator's overhead, which does", () => {
    expect(daysToFull((keys) => keys * 1.25)).toBeCloseTo(96, 0);
  });

  it('is told apart from a large overhead that grew with the keys all along', () => {
    expect(daysToFull((keys) => keys * 1.5 + 3)).toBeCloseTo(45, 0);
  });

  it('does not grow if it is a backlog that is still filling', () => {
    const used = (keys) => keys * 1.75;
    expect(daysToFull(used, (keys) => keys * 0.75)).toBeCloseTo(60, 0);
    expect(daysToFull(used, (keys) => keys * 50)).toBeCloseTo(34.3, 0);
  });

  it('does not grow if it has stopped, as a full backlog has', () => {
    expect(daysToFull((keys) => keys + Math.min(keys, 12))).toBeCloseTo(60, 0);
  });
});

describe('a history with unreachable keys', () => {
  it('grows as it would without them', () => {
    // The second primary also holds 1 GiB in slots of the first.
    const withStrays = (profile) => {
      const strays = Array.from({ length: 4096 }, (_, slot) => ({
        slot,
        keys: 1,
        bytes: MIB / 4,
        serializedBytes: 0,
        expiringKeys: 0,
      }));
      for (const { slot, bytes } of strays) {
        profile.slots.keys[slot]++;
        profile.slots.bytes[slot] += bytes;
      }
      profile.sources[0].node = { id: four.primaries[1].id, strays };
      return profile;
    };
    const [owner, holder] = forecast(everyMonth(2, 3, 4).map(withStrays)).nodes;
    expect(owner.daysToFull).toBeCloseTo(120, 0);
    expect(holder.daysToFull).toBeCloseTo(90, 0);
  });
});

describe('a filter on slots', () => {
  const forSlots = (slots) => {
    const source = { clusterMode: true, usedMemory: 5 * GIB };
    const profile = on(0, (index) => (index === 0 ? 4 : 0), source);
    return capacity({ ...profile, scope: { slots } }, four, { maxmemory: '6gb' });
  };

  it("keeps a server's own figure only if it takes all of its slots", () => {
    expect(forSlots([[0, 4095]]).nodes[0].usedMemory).toBe(5 * GIB);
    expect(forSlots([[0, 4000]]).nodes[0].reportedMemory).toBeNull();
  });

  it('does not offer the other primaries as free room', async () => {
    expect(await verdict(forSlots([[0, 4095]]))).toContain('depends on the slots that the filter leaves out');
  });
});

describe('a cache', () => {
  const sentence = (maxmemoryPolicy) => verdict(forecast(everyMonth(2, 3, 4, 5), { maxmemoryPolicy }));

  it('is said to evict, unless its policy has nothing to evict', async () => {
    expect(await sentence('allkeys-lru')).toMatch(/starts to evict keys in 90 days.*To avoid evictions/);
    expect(await sentence('volatile-lru')).toContain('is full in 90 days');
  });
});

describe('--fail-within', () => {
  it('never passes for want of a limit or a growth', () => {
    const now = on(0, () => 4);
    expect(() => checkCapacity(capacity(now, four, { growth: 0.1 }), 30)).toThrow(/needs a limit/);
    expect(() => checkCapacity(capacity(now, four, { maxmemory: '8gb' }), 30)).toThrow(/needs the growth/);
    const filtered = capacity({ ...now, scope: { match: ['a*'] } }, four, { maxmemory: '8gb', growth: 0 });
    expect(() => checkCapacity(filtered, 30)).toThrow(/needs the whole cluster/);
    expect(() => checkCapacity(capacity(now, four, { maxmemory: '4gb' }), 30)).toThrow(/is over its limit/);
  });
});

const { write } = scratchFolder();

describe('slotscope capacity --history', () => {
  const [first, second, now] = [100, 200, 300].map((count) =>
    write(
      `${count}.csv`,
      `key,bytes\n${Array.from({ length: count }, (_, id) => `user:${id},${MIB}\n`).join('')}`,
    ),
  );
  const command = ['capacity', now, '--nodes', '1', '--maxmemory', '600mb'];
  const history = ['--history', first, '--history', second];

  it('dates dumps by an interval, or each by its age', async () => {
    const result = await slotscopeJson([...command, ...history, '--interval', '60d']);
    expect(result.nodes[0].daysToFull / 180).toBeCloseTo(1, 1);
    expect(
      await slotscopeJson([...command, '--history', `60d=${second}`, '--history', `120d=${first}`]),
    ).toEqual(result);
    await expectRefusal([...command, ...history], /100.csv does not say when it was taken/);
  });

  it.each([
    ['150d', 0, /^$/],
    ['7mo', 1, /node-1 reaches its limit in 1\d\d days/],
  ])('with --fail-within %s exits with %i, after the report', async (time, status, message) => {
    const run = await slotscope([...command, ...history, '--interval', '60d', '--fail-within', time]);
    expect(run).toEqual({
      status,
      stdout: expect.stringContaining('fills first'),
      stderr: expect.stringMatching(message),
    });
  });

  it('gives no report if the check cannot be made', () =>
    expectRefusal([...command, '--fail-within', '30d'], /needs the growth/));
});
