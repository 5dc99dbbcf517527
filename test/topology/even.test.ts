import { expect, test } from 'vitest';
import { evenTopology, formatTopology, InputError, parseTopology } from '../../src/index.ts';

const ends = (count) => evenTopology(count).primaries.map(({ slots }) => slots[0][1]);

test('splits as redis-cli does', () => {
  expect(ends(3)).toEqual([5460, 10922, 16383]);
  expect(ends(5)).toEqual([3276, 6553, 9829, 13106, 16383]);
});

test.each([1, 2, 1000, 10923, 16384])('%i primaries each own some slots, and together all', (count) => {
  const topology = evenTopology(count);
  const ranges = topology.primaries.flatMap(({ slots }) => slots);
  expect(ranges).toHaveLength(count);
  expect(ranges.every(([from, to], at) => from === (ranges[at - 1]?.[1] ?? -1) + 1 && to >= from)).toBe(true);
  expect(ranges.at(-1)[1]).toBe(16383);
  expect(parseTopology(formatTopology(topology))).toEqual(topology);
});

test.each([0, 16385, 2.5, NaN])('refuses %d primaries', (count) => {
  expect(() => evenTopology(count)).toThrow(InputError);
});
