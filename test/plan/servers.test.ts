// The commands in a report, run as written against real servers.
import { describe, expect, it, onTestFinished } from 'vitest';
import { parseTopology, plan, render } from '../../src/index.ts';
import { scratchFolder, slotscope } from '../support/cli.ts';
import { eventually, lacks, startCluster, startServer } from '../support/servers.ts';
import { commandsOf, profileOf, workload } from './support.ts';

const { folder, path, write } = scratchFolder();

describe.each(['redis-8.8', 'valkey-9.1'] as const)('%s', (build) => {
  it.skipIf(lacks(build))(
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

      const [commands] = await commandsOf(result);
      for (const template of commands) {
        const line = template.replace(
          /(\w+)_(HOST|PORT)/g,
          (_, name, part) => fresh[name][part.toLowerCase()],
        );
        const words = line
          .replace('undo.json', path(`${build}.undo.json`))
          .replaceAll("'", '')
          .split(' ')
          .slice(1);
        const { status, stderr } = await slotscope(words.with(1, saved), { env: { XDG_STATE_HOME: folder } });
        expect(status, stderr).toBe(0);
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
