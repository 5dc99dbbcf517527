import { describe, expect, it } from 'vitest';
import { checkBalance } from '../../src/index.ts';
import { analyzer, prose, rowsIn, taggedRows, THREE_NODES, total, uniformRows } from './dumps.ts';

const analyzed = analyzer();
const rows = uniformRows(30_000);
const codes = ({ warnings }) => warnings.map(({ code }) => code);
const id = (digit) => String(digit).repeat(40);
const line = (digit, flags, slots = '') =>
  `${id(digit)} 10.0.0.${digit}:6379@16379 ${flags} - 0 0 ${digit} connected ${slots}\n`;

describe('the fair share', () => {
  it('counts a failed primary that owns slots, and no primary that owns none', async () => {
    const analysis = await analyzed(
      rows,
      line(1, 'myself,master', '0-8191') +
        line(2, 'master,fail', '8192-16383') +
        line(3, 'master') +
        line(4, 'master,fail'),
    );
    expect(analysis.balance).toMatchObject({
      status: 'balanced',
      primaries: 2,
      fairShare: total(rows).bytes / 2,
    });
    expect(analysis.nodes.map(({ ratio }) => ratio && Math.round(ratio))).toEqual([1, 1, null, null]);
    expect(codes(analysis)).toEqual(['failed-primary', 'empty-primary']);
    expect(await prose(analysis)).toContain('1 primary owns no slots');
  });

  it('leaves out keys in uncovered slots, which are shown', async () => {
    const analysis = await analyzed(rows, 'a 0-4999\nb 5000-9999\n');
    const stranded = total(rowsIn(rows, 10_000, 16_383));
    expect(analysis.totals).toMatchObject({ ...total(rows), uncovered: stranded });
    expect(analysis.uncovered).toEqual([[10_000, 16_383]]);
    expect(analysis.balance.fairShare).toBe((total(rows).bytes - stranded.bytes) / 2);
    expect(await prose(analysis)).toMatch(/keys are in slots that no primary owns.* no owner .* 6,384 /);
  });

  it('counts a slot in migration for its owner, and lists it', async () => {
    const analysis = await analyzed(
      rows,
      line(1, 'myself,master', `0-8191 [77->-${id(2)}]`) + line(2, 'master', '8192-16383'),
    );
    expect(analysis.nodes[0]).toMatchObject(total(rowsIn(rows, 0, 8191)));
    expect(await prose(analysis)).toMatch(/Open migrations .* 77 10\.0\.0\.1:6379 10\.0\.0\.2:6379/);
  });
});

describe('a dump of part of the cluster', () => {
  it('is not called skew', async () => {
    const analysis = await analyzed(rowsIn(rows, 0, 10_922), THREE_NODES);
    expect(analysis.balance).toMatchObject({
      status: 'partial-dump',
      missing: ['10.0.0.3:6379'],
      heavyNodes: [],
    });
    expect(codes(analysis)).toEqual(['partial-dump']);
    expect(await prose(analysis)).toMatch(/^The dump probably covers only part of the cluster/);
    expect(() => checkBalance(analysis, 5)).toThrow(/cannot be confirmed/);
  });

  it('is noticed among 1,000 primaries, whether one is missing or all but one', async () => {
    const dense = uniformRows(60_000);
    expect((await analyzed(rowsIn(dense, 16, 16_383), 1000)).balance.missing).toEqual(['node-1']);
    expect((await analyzed(rowsIn(dense, 0, 15), 1000)).balance.missing).toHaveLength(999);
  });

  it('is not suspected where a few hash tags hold all the keys', async () => {
    const { balance, nodes } = await analyzed([...taggedRows('user', 9000), ...taggedRows('01', 9000)], 3);
    expect(nodes.map(({ keys }) => keys)).toEqual([0, 18_000, 0]);
    expect(balance).toMatchObject({
      status: 'skewed',
      heavyNodes: [{ causes: [{ kind: 'hot-tag', slots: 2 }] }],
    });
  });

  it('is not suspected under a filter', async () => {
    expect((await analyzed(rowsIn(rows, 0, 10_922), 3, { match: 'user:*' })).balance.status).toBe('skewed');
  });
});

describe('checkBalance', () => {
  it('passes at the limit and fails above it', async () => {
    const analysis = await analyzed(
      [
        { key: 'user:01', bytes: 300 },
        { key: 'order:02', bytes: 100 },
      ],
      2,
    );
    expect(() => checkBalance(analysis, 1.5)).not.toThrow();
    expect(() => checkBalance(analysis, 1.49)).toThrow(
      'node-1 holds 1.5x its share, above the limit of 1.49x.',
    );
  });

  it('needs a topology', async () => {
    const analysis = await analyzed(rows);
    expect(() => checkBalance(analysis, 1.2)).toThrow(/topology/);
  });
});
