import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { apply } from '../../src/index.ts';
import { expectRefusal, scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { eventually, lacks, startCluster, startServer } from '../support/servers.ts';
import {
  commandsDuring,
  contents,
  expectOwner,
  expectSameContents,
  mixedKeys,
  ownCluster,
  planFor,
  range,
  tagFor,
  write,
} from './support.ts';

const scratch = scratchFolder();
const execute = { execute: true };
const MIB = 1 << 20;
const READS = /^(?:cluster\|(?:nodes|info|countkeysinslot|getkeysinslot)|config\|get|memory\|usage|info)$/;

/** Leaves the node this much room under its maxmemory, until the test ends. */
async function limit({ client }, room, policy = 'noeviction') {
  const used = Number(/used_memory:(\d+)/.exec(await client.info('memory'))[1]);
  await client.config('SET', 'maxmemory', used + room, 'maxmemory-policy', policy);
}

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
      expect(apply(plan, cluster.url, execute)).rejects.toMatchObject({ code: 'unhealthy' }),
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
    // It reports a failed cluster for its first two seconds, and learns of the other primaries by gossip.
    await added.client.call('CLUSTER', 'MEET', a.host, a.port);
    expect((await apply(plan, added.url)).moves).toMatchObject([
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

describe.for(['system', 'redis-8.8', 'valkey-9.1'])('%s', (build) => {
  describe.skipIf(lacks(build))('a full target', () => {
    let cluster, a, b;
    beforeAll(async () => {
      cluster = await startCluster(build, { primaries: 2 });
      [a, b] = cluster.primaries;
    });
    afterAll(() => cluster?.stop());
    const bulk = (slots) =>
      slots.flatMap((slot) =>
        range(1, 20).map((number) => ['SET', `${tagFor(slot)}${number}`, Buffer.alloc(50_000, number)]),
      );

    test('is refused, though the plan knew no sizes and the target would evict', async () => {
      await write(cluster, bulk(range(0, 7)));
      const plan = await planFor(cluster, [[a, b, 0, 7]]);
      await limit(b, 4 * MIB, 'allkeys-lru');
      await expect(apply(plan, cluster.url, execute)).rejects.toMatchObject({
        code: 'target-full',
        exitCode: 3,
      });
      await expectOwner(cluster, range(0, 7), a);
      await limit(b, 20 * MIB);
      await apply(plan, cluster.url, execute);
      expect(await b.client.dbsize()).toBe(160);
    });

    test('stops the run between two moves', async () => {
      await write(cluster, bulk(range(11, 18)));
      const plan = await planFor(cluster, [
        [a, b, 10, 10],
        [a, b, 11, 18],
      ]);
      await limit(b, 20 * MIB);
      let lowering;
      const onProgress = () => (lowering ??= limit(b, 4 * MIB));
      await expect(apply(plan, cluster.url, { execute: true, onProgress })).rejects.toThrow(
        /lacks memory.*Moved so far: 1 of 9 slots\. The same/,
      );
      await expectOwner(cluster, range(11, 18), a);
    });

    test('counts a huge key that the plan saw and a sample may miss', async () => {
      await write(
        cluster,
        range(1, 500).map((number) => ['SET', `${tagFor(20)}${number}`, 'x']),
      );
      const plan = await planFor(cluster, [[a, b, 20, 20]]);
      Object.assign(plan.moves[0], { keys: 500, memory: 30 * MIB });
      await limit(b, 20 * MIB);
      await expect(apply(plan, cluster.url)).rejects.toMatchObject({ code: 'target-full' });
    });
  });
});

describe.skipIf(lacks('system'))('a key that the target cannot take', () => {
  test('stays on the source with its slot, until the cause is removed', async () => {
    const cluster = await ownCluster('system', { primaries: 2 });
    const [a, b] = cluster.primaries;
    await write(cluster, [...mixedKeys([3]), ['SET', `${tagFor(3)}huge`, randomBytes(2 * MIB)]]);
    const [before, plan] = [await contents(cluster, [3]), await planFor(cluster, [[a, b, 3, 3]])];
    await b.client.config('SET', 'proto-max-bulk-len', MIB);
    await expect(apply(plan, cluster.url, execute)).rejects.toThrow(/proto-max-bulk-len.*Slot 3 may be open/);
    expect(await a.client.strlen(`${tagFor(3)}huge`)).toBe(2 * MIB);
    await b.client.config('SET', 'proto-max-bulk-len', 8 * MIB);
    await apply(plan, cluster.url, execute);
    expectSameContents(await contents(cluster, [3]), before);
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
