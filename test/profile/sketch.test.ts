import { expect, test } from 'vitest';
import { encodeProfile, scan } from '../../src/index.ts';
import { estimateShared, mergeSketches } from '../../src/profile/sketch.ts';
import { scratchFolder } from '../support/cli.ts';

const { write } = scratchFolder();
const keyOf = (id) =>
  [`user:${id}`, `{queue}:job:${id}`, `cache:a-rather-long-name-of-a-page:${id}:body`][id % 3];
const keys = (from, to) => Array.from({ length: to - from }, (_, at) => keyOf(from + at));
const sketchOf = async (text) => (await scan(write('keys.txt', text))).sources[0].sketch;
const ofRange = (from, to) => sketchOf(keys(from, to).join('\n'));

test('small inputs are compared exactly', async () => {
  expect(estimateShared(await ofRange(0, 10), await ofRange(7, 900))).toEqual({
    keys: 3,
    share: 0.3,
    sample: 10,
    exact: true,
  });
});

test.each([
  [[0, 100_000], [100_000, 200_000], 0],
  [[0, 100_000], [50_000, 150_000], 0.5],
  [[0, 100_000], [90_000, 200_000], 0.1],
  [[0, 200_000], [0, 10_000], 1],
])('keys %j and %j share %d of the smaller', async (a, b, truth) => {
  const { share, keys: shared, sample } = estimateShared(await ofRange(...a), await ofRange(...b));
  expect(sample).toBeGreaterThan(30);
  expect(Math.abs(share - truth)).toBeLessThanOrEqual(3 * Math.sqrt((truth * (1 - truth)) / sample));
  const smaller = Math.min(a[1] - a[0], b[1] - b[0]);
  expect(Math.abs(shared - truth * smaller)).toBeLessThanOrEqual(0.3 * truth * smaller);
});

test('a sketch is the same for any order, format and split, and once it is saved', async () => {
  const all = keys(0, 20_000);
  const expected = await ofRange(0, 20_000);
  expect(
    await sketchOf(
      `key,bytes\n${all
        .toReversed()
        .map((key) => `${key},1\n`)
        .join('')}`,
    ),
  ).toEqual(expected);
  expect(mergeSketches(await ofRange(0, 500), await ofRange(300, 20_000))).toEqual(expected);
  expect(await sketchOf(encodeProfile(await scan(write('all.txt', all.join('\n')))))).toEqual(expected);
});
