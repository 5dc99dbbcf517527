import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { collect, fetchTopology, saveProfile, scan } from '../../src/index.ts';
import { scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { expectedHistogram } from '../support/oracle.ts';
import { lacks, startCluster, startServer } from '../support/servers.ts';
import { callNow, collectWhile, countedByServers, strings } from './reading.ts';
import { commandsDuring, mixedKeys, ownCluster, range, run, write } from './support.ts';

const scratch = scratchFolder();

async function measuredByServers(nodes) {
  const rows = [];
  for (const { client } of nodes) {
    const keys = await client.keysBuffer('*');
    const [, ...sizes] = await run(client, [
      ['READONLY'],
      ...keys.map((key) => ['MEMORY', 'USAGE', key, 'SAMPLES', 0]),
    ]);
    rows.push(...keys.map((key, at) => ({ key, bytes: sizes[at] })));
  }
  return expectedHistogram(rows).bytes;
}

describe.for([
  ['system', { family: 'redis' }],
  ['redis-8.8', { family: 'redis', version: '8.8.0' }],
  ['valkey-9.1', { family: 'valkey', version: '9.1.0' }],
])('%s', ([build, server]) => {
  describe.skipIf(lacks(build))('a cluster at rest', () => {
    let cluster;
    beforeAll(async () => {
      const config = { maxmemory: '64mb' };
      cluster = await startCluster(build, { primaries: 2, empty: 1, replicas: 1, config });
      const fields = range(1, 900).flatMap((number) => [number, 'v'.repeat(number)]);
      await write(cluster, [
        ...strings(3000),
        ...mixedKeys([0, 8192, 16383]),
        ['SET', '', 'empty name'],
        ['SET', '\ufeffключ', 'after a byte order mark'],
        ['HSET', 'big', ...fields],
      ]);
    });
    afterAll(() => cluster?.stop());

    test("has each slot's COUNTKEYSINSLOT and MEMORY USAGE, read on the replicas", async () => {
      const { profile, summary } = await collect(cluster.replicas[0].url);
      expect([...profile.slots.keys]).toEqual(await countedByServers(cluster));
      expect([...profile.slots.bytes]).toEqual(await measuredByServers(cluster.replicas));
      expect(summary.shards.map(({ replica }) => replica)).toEqual([
        ...cluster.replicas.map(({ address }) => address),
        null,
      ]);
      expect(profile.warnings).toEqual([]);
      expect(profile.topKeys[0]).toMatchObject({ name: 'big', type: 'hash', elements: 900 });
      expect(profile.slots.expiringKeys[8192]).toBe(1);
      expect(profile.expiry.remaining.map(({ keys }) => keys)).toEqual([0, 0, 1, 2, 0, 0]);
    });

    test('can read the primaries instead, one at a time', async () => {
      const { profile, summary } = await collect(cluster.url, { primaries: true, parallel: 1 });
      expect([...profile.slots.bytes]).toEqual(await measuredByServers(cluster.primaries));
      expect(summary.shards.map(({ replica }) => replica)).toEqual([null, null, null]);
    });

    test('records what capacity and plan need', async () => {
      const start = Date.now();
      const { profile, topology } = await collect(cluster.url);
      expect(profile.wholeCluster).toBe(true);
      expect(profile.sources).toMatchObject(
        cluster.primaries.map(({ id }) => ({ server, clusterMode: true, node: { id, maxmemory: 64 << 20 } })),
      );
      const [{ replicationId, takenAt, node }] = profile.sources;
      expect(await cluster.primaries[0].client.info()).toContain(`master_replid:${replicationId}`);
      expect(takenAt).toBeGreaterThanOrEqual(start - 1000);
      expect(node.usedMemory).toBeGreaterThan(profile.sources[0].bytes);
      expect(topology).toEqual(await fetchTopology(cluster.url));
    });

    test('only reads', async () => {
      const commands = await commandsDuring(cluster, () => collect(cluster.url));
      const reads =
        /^(?:cluster\|(?:nodes|countkeysinslot|shards)|client\|no-touch|memory\|usage|info|readonly|scan|type|pttl|[lhx]len|[sz]card)$/;
      expect(commands).toContain('scan');
      expect(commands.filter((name) => !reads.test(name))).toEqual([]);
    });

    test('writes files that analyze reads, and analyze takes the URL too', async () => {
      const out = scratch.path(`${cluster.nodes[0].id}.profile`);
      const { status, stdout, stderr } = await slotscope(['collect', cluster.url, '--out', out]);
      expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
      expect(stdout).toContain('Read 3,015 keys');
      const analysis = await slotscopeJson(['analyze', out]);
      expect(analysis.nodes).toHaveLength(3);
      expect(analysis.slots.keys).toEqual(await countedByServers(cluster));
      expect((await slotscopeJson(['analyze', out, '--topology', cluster.url])).nodes).toEqual(
        analysis.nodes,
      );
    });
  });
});

describe.skipIf(lacks('system'))('a cluster in motion', () => {
  test('counts what is there at the end when keys come and go', async () => {
    const cluster = await ownCluster('system', { primaries: 1 });
    await write(cluster, strings(2000));
    const churn = () => {
      const script =
        "for i = 1, 2000 do redis.call('DEL', 'user:' .. i) redis.call('SET', 'new:' .. i, i) end";
      callNow(cluster.nodes[0], 'EVAL', script, 0);
    };
    const out = scratch.path('churn.profile');
    const { profile } = await collectWhile(cluster.url, churn);
    expect([...profile.slots.keys]).toEqual(await countedByServers(cluster));
    expect(profile.warnings).toMatchObject([{ code: 'keys-changed' }]);
    saveProfile(profile, out);
    expect((await scan(out)).slots.keys).toEqual(profile.slots.keys);
  });

  test('fails when a slot changes hands during the scan', async () => {
    const cluster = await ownCluster('system', { primaries: 2 });
    const [a, b] = cluster.primaries;
    await write(cluster, strings(2000));
    const slot = (await countedByServers(cluster)).indexOf(0);
    const handOver = () => [b, a].forEach((node) => callNow(node, 'CLUSTER', 'SETSLOT', slot, 'NODE', b.id));
    await expect(collectWhile(cluster.url, handOver)).rejects.toMatchObject({ code: 'ownership-changed' });
  });

  test('passes over a replica that is down, but not a primary', async () => {
    const cluster = await ownCluster('system', { primaries: 2, replicas: 1 });
    await write(cluster, strings(4000));
    await cluster.replicas[1].stop();
    const { summary } = await collect(cluster.url);
    expect(summary).toMatchObject({ totals: { keys: 4000 }, warnings: [{ code: 'scanned-primary' }] });

    await expect(
      collectWhile(cluster.url, () => callNow(cluster.primaries[1], 'SHUTDOWN', 'NOSAVE')),
    ).rejects.toMatchObject({
      code: 'unreachable',
    });
    const out = scratch.path('partial.profile');
    const { status, stderr } = await slotscope(['collect', cluster.url, '--out', out]);
    expect(stderr).toContain(cluster.primaries[1].address);
    expect({ status, written: existsSync(out) }).toEqual({ status: 3, written: false });
  });
});

describe.skipIf(lacks('valkey-9.1'))('Valkey with several databases', () => {
  test('counts the keys of each', async () => {
    const { url, nodes } = await ownCluster('valkey-9.1', {
      primaries: 1,
      config: { 'cluster-databases': 4 },
    });
    await run(nodes[0].client, [...mixedKeys([9]), ['SELECT', 2], ...mixedKeys([9, 10])]);
    const { profile } = await collect(url);
    expect([profile.slots.keys[9], profile.slots.keys[10], profile.outsideDatabase0.keys]).toEqual([8, 4, 8]);
  });
});

test.skipIf(lacks('valkey-9.1'))("a topology has Valkey's availability zones", async () => {
  const { url } = await ownCluster('valkey-9.1', { primaries: 1, config: { 'availability-zone': 'east-1' } });
  expect((await collect(url)).topology.primaries).toMatchObject([{ zone: 'east-1' }]);
});

test.skipIf(lacks('redis-8.8'))("a module's type is named", async () => {
  const { url, nodes } = await ownCluster('redis-8.8', { primaries: 1 });
  await nodes[0].client.call('VADD', 'vectors', 'VALUES', 2, 1, 0, 'a');
  expect((await collect(url)).profile.sources).toMatchObject([{ moduleTypes: ['vectorset'] }]);
});

describe.skipIf(lacks('system'))('a standalone server', () => {
  let server;
  beforeAll(async () => {
    server = await startServer('system');
    await run(server.client, [['SELECT', 5], ['SET', 'private:name', 'x'], ['SELECT', 0], ...strings(500)]);
  });
  afterAll(() => server?.stop());

  test('is one primary with every slot and every database', async () => {
    const { profile, topology } = await collect(server.url);
    const keys = ['private:name', ...strings(500).map(([, key]) => key)];
    expect([...profile.slots.keys]).toEqual(expectedHistogram(keys.map((key) => ({ key }))).keys);
    expect(profile.sources).toMatchObject([{ clusterMode: false }]);
    expect(topology.primaries).toMatchObject([{ address: server.address, slots: [[0, 16383]] }]);
  });

  test('is saved without names under --redact', async () => {
    const [out, nodes] = [scratch.path('redacted.profile'), scratch.path('standalone.txt')];
    const summary = await slotscopeJson([
      'collect',
      server.url,
      '-o',
      out,
      '--topology-out',
      nodes,
      '--redact',
    ]);
    expect(summary).toMatchObject({ kind: 'collect', standalone: true, totals: { keys: 501 } });
    expect(readFileSync(out, 'latin1')).not.toMatch(/private|user:/);
    expect((await slotscopeJson(['analyze', out, '--topology', nodes])).nodes).toMatchObject([{ keys: 501 }]);
  });
});
