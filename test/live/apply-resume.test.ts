import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { apply } from '../../src/index.ts';
import { eventually, lacks, settled, startCluster } from '../support/servers.ts';
import {
  BUILDS,
  contents,
  expectOwner,
  expectSameContents,
  faultyLink,
  mixedKeys,
  openSlot,
  ownCluster,
  ownersSeenBy,
  planFor,
  range,
  run,
  startApply,
  tagFor,
  write,
} from './support.ts';

const execute = { execute: true };

describe.for(BUILDS)('%s', (build) => {
  describe.skipIf(lacks(build))('a legacy migration', () => {
    let cluster, a, b;
    beforeAll(async () => {
      cluster = await startCluster(build, { primaries: 2 });
      [a, b] = cluster.primaries;
    });
    afterAll(() => cluster?.stop());
    const legacy = { execute: true, method: 'legacy' };

    test.for([
      ['source', 100],
      ['target', 200],
    ])('goes on when the link to the %s is lost at each of its writes', async ([end, firstSlot]) => {
      let cuts = 0;
      for (let slot = firstSlot, finished = false; !finished; slot++) {
        await write(cluster, mixedKeys([slot]));
        const [before, plan] = [
          await contents(cluster, [slot]),
          await planFor(cluster, [[a, b, slot, slot]]),
        ];
        let writes = 0;
        const url = await faultyLink(
          end === 'source' ? a : b,
          (sent) => /SETSLOT|\nMIGRATE\r/.test(sent) && !sent.includes('DISCARD') && writes++ === cuts,
        );
        await apply(plan, url, legacy);
        finished = writes <= cuts;
        if (!finished) cuts++;
        await expectOwner(cluster, [slot], b);
        expectSameContents(await contents(cluster, [slot]), before);
      }
      // Valkey's source needs no command to close the slot.
      expect(cuts).toBe(end === 'source' && build !== 'valkey-9.1' ? 3 : 2);
    });

    async function leaveOnBothSides(slot) {
      await write(cluster, mixedKeys([slot]));
      const plan = await planFor(cluster, [[a, b, slot, slot]]);
      const key = `${tagFor(slot)}plain`;
      await openSlot(a, b, slot, [key], 'COPY');
      return { plan, key };
    }

    test('has the target claim a slot only once a pause for a failover is over', async () => {
      const plan = await planFor(cluster, [[a, b, 299, 299]]);
      let paused;
      const url = await faultyLink(b, async (sent) => {
        if (sent.includes('\nNODE\r')) await (paused ??= b.client.call('CLIENT', 'PAUSE', 100_000, 'WRITE'));
      });
      const outcome = apply(plan, url, legacy);
      await eventually(async () => expect(await b.client.info('clients')).toContain('blocked_clients:1'));
      expect((await ownersSeenBy(b))[299]).toBe(a.id);
      await b.client.call('CLIENT', 'UNPAUSE');
      await outcome;
      await expectOwner(cluster, [299], b);
    });

    test('goes on when a key is on both sides with one value', async () => {
      const { plan, key } = await leaveOnBothSides(300);
      await apply(plan, cluster.url, execute);
      expect(await b.client.get(key)).toBe('value 300');
      expect(await b.client.call('CLUSTER', 'COUNTKEYSINSLOT', 300)).toBe(4);
    });

    test('overwrites a differing copy only when asked', async () => {
      const { plan, key } = await leaveOnBothSides(301);
      await a.client.set(key, 'newer');
      await expect(apply(plan, cluster.url, execute)).rejects.toMatchObject({
        code: 'key-conflict',
        message: expect.stringMatching(/"\S+plain" in slot 301.*--replace.*Still open.*slot 301\./),
      });
      expect(await a.client.get(key)).toBe('newer');
      expect(String((await run(b.client, [['ASKING'], ['GET', key]]))[1])).toBe('value 301');
      await apply(plan, cluster.url, { execute: true, replace: true });
      expect(await b.client.get(key)).toBe('newer');
    });

    test('neither deletes nor revives what an abandoned migration left on the target', async () => {
      const { plan, key } = await leaveOnBothSides(302);
      for (const { client } of [a, b]) await client.call('CLUSTER', 'SETSLOT', 302, 'STABLE');
      await a.client.del(key);
      await expect(apply(plan, cluster.url, execute)).rejects.toMatchObject({ code: 'stray-keys' });
      await expectOwner(cluster, [302], a);
      await apply(plan, cluster.url, { execute: true, replace: true });
      expect(await b.client.get(key)).toBe('value 302');
    });
  });
});

describe.skipIf(lacks('system'))('a drained primary', () => {
  test('may have become a replica between the two SETSLOT NODE calls', async () => {
    const cluster = await ownCluster('system', { primaries: 2, empty: 1 });
    const [a, b, c] = cluster.primaries;
    await write(cluster, mixedKeys([0, 9000]));
    const before = await contents(cluster, [0, 9000]);
    await apply(await planFor(cluster, [[a, c, 0, 0]]), cluster.url, execute);
    const plan = await planFor(cluster, [
      [c, a, 0, 0],
      [b, a, 9000, 9000],
    ]);
    await openSlot(c, a, 0, await c.client.callBuffer('CLUSTER', 'GETKEYSINSLOT', 0, 10));
    await a.client.call('CLUSTER', 'SETSLOT', 0, 'NODE', a.id);
    await eventually(async () => expect((await c.client.call('ROLE'))[0]).toBe('slave'));
    const { moves } = await apply(plan, c.url, execute);
    expect(moves.map(({ remaining }) => remaining)).toEqual([[], [[9000, 9000]]]);
    expectSameContents(await contents(cluster, [0, 9000]), before);
  });
});

describe.skipIf(lacks('system'))('the command', () => {
  test('logs its progress, finishes its slots on Ctrl-C, and resumes after that and after a kill', async () => {
    const cluster = await ownCluster('system', { primaries: 1, empty: 2 });
    const [a, ...joined] = cluster.primaries;
    const slots = range(0, 59);
    await write(cluster, mixedKeys(slots));
    const before = await contents(cluster, slots);
    const plan = await planFor(
      cluster,
      [
        [a, 'new-1', 0, 29],
        [a, 'new-2', 30, 59],
      ],
      { without: joined },
    );
    // Against the order of addresses, so that only the slots it owns can identify new-1 later.
    const [second, first] = joined.toSorted((x, y) => (x.address < y.address ? -1 : 1));
    // Pausing the source's writes holds the run at its next MIGRATE.
    const holdAtMigrate = async (extra) => {
      await a.client.call('CLIENT', 'PAUSE', 100_000, 'WRITE');
      const running = startApply(plan, cluster.url, extra);
      await eventually(async () => expect(await a.client.info('clients')).toContain('blocked_clients:1'));
      return running;
    };

    const interrupted = await holdAtMigrate(['--node', `new-1=${first.address}`]);
    await eventually(() => expect(interrupted.stderr).toContain('Moved 0 of 60 slots (0%)\n'));
    interrupted.child.kill('SIGINT');
    await eventually(() => expect(interrupted.stderr).toContain('Stopping'));
    await a.client.call('CLIENT', 'UNPAUSE');
    expect(await interrupted.ended).toBe(3);
    expect(interrupted.stderr).toContain('Moved so far: 1 of 60 slots. The same command resumes');
    await settled(cluster.nodes);
    await expectOwner(cluster, [0], first);

    const killed = await holdAtMigrate([]);
    killed.child.kill('SIGKILL');
    await killed.ended;
    await a.client.call('CLIENT', 'UNPAUSE');
    expect(await a.client.call('CLUSTER', 'NODES')).toContain(`[1->-${first.id}]`);

    const last = startApply(plan, cluster.url);
    expect(await last.ended, last.stderr).toBe(0);
    expect(last.stdout).toContain('Moved the last 59 of 60 slots');
    await expectOwner(cluster, range(0, 29), first);
    await expectOwner(cluster, range(30, 59), second);
    expectSameContents(await contents(cluster, slots), before);
  });
});

describe.for(['redis-8.8', 'valkey-9.1'])('an atomic migration on %s', (build) => {
  const list = build === 'redis-8.8' ? ['MIGRATION', 'STATUS', 'ALL'] : ['GETSLOTMIGRATIONS'];

  test.skipIf(lacks(build))('ends, with the source intact, when the target fills meanwhile', async () => {
    const cluster = await ownCluster(build, { primaries: 2, config: { 'rdb-key-save-delay': 100_000 } });
    const [a, b] = cluster.primaries;
    await write(cluster, mixedKeys(range(0, 49)));
    const [before, plan] = [await contents(cluster, range(0, 49)), await planFor(cluster, [[a, b, 0, 49]])];
    const outcome = apply(plan, cluster.url, execute).catch((error) => error);
    await eventually(async () => expect(await a.client.call('CLUSTER', ...list)).toHaveLength(1));
    await b.client.config('SET', 'maxmemory', 1);
    expect((await outcome).message).toMatch(/(?:lacks memory|OOM).*Moved so far: 0 of 50/);
    await eventually(async () =>
      expect(String(await a.client.call('CLUSTER', ...list))).toMatch(/cancel|failed/),
    );
    await expectOwner(cluster, range(0, 49), a);

    await a.client.config('SET', 'rdb-key-save-delay', 0);
    await b.client.config('SET', 'maxmemory', 0);
    await apply(plan, cluster.url, execute);
    expectSameContents(await contents(cluster, range(0, 49)), before);
  });

  test.skipIf(lacks(build))('is taken up after a kill', async () => {
    const cluster = await ownCluster(build, {
      primaries: 1,
      empty: 1,
      config: { 'rdb-key-save-delay': 1_000_000_000 },
    });
    const [a, joined] = cluster.primaries;
    await write(cluster, mixedKeys([...range(0, 49), 1500]));
    const before = await contents(cluster, range(0, 1500));
    const plan = await planFor(cluster, [[a, 'new-1', 0, 1500]], { without: [joined] });
    // A source has one child process at a time, so the task waits for as long as this snapshot goes on.
    await a.client.bgsave();
    await a.client.config('SET', 'rdb-key-save-delay', 0);
    const [child] = readFileSync(`/proc/${a.pid}/task/${a.pid}/children`, 'utf8').split(' ').map(Number);
    let ended = false;
    const endSnapshot = () => (ended ||= process.kill(child, 'SIGUSR1'));
    onTestFinished(() => void endSnapshot());

    const killed = startApply(plan, cluster.url);
    await eventually(async () => expect(await a.client.call('CLUSTER', ...list)).toHaveLength(1));
    killed.child.kill('SIGKILL');
    await killed.ended;
    expect((await ownersSeenBy(joined))[0]).toBe(a.id);
    await eventually(async () =>
      expect((await apply(plan, cluster.url)).warnings).toMatchObject([{ code: 'migration-running' }]),
    );

    const result = await apply(plan, cluster.url, { execute: true, onProgress: endSnapshot });
    expect(result.moves[0].remaining).toEqual([[1024, 1500]]);
    await expectOwner(cluster, range(0, 1500), joined);
    expectSameContents(await contents(cluster, range(0, 1500)), before);
  });
});
