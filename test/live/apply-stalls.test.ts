// A target that stalls, and another run or tool that moves slots at the same time.
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { apply } from '../../src/index.ts';
import { scratchFolder } from '../support/cli.ts';
import { eventually, joinNode, lacks, settled, startCluster } from '../support/servers.ts';
import {
  beforeFirstMigrate,
  BUILDS,
  contents,
  expectOwner,
  expectSameContents,
  infoField,
  mixedKeys,
  ownCluster,
  planFor,
  range,
  run,
  startApply,
  tagFor,
  write,
} from './support.ts';

const scratch = scratchFolder();
const legacy = { execute: true, method: 'legacy' };
/** A run dumps the keys of a MIGRATE as soon as that has timed out. */
const dumpsOn = async (node) => Number(/calls=(\d+)/.exec(await infoField(node, 'cmdstat_dump'))?.[1] ?? 0);

describe.for(BUILDS)('%s', (build) => {
  describe.skipIf(lacks(build))('on three primaries', () => {
    let cluster, a, b, c;
    beforeAll(async () => {
      cluster = await startCluster(build, { config: { 'cluster-node-timeout': 60_000 } });
      [a, b, c] = cluster.primaries;
    });
    afterAll(() => cluster?.stop());

    /** Starts a run whose first MIGRATE times out, and deletes half of its keys while the target still holds them unread. */
    async function timeOutAndDelete(slot) {
      const keys = range(1, 200).map((number) => `${tagFor(slot)}${number}`);
      await write(
        cluster,
        keys.map((key) => ['SET', key, 'old']),
      );
      const [plan, dumps] = [await planFor(cluster, [[a, b, slot, slot]]), await dumpsOn(a)];
      const url = await beforeFirstMigrate(a, b.freeze);
      onTestFinished(b.thaw);
      const outcome = apply(plan, url, { ...legacy, timeout: 1.5 }).catch((error) => error);
      await eventually(async () => expect(await dumpsOn(a)).toBe(dumps + 200));
      expect(await a.client.del(...keys.slice(100))).toBe(100);
      await a.client.set(keys[0], 'new');
      const expectSettled = async () => {
        await expectOwner(cluster, [slot], b);
        expect(await b.client.mget(keys)).toEqual([
          'new',
          ...Array(99).fill('old'),
          ...Array(100).fill(null),
        ]);
      };
      return { plan, keys, outcome, expectSettled };
    }

    test('keys deleted after a MIGRATE timed out stay deleted, also if the run gave up meanwhile', async () => {
      const { plan, outcome, expectSettled } = await timeOutAndDelete(1);
      expect((await outcome).message).toMatch(/No answer.*Still open.*slot 1\./);
      b.thaw();
      await apply(plan, cluster.url, legacy);
      await expectSettled();
    });

    test('a deleted key that a client could have seen again is removed and named', async () => {
      const { plan, keys, outcome, expectSettled } = await timeOutAndDelete(2);
      await outcome;
      b.thaw();
      await eventually(async () =>
        expect(String((await run(b.client, [['ASKING'], ['GET', keys[150]]]))[1])).toBe('old'),
      );
      await expect(apply(plan, cluster.url, legacy)).rejects.toMatchObject({
        code: 'keys-revived',
        message: expect.stringMatching(/slot 2 .*and 90 more.*saved in \S+\.resp.*Moved so far: 1 of 1/),
      });
      await expectSettled();
      await apply(plan, cluster.url, legacy);
    });

    test('a run on another machine says that it cannot settle the timeout', async () => {
      const { plan, outcome } = await timeOutAndDelete(3);
      await outcome;
      b.thaw();
      const state = process.env.XDG_STATE_HOME;
      vi.stubEnv('XDG_STATE_HOME', scratch.path(build));
      onTestFinished(() => void vi.stubEnv('XDG_STATE_HOME', state));
      await expect(apply(plan, cluster.url, legacy)).rejects.toThrow(
        /a key of slot 3 that a client deleted since may have come back/,
      );
      await apply(plan, cluster.url, legacy);
      await expectOwner(cluster, [3], b);
    });

    test('a run waits for a target whose writes are paused', async () => {
      await write(cluster, mixedKeys(range(10, 19)));
      const [before, plan] = [
        await contents(cluster, range(10, 19)),
        await planFor(cluster, [[a, b, 10, 19]]),
      ];
      const dumps = await dumpsOn(a);
      const url = await beforeFirstMigrate(a, async () => {
        await b.client.call('CLIENT', 'PAUSE', 100_000, 'WRITE');
      });
      const outcome = apply(plan, url, { ...legacy, timeout: 5 });
      await eventually(async () => expect(await dumpsOn(a)).toBeGreaterThan(dumps));
      await b.client.call('CLIENT', 'UNPAUSE');
      await outcome;
      expectSameContents(await contents(cluster, range(10, 19)), before);
    });

    test('a second run is refused, and a killed one leaves no lock', async () => {
      await write(cluster, mixedKeys(range(20, 29)));
      const before = await contents(cluster, range(20, 29));
      const [toB, toC] = [await planFor(cluster, [[a, b, 20, 29]]), await planFor(cluster, [[a, c, 20, 29]])];
      await a.client.call('CLIENT', 'PAUSE', 100_000, 'WRITE');
      const first = startApply(toB, cluster.url, ['--method', 'legacy']);
      await eventually(async () => expect(await infoField(a, 'blocked_clients')).toBe('1'));
      for (const plan of [toB, toC])
        await expect(apply(plan, c.url, legacy)).rejects.toMatchObject({ code: 'another-run' });
      expect((await apply(toB, c.url)).warnings).toContainEqual(
        expect.objectContaining({ code: 'another-run' }),
      );
      first.child.kill('SIGKILL');
      await first.ended;
      await a.client.call('CLIENT', 'UNPAUSE');
      await apply(toB, c.url, legacy);
      expectSameContents(await contents(cluster, range(20, 29)), before);
    });

    test('of two runs that start together, one moves the slots', async () => {
      await write(cluster, mixedKeys(range(30, 99)));
      const before = await contents(cluster, range(30, 99));
      const plans = [await planFor(cluster, [[a, b, 30, 99]]), await planFor(cluster, [[a, c, 30, 99]])];
      const outcomes = await Promise.allSettled(plans.map((plan) => apply(plan, cluster.url, legacy)));
      expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
      await expectOwner(cluster, range(30, 99), outcomes[0].status === 'fulfilled' ? b : c);
      expectSameContents(await contents(cluster, range(30, 99)), before);
    });

    test('a run stops before it hands over a slot that somebody else has opened', async () => {
      await write(cluster, mixedKeys([100]));
      const plan = await planFor(cluster, [[a, b, 100, 100]]);
      const url = await beforeFirstMigrate(a, async () => {
        await c.client.call('CLUSTER', 'SETSLOT', 100, 'IMPORTING', a.id);
      });
      const outcome = apply(plan, url, legacy).catch((error) => error);
      expect(await outcome).toMatchObject({ code: 'foreign-migration' });
      await c.client.call('CLUSTER', 'SETSLOT', 100, 'STABLE');
      await apply(plan, cluster.url, legacy);
      await expectOwner(cluster, [100], b);
    });
  });

  test.skipIf(lacks(build))(
    'a target that stalls past the node timeout does not take its source down',
    async () => {
      const options = { config: { 'cluster-node-timeout': 4000 } };
      const cluster = await ownCluster(build, options);
      const [a, b, c] = cluster.primaries;
      await joinNode(cluster, build, options, a);
      const slots = range(1, 99);
      await write(cluster, mixedKeys(slots));
      const [before, plan] = [await contents(cluster, slots), await planFor(cluster, [[a, b, 0, 99]])];
      // Slot 0 is empty, so the first MIGRATE is followed by others in the same pipeline.
      let waits;
      const url = await beforeFirstMigrate(a, (sent) => {
        waits = [...sent.matchAll(/\r\n(\d+)\r\n\$4\r\nKEYS/g)].map(([, ms]) => Number(ms));
        b.freeze();
      });
      const outcome = apply(plan, url, { ...legacy, allowUnreplicated: true });
      await eventually(async () =>
        expect(await c.client.call('CLUSTER', 'NODES')).toMatch(new RegExp(`${b.id} \\S+ master,fail `)),
      );
      expect(await infoField(a, 'role')).toBe('master');
      expect(waits.length).toBeGreaterThan(1);
      expect(waits.reduce((sum, ms) => sum + ms)).toBeLessThan(1340);
      b.thaw();
      await outcome;
      await settled(cluster.nodes);
      await expectOwner(cluster, slots, b);
      expectSameContents(await contents(cluster, slots), before);
    },
  );
});

describe.skipIf(lacks('valkey-9.1'))('a Valkey target that stalls in an atomic handover', () => {
  test('ends the run with the slots whose writes were lost', async () => {
    const config = { 'enable-debug-command': 'local', 'cluster-manual-failover-timeout': 2000 };
    const cluster = await ownCluster('valkey-9.1', { primaries: 2, config });
    const [a, b] = cluster.primaries;
    const key = `${tagFor(5)}plain`;
    await write(cluster, mixedKeys(range(0, 9)));
    const plan = await planFor(cluster, [[a, b, 0, 9]]);
    await b.client.call('DEBUG', 'SLOTMIGRATION', 'PREVENT-FAILOVER', 1);
    const outcome = apply(plan, cluster.url, { execute: true }).catch((error) => error);
    await eventually(async () =>
      expect(String(await b.client.call('CLUSTER', 'GETSLOTMIGRATIONS'))).toContain('failover-granted'),
    );
    // The target wakes to take the slots before it reads that the source has given up.
    const stall = run(b.client, [
      ['DEBUG', 'SLOTMIGRATION', 'PREVENT-FAILOVER', 0],
      ['DEBUG', 'SLEEP', 8],
    ]);
    await a.client.set(key, 'acknowledged');
    await stall;
    expect(await outcome).toMatchObject({
      code: 'writes-lost',
      message: expect.stringContaining('slots 0-9'),
    });
    expect(await b.client.get(key)).toBe('value 5');
    await apply(plan, cluster.url, { execute: true });
  });
});
