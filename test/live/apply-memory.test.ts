// Targets that would fill up or evict, and keys that are too large for MIGRATE.
import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { apply } from '../../src/index.ts';
import { lacks, startCluster } from '../support/servers.ts';
import {
  beforeFirstMigrate,
  BUILDS,
  expectOwner,
  infoField,
  planFor,
  range,
  tagFor,
  write,
} from './support.ts';

const execute = { execute: true };
const MIB = 1 << 20;
const small = (slots, count) =>
  slots.flatMap((slot) => range(1, count).map((number) => ['SET', `${tagFor(slot)}${number}`, 'x']));
const bulk = (slots) =>
  slots.flatMap((slot) =>
    range(1, 20).map((number) => ['SET', `${tagFor(slot)}${number}`, Buffer.alloc(50_000, number)]),
  );

describe.for(BUILDS)('%s', (build) => {
  describe.skipIf(lacks(build))('memory', () => {
    let cluster, a, b;
    beforeAll(async () => {
      cluster = await startCluster(build, { primaries: 2 });
      [a, b] = cluster.primaries;
    });
    afterAll(() => cluster?.stop());
    beforeEach(async () => {
      for (const { client } of [a, b]) {
        await client.config('SET', 'maxmemory', 0);
        await client.config('SET', 'maxmemory-policy', 'noeviction');
        // The connection of an earlier MIGRATE would give back its buffer in the middle of a test.
        await client.call('CLIENT', 'KILL', 'TYPE', 'normal');
        await client.flushall('SYNC');
        await client.config('RESETSTAT');
      }
      // Keys of the target's own, for it to evict.
      await write(cluster, small([16000], 1000));
    });

    async function leaveRoom(bytes) {
      await b.client.config('SET', 'maxmemory-policy', 'allkeys-lru');
      await b.client.config('SET', 'maxmemory', Number(await infoField(b, 'used_memory')) + bytes);
    }

    /** Refused with little room, and carried out without an eviction with more. */
    async function expectNeeds(first, last, tooLittle, enough) {
      const [plan, keys] = [await planFor(cluster, [[a, b, first, last]]), await a.client.dbsize()];
      await leaveRoom(tooLittle);
      for (const options of [{}, execute])
        await expect(apply(plan, cluster.url, options)).rejects.toMatchObject({
          code: 'target-full',
          exitCode: 3,
        });
      await expectOwner(cluster, range(first, last), a);
      await leaveRoom(enough);
      await apply(plan, cluster.url, execute);
      expect([await b.client.dbsize(), await infoField(b, 'evicted_keys')]).toEqual([1000 + keys, '0']);
    }

    test('counts the keys that are there, though the plan knew no sizes', async () => {
      await write(cluster, bulk(range(0, 7)));
      await expectNeeds(0, 7, 4 * MIB, 20 * MIB);
    });

    test('counts a key in transit three times', async () => {
      await a.client.set(`${tagFor(10)}large`, randomBytes(10 * MIB));
      await expectNeeds(10, 10, 18 * MIB, 45 * MIB);
    });

    test('finds a few large keys among many small ones', async () => {
      await write(cluster, small(range(20, 29), 500));
      for (const slot of range(20, 29)) await a.client.set(`${tagFor(slot)}large`, randomBytes(MIB));
      await expectNeeds(20, 29, 6 * MIB, 24 * MIB);
    });

    test('finds a large key in a slot that is too full to list', async () => {
      await write(cluster, [...small([30], 21_000), ['SET', `${tagFor(30)}large`, randomBytes(4 * MIB)]]);
      await expectNeeds(30, 30, 6 * MIB, 30 * MIB);
    });

    test('finds the few huge fields of a hash', async () => {
      const fields = range(1, 3000).flatMap((number) => [
        number,
        number % 1000 === 0 ? randomBytes(2 * MIB) : 'x',
      ]);
      await a.client.hset(`${tagFor(40)}hash`, ...fields);
      await expectNeeds(40, 40, 5 * MIB, 36 * MIB);
    });

    test('refuses a target that would unpack what its source keeps packed', async () => {
      const fields = range(1, 600).flatMap((number) => [number, number]);
      await a.client.config('SET', 'hash-max-ziplist-entries', 1000);
      onTestFinished(async () => {
        for (const { client } of [a, b]) await client.config('SET', 'hash-max-ziplist-entries', 512);
      });
      await write(
        cluster,
        range(1, 300).map((number) => ['HSET', `${tagFor(45)}${number}`, ...fields]),
      );
      const plan = await planFor(cluster, [[a, b, 45, 45]]);
      expect((await apply(plan, cluster.url)).warnings).toMatchObject([{ code: 'looser-encodings' }]);
      await leaveRoom(5 * MIB);
      const refusal = await apply(plan, cluster.url, execute).catch((error) => error);
      expect(refusal).toMatchObject({ code: 'looser-encodings', exitCode: 3 });
      const [, name, value] = /Set its (\S+) to (\d+),/.exec(refusal.message);
      await b.client.config('SET', name, value);
      await apply(plan, cluster.url, execute);
      expect([await b.client.dbsize(), await infoField(b, 'evicted_keys')]).toEqual([1300, '0']);
    });

    test('relieves a source that is evicting, and says that it is', async () => {
      await write(cluster, [...bulk([46]), ...bulk([47])]);
      const plan = await planFor(cluster, [[a, b, 46, 46]]);
      await a.client.config('SET', 'maxmemory-policy', 'allkeys-lru');
      await a.client.config('SET', 'maxmemory', Number(await infoField(a, 'used_memory')) - 100_000);
      expect((await apply(plan, cluster.url, execute)).warnings).toMatchObject([{ code: 'source-evicting' }]);
      await expectOwner(cluster, [46], b);
    });

    test('stops between two moves when the room has shrunk', async () => {
      await write(cluster, bulk(range(51, 58)));
      const plan = await planFor(cluster, [
        [a, b, 50, 50],
        [a, b, 51, 58],
      ]);
      const limit = Number(await infoField(b, 'used_memory')) + 4 * MIB;
      // Sent while the run has yet to read the target's memory for its first move.
      const onProgress = () => void b.client.config('SET', 'maxmemory', limit);
      await expect(apply(plan, cluster.url, { execute: true, onProgress })).rejects.toThrow(
        /lacks memory.*Moved so far: 1 of 9 slots\. The same/,
      );
      await expectOwner(cluster, range(51, 58), a);
    });

    test('reports an eviction that no check could foresee', async () => {
      await write(cluster, small(range(60, 69), 5));
      const plan = await planFor(cluster, [[a, b, 60, 69]]);
      await leaveRoom(4 * MIB);
      // Another client fills the target while the run waits for its source.
      const url = await beforeFirstMigrate(a, async () => {
        await write(cluster, bulk(range(16001, 16008)));
      });
      const outcome = apply(plan, url, {
        ...execute,
        method: 'legacy',
      }).catch((error) => error);
      expect(await outcome).toMatchObject({
        code: 'keys-evicted',
        message: expect.stringMatching(/evicted [\d,]+ keys/),
      });
      await b.client.config('SET', 'maxmemory', 0);
      await apply(plan, cluster.url, execute);
      await expectOwner(cluster, range(60, 69), b);
    });

    test('moves keys off a source that is full', async () => {
      await write(cluster, bulk([70, 71]));
      await a.client.config('SET', 'maxmemory', 1);
      await apply(await planFor(cluster, [[a, b, 70, 71]]), cluster.url, { ...execute, method: 'legacy' });
      expect(await b.client.dbsize()).toBe(1040);
    });

    test('refuses a key that could block its node into a failover', async () => {
      await write(cluster, [...small([80], 300), ['SETRANGE', `${tagFor(80)}huge`, 90 * MIB, 'x']]);
      const plan = await planFor(cluster, [[a, b, 80, 80]]);
      const setTimeout = (ms) =>
        Promise.all([a, b].map(({ client }) => client.config('SET', 'cluster-node-timeout', ms)));
      await setTimeout(4000);
      const { code, message } = await apply(plan, cluster.url, { method: 'legacy' }).catch((error) => error);
      expect([code, message]).toEqual(['key-too-large', expect.stringContaining('huge" in slot 80')]);
      await setTimeout(/cluster-node-timeout to (\d+)/.exec(message)[1]);
      expect((await apply(plan, cluster.url, { ...execute, method: 'legacy' })).warnings).toContainEqual(
        expect.objectContaining({ code: 'large-key' }),
      );
      await setTimeout(15_000);
    });

    test("refuses a key above the target's proto-max-bulk-len, unless it compresses", async () => {
      await write(cluster, [
        ['SET', `${tagFor(90)}zeros`, Buffer.alloc(2 * MIB)],
        ['SET', `${tagFor(91)}noise`, randomBytes(2 * MIB)],
      ]);
      const legacy = { ...execute, method: 'legacy' };
      await b.client.config('SET', 'proto-max-bulk-len', MIB);
      await apply(await planFor(cluster, [[a, b, 90, 90]]), cluster.url, legacy);
      const plan = await planFor(cluster, [[a, b, 91, 91]]);
      await expect(apply(plan, cluster.url, legacy)).rejects.toThrow(/proto-max-bulk-len.*moved nothing/);
      await b.client.config('SET', 'proto-max-bulk-len', 512 * MIB);
      await apply(plan, cluster.url, legacy);
      expect(await b.client.strlen(`${tagFor(91)}noise`)).toBe(2 * MIB);
    });
  });
});
