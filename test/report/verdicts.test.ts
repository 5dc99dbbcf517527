// What a verdict or a tile points at must be what matters.
import { beforeAll, expect, test } from 'vitest';
import { analyze, impact, plan, render, scan } from '../../src/index.ts';
import { prose } from '../analysis/dumps.ts';
import { scratchFolder } from '../support/cli.ts';
import { clusterOf, dumpOf, ordinaryRows } from './cluster.ts';

const { write } = scratchFolder();
const toneOf = async (result) =>
  /id="verdict" class="(\w+)"/.exec(await render(result, { format: 'html' }))[1];
let even, skewed;
beforeAll(async () => {
  even = await scan(write('even.csv', dumpOf(ordinaryRows(30_000))));
  skewed = await scan(write('skewed.csv', dumpOf([...ordinaryRows(30_000), ['{01}', 9 << 20]])));
});

test.each([[{ add: 2 }], [{ remove: ['10.0.0.1:6379'] }]])(
  'a plan to %j starts from the share of today',
  (request) => {
    const { heaviest } = analyze(skewed, clusterOf(4)).balance;
    expect(plan(skewed, clusterOf(4), request).imbalance.before).toBeCloseTo(heaviest.ratio, 10);
  },
);

test('a change is not green while a node that it does not touch is over its limit', async () => {
  const change = (maxmemory) => impact(even, clusterOf(3), { moves: ['0-9=10.0.0.1:6379'], maxmemory });
  const [roomy, full] = [change('1gb'), change(['1gb', '10.0.0.2:6379=10mb'])];
  expect([await toneOf(roomy), await toneOf(full)]).toEqual(['good', 'bad']);
  expect(await prose(full)).toMatch(/^[^→]* 10.0.0.2:6379 stays over maxmemory\. .*From \S+even.csv\./);
});

test('a balanced cluster is not green while its data exceeds a recorded limit', async () => {
  const topology = clusterOf(3);
  const limited = (maxmemory) => {
    const sources = [{ ...even.sources[0], node: { id: topology.primaries[2].id, maxmemory } }];
    return analyze({ ...even, sources }, topology);
  };
  expect([await toneOf(limited(1e9)), await toneOf(limited(1e7))]).toEqual(['good', 'bad']);
  expect(await prose(limited(1e7))).toMatch(/^Balanced[^→]*exceeds maxmemory on 10.0.0.2:6379\./);
});

test('the causes say so when they leave heavy primaries out', async () => {
  const analysis = analyze(even, clusterOf(400));
  expect(await prose(analysis)).toContain(
    `Why (the heaviest 20 of ${analysis.balance.heavyCount} heavy primaries)`,
  );
});
