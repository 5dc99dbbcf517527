import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { impact, plan, render } from '../../src/index.ts';
import { parsePlan } from '../../src/plan/parse-plan.ts';
import { expectRefusal, fixture, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';
import { clusterOf, profileOf, workload } from './support.ts';

const { path, write } = scratchFolder();
const rows = Array.from({ length: 6000 }, (_, row) => `${row % 3 ? 'user' : '{acme}'}:${row},${2000 + row}`);
const dump = write('keys.csv', `key,size\n${rows.join('\n')}\n`);
const nodes = fixture('plan/rebalance/01-add-one/before.nodes.txt');

it('plans, names the oversized tag, and writes a topology that needs no further plan', async () => {
  const after = path('after.txt');
  const { status, stdout } = await slotscope([
    'plan',
    dump,
    '--topology',
    nodes,
    '--add',
    '1',
    '--topology-out',
    after,
  ]);
  expect(status).toBe(0);
  expect(stdout).toContain(`Slot ${expectedSlot('acme')} (hash tag {acme})`);
  expect(stdout).toMatch(/Lower bound[^]*redis-cli/);
  expect((await slotscopeJson(['plan', dump, '--topology', after])).moves).toEqual([]);
  const priced = await slotscopeJson(['impact', dump, '--topology', nodes, '--to', after]);
  expect(stdout).toContain(`Move ${priced.moved.slots.toLocaleString('en')} slots`);
});

it('balances by saved slot statistics', async () => {
  const entries = Array.from(
    { length: 16384 },
    (_, slot) =>
      `${slot}\nkey-count\n1\ncpu-usec\n${slot < 4000 ? 90 : 10}\nnetwork-bytes-in\n1\nnetwork-bytes-out\n1\n`,
  );
  const files = [
    write('a.txt', entries.slice(0, 8000).join('')),
    write('b.txt', entries.slice(8000).join('')),
  ];
  const result = await slotscopeJson(['plan', dump, '--nodes', '3', '--by', 'cpu', '--slot-stats', ...files]);
  expect(result.nodes[0].before.load).toBe(4000 * 90 + 1461 * 10);
  expect(result.imbalance.after).toBeLessThanOrEqual(1.01);
});

it('exits 1 and writes nothing when no plan fits', async () => {
  const { status, stdout, stderr } = await slotscope(['plan', dump, '--nodes', '2', '--maxmemory', '15mb']);
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr).toMatch(/3 primaries would fit/);
});

it('forecasts the command after --, and keeps its password out', async () => {
  const command = 'redis-cli -a hunter2 --cluster rebalance 127.0.0.1:7110 --cluster-use-empty-masters';
  const { stdout, stderr } = await slotscope([
    'impact',
    dump,
    '--topology',
    nodes,
    '-f',
    'markdown',
    '--',
    ...command.split(' '),
  ]);
  expect(stdout).toContain('redis-cli rebalance would move 4,096 slots');
  expect(stdout + stderr).not.toContain('hunter2');
  await expectRefusal(['plan', dump, '--nodes', '3', '--weight', 'node-1=heavy'], /Write it like/);
});

it("keeps a node's name out of the commands unless it is plainly an address", async () => {
  const topology = clusterOf(2);
  Object.assign(topology.primaries[1], { id: 'b\n$(reboot)', address: '`reboot`;x:7001' });
  const markdown = await render(impact(profileOf(workload('uniform')), topology, { moves: ['0-9=b'] }), {
    format: 'markdown',
  });
  const commands = markdown.slice(markdown.indexOf('## Commands'));
  expect(commands).toContain('-h "$SERVER_2_HOST" -p "$SERVER_2_PORT" CLUSTER MIGRATION IMPORT 0 9');
  expect(commands.replace(/# [\w?]*$/gm, '')).not.toContain('reboot');
});

describe('the stored plan', () => {
  const version1 = readFileSync(fixture('plan/version-1.json'), 'utf8');

  it('opens as version 1 wrote it', async () => {
    const { nodes, moves } = await parsePlan(version1, 'plan.json');
    expect(nodes.map(({ id, added }) => [id, added])).toEqual([
      ['node-1', false],
      ['node-2', false],
      ['node-3', false],
      ['new-1', true],
    ]);
    expect(moves).toEqual(JSON.parse(version1).moves);
  });

  it('opens as it is written today, from a plan or an impact', async () => {
    const profile = profileOf(workload('slope'));
    for (const result of [
      plan(profile, clusterOf(3), { add: 1 }),
      impact(profile, clusterOf(3), { moves: ['0-5=n2'] }),
    ]) {
      const saved = `\uFEFF${(await render(result, { format: 'json' })).replaceAll('\n', '\r\n')}`;
      expect((await parsePlan(saved, 'plan.json')).moves).toEqual(result.moves);
    }
  });

  it.each([
    [(stored) => (stored.version = 2), /Upgrade slotscope/],
    [(stored) => delete stored.format, /not a plan/],
    [(stored) => (stored.moves[0].slots = [[9, 16384]]), /moves\.0\.slots\.0\.1/],
    [(stored) => stored.moves.push(stored.moves[0]), /does not own it/],
    [(stored) => (stored.moves[0].to = 'nobody'), /does not list/],
    [(stored) => stored.nodes[1].slots.push([0, 0]), /slot 0 has two owners/],
  ])('is refused when damaged (%#)', async (damage, message) => {
    const stored = JSON.parse(version1);
    damage(stored);
    await expect(parsePlan(JSON.stringify(stored), 'plan.json')).rejects.toThrow(message);
  });

  it('is refused when cut short', async () => {
    await expect(parsePlan(version1.slice(0, 500), 'plan.json')).rejects.toThrow(/^plan\.json: .*cut short/);
  });
});
