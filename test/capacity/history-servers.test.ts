// Five monthly snapshots of a real cluster, against the day on which it then really reaches its limit.
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scratchFolder, slotscopeJson } from '../support/cli.ts';
import { expectedSlot } from '../support/oracle.ts';
import { eventually, lacks, settled, startCluster } from '../support/servers.ts';

const scratch = scratchFolder();
const MAXMEMORY = 40 << 20;
const GROWTH = {
  steady: (day) => 40_000 + 350 * day,
  compound: (day) => 40_000 * 1.14 ** (day / 30),
};
/** The second primary's first slots. */
const MOVED = [8192, 9215];

describe.each([
  ['redis-7.4', 'steady', false],
  ['redis-8.8', 'compound', false],
  ['valkey-9.1', 'steady', true],
  ['system', 'steady', false],
] as const)('%s under %s growth (reshard: %s)', (build, growth, reshards) => {
  it.skipIf(lacks(build))('fills within 5% of the predicted day', async ({ onTestFinished, task }) => {
    const config = { hz: 200, 'cluster-node-timeout': 120_000 };
    const { primaries, stop } = await startCluster(build, { primaries: 2, config });
    onTestFinished(stop);
    const [first, second] = primaries;
    let [written, lastOfFirst] = [0, MOVED[0] - 1];

    const growTo = async (day) => {
      const pipelines = primaries.map(({ client }) => client.pipeline());
      for (; written < GROWTH[growth](day); written++) {
        const key = `user:${written}`;
        const pipeline = pipelines[expectedSlot(key) <= lastOfFirst ? 0 : 1];
        if (written % 3 === 0) pipeline.hset(key, 'name', 'n'.repeat(60), 'mail', 'm'.repeat(40));
        else pipeline.set(key, 'v'.repeat(500), ...(written % 2 ? ['EX', 86_400] : []));
      }
      const replies = await Promise.all(pipelines.map((pipeline) => pipeline.exec()));
      expect(replies.flat().filter(([error]) => error)).toEqual([]);
    };
    const reshard = async () => {
      await second.client.call('CLUSTER', 'MIGRATESLOTS', 'SLOTSRANGE', ...MOVED, 'NODE', first.id);
      await eventually(async () =>
        expect(await second.client.call('CLUSTER', 'NODES')).toContain(`0-${MOVED[1]}`),
      );
      await settled(primaries);
      lastOfFirst = MOVED[1];
    };
    const backUp = async (month) => {
      const folder = scratch.path(`${task.id}-${month}`);
      mkdirSync(folder);
      for (const node of primaries) {
        await node.client.save();
        copyFileSync(join(node.folder, 'dump.rdb'), join(folder, `${node.port}.rdb`));
      }
      return folder;
    };

    const backups = [];
    for (let month = 0; month < 5; month++) {
      if (reshards && month === 2) await reshard();
      await growTo(30 * month);
      backups.push(await backUp(month));
    }
    const topology = scratch.write(`${task.id}.txt`, await first.client.call('CLUSTER', 'NODES'));
    const { nodes } = await slotscopeJson([
      'capacity',
      backups.pop(),
      ...backups.flatMap((folder) => ['--history', folder]),
      '--interval=30d',
      `--topology=${topology}`,
      `--maxmemory=${MAXMEMORY}`,
    ]);

    const usedMemory = async () => Number(/used_memory:(\d+)/.exec(await first.client.info('memory'))[1]);
    let days = 0;
    while ((await usedMemory()) <= MAXMEMORY) await growTo(120 + ++days);
    const { daysToFull, model } = nodes.find(({ id }) => id === first.id);
    expect(model).toBe(growth === 'steady' ? 'linear' : 'compound');
    expect(Math.abs(daysToFull / days - 1), `${daysToFull} days predicted, ${days} real`).toBeLessThan(0.05);
  });
});
