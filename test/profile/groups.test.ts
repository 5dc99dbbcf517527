import { describe, expect, test } from 'vitest';
import { analyze, evenTopology, load, scan } from '../../src/index.ts';
import { expectRefusal, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { plainCount, randomTools, reported, tenantKeyspace, toCsv } from './keyspace.ts';

const { write, path } = scratchFolder();
const topology = evenTopology(7);

/** The group of a key by regular expressions, in which each star is lazy. */
function groupOf(patterns) {
  const expressions = patterns.map(
    (glob) => new RegExp(`^${glob.replaceAll('?', '.').replaceAll('*', '.*?').replaceAll(/[{}]/g, '\\$&')}$`),
  );
  return ({ key }) => {
    const index = expressions.findIndex((expression) => expression.test(key));
    return index < 0 ? '(other)' : (expressions[index].exec(key)[1] ?? patterns[index]);
  };
}

describe('groups equal a plain count', () => {
  const rows = tenantKeyspace(1, 40_000);
  const file = write('tenants.csv', toCsv(rows));
  const patterns = ['tenant:(*):*', '{(*)}:*', 'bull:*'];
  const expected = plainCount(rows, groupOf(patterns), topology);
  const flags = patterns.flatMap((pattern) => ['--group', pattern]);

  test('from a dump', async () => {
    const { groups } = await slotscopeJson(['analyze', file, '--nodes', '7', ...flags]);
    expect(reported(groups)).toEqual(expected);
    expect(groups.map(({ bytes }) => bytes)).toEqual(groups.map(({ bytes }) => bytes).sort((a, b) => b - a));
  });

  test('from a profile that was saved without a topology, which refuses other patterns', async () => {
    await slotscope(['profile', file, '--out', path('tenants.profile'), ...flags]);
    expect(
      reported((await slotscopeJson(['analyze', path('tenants.profile'), '--nodes', '7'])).groups),
    ).toEqual(expected);
    await expectRefusal(['analyze', path('tenants.profile'), '--group', 'a(*)'], /--group needs a scan/);
  });

  test('for random patterns', async () => {
    const { below, text } = randomTools(2);
    const short = [...new Set(Array.from({ length: 400 }, () => `a${text('ab:', below(7))}`))].map((key) => ({
      key,
      type: 'set',
      bytes: 9,
    }));
    const small = write('short.csv', toCsv(short));
    for (let round = 0; round < 120; round++) {
      const groups = [0, 1].map(
        () => text('ab:?**', below(4)) + (below(5) ? '(*)' : 'a') + text('ab:?**', below(4)),
      );
      const { profile } = await load(small, { groups, nodes: 7, byNode: true });
      expect(reported(analyze(profile, topology).groups), String(groups)).toEqual(
        plainCount(short, groupOf(groups), topology),
      );
    }
  });
});

test('there may be 65,536 groups and no more, in one input or in several', async () => {
  const list = (name, from, to) =>
    write(name, `other\n${Array.from({ length: to - from }, (_, id) => `t:${from + id}:x\n`).join('')}`);
  const options = { groups: ['t:(*):*'] };
  const most = list('most.txt', 0, 65_536);
  expect(analyze(await scan(most, options)).groups).toHaveLength(65_537);
  await expect(scan(list('more.txt', 0, 65_537), options)).rejects.toThrow(/more than 65,536 groups/);
  await expect(scan([most, list('one.txt', 70_000, 70_001)], options)).rejects.toThrow(
    /more than 65,536 groups/,
  );
});

test.each([
  ['(*):(*)', /at most one \(\*\)/],
  ['', /--group takes a glob/],
  ['long:(*)', /over 1,024 bytes/],
])('the pattern %j is refused', async (pattern, message) => {
  await expect(scan(write('long.txt', `long:${'x'.repeat(2000)}\n`), { groups: [pattern] })).rejects.toThrow(
    message,
  );
});
