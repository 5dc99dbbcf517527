import { describe, expect, onTestFinished, test } from 'vitest';
import { collect } from '../../src/index.ts';
import { requireRoom } from '../../src/live/collect/snapshot.ts';
import { expectRefusal, slotscope, slotscopeJson } from '../support/cli.ts';
import { eventually, lacks, startServer } from '../support/servers.ts';
import { callNow, collectWhile, countedByServers, strings } from './reading.ts';
import { faultyLink, ownCluster, range, run, tagFor, write } from './support.ts';

const WAYS = [{}, { via: 'snapshot' }, { quick: true }];
const inSlot = (slot, from, to) => range(from, to).map((number) => `${tagFor(slot)}${number}`);

describe.for(['redis-7.2', 'redis-8.8', 'valkey-9.1'])('%s', (build) => {
  test.skipIf(lacks(build))('a slot in migration is counted, unless its keys move meanwhile', async () => {
    const cluster = await ownCluster(build, { primaries: 2, replicas: 1 });
    const [a, b] = cluster.primaries;
    await write(cluster, [...strings(500), ...inSlot(7, 1, 30).map((key) => ['RPUSH', key, 'x'])]);
    await b.client.call('CLUSTER', 'SETSLOT', 7, 'IMPORTING', a.id);
    await a.client.call('CLUSTER', 'SETSLOT', 7, 'MIGRATING', b.id);
    const migrate = (from, to) =>
      callNow(a, 'MIGRATE', b.host, b.port, '', 0, 9000, 'KEYS', ...inSlot(7, from, to));
    expect(migrate(1, 10)).toBe('OK');
    const expected = await countedByServers(cluster);
    for (const way of WAYS) {
      const { profile, topology } = await collect(cluster.replicas[0].url, way);
      expect([...profile.slots.keys]).toEqual(expected);
      expect(profile.byType.list.keys).toBe(30);
      expect(profile.sources.map(({ node }) => node.strays)).toEqual([undefined, undefined]);
      expect(topology.migrating).toEqual([{ slot: 7, from: a.id, to: b.id }]);
    }
    await expectRefusal(['plan', cluster.url], /open for migration/);
    await expect(collectWhile(cluster.url, () => migrate(11, 20))).rejects.toMatchObject({
      code: 'slot-migrating',
    });
  });
});

describe.skipIf(lacks('redis-7.4'))('redis-7.4', () => {
  test('keys that an abandoned migration left behind weigh on their node', async () => {
    const cluster = await ownCluster('redis-7.4', { primaries: 2 });
    const [a, b] = cluster.primaries;
    await write(cluster, strings(500));
    await b.client.call('CLUSTER', 'SETSLOT', 7, 'IMPORTING', a.id);
    await run(
      b.client,
      inSlot(7, 1, 20).flatMap((key) => [['ASKING'], ['SET', key, 'x']]),
    );
    await b.client.call('CLUSTER', 'SETSLOT', 7, 'STABLE');
    for (const via of ['scan', 'snapshot']) {
      const { nodes, strays } = await slotscopeJson(['analyze', cluster.url, '--via', via]);
      expect(strays).toMatchObject([{ keys: 20 }]);
      expect(nodes.find(({ id }) => id === b.id).keys).toBe(await b.client.dbsize());
    }
  });

  test.for(['scan', 'snapshot'])('a failover during a %s gives no result', async (via) => {
    const cluster = await ownCluster('redis-7.4', { primaries: 1, replicas: 1 });
    await write(cluster, strings(2000));
    const failOver = () => {
      callNow(cluster.replicas[0], 'CLUSTER', 'FAILOVER', 'TAKEOVER');
      while (!callNow(cluster.primaries[0], 'ROLE').startsWith('slave'));
    };
    await expect(collectWhile(cluster.url, failOver, { via })).rejects.toMatchObject({
      exitCode: 3,
      message: expect.stringMatching(/role of .* changed|fell out of sync|was lost|LOADING/),
    });
  });

  test('a snapshot that is cut short or refused gives no result', async () => {
    const { client, url, stop, ...server } = await startServer('redis-7.4', {
      config: { 'enable-debug-command': 'yes', rdbcompression: 'no' },
    });
    onTestFinished(stop);
    // More than the buffers between us can hold.
    await client.call('DEBUG', 'POPULATE', 6000, 'key', 10_000);
    const cut = () => callNow(server, 'CLIENT', 'KILL', 'TYPE', 'replica');
    await expect(collectWhile(url, cut, { via: 'snapshot' })).rejects.toThrow(
      /lost before its snapshot was complete/,
    );
    await client.call('ACL', 'SETUSER', 'default', '-sync');
    const { status, stdout, stderr } = await slotscope(['analyze', url, '--via', 'snapshot']);
    expect({ status, stdout }).toEqual({ status: 3, stdout: '' });
    expect(stderr).toContain('forbids SYNC. Grant +sync');
  });

  test('--map leads to a node that announces another address, and to no other', async () => {
    const cluster = await ownCluster('redis-7.4', { primaries: 2 });
    const [a, b] = cluster.primaries;
    await write(cluster, strings(500));
    // A port that is ours, and hangs up on everyone.
    const announced = new URL(await faultyLink(b, () => true));
    await b.client.config('SET', 'cluster-announce-port', announced.port);
    await eventually(async () => expect(await a.client.call('CLUSTER', 'NODES')).toContain(announced.host));

    const { status, stderr } = await slotscope(['analyze', cluster.url]);
    expect(status).toBe(3);
    expect(stderr).toMatch(new RegExp(`which the cluster announces.*--map ${announced.host}=HOST:PORT`));
    const { totals } = await slotscopeJson([
      'analyze',
      cluster.url,
      '--map',
      `${announced.host}=${b.address}`,
    ]);
    expect(totals.keys).toBe(500);
    await expect(collect(cluster.url, { map: [`${announced.host}=${a.address}`] })).rejects.toThrow(
      `is not node ${b.id}, but ${a.id}`,
    );
    for (const map of [['a:1'], ['a:1=b:99999'], ['a=b=c'], ['a:1=b:1', 'a:1=b:2']])
      await expect(collect(cluster.url, { map })).rejects.toMatchObject({ code: 'bad-option' });
  });
});

test('a fork needs room beside all the nodes of its host', () => {
  const node = { total_system_memory: String(16 * 2 ** 30), used_memory_rss: String(7.5 * 2 ** 30) };
  expect(() => requireRoom('node', node, [])).not.toThrow();
  expect(() => requireRoom('node', node, [node])).toThrow(/already hold 15.0 GiB of 16.0 GiB/);
});
