// Moved keys stay replicated, and a run follows either end through a failover.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { apply } from '../../src/index.ts';
import { eventually, joinNode, lacks, program, settled, startServer } from '../support/servers.ts';
import {
  beforeFirstMigrate,
  BUILDS,
  contents,
  expectOwner,
  expectSameContents,
  infoField,
  mixedKeys,
  openSlot,
  ownCluster,
  planFor,
  promote,
  range,
  replicated,
  tagFor,
  write,
} from './support.ts';

const execute = { execute: true };
const legacy = { execute: true, method: 'legacy' };

/** Writes to a key that has moved, as if it were new, and gets the moved value back from the file that `apply` names. */
async function expectHiddenKeyRescued(build, plan, successor, b, list) {
  await successor.client.rpush(list, 'alone');
  const { code, message } = await apply(plan, b.url, legacy).catch((error) => error);
  expect([code, message]).toEqual([
    'keys-hidden',
    expect.stringMatching(/slot 0 had partly moved[^]*Moved so far: 1 of 10 slots\. The same/),
  ]);
  expect(await b.client.lrange(list, 0, -1)).toEqual(['alone']);
  const spare = await startServer(build);
  onTestFinished(spare.stop);
  execFileSync(program(build, 'cli'), ['-p', spare.port, '--pipe'], {
    input: readFileSync(/values are in (\S+);/.exec(message)[1]),
  });
  await b.client.restore(list, 0, await spare.client.dumpBuffer(list), 'REPLACE');
}

describe.for(BUILDS)('%s', (build) => {
  test.skipIf(lacks(build))('replicated keys need a target with a replica in sync', async () => {
    const cluster = await ownCluster(build, {
      primaries: 1,
      empty: 1,
      replicas: 1,
      config: { 'cluster-allow-replica-migration': 'no' },
    });
    const [a, b] = cluster.primaries;
    await write(cluster, mixedKeys(range(0, 9)));
    const [first, plan] = [await planFor(cluster, [[a, b, 0, 0]]), await planFor(cluster, [[a, b, 0, 9]])];
    const expectRefused = (message, options = {}) =>
      expect(apply(plan, cluster.url, { timeout: 3, ...options })).rejects.toMatchObject({
        code: 'no-replica',
        message: expect.stringMatching(message),
      });
    await expectRefused(/add-node.*--allow-unreplicated.*moved nothing/);
    await b.client.config('SET', 'min-replicas-to-write', 1);
    await expectRefused(/min-replicas-to-write 1/, { ...execute, allowUnreplicated: true });
    await b.client.config('SET', 'min-replicas-to-write', 0);
    expect((await apply(first, cluster.url, { ...execute, allowUnreplicated: true })).warnings).toMatchObject(
      [{ code: 'fewer-replicas' }],
    );

    const replica = await joinNode(cluster, build, {}, b);
    await replica.client.config('SET', 'masterauth', 'wrong');
    await replica.client.config('SET', 'masteruser', 'nobody');
    await b.client.call('CLIENT', 'KILL', 'TYPE', 'replica');
    await eventually(async () => expect(await infoField(replica, 'master_link_status')).toBe('down'));
    await expectRefused(/no replica in sync/, execute);
    await replica.client.config('SET', 'masterauth', '');
    expect((await apply(plan, cluster.url, execute)).warnings).toEqual([]);
    await b.crash();
    expect(await replica.client.dbsize()).toBe(40);
  });

  test.skipIf(lacks(build))(
    'a slot that was open when its source crashed is finished on the new primary',
    async () => {
      const cluster = await ownCluster(build, { replicas: 1, config: { 'cluster-node-timeout': 4000 } });
      const [[a, b], [successor]] = [cluster.primaries, cluster.replicas];
      const [slots, plain, list] = [range(0, 9), `${tagFor(0)}plain`, `${tagFor(0)}list`];
      await write(cluster, mixedKeys(slots));
      const [before, plan] = [
        await contents(cluster, slots),
        await planFor(cluster, [[a, b, 0, 9]], { without: cluster.replicas }),
      ];
      await openSlot(a, b, 0, [plain, list]);
      await replicated(a, successor);
      await a.crash();
      await promote(successor, 'FORCE');
      const alive = { nodes: cluster.nodes.filter((node) => node !== a) };

      // Valkey's replica knows of the open slot. Redis's takes a write to a moved key for a new one.
      if (build !== 'valkey-9.1') await expectHiddenKeyRescued(build, plan, successor, b, list);
      expect((await apply(plan, b.url, legacy)).moves[0].from).toMatchObject({
        name: a.id,
        id: successor.id,
      });
      await expectOwner(alive, slots, b);
      expectSameContents(await contents(alive, slots), before);
    },
  );

  test.skipIf(lacks(build))(
    'a run goes on through a failover of its target, and a later one follows both shards',
    async () => {
      const cluster = await ownCluster(build, { replicas: 1 });
      const [[a, b], [aNext, bNext]] = [cluster.primaries, cluster.replicas];
      const slots = range(0, 19);
      await write(cluster, mixedKeys(slots));
      const before = await contents(cluster, slots);
      const without = { without: cluster.replicas };
      const [half, plan] = [
        await planFor(cluster, [[a, b, 0, 9]], without),
        await planFor(cluster, [[a, b, 0, 19]], without),
      ];
      const url = await beforeFirstMigrate(a, async () => {
        await promote(bNext);
      });
      const outcome = apply(half, url, legacy);
      expect((await outcome).moves[0].to).toMatchObject({ name: b.id, id: bNext.id });

      await replicated(a, aNext);
      await promote(aNext);
      await settled(cluster.nodes);
      await apply(plan, cluster.url, execute);
      await expectOwner(cluster, slots, bNext);
      expectSameContents(await contents(cluster, slots), before);
    },
  );
});

describe.skipIf(lacks('redis-7.4'))('redis-7.4', () => {
  test('a run names the keys that its target took and never replicated', async () => {
    const cluster = await ownCluster('redis-7.4', { replicas: 1, config: { 'cluster-node-timeout': 8000 } });
    const [[a, b], [, bNext]] = [cluster.primaries, cluster.replicas];
    await write(cluster, mixedKeys(range(0, 9)));
    const plan = await planFor(cluster, [[a, b, 0, 9]], { without: cluster.replicas });
    const url = await beforeFirstMigrate(a, async () => {
      await bNext.client.config('SET', 'masterauth', 'wrong', 'masteruser', 'nobody');
      await b.client.call('CLIENT', 'KILL', 'TYPE', 'replica');
    });
    const outcome = apply(plan, url, legacy).catch((error) => error);
    await eventually(async () => expect(await b.client.dbsize()).toBe(4));
    await b.crash();
    await promote(bNext, 'FORCE');
    expect(await outcome).toMatchObject({ code: 'keys-lost', message: expect.stringContaining('slot 0') });
  });

  test('a drained source is followed through a failover', async () => {
    const cluster = await ownCluster('redis-7.4', { primaries: 3, empty: 1, replicas: 1 });
    const [[a, , , joined], [aNext]] = [cluster.primaries, cluster.replicas];
    await write(cluster, mixedKeys([0, 5460]));
    const without = { without: [joined, ...cluster.replicas] };
    const [part, plan] = [
      await planFor(cluster, [[a, 'new-1', 0, 99]], without),
      await planFor(cluster, [[a, 'new-1', 0, 5460]], without),
    ];
    const options = { ...execute, allowUnreplicated: true };
    await apply(part, cluster.url, options);
    await promote(aNext);
    await settled(cluster.nodes);
    const { moves, emptied } = await apply(plan, cluster.url, options);
    expect([moves[0].remaining, emptied[0].id]).toEqual([[[100, 5460]], aNext.id]);
    await expectOwner(cluster, range(0, 5460), joined);
    expect(await joined.client.dbsize()).toBe(8);
    expect((await apply(plan, cluster.url, options)).moves[0].remaining).toEqual([]);
  });
});
