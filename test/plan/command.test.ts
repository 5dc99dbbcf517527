import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { impact, plan, render } from '../../src/index.ts';
import { parsePlan } from '../../src/plan/parse-plan.ts';
import { expectRefusal, fixture, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';
import { clusterOf, commandsOf, profileOf, workload } from './support.ts';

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

describe('the commands in a report', () => {
  const profile = profileOf(workload('uniform'));
  const replicated = (...counts) => {
    const topology = clusterOf(counts.length);
    topology.primaries.forEach((primary, node) => {
      primary.replicas = Array.from({ length: counts[node] }, (_, copy) => ({
        id: `r${node}${copy}`,
        address: `192.0.2.2:7${node}0${copy}`,
        failed: false,
      }));
    });
    return topology;
  };

  it('join a new node, apply the plan, and list the bare ranges', async () => {
    const apply = 'slotscope apply plan.json --cluster redis://192.0.2.1:7000 --join NEW_1_HOST:NEW_1_PORT';
    expect(await commandsOf(impact(profile, clusterOf(2), { moves: ['0-9,20,9000=new-1'] }))).toEqual([
      [apply, `${apply} --undo-out undo.json --execute`],
      ['0-9,20 n0 new-1', '9000 n1 new-1'],
    ]);
  });

  it('give each target as many replicas as its sources have', async () => {
    const result = impact(profile, replicated(2, 1, 0), { moves: ['0,9000=new-1', '9001=n2', '9002=n0'] });
    const [replicas, [check]] = await commandsOf(result);
    expect(replicas.map((line) => line.split(' ').slice(3, 6).join(' '))).toEqual([
      'N2_REPLICA_1_HOST:N2_REPLICA_1_PORT 192.0.2.1:7002 --cluster-slave',
    ]);
    expect(check).toMatch(/--join 'NEW_1_HOST:\w+,NEW_1_REPLICA_1_HOST:\w+,NEW_1_REPLICA_2_HOST:\w+'$/);
    expect(await render(result, { format: 'text' })).toMatch(
      /Add replicas to new-1 and 192.0.2.1:7002 first/,
    );
  });

  it("pass a node's name to the shell as text", async () => {
    const id = "it's $(echo ran) `echo ran`; echo ran";
    const to = clusterOf(3);
    Object.assign(to.primaries[2], { id, address: '$(echo ran):7002' });
    const lines = (await commandsOf(impact(profile, replicated(1, 1), { to }))).flat();
    const script = `redis_cli() { :; }; ${lines.map((line) => `printf '%s\\n' ${line.replace('$(redis-cli', '$(redis_cli')}`).join('\n')}`;
    const words = execFileSync('sh', ['-c', script], { encoding: 'utf8' }).split('\n');
    const named = words.filter((word) => word.includes('ran'));
    expect(named.map((word) => word.split('=')[0])).toEqual([id]);
  });
});

describe('the stored plan', () => {
  const version1 = readFileSync(fixture('plan/version-1.json'), 'utf8');

  // Both files were written by release 0.1.0.
  it.each(['version-1.json', 'version-1-impact.json'])('opens whole from %s', async (name) => {
    const text = readFileSync(fixture(`plan/${name}`), 'utf8');
    const { format, version, nodes, moves } = JSON.parse(text);
    const stored = nodes.map(({ id, address, added, slots, maxmemory }) => ({
      id,
      address,
      added,
      slots,
      maxmemory,
    }));
    expect(await parsePlan(text, name)).toMatchObject({ format, version, nodes: stored, moves });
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
    ['a later version', (stored) => (stored.version = 2), /Upgrade slotscope/],
    ['no format', (stored) => delete stored.format, /not a plan/],
    ['a slot out of range', (stored) => (stored.moves[0].slots = [[9, 16384]]), /moves\.0\.slots\.0\.1/],
    ['a repeated move', (stored) => stored.moves.push(stored.moves[0]), /does not own it/],
    ['an unlisted target', (stored) => (stored.moves[0].to = 'nobody'), /does not list/],
    ['a slot owned twice', (stored) => stored.nodes[1].slots.push([0, 0]), /slot 0 has two owners/],
  ])('is refused with %s', async (_, damage, message) => {
    const stored = JSON.parse(version1);
    damage(stored);
    await expect(parsePlan(JSON.stringify(stored), 'plan.json')).rejects.toThrow(message);
  });

  it('is refused when cut short', async () => {
    await expect(parsePlan(version1.slice(0, 500), 'plan.json')).rejects.toThrow(/^plan\.json: .*cut short/);
  });
});
