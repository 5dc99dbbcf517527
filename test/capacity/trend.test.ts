import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { chooseShape, fitCurve, otherCurves, stepSize } from '../../src/capacity/trend.ts';
import { seededRandom } from '../../src/model/random.ts';

const monthly = (...values) => ({
  days: values.map((_, index) => 30 * (index + 1 - values.length)),
  values: values.map((value) => value * 1e6),
});

it.each([
  ['steady growth', [100, 120, 140, 160, 180], 'linear', undefined],
  ['steady growth with noise', [100, 121, 139, 162, 180], 'linear', undefined],
  ['compounding', [100, 110, 121, 133.1, 146.4], 'compound', undefined],
  ['slow compounding', [100, 102, 104.04, 106.12, 108.24], 'compound', undefined],
  ['fast compounding', [100, 200, 400, 800, 1600], 'compound', undefined],
  ['three dates, which cannot show compounding', [100, 150, 225], 'linear', undefined],
  ['a bulk load', [100, 110, 220, 230, 240], 'linear', 1],
  ['a bulk load just now', [100, 110, 120, 130, 240], 'linear', 3],
  ['a purge', [300, 310, 320, 130, 140], 'linear', 2],
  ['no change', [100, 100, 100, 100], 'linear', undefined],
  ['growth from nothing', [0, 10, 20, 30], 'linear', undefined],
])('reads %s', (_, values, model, step) => {
  expect(chooseShape(monthly(...values))).toEqual({ model, step });
});

it('leaves a step out of the rate', () => {
  const series = monthly(100, 110, 220, 230, 240);
  const shape = chooseShape(series);
  expect(fitCurve(series, shape).rate).toBeCloseTo(1e7 / 30);
  expect(stepSize(series, { ...shape, step: 1 })).toBeCloseTo(1e8);
});

it('takes a jump of one day for a step, and one long interval among short ones for none', () => {
  expect(chooseShape({ days: [-31, -1, 0], values: [100e6, 103e6, 160e6] }).step).toBe(1);
  expect(
    chooseShape({ days: [-183, -3, -2, -1, 0], values: [1e8, 2e8, 2e8, 2e8, 2e8] }).step,
  ).toBeUndefined();
});

it('gives the least-squares slope for any dates', async () => {
  const point = fc.tuple(fc.integer({ min: 1, max: 90 }), fc.integer({ min: 0, max: 1e6 }));
  const property = fc.property(fc.array(point, { minLength: 2, maxLength: 9 }), (points) => {
    let day = 0;
    const [days, values] = [points.map(([gap]) => (day += gap)), points.map(([, value]) => value)];
    const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);
    const ones = days.map(() => 1);
    const n = days.length;
    const slope =
      (n * dot(days, values) - dot(days, ones) * dot(values, ones)) /
      (n * dot(days, days) - dot(days, ones) ** 2);
    expect(fitCurve({ days, values }, { model: 'linear' }).rate).toBeCloseTo(slope, 4);
  });
  await fc.assert(property, { seed: 1 });
});

it('seldom takes noisy steady growth for compounding, and mostly has the true rate in its range', () => {
  const random = seededRandom(1);
  let [compound, covered] = [0, 0];
  for (let run = 0; run < 1000; run++) {
    let size = 100;
    const series = monthly(...Array.from({ length: 5 }, () => (size += 10 + 6 * (random() - 0.5))));
    if (chooseShape(series).model === 'compound') compound++;
    const [low, high] = otherCurves(series, { model: 'linear' }, true).map(({ rate }) => rate * 30);
    if (low <= 1e7 && 1e7 <= high) covered++;
  }
  expect(compound).toBeLessThan(100);
  expect(covered).toBeGreaterThan(850);
});
