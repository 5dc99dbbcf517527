import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { render } from '../../src/index.ts';
import { expectRefusal, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { expectedHistogram, expectedSlot } from '../support/oracle.ts';
import { analyzer, rowsIn, taggedRows, THREE_NODES, toCsv, total, uniformRows } from './dumps.ts';

const analyzed = analyzer();
const { write } = scratchFolder();
const rows = [...uniformRows(10_000), ...taggedRows('user', 3000), { key: 'leaderboard', bytes: 20_000 }];
const dump = write('keys.csv', toCsv(rows));
const args = ['analyze', dump, '--topology', write('nodes.txt', THREE_NODES)];

describe('slotscope analyze', () => {
  it('opens with the verdict, and names the format, the columns and the culprits', async () => {
    const { status, stdout, stderr } = await slotscope(args);
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    expect(stdout).toMatch(/^10\.0\.0\.2:6379 holds 1\.4\dx its share/);
    for (const part of ['{user}', 'slot 5474', 'leaderboard', 'user:*:profile', 'size as bytes']) {
      expect(stdout.replaceAll(/\s+/g, ' ')).toContain(part);
    }
  });

  it('writes the JSON that scripts depend on', async () => {
    expect(await slotscopeJson([...args, '--top', '1'])).toMatchObject({
      totals: total(rows),
      slots: expectedHistogram(rows),
      nodes: [
        { address: '10.0.0.1:6379', slots: [[0, 5460]], replicas: [], ...total(rowsIn(rows, 0, 5460)) },
        {},
        {},
      ],
      uncovered: [],
      migrating: [],
      topKeys: [{ key: 'leaderboard', slot: expectedSlot('leaderboard'), bytes: 20_000 }],
      topTags: [{ tag: 'user', slot: 5474, keys: 3000, bytes: 300_000 }],
      warnings: [],
    });
  });

  it('writes CSV for each slot or each node', async () => {
    const table = async (...more) =>
      parse((await slotscope([...args, '--format', 'csv', ...more])).stdout, { columns: true });
    const [slots, nodes] = await Promise.all([table(), table('--per', 'node')]);
    expect(slots.map(({ keys }) => Number(keys))).toEqual(expectedHistogram(rows).keys);
    expect(slots[5474]).toMatchObject({ owner_address: '10.0.0.2:6379', hash_tag: 'user' });
    expect(slots[expectedSlot('leaderboard')]).toMatchObject({
      largest_key: 'leaderboard',
      largest_key_bytes: '20000',
    });
    expect(nodes).toMatchObject([
      { slots: '5461', bytes: String(total(rowsIn(rows, 0, 5460)).bytes) },
      {},
      {},
    ]);
  });

  it('reports and then exits 1 above the limit', async () => {
    const [above, within] = await Promise.all(
      ['1.2', '1.6'].map((limit) => slotscope([...args, '--fail-above', limit])),
    );
    expect(within).toMatchObject({ status: 0, stderr: '' });
    expect(above).toMatchObject({ status: 1, stdout: within.stdout });
    expect(above.stderr).toMatch(/10\.0\.0\.2:6379 holds 1\.4\d*x its share, above the limit of 1\.2x/);
  });

  it.each([
    [['--fail-above', '1.2'], /--topology/],
    [['--nodes', '3', '--fail-above', '0.2'], /1 or more/],
    [['--per', 'node', '--format', 'csv'], /--topology/],
    [['--per', 'slot'], /--format csv/],
  ])('refuses %j', (flags, message) => expectRefusal(['analyze', dump, ...flags], message));
});

describe('the terminal report', () => {
  const hostile = ['\x1b[2J\x07', 'two\nlines', 'x'.repeat(5000), '\u202eevil'];
  const hostileRows = hostile.flatMap((name) => [
    { key: name, bytes: 900_000 },
    ...taggedRows(name, 50, 20_000),
  ]);

  it.each([
    ['3 primaries', rows, 3],
    ['30 primaries', rows, 30],
    ['1,000 primaries', rows, 1000],
    ['one primary', rows, 1],
    ['no topology', rows, undefined],
    ['no sizes', 'a\nb\n{c}1\n', 3],
    ['sizes of zero', [{ key: 'a', bytes: 0 }], 3],
    ['no keys', [], 3],
    ['no key that has an owner', [{ key: 'order:02', bytes: 5 }], 'a 0-10\n'],
    ['hostile names', hostileRows, 3],
    ['a very long name at fault', [...rows, { key: hostile[2], bytes: 9e6 }], 3],
    ['a partial dump', rowsIn(rows, 0, 5460), THREE_NODES],
  ])('fits 80 columns and has no holes with %s', async (_, keys, cluster) => {
    const analysis = await analyzed(keys, cluster);
    const [brief, verbose] = await Promise.all(
      [false, true].map((verbose) => render(analysis, { width: 80, verbose })),
    );
    expect(brief.split('\n').length).toBeLessThan(80);
    expect(verbose.split('\n').filter((line) => line.length > 80)).toEqual([]);
    expect(verbose.replaceAll('\n', '')).not.toMatch(/NaN|undefined|null|Infinity|\p{C}/u);
  });
});
