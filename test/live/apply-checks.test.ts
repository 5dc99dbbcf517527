import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { apply } from '../../src/index.ts';
import { expectRefusal, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { eventually, lacks, startCluster, startServer } from '../support/servers.ts';
import { commandsDuring, mixedKeys, ownCluster, planFor, range, write } from './support.ts';

const scratch = scratchFolder();
const execute = { execute: true };
const READS =
  /^(?:cluster\|(?:nodes|info|countkeysinslot|getkeysinslot)|client\|(?:list|setname)|config\|get|function\|list|memory\|usage|info|multi|discard)$/;

describe.skipIf(lacks('system'))('before the first change', () => {
  let cluster, a, b, c, d;
  beforeAll(async () => {
    cluster = await startCluster('system', { primaries: 2, empty: 2 });
    [a, b, c, d] = cluster.primaries;
    await write(cluster, mixedKeys(range(0, 9)));
  });
  afterAll(() => cluster?.stop());

  async function expectUntouched(plan, code, options = {}) {
    const commands = await commandsDuring(cluster, () =>
      expect(apply(plan, cluster.url, { execute: true, ...options })).rejects.toMatchObject({ code }),
    );
    expect(commands.filter((name) => !READS.test(name))).toEqual([]);
  }

  test('a dry run only reads, and says what it would do', async () => {
    const plan = await planFor(cluster, [[a, 'new-1', 0, 9]], { without: [c] });
    const path = scratch.write('dry.json', `\ufeff${JSON.stringify(plan)}\r\n`);
    const commands = await commandsDuring(cluster, async () => {
      const { status, stdout } = await slotscope(['apply', path, '--cluster', cluster.url]);
      expect(status).toBe(0);
      expect(stdout).toMatch(/would move 10 slots \(40 keys[^]*--execute/);
      expect(stdout).toContain(`${c.address} (new-1)`);
    });
    expect(commands.filter((name) => !READS.test(name))).toEqual([]);
  });

  test('a plan made for other ownership is stale', async () => {
    const plan = await planFor(cluster, [[a, b, 0, 9]]);
    [plan.nodes[0].slots, plan.nodes[1].slots] = [[[0, 8190]], [[8191, 16383]]];
    await expectUntouched(plan, 'stale-plan');
    const { status, stdout, stderr } = await slotscope(['apply', '-', '--cluster', cluster.url], {
      input: JSON.stringify(plan),
    });
    expect({ status, stdout }).toEqual({ status: 3, stdout: '' });
    expect(stderr).toMatch(/slot 8191 is on .* plan again\. This run has moved nothing/);
  });

  test('a plan for a node that has left is stale', async () => {
    const plan = await planFor(cluster, [[a, c, 0, 9]]);
    await expectUntouched(JSON.parse(JSON.stringify(plan).replaceAll(c.id, 'f'.repeat(40))), 'stale-plan');
  });

  test("someone else's migration is left alone", async () => {
    await c.client.call('CLUSTER', 'SETSLOT', 5, 'IMPORTING', a.id);
    onTestFinished(() => c.client.call('CLUSTER', 'SETSLOT', 5, 'STABLE'));
    await expectUntouched(await planFor(cluster, [[a, b, 0, 9]]), 'foreign-migration');
  });

  test('new nodes are never guessed', async () => {
    const plan = await planFor(cluster, [[a, 'new-1', 0, 9]], { without: [c, d] });
    await expectUntouched(plan, 'unmatched-nodes');
    await expectUntouched(await planFor(cluster, [[a, 'new-1', 0, 9]]), 'unmatched-nodes');
    await expectUntouched(plan, 'node-in-use', { nodes: { 'new-1': b.address } });
    await expectUntouched(plan, 'unknown-node', { nodes: { 'new-2': d.address } });
    expect((await apply(plan, cluster.url, { nodes: { 'new-1': d.id.slice(0, 12) } })).moves[0].to.id).toBe(
      d.id,
    );
  });

  test('a node that the plan adds by its real id is that node', async () => {
    const plan = await planFor(cluster, [[a, d.id, 0, 9]], { without: [c, d] });
    for (const nodes of [{}, { [d.id]: d.address }])
      expect((await apply(plan, cluster.url, { nodes })).moves[0].to.address).toBe(d.address);
  });

  test('a node may not be emptied before it receives slots', async () => {
    await expectUntouched(
      await planFor(cluster, [
        [a, c, 0, 8191],
        [b, a, 9000, 9001],
      ]),
      'emptied-target',
    );
  });

  test('atomic migration cannot be had from an old server', async () => {
    await expectUntouched(await planFor(cluster, [[a, b, 0, 9]]), 'no-atomic-migration', {
      method: 'atomic',
    });
  });

  test('bad input exits 2', async () => {
    await expectRefusal(['apply', scratch.write('other.json', '{}'), '--cluster', cluster.url], /not a plan/);
    await expectRefusal(['apply', scratch.path('absent.json'), '--cluster', cluster.url], /no such file/);
    const server = await startServer('system');
    onTestFinished(server.stop);
    const path = scratch.write('good.json', JSON.stringify(await planFor(cluster, [])));
    await expectRefusal(['apply', path, '--cluster', server.url], /standalone/);
  });
});

describe.skipIf(lacks('system'))('an unhealthy cluster', () => {
  test('is refused', async () => {
    const cluster = await ownCluster('system', { primaries: 3 });
    const [a, b, c] = cluster.primaries;
    const plan = await planFor(cluster, [[a, b, 0, 9]]);
    await c.stop();
    await expect(apply(plan, cluster.url, execute)).rejects.toMatchObject({ code: 'unreachable' });
    for (const { client } of [a, b]) await client.config('SET', 'cluster-node-timeout', 200);
    await eventually(() =>
      expect(apply(plan, cluster.url, { execute: true, timeout: 1 })).rejects.toMatchObject({
        code: 'unhealthy',
      }),
    );
  });
});

describe.skipIf(lacks('system'))('a node that has only just been added', () => {
  async function newcomer() {
    const server = await startServer('system', { config: { 'cluster-enabled': 'yes' } });
    onTestFinished(server.stop);
    return { ...server, id: await server.client.call('CLUSTER', 'MYID') };
  }

  test('is waited for, also as the node that apply is pointed at', async () => {
    const cluster = await ownCluster('system', { primaries: 4 });
    const [a] = cluster.primaries;
    const plan = await planFor(cluster, [[a, 'new-1', 0, 9]]);
    const added = await newcomer();
    // It reports a failed cluster until it has learnt of the other primaries, by gossip.
    await added.client.call('CLUSTER', 'MEET', a.host, a.port);
    expect((await apply(plan, added.url, { timeout: 100 })).moves).toMatchObject([
      { to: { id: added.id }, remaining: [[0, 9]] },
    ]);
  });

  test('is waited for only until the timeout or an interruption', async () => {
    const cluster = await ownCluster('system', { primaries: 1 });
    const plan = await planFor(cluster, [[cluster.primaries[0], 'new-1', 0, 9]]);
    const { url } = await newcomer();
    await expect(apply(plan, url, { timeout: 2 })).rejects.toMatchObject({ code: 'unhealthy' });
    await expect(apply(plan, url, { signal: AbortSignal.abort() })).rejects.toMatchObject({
      code: 'interrupted',
    });
  });
});

describe.skipIf(lacks('system'))('from collect to a finished reshard', () => {
  test('the cluster ends as the plan said', async () => {
    const cluster = await ownCluster('system', { primaries: 2 });
    await write(cluster, mixedKeys(range(0, 39)));
    const [profile, nodes, plan] = ['keys.profile', 'nodes.txt', 'plan.json'].map(scratch.path);
    await slotscopeJson(['collect', cluster.url, '--out', profile, '--topology-out', nodes]);
    const planned = await slotscopeJson(['plan', profile, '--topology', nodes, '--by', 'keys']);
    writeFileSync(plan, JSON.stringify(planned));
    const applied = await slotscopeJson(['apply', plan, '--cluster', cluster.url, '--execute']);
    expect(applied).toMatchObject({
      kind: 'apply',
      emptied: [],
      executed: true,
      verifiedNodes: 2,
      moves: [{ keys: planned.moved.keys }],
    });
    expect(await Promise.all(cluster.nodes.map(({ client }) => client.dbsize()))).toEqual([80, 80]);
  });
});
