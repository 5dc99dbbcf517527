// Growing, shrinking and undoing with slotscope alone, on real clusters.
import { readFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { apply, fetchTopology, formatTopology, impact, readPlan, scan } from '../../src/index.ts';
import { scratchFolder, slotscope } from '../support/cli.ts';
import { eventually, lacks, startServer } from '../support/servers.ts';
import {
  commandsDuring,
  contents,
  expectSameContents,
  faultyLink,
  mixedKeys,
  ownCluster,
  ownersSeenBy,
  planFor,
  range,
  startWriter,
  tagFor,
  write,
} from './support.ts';

const scratch = scratchFolder();
const SLOTS = range(0, 127).map((index) => index * 128 + 5);
const LIBRARY =
  "#!lua name=shop\nredis.register_function('peek', function(keys) return redis.call('GET', keys[1]) end)";
const keysFile = scratch.write(
  'keys.csv',
  `key,bytes\n${range(1, 20_000)
    .map((id) => `k:${id},100\n`)
    .join('')}`,
);

async function spare(build, { config = {}, ...options } = {}) {
  const server = await startServer(build, { ...options, config: { 'cluster-enabled': 'yes', ...config } });
  onTestFinished(server.stop);
  return server;
}
const spares = (build, count, options?) => Promise.all(range(1, count).map(() => spare(build, options)));
const idOf = ({ client }) => client.call('CLUSTER', 'MYID');
const listedBy = async ({ client }) => (await client.call('CLUSTER', 'NODES')).trim().split('\n');
const addresses = (nodes) => nodes.map(({ address }) => address);

/** The nodes that are in the cluster now, with their present ids. */
async function membersAmong(servers) {
  const listed = await Promise.all(servers.map(listedBy));
  const nodes = servers.filter((_, index) => listed[index].length > 1);
  return { nodes: await Promise.all(nodes.map(async (node) => ({ ...node, id: await idOf(node) }))) };
}

describe.each(['redis-7.2', 'redis-8.8', 'valkey-9.1'] as const)('%s', (build) => {
  it.skipIf(lacks(build))(
    'goes from 3 to 5 to 4 primaries and back under a checking client',
    async () => {
      const cluster = await ownCluster(build, { replicas: 1 });
      const fresh = await spares(build, 4);
      const servers = [...cluster.nodes, ...fresh];
      for (const { client } of cluster.primaries) await client.call('FUNCTION', 'LOAD', LIBRARY);
      await write(cluster, mixedKeys(SLOTS));
      const [before, firstOwners] = [await contents(cluster, SLOTS), await ownersSeenBy(cluster.nodes[0])];
      const verify = await startWriter(
        cluster,
        SLOTS.map((slot) => slot + 1),
      );
      const file = (name) => scratch.path(`${build}-${name}.json`);
      const run = async (...args) => {
        const { status, stdout, stderr } = await slotscope(args);
        expect(status, stderr).toBe(0);
        return stdout;
      };
      const seed = async () => (await membersAmong(servers)).nodes[0].url;
      const carryOut = async (name, ...flags) =>
        run('apply', file(name), '--cluster', await seed(), '--execute', ...flags);
      const resize = async (count) =>
        run('plan', keysFile, '-t', await seed(), '--primaries', `${count}`, '-o', file(count));
      const expectShards = async (count) => {
        const { nodes } = await membersAmong(servers);
        expect(nodes).toHaveLength(2 * count);
        for (const node of nodes) expect(await listedBy(node)).toHaveLength(2 * count);
        const { primaries } = await fetchTopology(nodes[0].url);
        expect(primaries.map(({ slots, replicas }) => [slots.length > 0, replicas.length])).toEqual(
          Array(count).fill([true, 1]),
        );
        expectSameContents(await contents({ nodes }, SLOTS), before);
        return nodes;
      };

      await resize(5);
      const joins = [fresh.slice(0, 2), fresh.slice(2)].flatMap((shard) => [
        '--join',
        addresses(shard).join(),
      ]);
      const dryRun = await commandsDuring({ nodes: servers }, async () => {
        expect(await run('apply', file(5), '--cluster', cluster.url, ...joins)).toMatch(
          /Every check passes[^]*would join for new-2/,
        );
      });
      expect(dryRun.filter((name) => /meet|replicate|load|setslot|migrate$/.test(name))).toEqual([]);
      await carryOut(5, ...joins, '--undo-out', file('to-3'));
      await expectShards(5);
      const slot = (await ownersSeenBy(fresh[0])).indexOf(await idOf(fresh[0]));
      expect(await fresh[0].client.call('FCALL', 'peek', 1, `${tagFor(slot)}absent`)).toBeNull();

      await resize(4);
      await carryOut(4, '--forget', '--undo-out', file('to-5'));
      const four = await expectShards(4);
      const gone = servers.filter(({ port }) => !four.some((node) => node.port === port));
      expect(await Promise.all(gone.map(({ client }) => client.dbsize()))).toEqual([0, 0]);
      expect(await carryOut(4, '--forget')).toMatch(/^Nothing is left to move/);

      await carryOut('to-5', '--join', addresses(gone).join());
      await expectShards(5);
      await carryOut('to-3', '--forget');
      const three = await expectShards(3);
      // A shard that left and came back has a new id, but the same address.
      const addressOf = (nodes) => (id) => nodes.find((node) => node.id === id).address;
      expect((await ownersSeenBy(three[0])).map(addressOf(three))).toEqual(
        firstOwners.map(addressOf(cluster.nodes)),
      );
      await verify();
    },
    600_000,
  );
});

describe.skipIf(lacks('redis-7.4'))('--join', () => {
  it('refuses nodes that cannot join, before any change', async () => {
    const options = { password: 'secret' };
    const cluster = await ownCluster('redis-7.4', { primaries: 2, replicas: 1, ...options });
    const [empty, second, filled, met, itsFriend] = await spares('redis-7.4', 5, options);
    const [standalone, noLogin, old, newer] = await Promise.all([
      spare('redis-7.4', { ...options, config: { 'cluster-enabled': 'no' } }),
      spare('redis-7.4', { ...options, config: { masterauth: 'wrong' } }),
      spare('redis-7.2', options),
      spare('redis-8.8', options),
    ]);
    await filled.client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383);
    await eventually(() => filled.client.set('key', 1));
    await filled.client.call('CLUSTER', 'DELSLOTSRANGE', 0, 16383);
    await met.client.call('CLUSTER', 'MEET', itsFriend.host, itsFriend.port);
    await eventually(async () => expect((await listedBy(met)).join()).toContain(await idOf(itsFriend)));
    const plan = await planFor(cluster, [[cluster.primaries[0], 'new-1', 0, 9]], {
      without: cluster.replicas,
    });

    for (const [nodes, message] of [
      [[filled, second], /holds 1 key/],
      [[empty, met], /belongs to another cluster/],
      [[standalone], /cluster-enabled/],
      [[empty, empty], /twice/],
      [[empty, cluster.replicas[0]], /is a replica of/],
      [[cluster.primaries[1], empty], /owns slots/],
      [[empty, noLogin], /masterauth/],
      [[empty], /no replica in sync/],
      [[empty, old], /cannot read the RDB version/],
      [[newer, second], /cannot read the RDB version/],
    ] as const) {
      const run = apply(plan, cluster.url, { ...options, execute: true, join: [addresses(nodes)] });
      await expect(run).rejects.toThrow(message);
    }
    expect([await listedBy(cluster.nodes[0]), await listedBy(empty)].map(({ length }) => length)).toEqual([
      4, 1,
    ]);
  });

  it('applies an impact that names the newcomer by its id, after a run that was cut off while joining', async () => {
    const cluster = await ownCluster('redis-7.4', { replicas: 1 });
    const [primary, replica] = await spares('redis-7.4', 2);
    const topology = await fetchTopology(cluster.url);
    const to = structuredClone(topology);
    to.primaries.find(({ slots }) => slots[0][0] === 0).slots[0][0] = 10;
    to.primaries.push({
      id: await idOf(primary),
      address: primary.address,
      failed: false,
      slots: [[0, 9]],
      replicas: [],
    });
    const plan = impact(await scan(keysFile), topology, { to });
    const join = [addresses([primary, replica])];

    const link = await faultyLink(replica, (sent) => sent.includes('REPLICATE') && !sent.includes('DISCARD'));
    const map = [`${replica.address}=${new URL(link).host}`];
    await expect(apply(plan, cluster.url, { execute: true, join, map })).rejects.toThrow(
      /No slot has moved.*resumes/,
    );
    expect(await apply(plan, cluster.url, { execute: true, join })).toMatchObject({ verifiedNodes: 8 });
    expect(formatTopology(await fetchTopology(cluster.url))).toMatch(
      new RegExp(`${await idOf(replica)}.* slave ${await idOf(primary)}`),
    );
  });
});

describe.each(['redis-6.2', 'valkey-9.1'] as const)('shrinking %s', (build) => {
  const drainLast = async () => {
    const cluster = await ownCluster(build, { primaries: 4, replicas: 1 });
    await write(cluster, mixedKeys(SLOTS));
    const path = scratch.path(`${build}-shrink.json`);
    await slotscope(['plan', keysFile, '-t', cluster.url, '--remove', cluster.primaries[3].id, '-o', path]);
    return { cluster, plan: await readPlan(path), leavers: [cluster.replicas[3], cluster.primaries[3]] };
  };
  const expectForgotten = async ({ nodes }, leavers) => {
    for (const node of nodes) expect(await listedBy(node)).toHaveLength(leavers.includes(node) ? 1 : 6);
  };

  it.skipIf(lacks(build))(
    'is undone by the plan that it wrote, while the drained shard is still there',
    async () => {
      const { cluster, plan, leavers } = await drainLast();
      const [before, owners] = [await contents(cluster, SLOTS), await ownersSeenBy(cluster.nodes[0])];
      let undo;
      const onUndoPlan = async (given) => {
        undo = given;
        expect(await ownersSeenBy(cluster.nodes[0])).toEqual(owners);
      };
      await apply(plan, cluster.url, { execute: true, onUndoPlan });
      await apply(undo, cluster.url, { execute: true });
      expect(await ownersSeenBy(cluster.nodes[0])).toEqual(owners);
      expectSameContents(await contents(cluster, SLOTS), before);
      for (const { client } of leavers)
        expect(await client.config('GET', 'cluster-allow-replica-migration')).toContain('yes');
    },
    300_000,
  );

  it.skipIf(lacks(build))(
    'forgets the shard in a later run, even one that is cut off and resumed',
    async () => {
      const { cluster, plan, leavers } = await drainLast();
      await apply(plan, cluster.url, { execute: true });
      const link = await faultyLink(
        cluster.nodes[0],
        (sent) => sent.includes('FORGET') && !sent.includes('DISCARD'),
      );
      await expect(apply(plan, link, { execute: true, forget: true })).rejects.toThrow(
        /Every slot has moved.*resumes/,
      );
      await apply(plan, cluster.url, { execute: true, forget: true });
      await expectForgotten(cluster, leavers);
    },
    300_000,
  );
});

it.for(['redis-6.2', 'redis-7.4'])(
  'the ACL in the manual is enough to join, undo and forget on %s',
  async (build, { skip }) => {
    skip(lacks(build));
    const hasFunctions = build !== 'redis-6.2';
    const cluster = await ownCluster(build, { primaries: 2, replicas: 1 });
    const fresh = await spares(build, 2);
    if (hasFunctions)
      for (const { client } of cluster.primaries) await client.call('FUNCTION', 'LOAD', LIBRARY);
    const rulesIn = (page) =>
      [...readFileSync(`docs/${page}.md`, 'utf8').matchAll(/^(?:#.*\n)ACL SETUSER resharder (.*)/gm)]
        .filter(([lines]) => !lines.includes('Atomic') && (hasFunctions || !lines.includes('Redis 7')))
        .flatMap(([, rules]) => rules.split(' '));
    const grant = (page) =>
      Promise.all(
        [...cluster.nodes, ...fresh].map(({ client }) =>
          client.call('ACL', 'SETUSER', 'resharder', ...rulesIn(page)),
        ),
      );
    const plan = await planFor(cluster, [[cluster.primaries[0], 'new-1', 0, 9]], {
      without: cluster.replicas,
    });
    const options = { user: 'resharder', password: 'PASSWORD', execute: true };
    let undo;
    const grow = () =>
      apply(plan, cluster.url, {
        ...options,
        join: [addresses(fresh)],
        onUndoPlan: (given) => void (undo = given),
      });

    await grant('apply');
    await expect(grow()).rejects.toThrow(/Grant \+cluster\|meet.*moved nothing/);
    await grant('membership');
    await grow();
    const { forgotten } = await apply(undo, cluster.url, { ...options, forget: true });
    expect(addresses(forgotten)).toEqual(addresses(fresh.toReversed()));
    await expect(apply(undo, fresh[0].url, { ...options, timeout: 2 })).rejects.toThrow(/is in no cluster/);
  },
);
