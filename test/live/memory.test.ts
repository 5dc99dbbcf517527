import { connect } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { collect } from '../../src/index.ts';
import { scratchFolder, slotscope, slotscopeJson } from '../support/cli.ts';
import { eventually, lacks } from '../support/servers.ts';
import { fillStrings } from './reading.ts';
import { ownCluster, range, run, tagFor, write } from './support.ts';

const scratch = scratchFolder();
const MIB = 1 << 20;

test.skipIf(lacks('redis-8.8'))(
  'a plan counts the memory of keys that a node hides outside its slots',
  async () => {
    const cluster = await ownCluster('redis-8.8', { primaries: 2, config: { maxmemory: '64mb' } });
    const [a, b] = cluster.primaries;
    await write(
      cluster,
      range(1, 2400).map((slot) => ['SET', tagFor(slot), 'x'.repeat(10_000)]),
    );
    await write(cluster, [['SET', tagFor(9000), 'x']]);
    await b.client.cluster('SETSLOT', 5, 'IMPORTING', a.id);
    await run(b.client, [['ASKING'], ['SET', `${tagFor(5)}left`, Buffer.alloc(20 * MIB)]]);
    await b.client.cluster('SETSLOT', 5, 'STABLE');

    const out = scratch.path('hidden.profile');
    await slotscope(['collect', cluster.url, '-o', out]);
    const { usedMemory } = (await slotscopeJson(['analyze', out])).memory.find(({ id }) => id === b.id);
    const { before } = (await slotscopeJson(['plan', out])).nodes.find(({ id }) => id === b.id);
    expect(usedMemory).toBeGreaterThan(20 * MIB);
    expect(before.memory / usedMemory).toBeCloseTo(1, 1);
  },
);

describe.skipIf(lacks('redis-7.4'))("a node's memory", () => {
  test('that a stalled client holds opens the verdict, and gets no keys from a plan', async () => {
    const cluster = await ownCluster('redis-7.4', { primaries: 2, config: { maxmemory: '64mb' } });
    const [a, b] = cluster.primaries;
    const value = 'x'.repeat(10_000);
    await write(cluster, [
      ...range(1, 2400).map((slot) => ['SET', tagFor(slot), value]),
      ['SET', tagFor(9000), value],
    ]);
    const stalled = connect(b.port, b.host)
      .pause()
      .on('error', () => {});
    onTestFinished(() => void stalled.destroy());
    stalled.write(`GET ${tagFor(9000)}\r\n`.repeat(5500));
    const figure = async (name) =>
      Number(new RegExp(`^${name}:(\\d+)`, 'm').exec(await b.client.info('memory'))[1]);
    await eventually(async () => expect(await figure('mem_clients_normal')).toBeGreaterThan(44 * MIB));
    await b.client.config('SET', 'maxmemory', (await figure('used_memory')) + 6 * MIB);

    const out = scratch.path('stalled.profile');
    await slotscope(['collect', cluster.url, '-o', out]);
    const { memory } = await slotscopeJson(['analyze', out]);
    expect(memory).toMatchObject([{ id: b.id, policy: 'noeviction', evictedKeys: 0 }, { id: a.id }]);
    const text = (await slotscope(['analyze', out])).stdout.replace(/\s+/g, ' ');
    expect(text).toMatch(new RegExp(`^\\W*${b.address} is at [89].*of maxmemory.*client buffers, not keys`));

    const ofB = ({ nodes }) => nodes.find(({ id }) => id === b.id);
    expect(ofB(await slotscopeJson(['capacity', out])).utilisation).toBeCloseTo(memory[0].utilisation, 1);
    const { before, after, maxmemory } = ofB(await slotscopeJson(['plan', out]));
    expect(before.memory / memory[0].usedMemory).toBeCloseTo(1, 1);
    expect(after.memory).toBeLessThanOrEqual(maxmemory);
    expect(after.bytes).toBeLessThan(7 * MIB);
  });

  test('shows a hash with a few huge fields, which a sample of its fields misses', async () => {
    const cluster = await ownCluster('redis-7.4', { primaries: 1 });
    const [{ client }] = cluster.nodes;
    await fillStrings(cluster, 45_000);
    await client.eval("for i = 1, 200000 do redis.call('HSET', KEYS[1], i, 'small') end", 1, 'big');
    await run(
      client,
      range(1, 10).map((number) => ['HSET', 'big', `huge${number}`, Buffer.alloc(10 * MIB)]),
    );
    const exact = await client.call('MEMORY', 'USAGE', 'big', 'SAMPLES', 0);
    expect((await collect(cluster.url, { rate: 0 })).profile.topKeys[0].bytes).toBe(exact);

    await client.config('RESETSTAT');
    const { profile } = await collect(cluster.url);
    expect(profile.topKeys[0].bytes / exact).toBeGreaterThan(0.8);
    expect(profile.topKeys[0].bytes / exact).toBeLessThan(1.1);
    // In steps, since the node has clients.
    expect(await client.info('commandstats')).toContain('cmdstat_hscan');

    const quick = await collect(cluster.url, { quick: true });
    expect(quick.summary.totals.bytes / profile.sources[0].bytes).toBeCloseTo(1, 0.3);
  });
});
