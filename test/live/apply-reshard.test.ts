import { describe, expect, test } from 'vitest';
import { apply, render } from '../../src/index.ts';
import { eventually, joinNode, lacks, settled } from '../support/servers.ts';
import {
  commandsDuring,
  contents,
  expectOwner,
  expectSameContents,
  mixedKeys,
  ownCluster,
  planFor,
  range,
  run,
  startWriter,
  tagFor,
  write,
} from './support.ts';

const withoutWriters = (all) =>
  Object.fromEntries(Object.entries(all).filter(([key]) => !key.includes('written:')));

describe.for([
  ['redis-6.2', 'legacy'],
  ['redis-7.4', 'legacy'],
  ['redis-8.8', 'atomic'],
  ['valkey-9.1', 'atomic'],
  ['redis-8.8', 'legacy'],
  ['valkey-9.1', 'legacy'],
])('%s, %s', ([build, method]) => {
  test.skipIf(lacks(build))('scales out and drains again under a writing client', async () => {
    const cluster = await ownCluster(build, { primaries: 2, empty: 1, replicas: 1 });
    const [a, b, joined] = cluster.primaries;
    const joinedReplica = await joinNode(cluster, build, {}, joined);
    const slots = [...range(0, 39), ...range(9000, 9039)];
    await write(cluster, mixedKeys(slots));
    const before = await contents(cluster, slots);
    const verifyWrites = await startWriter(cluster, slots);
    // Only a legacy migration on a server that has both needs asking for.
    const options = {
      execute: true,
      method: method === 'legacy' && !/[67]\.[24]/.test(build) ? method : undefined,
    };

    const grow = await planFor(
      cluster,
      [
        [a, 'new-1', 0, 39],
        [b, 'new-1', 9000, 9039],
      ],
      { without: [joined, joinedReplica, ...cluster.replicas] },
    );
    const commands = await commandsDuring(cluster, async () => {
      const result = await apply(grow, cluster.url, options);
      expect(result).toMatchObject({ executed: true, method, verifiedNodes: 6, warnings: [] });
      expect(result.moves[0].to).toEqual({ name: 'new-1', id: joined.id, address: joined.address });
    });
    expect(commands.includes('migrate')).toBe(method === 'legacy');
    await expectOwner(cluster, slots, joined);
    expect((await apply(grow, cluster.url, options)).moves.map(({ remaining }) => remaining)).toEqual([
      [],
      [],
    ]);

    const drain = await planFor(
      cluster,
      [
        [joined, b, 0, 39],
        [joined, a, 9000, 9039],
      ],
      { without: [joinedReplica, ...cluster.replicas] },
    );
    const drained = await apply(drain, joined.url, options);
    expect(await render(drained)).toContain(`Left without slots: ${joined.address}.`);
    await expectOwner(cluster, range(0, 39), b);
    await expectOwner(cluster, range(9000, 9039), a);
    await verifyWrites();
    expectSameContents(withoutWriters(await contents(cluster, slots)), before);

    // Redis 6.2 becomes a replica only if the news of its last slot comes before the command.
    const roles = build === 'redis-6.2' ? ['slave', 'master'] : ['slave'];
    await eventually(async () => expect(roles).toContain((await joined.client.call('ROLE'))[0]));
    expect(await apply(drain, joined.url, options)).toMatchObject({ verifiedNodes: 6, targets: [] });
  });
});

describe.skipIf(lacks('valkey-9.1'))('Valkey with several databases', () => {
  test.for(['legacy', 'atomic'])('%s migration moves the keys of each', async (method) => {
    const cluster = await ownCluster('valkey-9.1', { primaries: 2, config: { 'cluster-databases': 4 } });
    const [a, b] = cluster.primaries;
    const [one, two] = [`${tagFor(1)}k`, `${tagFor(2)}k`];
    await run(a.client, [
      ['SET', one, 'zero'],
      ['SELECT', 3],
      ['SET', one, 'three'],
      ['SET', two, 'only here'],
      ['SELECT', 0],
    ]);
    const result = await apply(await planFor(cluster, [[a, b, 1, 2]]), cluster.url, {
      execute: true,
      method,
    });
    expect(result.moves[0].keys).toBe(3);
    await settled(cluster.nodes);
    const values = await run(b.client, [
      ['GET', one],
      ['SELECT', 3],
      ['GET', one],
      ['GET', two],
    ]);
    expect(values.map(String)).toEqual(['zero', 'OK', 'three', 'only here']);
  });
});
