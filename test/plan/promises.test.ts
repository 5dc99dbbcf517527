// Where slots are fine enough, the figures that docs/plan.md promises.
import { describe, expect, it } from 'vitest';
import { keySlot, plan } from '../../src/index.ts';
import { topologyAfter } from '../../src/plan/change.ts';
import { clusterOf, profileOf, replay, SLOTS, total, withSlots, workload } from './support.ts';

const REQUESTS = {
  'in place': {},
  'adding one': { add: 1 },
  'adding five': { add: 5 },
  'removing one': { remove: ['n1'] },
  'a mix': { add: 2, remove: ['n2'], weights: { n0: 2, 'new-1': 0.5 } },
};

function expectPromises(bytes, topology, options) {
  const profile = profileOf(bytes);
  const result = plan(profile, topology, options);
  const { before, after, movedLoad, owners } = replay(result, topology, bytes);
  const weightOf = (id) => (options.remove?.includes(id) ? 0 : (options.weights?.[id] ?? 1));
  const staying = [...after.keys()].filter(weightOf);
  const totalWeight = total(staying.map(weightOf));
  const level = Math.max(...staying.map((id) => after.get(id)! / weightOf(id)));
  expect(level / (total(bytes) / totalWeight)).toBeLessThanOrEqual(1.01);
  expect(movedLoad).toBeLessThanOrEqual(
    1.02 * total([...before].map(([id, load]) => Math.max(0, load - level * weightOf(id)))),
  );
  expect(plan(profile, topologyAfter(result), { weights: options.weights }).moves).toEqual([]);

  const empty = owners.filter((_, slot) => bytes[slot] === 0);
  const emptyParts = staying.map(
    (id) =>
      (empty.filter((owner) => owner === id).length + 8) / ((empty.length * weightOf(id)) / totalWeight + 8),
  );
  return {
    ranges: total(result.moves.map(({ slots }) => slots.length)) / after.size,
    leastEmptyPart: Math.min(...emptyParts),
    after,
  };
}

describe.each([
  ['uniform', 3],
  ['slope', 24],
  ['zipf', 6],
  ['heavyTail', 10],
  ['sparse', 4],
])('%s data on %i nodes', (shape, count) => {
  it.each(Object.entries(REQUESTS))('%s', (_, options) => {
    const { ranges, leastEmptyPart } = expectPromises(workload(shape), clusterOf(count), options);
    expect(ranges).toBeLessThanOrEqual(4);
    expect(leastEmptyPart).toBeGreaterThan(0.7);
  });
});

it('fills a node added to a hundred, where each of them gives up only a slot or two', () => {
  const bytes = new Float64Array(SLOTS);
  for (let key = 0; key < 600_000; key++) bytes[keySlot(`u:${key}`)] += 100 + ((key * 7919) % 200);
  const { nodes, bounds } = plan(profileOf(bytes), clusterOf(100), { add: 1 });
  const { after, fairLoad } = nodes.find(({ added }) => added)!;
  expect(after.load / fairLoad).toBeGreaterThan(0.9);
  expect(bounds.moved.gap).toBeLessThanOrEqual(0.02);
});

it('balances ownership that is in fragments', () => {
  const topology = clusterOf(5, (slot) => ((slot >> 3) ** 2 % 11) % 5);
  expect(expectPromises(workload('zipf'), topology, { add: 1 }).after.size).toBe(6);
});

it('moves the slots on both sides of a large one rather than the large one', () => {
  const bytes = withSlots({ 1000: 17e6, 3000: 17e6, 5000: 17e6 }, 6000);
  expect(expectPromises(bytes, clusterOf(8), {}).ranges).toBeLessThanOrEqual(4);
});

it('fills a node that joins a large cluster, though the tolerance alone would leave it empty', () => {
  const result = plan(profileOf(withSlots({}, 1000)), clusterOf(128), { add: 1 });
  expect(result.nodes[128].after.load / result.nodes[128].fairLoad).toBeGreaterThan(0.9);
  expect(result.moves.every(({ to }) => to === 'new-1')).toBe(true);
});

it('reaches the tolerance on 1,000 nodes, where only swaps are fine enough', () => {
  const [bytes, topology] = [workload('uniform'), clusterOf(1000)];
  const result = plan(profileOf(bytes), topology, { add: 10 });
  expect(Math.max(...replay(result, topology, bytes).after.values())).toBeLessThanOrEqual(
    (1.01 * total(bytes)) / 1010,
  );
  expect(result.ranges).toBeLessThanOrEqual(4040);
});

it('gives an oversized slot a node to itself and balances the others', () => {
  const [bytes, topology] = [withSlots({ 100: 9e7, 200: 6e7 }, 5000), clusterOf(6)];
  const result = plan(profileOf(bytes), topology);
  const [first, second, ...others] = [...replay(result, topology, bytes).after.values()].sort(
    (a, b) => b - a,
  );
  expect([first, second]).toEqual([9e7, 6e7]);
  expect(others[0]).toBeLessThanOrEqual((1.01 * (SLOTS - 2) * 5000) / 4);
  expect(result.oversizedSlots).toMatchObject([{ slot: 100, node: 'n0' }, { slot: 200 }]);
  expect(result.bounds.heaviest).toEqual({ load: 9e7, lowerBound: 9e7, gap: 0 });
  expect(result.bounds.moved.gap).toBeLessThan(0.02);
});

it('puts two oversized slots on a node whose weight bears them best', () => {
  const { oversizedSlots } = plan(profileOf(withSlots({ 100: 9e7, 9000: 6e7 }, 2000)), clusterOf(8), {
    weights: { n0: 4 },
  });
  expect(oversizedSlots.map(({ node }) => node)).toEqual(['n0', 'n0']);
});

it('deals out slots evenly when there are no keys at all', () => {
  const { nodes } = plan(profileOf(withSlots({})), clusterOf(3), { add: 2, remove: ['n0'] });
  expect(nodes[0].after.slots).toBe(0);
  for (const { after } of nodes.slice(1)) expect(after.slots).toBeGreaterThan(0.8 * 4096);
});
