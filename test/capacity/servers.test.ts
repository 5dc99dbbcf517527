// Predictions from snapshots, against the servers that wrote them.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { capacity, parseTopology, scan } from '../../src/index.ts';
import { eventually, lacks, startCluster } from '../support/servers.ts';

/** Each writes key number `i` under the name `key`, in Lua. Each primary gets one of them. */
const WORKLOADS = [
  {
    keys: 170_000,
    write: `redis.call('SET', key, 'v' .. i) if i % 2 == 0 then redis.call('EXPIRE', key, 86400) end`,
  },
  { keys: 60_000, write: `redis.call('HSET', key, 'name', ('n'):rep(60), 'mail', ('m'):rep(48))` },
  // The reads let each set finish rehashing. With equal members, the server's random hash seed would
  // make all sets large or small together.
  {
    keys: 200,
    write: `for _, verb in ipairs({ 'SADD', 'SISMEMBER' }) do for n = 1, 900 do redis.call(verb, key, i .. ':member:' .. n) end end`,
  },
];

async function fill({ client }, { keys, write }, [[from, to]]) {
  const script = `
    local i, left = 0, ${keys}
    while left > 0 do
      i = i + 1
      local key = 'user:' .. i
      local slot = redis.call('CLUSTER', 'KEYSLOT', key)
      if slot >= ${from} and slot <= ${to} then left = left - 1 ${write} end
    end`;
  await client.eval(script, 0);
  await client.call('SCRIPT', 'FLUSH', 'SYNC');
  await client.save();
}

describe.each(['system', 'redis-7.2', 'redis-7.4', 'redis-8.8', 'valkey-9.1'] as const)('%s', (build) => {
  it.skipIf(lacks(build))(
    'uses within 3% of the memory predicted from its snapshots',
    async ({ onTestFinished }) => {
      // A high hz lets the tables finish rehashing soon.
      const config = { hz: 200, 'cluster-node-timeout': 120_000, 'lua-time-limit': 120_000 };
      const { primaries, stop } = await startCluster(build, { config });
      onTestFinished(stop);
      const topology = parseTopology(String(await primaries[0].client.call('CLUSTER', 'NODES')), 'nodes');
      const slotsOf = ({ id }) => topology.primaries.find((primary) => primary.id === id).slots;
      await Promise.all(primaries.map((node, index) => fill(node, WORKLOADS[index], slotsOf(node))));

      const profile = await scan(primaries.map(({ folder }) => join(folder, 'dump.rdb')));
      // The model must get there without the figure that each snapshot carries, unless the allocator
      // is a distribution's own.
      const sources = profile.sources.map((source) => ({ ...source, usedMemory: undefined }));
      const { nodes } = capacity(build === 'system' ? profile : { ...profile, sources }, topology);
      for (const { id, client } of primaries) {
        const { usedMemory } = nodes.find((node) => node.id === id);
        await eventually(async () => {
          const real = Number(/used_memory:(\d+)/.exec(await client.info('memory'))[1]);
          expect(Math.abs(usedMemory / real - 1), `${usedMemory} for ${real}`).toBeLessThan(0.03);
        });
      }
    },
    180_000,
  );
});
