import { describe, expect, it } from 'vitest';
import { CheckError, InputError, plan } from '../../src/index.ts';
import { orderSteps } from '../../src/plan/steps.ts';
import { clusterOf, profileOf, replay, SLOTS, total, withSlots, workload } from './support.ts';

const slope = workload('slope');
const profile = profileOf(slope);
const MIB = 2 ** 20;

it('leaves a balanced cluster alone', () => {
  expect(plan(profileOf(workload('uniform')), clusterOf(6))).toMatchObject({
    moves: [],
    moved: { slots: 0, keys: 0, bytes: 0 },
    limitedBy: null,
  });
});

it('balances keys where there are no sizes', () => {
  const result = plan(profileOf(slope, { sized: false }), clusterOf(3));
  expect(result).toMatchObject({ by: 'keys', moved: { bytes: null }, bounds: { moved: { unit: 'keys' } } });
  expect(result.imbalance.after).toBeLessThanOrEqual(1.01);
});

it('spends nearly all of a budget on the heaviest node, and no more', () => {
  const result = plan(profile, clusterOf(4), { budget: '20mb' });
  const { before, after, movedLoad } = replay(result, clusterOf(4), slope);
  expect(movedLoad).toBeLessThanOrEqual(20 * MIB);
  expect(before.get('n0')! - after.get('n0')!).toBeGreaterThan(19.5 * MIB);
  expect(result.limitedBy).toBe('budget');
});

it('keeps pinned slots, and says when they are what weighs a node down', () => {
  const result = plan(profile, clusterOf(4), { pin: '0-2999' });
  expect(result.nodes[0].slotsAfter).toEqual([[0, 2999]]);
  expect(result.limitedBy).toBe('pinned-slots');
  expect(result.bounds.others!.gap).toBeLessThanOrEqual(0.01);
});

it('neither gives to a failed primary nor takes from it', () => {
  const topology = clusterOf(4);
  topology.primaries[3].failed = true;
  const result = plan(profile, topology);
  expect(result.moves.flatMap(({ from, to }) => [from, to])).not.toContain('n3');
  expect(result.imbalance.after).toBeLessThanOrEqual(1.01);
  expect(result.warnings).toMatchObject([{ code: 'failed-primary' }]);
});

it("sets redis-cli's result beside its own", () => {
  const { redisCli, imbalance } = plan(profile, clusterOf(4));
  expect(redisCli.moved.slots).toBe(0);
  expect(redisCli.imbalance).toBe(imbalance.before);
});

describe('memory', () => {
  it('gives a small node what it can hold, and balances the others', () => {
    const { nodes, limitedBy } = plan(profile, clusterOf(4), { maxmemory: ['200mb', 'n3=50mb'] });
    expect(nodes[3].peak.memory).toBeLessThanOrEqual(50 * MIB);
    const rest = total(nodes.slice(0, 3).map(({ after }) => after.load));
    expect(Math.max(...nodes.map(({ after }) => after.load))).toBeLessThan((1.01 * rest) / 3);
    expect(limitedBy).toBe('memory');
  });

  it('says how many primaries would fit, and that many do', () => {
    expect(() => plan(profile, clusterOf(3), { maxmemory: '50mb' })).toThrow(
      /6 primaries would fit: plan with --add 3/,
    );
    expect(() => plan(profile, clusterOf(3), { maxmemory: '50mb', add: 2 })).toThrow(CheckError);
    expect(plan(profile, clusterOf(3), { maxmemory: '50mb', add: 3 }).overLimit).toEqual([]);
  });

  it('says when no number of primaries would', () => {
    const lopsided = profileOf(withSlots({ 77: 90e6 }, 100));
    expect(() => plan(lopsided, clusterOf(3), { maxmemory: '50mb' })).toThrow(
      /slot 77 alone.*No number of nodes/,
    );
  });

  it('trades slots between full nodes a part at a time, or not at all', () => {
    const before = Int32Array.from({ length: SLOTS }, (_, slot) => Number(slot >= 4));
    const after = before.map((node, slot) => (slot < 8 ? 1 - node : node));
    const memory = new Float64Array(SLOTS).fill(10, 0, 8);
    expect(orderSteps(before, after, { memory, memoryRoom: Float64Array.of(40, 60) })).toEqual([
      { from: 0, to: 1, slots: [0, 1] },
      { from: 1, to: 0, slots: [4, 5] },
      { from: 0, to: 1, slots: [2, 3] },
      { from: 1, to: 0, slots: [6, 7] },
    ]);
    expect(orderSteps(before, after, { memory, memoryRoom: Float64Array.of(49, 49) })).toBeUndefined();
  });
});

describe('refusals', () => {
  it('refuses uncovered and open slots', () => {
    expect(() =>
      plan(
        profile,
        clusterOf(3, (slot) => (slot === 9 ? -1 : slot % 3)),
      ),
    ).toThrow(/1 slot is uncovered, starting at slot 9/);
    expect(() => plan(profile, { ...clusterOf(3), migrating: [{ slot: 5, from: 'n0', to: 'n1' }] })).toThrow(
      /open for migration/,
    );
  });

  it('refuses a dump of one shard, unless it is known to be complete', () => {
    const shard = profileOf(slope.map((bytes, slot) => (slot < 5000 ? bytes : 0)));
    const dump = { ...shard, wholeCluster: false };
    expect(() => plan(dump, clusterOf(3))).toThrow(/only part of the cluster.*--complete/);
    expect(plan(dump, clusterOf(3), { complete: true }).moves).toEqual(plan(shard, clusterOf(3)).moves);
  });

  it.each([
    [{ remove: ['n0', 'n1', 'n2'] }, /No primary would be left/],
    [{ remove: ['n9'] }, /No primary is called "n9"/],
    [{ remove: ['n0'], weights: { n0: 2 } }, /also to be removed/],
    [{ remove: ['n0'], pin: '5' }, /Slot 5 is pinned/],
    [{ weights: { n0: -1 } }, /give 0, or a number/],
    [{ pin: '0-16384' }, /not a list of slots/],
    [{ add: 4094 }, /at most 4,096 primaries/],
    [{ by: 'cpu' as const }, /slotscope traffic/],
    [{ tolerance: NaN }, /--tolerance/],
  ])('refuses %j', (options, message) => {
    expect(() => plan(profile, clusterOf(3), options)).toThrow(InputError);
    expect(() => plan(profile, clusterOf(3), options)).toThrow(message);
  });

  it('does not guess at bytes that it was not given', () => {
    const unsized = profileOf(slope, { sized: false });
    for (const options of [{ maxmemory: '1gb' }, { budget: '1gb' }, { by: 'bytes' as const }]) {
      expect(() => plan(unsized, clusterOf(3), options)).toThrow(/no key sizes/);
    }
  });

  it('says when a drain alone exceeds the budget', () => {
    expect(() => plan(profile, clusterOf(3), { remove: ['n0'], budget: '1%' })).toThrow(
      /draining moves .* more than the budget/,
    );
  });
});
