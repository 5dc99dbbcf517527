import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { collect, plan, render, traffic } from '../../dist/index.js';
import { BIN, slotscopeJson } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';
import { eventually, lacks, startServer } from '../support/servers.ts';
import { keepSending, times } from '../traffic/support.ts';
import { commandsDuring, ownCluster, range, run, tagFor } from './support.ts';

const HOT_SLOT = 100;
const [COUNTER, ARCHIVE] = [`${tagFor(HOT_SLOT)}counter`, `${tagFor(HOT_SLOT)}archive`];
const STATS = { 'cluster-slot-stats-enabled': 'yes' };
const LFU = { 'maxmemory-policy': 'allkeys-lfu' };

/** A cluster after a bulk load, which leaves a large key with a high LFU counter beside the counter. */
async function loadedCluster(build, config, options = {}) {
  const cluster = await ownCluster(build, { primaries: 2, config, ...options });
  const [first, second] = cluster.primaries;
  await run(
    first.client,
    range(1, 20_000).map((field) => ['HSET', ARCHIVE, field, 'x'.repeat(50)]),
  );
  await run(
    second.client,
    range(1, 40_000).map((field) => ['HSET', `${tagFor(9000)}bulk`, field, 'x']),
  );
  return cluster;
}

const countOn = ({ primaries }) => keepSending(primaries[0].client, times(100, ['incr', COUNTER]));
const codes = ({ warnings }) => warnings.map(({ code }) => code);

describe.skipIf(lacks('redis-8.8') || lacks('valkey-9.1') || lacks('redis-7.4'))(
  'traffic on a running cluster',
  () => {
    test.each([
      ['redis-8.8', 'hotkeys', STATS],
      ['valkey-9.1', 'lfu', { ...STATS, ...LFU }],
      ['valkey-9.1', 'idle-time', STATS],
    ])('%s finds a hot counter beside a large cold key, from %s', async (build, evidence, config) => {
      const cluster = await loadedCluster(build, config);
      const idle = await traffic(cluster.url, { window: 0.3 });
      expect(idle).toMatchObject({
        verdict: { kind: 'idle' },
        totals: { commands: 0, cpuMicroseconds: 0 },
        hotSlots: [],
        hotKeys: [],
      });

      const { profile, topology } = await collect(cluster.url);
      expect(plan(profile, topology, { traffic: idle, by: 'cpu' }).moves).toEqual([]);

      await using _load = await countOn(cluster);
      let report;
      const sent = await commandsDuring(
        cluster,
        async () => (report = await slotscopeJson(['traffic', cluster.url, '--window', '1s'])),
      );
      expect(report.hotSlots).toMatchObject([{ slot: HOT_SLOT, owner: cluster.primaries[0].id, share: 1 }]);
      expect(report.hotKeys).toMatchObject([
        { key: COUNTER, slot: expectedSlot(COUNTER), commands: null, evidence },
      ]);
      expect(report.hotKeys[0].bytes ?? 0).toBeLessThanOrEqual(report.hotSlots[0].bytes);
      expect(report.verdict).toMatchObject({
        kind: 'hot-key',
        movingHelps: false,
        slot: { busiest: { key: COUNTER } },
      });
      expect(report.commands.map(({ command }) => command)).toEqual(['incr']);
      expect(sent.filter((name) => /monitor|config\|set/.test(name))).toEqual([]);
      expect(plan(profile, topology, { traffic: report })).toMatchObject({
        moves: [],
        oversizedSlots: [{ slot: HOT_SLOT, busiest: { key: COUNTER } }],
      });
      expect(await render(report)).toMatch(/Moving slots cannot help[^]*mostly written/);
      expect(await cluster.primaries[0].client.info('all')).not.toContain('hotkeys-tracking-active');
    });

    test('a counter that is at the top of the LFU scale is found too', async () => {
      const cluster = await ownCluster('valkey-9.1', {
        primaries: 1,
        config: { ...STATS, ...LFU, 'lfu-log-factor': 0 },
      });
      const [{ client }] = cluster.primaries;
      await run(client, [...times(100, ['INCR', ARCHIVE]), ...times(300, ['INCR', COUNTER])]);
      await using _load = await countOn(cluster);
      const { hotKeys } = await traffic(cluster.url, { window: 0.5 });
      expect(hotKeys).toMatchObject([{ key: COUNTER, evidence: 'lfu' }]);
    });

    test('no key is named where idle times show two in use', async () => {
      const cluster = await loadedCluster('valkey-9.1', STATS);
      await using _load = await keepSending(cluster.primaries[0].client, [
        ...times(100, ['incr', COUNTER]),
        ['hlen', ARCHIVE],
      ]);
      const report = await traffic(cluster.url, { window: 0.5 });
      expect(report.verdict).toMatchObject({ kind: 'hot-slot', slot: { slot: HOT_SLOT, busiest: null } });
      expect(codes(report)).toEqual(['no-hot-keys']);
    });

    test.each([STATS, { ...STATS, ...LFU }])(
      'reads of a missing key are not blamed on the key beside it (%#)',
      async (config) => {
        const cluster = await ownCluster('valkey-9.1', { primaries: 1, config });
        const [{ client }] = cluster.primaries;
        await run(client, times(500, ['INCR', ARCHIVE]));
        await using _load = await keepSending(client, [...times(200, ['get', COUNTER]), ['get', ARCHIVE]]);
        expect((await traffic(cluster.url, { window: 0.5 })).verdict.slot).toMatchObject({
          slot: HOT_SLOT,
          busiest: null,
        });
      },
    );

    test('a standalone server gives its keys, and a load without keys is pointed out', async () => {
      const server = await startServer('redis-8.8');
      onTestFinished(server.stop);
      await run(
        server.client,
        times(20_000, (id) => ['SET', `user:${id}`, 1]),
      );
      await using _load = await keepSending(server.client, [
        ['incr', COUNTER],
        ['keys', '*none*'],
      ]);
      const report = await traffic(server.url, { window: 1 });
      expect(report.hotKeys).toMatchObject([{ key: COUNTER, slot: HOT_SLOT }]);
      expect(report.warnings.map(({ message }) => message)).toEqual([
        expect.stringMatching(/standalone.*MONITOR/),
        expect.stringMatching(/above all KEYS/),
      ]);
      expect(await render(report, { format: 'html' })).toContain('counter');
    });

    test("someone else's tracking goes on, and its results are kept", async () => {
      const cluster = await loadedCluster('redis-8.8', { ...STATS, ...LFU });
      const [{ client }] = cluster.primaries;
      const session = async () => (await client.call('HOTKEYS', 'GET'))[0];
      const field = (reply, name) => reply[reply.indexOf(name) + 1];
      await client.call('HOTKEYS', 'START', 'METRICS', 1, 'CPU');
      await run(client, times(2000, ['HLEN', ARCHIVE]));
      const startedAt = field(await session(), 'collection-start-time-unix-ms');
      await using _load = await countOn(cluster);

      expect((await traffic(cluster.url, { window: 0.5 })).hotKeys).toMatchObject([{ key: COUNTER }]);
      expect(field(await session(), 'tracking-active')).toBe(1);
      expect(field(await session(), 'collection-start-time-unix-ms')).toBe(startedAt);

      await client.call('HOTKEYS', 'STOP');
      const results = field(await session(), 'by-cpu-time-us');
      expect((await traffic(cluster.url, { window: 0.5 })).hotKeys).toMatchObject([
        { key: COUNTER, evidence: 'lfu' },
      ]);
      expect(field(await session(), 'by-cpu-time-us')).toEqual(results);
    });

    test('Ctrl-C clears the tracking away, and a reset of the counters voids the window', async () => {
      const cluster = await ownCluster('redis-8.8', { primaries: 1, config: STATS });
      const [{ client }] = cluster.primaries;
      const child = spawn(process.execPath, [BIN, 'traffic', cluster.url, '--window', '10min']);
      await eventually(async () => expect(await client.call('HOTKEYS', 'GET')).not.toBeNull());
      child.kill('SIGINT');
      expect(await once(child, 'exit')).toEqual([null, 'SIGINT']);
      expect(await client.call('HOTKEYS', 'GET')).toBeNull();

      await using _resets = await keepSending(client, [['config', 'resetstat']]);
      const watchAfterLoad = async () => {
        await run(client, times(10, ['INCR', COUNTER]));
        return traffic(cluster.url, { window: 0.2 });
      };
      await eventually(() => expect(watchAfterLoad()).rejects.toMatchObject({ code: 'counters-reset' }));
    });

    test.each([
      ['redis-7.4', /Redis 7\.4.* has no CLUSTER SLOT-STATS.*MONITOR/],
      ['valkey-9.1', /CONFIG SET cluster-slot-stats-enabled yes/],
    ])(
      'without figures for slots, %s gives those of nodes and says what would work',
      async (build, remedy) => {
        const cluster = await loadedCluster(build, {}, { replicas: 1 });
        await using _load = await countOn(cluster);
        const report = await traffic(cluster.url, { window: 0.5 });
        const [busy, quiet] = cluster.primaries.map(({ id }) => report.nodes.find((node) => node.id === id));
        expect(busy.writes).toBeGreaterThan(0);
        expect([busy.reads, quiet.commands]).toEqual([0, 0]);
        expect(busy.replicas).toMatchObject([{ id: cluster.replicas[0].id, reads: 0 }]);
        expect(report).toMatchObject({
          hotSlots: [],
          slots: { cpuMicroseconds: null },
          warnings: [{ message: expect.stringMatching(remedy) }],
        });
      },
    );
  },
);
