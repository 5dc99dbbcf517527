// Small instances against the exact optimum of a mixed-integer program.
import loadHighs from 'highs';
import { expect, it } from 'vitest';
import { plan } from '../../src/index.ts';
import { seededRandom } from '../../src/model/random.ts';
import { clusterOf, profileOf, replay, SLOTS, withSlots } from './support.ts';

const highs = await loadHighs();

function instance(seed) {
  const random = seededRandom(seed);
  const count = 2 + Math.floor(random() * 3);
  const sizes = Object.fromEntries(
    Array.from({ length: 8 + Math.floor(random() * 7) }, () => [
      Math.floor(random() ** 1.5 * SLOTS),
      20 + Math.floor(random() ** 2 * 400),
    ]),
  );
  const items = Object.entries(sizes).map(([slot, size]) => ({
    size,
    home: Math.floor((Number(slot) * count) / SLOTS),
  }));
  const add = seed % 2;
  const weights = Array.from({ length: count + add }, (_, node) => (node === 0 && seed % 3 === 0 ? 2 : 1));
  return { count, add, weights, items, bytes: withSlots(sizes) };
}

/** `x3_1` is 1 if item 3 is on node 1. */
function minimise({ items, weights }, objective, limitOf) {
  const on = (node) => items.map(({ size }, item) => `${size} x${item}_${node}`).join(' + ');
  const choices = items.map((_, item) => weights.map((_, node) => `x${item}_${node}`));
  const rules = [
    ...choices.map((row) => `${row.join(' + ')} = 1`),
    ...weights.map((_, node) => `${on(node)} ${limitOf(node)}`),
  ];
  const program = `Minimize\n goal: ${objective}\nSubject To\n${rules.map((rule, at) => ` r${at}: ${rule}`).join('\n')}\nBinary\n ${choices.flat().join(' ')}\nEnd`;
  const { Status, ObjectiveValue } = highs.solve(program, { mip_rel_gap: 0 });
  expect(Status).toBe('Optimal');
  return Math.round(ObjectiveValue * 100) / 100;
}

it.each(Array.from({ length: 20 }, (_, seed) => seed + 1))('instance %i', (seed) => {
  const small = instance(seed);
  const { count, add, weights, items, bytes } = small;
  const topology = clusterOf(count);
  const result = plan(profileOf(bytes), topology, { add, weights: { n0: weights[0] } });
  const { after, movedLoad } = replay(result, topology, bytes);
  const levels = [...after.values()].map((load, node) => load / weights[node]);
  const meanWeight = weights.reduce((sum, weight) => sum + weight) / weights.length;

  const bestLevel = minimise(small, 'level', (node) => `- ${weights[node]} level <= 0`);
  expect(result.bounds.heaviest.lowerBound / meanWeight).toBeLessThanOrEqual(bestLevel + 0.01);
  expect(Math.max(...levels)).toBeLessThanOrEqual(bestLevel * 1.01);

  // Nodes that hold no oversized slot have to be as light as the heaviest of them is in the plan.
  const holders = result.oversizedSlots.map(({ node }) => [...after.keys()].indexOf(node));
  const level = Math.max(...levels.filter((_, node) => !holders.includes(node)));
  const away = items.flatMap(({ size, home }, item) =>
    weights.flatMap((_, node) => (node === home ? [] : `${size} x${item}_${node}`)),
  );
  const leastMoved = minimise(
    small,
    away.join(' + '),
    (node) => `<= ${Math.max(level, levels[node]) * weights[node]}`,
  );
  expect(result.bounds.moved.lowerBound).toBeLessThanOrEqual(leastMoved);
  expect(movedLoad).toBeLessThanOrEqual(leastMoved * 1.02);
});
