// Backups and data directories of real clusters, in which one node holds keys of a slot that it does not own.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { analyze, capacity, impact, load, plan, render, saveProfile, scan } from '../../src/index.ts';
import { diff } from '../../src/diff/diff.ts';
import { evenTopology } from '../../src/topology/topology.ts';
import { expectRefusal, scratchFolder } from '../support/cli.ts';
import { eventually, lacks, program, settled, startCluster, startServer } from '../support/servers.ts';

const scratch = scratchFolder();
/** The slot of the tag {b}, which the first of three primaries owns. */
const SLOT = 3300;
const STRAYS = 300;
const BUILDS = ['redis-6.2', 'redis-7.4', 'redis-8.8', 'valkey-9.1'].filter((build) => !lacks(build));

async function backUp(build, { address }, name) {
  const folder = scratch.path(`${build}-${name}`);
  mkdirSync(folder, { recursive: true });
  await promisify(execFile)(program(build, 'cli'), ['--cluster', 'backup', address, folder]);
  return folder;
}

/** Each key is offered to every primary, and its owner takes it. */
async function fill(primaries, from, to) {
  const keys = Array.from({ length: to - from }, (_, index) => `user:${from + index}`);
  await Promise.all(
    primaries.map(({ client }) => client.pipeline(keys.map((key) => ['set', key, 'x'.repeat(20)])).exec()),
  );
}

const sizesOf = (nodes) => Promise.all(nodes.map(({ client }) => client.dbsize()));
const inOrder = (nodes, rows, pick) => nodes.map(({ id }) => pick(rows.find((row) => row.id === id)));

describe.for(BUILDS)('stray keys on %s', { timeout: 60_000 }, (build) => {
  let cluster, owner, holder, sizes, folder, profile, topology, whileOpen;

  beforeAll(async () => {
    cluster = await startCluster(build);
    [owner, holder] = cluster.primaries;
    await fill(cluster.primaries, 0, 900);
    await owner.client.set('{b}0', 'live');
    await holder.client.call('CLUSTER', 'SETSLOT', SLOT, 'IMPORTING', owner.id);
    for (let index = 0; index < STRAYS; index++) {
      await holder.client.call('ASKING');
      await holder.client.set(`{b}${index}`, 'left behind'.repeat(3));
    }
    whileOpen = await backUp(build, owner, 'open');
    await holder.client.call('CLUSTER', 'SETSLOT', SLOT, 'STABLE');
    sizes = await sizesOf(cluster.primaries);
    folder = await backUp(build, owner, 'strays');
    ({ profile, topology } = await load(folder));
  }, 60_000);
  afterAll(() => cluster?.stop());

  const keysOn = (rows, pick = ({ keys }) => keys) => inOrder(cluster.primaries, rows, pick);

  it('weigh on their node, and the verdict says so', async () => {
    const analysis = analyze(profile, topology);
    expect(keysOn(analysis.nodes)).toEqual(sizes);
    expect(analysis.strays).toMatchObject([
      { id: holder.id, keys: STRAYS, slots: [{ slot: SLOT, owner: owner.id }] },
    ]);
    expect(analysis.balance.heavyNodes).toMatchObject([
      { id: holder.id, causes: { 0: { kind: 'stray-keys' } } },
    ]);
    expect(analysis.topSlots[0]).toMatchObject({ slot: SLOT, owner: holder.id });
    expect(analysis.topPrefixes.find(({ keys }) => keys === STRAYS + 1).nodes).toContainEqual(
      expect.objectContaining({ id: holder.id, keys: STRAYS }),
    );
    const report = await render(analysis, { format: 'markdown' });
    expect(report).toMatch(/300 keys are unreachable/);
    expect(report).not.toMatch(/slotscope plan/);
  });

  it('do so in a saved profile, in named files and in data directories', async () => {
    saveProfile(profile, `${folder}.json`);
    const files = readdirSync(folder).filter((name) => name.endsWith('.rdb'));
    for (const inputs of [`${folder}.json`, files.map((name) => `${folder}/${name}`)])
      expect(keysOn(analyze(await scan(inputs), topology).nodes)).toEqual(sizes);

    await Promise.all(cluster.primaries.map(({ client }) => client.save()));
    const directories = await load(cluster.primaries.map((node) => node.folder));
    expect(keysOn(analyze(directories.profile, directories.topology).nodes)).toEqual(sizes);
    const one = await load(holder.folder);
    expect(analyze(one.profile, one.topology).balance.missing).toHaveLength(2);
    expect(() => impact(one.profile, one.topology, { moves: ['0-99=new-1'] })).toThrow(
      /only part of the cluster/,
    );
  });

  it("count in their node's memory", async () => {
    const result = capacity(profile, topology);
    const { nodes } = result;
    expect(keysOn(nodes)).toEqual(sizes);
    const [ofOwner, ofHolder] = keysOn(nodes, ({ parts }) => parts.data);
    expect(ofHolder).toBeGreaterThan(1.8 * ofOwner);
    const [, [predicted, reported]] = keysOn(nodes, (node) => [node.usedMemory, node.reportedMemory]);
    expect(reported).toBeGreaterThan(ofHolder);
    expect(predicted).toBeGreaterThan(0.98 * reported);
    expect(await render(result, { format: 'text' })).toMatch(/^300 keys are unreachable/);
  });

  it('count for their node in a comparison', () => {
    expect(keysOn(diff(profile, profile, topology).nodes, ({ after }) => after.keys)).toEqual(sizes);
  });

  it('do not move', () => {
    const rebalance = plan(profile, topology);
    expect(keysOn(rebalance.nodes, ({ before }) => before.keys)).toEqual(sizes);
    expect(rebalance.moved.keys).toBeLessThan(20);
    const { moves } = plan(profile, topology, { add: 3 });
    expect(moves.flatMap(({ slots }) => slots).filter(([from, to]) => from <= SLOT && SLOT <= to)).toEqual(
      [],
    );

    // The holder has room for its own keys and little more, so a drain of the owner must not fill it.
    const [, limit] = keysOn(rebalance.nodes, ({ before }) => before.memory);
    const tight = plan(profile, topology, {
      remove: [owner.id],
      maxmemory: [`${holder.id}=${limit + 2000}`],
    });
    expect(keysOn(tight.nodes, ({ peak }) => peak.memory)[1]).toBeLessThanOrEqual(limit + 2000);

    const drain = plan(profile, topology, { remove: [holder.id] });
    expect(drain.moved.keys).toBe(sizes[1] - STRAYS);
    expect(drain.warnings).toMatchObject([{ code: 'stray-keys' }, { code: 'stray-keys-lost' }]);
    const revival = impact(profile, topology, { moves: [`${SLOT}=${holder.id}`] });
    expect(revival).toMatchObject({
      moved: { keys: 1 },
      warnings: [{ code: 'stray-keys' }, { code: 'stray-keys-revived' }],
    });
  });

  it('are on no node of a made-up cluster', () => {
    const { nodes, totals, strays } = analyze(profile, evenTopology(3));
    expect(nodes.reduce((total, { keys }) => total + keys, 0)).toBe(totals.keys - STRAYS);
    expect(strays).toMatchObject([{ id: null, keys: STRAYS }]);
  });

  it('are not the keys of a slot in migration', async () => {
    const open = await load(whileOpen);
    expect(analyze(open.profile, open.topology)).toMatchObject({ strays: [], migrating: [{ slot: SLOT }] });
  });

  it("are recovered or deleted by the report's commands", async () => {
    const report = await render(analyze(profile, topology), { format: 'markdown' });
    const [open, list, asking, migrate, unlink, close] = [...report.matchAll(/`([A-Z]{6}[^`]*)`/g)].map(
      ([, text]) => text,
    );
    const run = (text, key?) =>
      holder.client.call(...text.split(' ').map((word) => (word === 'KEY' ? key : word)));
    await run(open);
    for (const key of await run(list)) {
      await run(asking);
      const refusal = await run(migrate, key).then(() => undefined, String);
      if (!refusal) continue;
      expect([key, refusal]).toEqual(['{b}0', expect.stringContaining('BUSYKEY')]);
      await run(asking);
      await run(unlink, key);
    }
    await run(close);
    expect(await owner.client.mget('{b}0', '{b}299')).toEqual(['live', 'left behind'.repeat(3)]);
    expect(await sizesOf(cluster.primaries)).toEqual([sizes[0] + STRAYS - 1, sizes[1] - STRAYS, sizes[2]]);
    const after = await load(await backUp(build, owner, 'strays'));
    expect(analyze(after.profile, after.topology)).toMatchObject({ strays: [], migrating: [] });
  });
});

describe.skipIf(lacks('redis-7.4'))('folders of a real cluster', { timeout: 60_000 }, () => {
  const build = 'redis-7.4';
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster(build, { replicas: 1 });
    await fill(cluster.primaries, 0, 600);
  }, 60_000);
  afterAll(() => cluster?.stop());

  it('counts each key once in a backup folder that was used before a failover', async () => {
    const [former, ...others] = cluster.primaries;
    const [promoted] = cluster.replicas;
    await backUp(build, former, 'reused');
    await promoted.client.call('CLUSTER', 'FAILOVER');
    await eventually(async () => expect((await former.client.call('ROLE'))[0]).toBe('slave'));
    await settled(cluster.nodes);
    await fill([promoted, ...others], 600, 630);
    const folder = await backUp(build, promoted, 'reused');

    const { profile, topology } = await load(folder);
    const { totals, warnings } = analyze(profile, topology);
    expect(totals.keys).toBe(630);
    expect(warnings).toMatchObject([{ code: 'skipped', message: expect.stringContaining(former.id) }]);
    await expectRefusal(['plan', folder, '--nodes', '4'], /--nodes .* the real one in .*nodes\.json/);
    await expectRefusal(['impact', folder, '--nodes', '3', '--move', '0=node-2'], /--nodes .* the real one/);
  });

  it("gives a data directory's keys of today, or none", async () => {
    const [, node] = cluster.primaries;
    await node.client.save();
    await fill([node], 1000, 1500);
    await node.client.config('SET', 'appendonly', 'yes');
    await eventually(async () =>
      expect(await node.client.info('persistence')).toMatch(/aof_rewrite_in_progress:0.*aof_rewrites:1/s),
    );
    const copy = scratch.path('copy');
    cpSync(node.folder, copy, { recursive: true });
    const { profile, topology } = await load(copy);
    expect(profile.sources).toMatchObject([{ keys: await node.client.dbsize(), node: { id: node.id } }]);
    expect(profile.warnings).toMatchObject([
      { message: expect.stringMatching(/dump\.rdb \(older than the AOF/) },
    ]);
    expect(topology.primaries).toHaveLength(3);

    await fill([node], 1500, 1600);
    await expect(load(node.folder)).rejects.toMatchObject({ code: 'aof-commands' });
  });
});

it.for(BUILDS)(
  'reads the AOF of %s in place of an old snapshot, until there are later writes',
  { timeout: 60_000 },
  async (build) => {
    const server = await startServer(build);
    try {
      await fill([server], 0, 3);
      await server.client.save();
      await fill([server], 3, 503);
      await server.client.config('SET', 'appendonly', 'yes');
      await eventually(async () =>
        expect((await scan(server.folder)).sources).toMatchObject([{ keys: 503 }]),
      );
      await eventually(async () =>
        expect(await server.client.info('persistence')).toContain('aof_rewrite_in_progress:0'),
      );
      await fill([server], 503, 510);
      await expect(scan(server.folder)).rejects.toMatchObject({ code: 'aof-commands' });
    } finally {
      await server.stop();
    }
  },
);
