// The commands in a report, run as written against real servers.
import { execFile } from 'node:child_process';
import { delimiter, dirname } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parseTopology, plan, render } from '../../src/index.ts';
import { scratchFolder, slotscope } from '../support/cli.ts';
import { eventually, lacks, program, startCluster, startServer } from '../support/servers.ts';
import { commandsOf, profileOf, workload } from './support.ts';

const { write } = scratchFolder();

describe.each(['redis-8.8', 'valkey-9.1'] as const)('%s', (build) => {
  it.skipIf(lacks(build) || lacks('redis-8.8'))(
    'adds a node with its replica, moves the slots and removes a shard',
    { timeout: 120_000 },
    async () => {
      const cluster = await startCluster(build, { replicas: 1 });
      onTestFinished(cluster.stop);
      const start = async () => {
        const server = await startServer(build, { config: { 'cluster-enabled': 'yes' } });
        onTestFinished(server.stop);
        return server;
      };
      const fresh = { NEW_1: await start(), NEW_1_REPLICA_1: await start() };
      const view = async () =>
        parseTopology(String(await cluster.nodes[0].client.call('CLUSTER', 'NODES')), 'nodes');
      const result = plan(profileOf(workload('slope')), await view(), {
        add: 1,
        remove: [cluster.nodes[1].id],
      });
      const saved = write(`${build}.json`, await render(result, { format: 'json' }));

      const env = { PATH: [dirname(program('redis-8.8')!), process.env.PATH].join(delimiter) };
      for (const template of (await commandsOf(result)).slice(0, -1).flat()) {
        const line = template.replace(
          /(\w+)_(HOST|PORT)/g,
          (_, name, part) => fresh[name][part.toLowerCase()],
        );
        const [name, ...words] = line.split(' ');
        // Both programs refuse to start until the nodes have heard of the step before.
        await eventually(async () => {
          if (name === 'redis-cli') return promisify(execFile)('sh', ['-c', line], { env });
          const { status, stderr } = await slotscope(words.with(1, saved));
          if (status !== 0) throw new Error(stderr);
        });
      }

      const expected = result.nodes
        .filter(({ removed }) => !removed)
        .map(({ added, address, slotsAfter, replicas }) =>
          added
            ? [fresh.NEW_1.address, slotsAfter, fresh.NEW_1_REPLICA_1.address]
            : [address, slotsAfter, replicas[0].address],
        );
      await eventually(async () => {
        const found = (await view()).primaries.map(({ address, slots, replicas }) => [
          address,
          slots,
          ...replicas.map((replica) => replica.address),
        ]);
        expect(new Set(found)).toEqual(new Set(expected));
      });
    },
  );
});
