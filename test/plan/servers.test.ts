// The scripts in a change request, run as written against real servers.
import { execFile } from 'node:child_process';
import { delimiter, dirname } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parseTopology, plan, render } from '../../src/index.ts';
import { eventually, lacks, program, startCluster, startServer } from '../support/servers.ts';
import { profileOf, workload } from './support.ts';

describe.each([
  ['redis-8.8', 'MIGRATESLOTS'],
  ['valkey-9.1', 'MIGRATION IMPORT'],
] as const)('%s', (build, otherFamily) => {
  it.skipIf(lacks(build) || lacks('redis-8.8'))(
    'adds a node, moves the slots and removes a node',
    { timeout: 120_000 },
    async () => {
      const cluster = await startCluster(build);
      onTestFinished(cluster.stop);
      const fresh = await startServer(build, { config: { 'cluster-enabled': 'yes' } });
      onTestFinished(fresh.stop);
      const view = async () =>
        parseTopology(String(await cluster.nodes[0].client.call('CLUSTER', 'NODES')), 'nodes');
      const result = plan(profileOf(workload('slope')), await view(), {
        add: 1,
        remove: [cluster.nodes[1].id],
      });

      const markdown = await render(result, { format: 'markdown' });
      const scripts = [...markdown.matchAll(/```sh\n([^]*?)```/g)].map(([, script]) => script);
      const PATH = [dirname(program(build)!), dirname(program('redis-8.8')!), process.env.PATH].join(
        delimiter,
      );
      const env = { PATH, NEW_1_HOST: fresh.host, NEW_1_PORT: String(fresh.port) };
      for (const script of scripts.filter((each) => !each.includes(otherFamily))) {
        await promisify(execFile)('sh', ['-c', script], { env, timeout: 60_000 });
      }

      const expected = result.nodes
        .filter(({ removed }) => !removed)
        .map((node) => [node.added ? fresh.address : node.address, node.slotsAfter]);
      await eventually(async () => {
        const found = (await view()).primaries.map(({ address, slots, replicas }) => [
          address,
          slots,
          ...replicas,
        ]);
        expect(new Set(found)).toEqual(new Set(expected));
      });
    },
  );
});
