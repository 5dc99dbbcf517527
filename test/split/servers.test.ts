// Real servers write the snapshots, check the files, and start from them.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, globSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { workload } from '../formats/rdb/workload.ts';
import { rowsOf } from '../keys/support.ts';
import { fixture, slotscope, slotscopeJson } from '../support/cli.ts';
import { eventually, lacks, program, settled, startCluster, startServer } from '../support/servers.ts';
import { splitter } from './support.ts';

const { scratch, newPath, run } = splitter();
const LIBRARY = "#!lua name=greetings\nredis.register_function('greet', function() return 'hello' end)";
const config = { 'enable-debug-command': 'yes', 'maxmemory-policy': 'allkeys-lfu', 'lfu-decay-time': 0 };

/** What the servers hold together: for each key its counter, its expiry and a digest of its value. */
async function contentsOf(servers) {
  const contents = {};
  for (const { client } of servers) {
    for (const key of await client.keysBuffer('*')) {
      const [frequency, expiry] = await Promise.all([
        client.object('FREQ', key),
        client.call('PEXPIRETIME', key),
      ]);
      contents[key.toString('latin1')] = [
        frequency,
        expiry,
        await client.call('DEBUG', 'DIGEST-VALUE', key),
      ].join();
    }
  }
  return contents;
}

/** Servers in cluster mode that are not running, each with an address and a folder. */
async function stoppedServers(build, ...directives) {
  const servers = [];
  for (const own of directives) {
    const server = await startServer(build, {
      config: (port) => ({ ...config, 'cluster-enabled': 'yes', ...own(port) }),
    });
    onTestFinished(server.stop);
    servers.push(server);
  }
  await Promise.all(servers.map(({ crash }) => crash()));
  return servers;
}

const usual = () => ({});

async function restore(servers, { into, nodes }) {
  for (const { address, folder } of [...nodes, ...nodes.flatMap(({ replicas }) => replicas)]) {
    const server = servers.find((candidate) => candidate.address === address);
    cpSync(join(into, folder), server.folder, { recursive: true });
    await server.restart();
  }
  await settled(servers);
}

describe.each(['redis-7.2', 'redis-8.8', 'valkey-9.1'] as const)('%s', (build) => {
  test.skipIf(lacks(build))(
    'a standalone server with every type becomes a cluster that needs no command',
    async () => {
      const source = await startServer(build, { config });
      onTestFinished(source.stop);
      const others = [
        ['PFADD', 'visitors', 'a', 'b'],
        ['GEOADD', 'places', 13.4, 52.5, 'berlin'],
        ['SET', Buffer.from([0, 255, 10]), 'binary'],
        ['SET', '', 'empty'],
        ['SET', '12345', 'number'],
        ['SET', 'large', Buffer.alloc(3 << 20, 'large')],
        // Only Redis 8.8 has these two.
        ['ARSET', 'array', 5, 'five'],
        ['VADD', 'vectors', 'VALUES', 2, 0.1, 0.2, 'point'],
        ['FUNCTION', 'LOAD', LIBRARY],
      ];
      await Promise.allSettled(
        [...workload(), ...others].map(([name, ...args]) => source.client.call(name, ...args)),
      );
      await source.client.save();
      const expected = await contentsOf([source]);
      expect(Object.keys(expected).length).toBeGreaterThan(2900);

      const servers = await stoppedServers(build, usual, usual, usual);
      const ranges = ['0-99,9000-12000', '100-8999', '12001-16383'];
      const topology = scratch.write(
        'new.txt',
        servers.map(({ address }, index) => `${address} ${ranges[index]}\n`).join(''),
      );
      const result = await slotscopeJson([
        'split',
        join(source.folder, 'dump.rdb'),
        '-t',
        topology,
        '--into',
        newPath(),
      ]);
      await restore(servers, result);
      expect(await contentsOf(servers)).toEqual(expected);
      for (const [index, { client }] of servers.entries()) {
        expect(await client.dbsize()).toBe(result.nodes[index].keys);
        expect(await client.call('FCALL', 'greet', 0)).toBe('hello');
      }
    },
  );

  test.skipIf(lacks(build))(
    'a backup of three shards becomes two, with a replica and a bus port of its own',
    async () => {
      const old = await startCluster(build, { config });
      onTestFinished(old.stop);
      for (const { client } of old.nodes) {
        await client.call('FUNCTION', 'LOAD', LIBRARY);
        await Promise.allSettled(
          Array.from({ length: 900 }, (_, index) => client.set(`key:${index}`, index, 'EX', 9999)),
        );
      }
      const backup = newPath();
      mkdirSync(backup);
      execFileSync(program(build, 'cli'), ['--cluster', 'backup', old.nodes[0].address, backup], {
        stdio: 'ignore',
      });
      const expected = await contentsOf(old.nodes);
      const [saved, taken] = [await run([backup]), await run([old.url])];
      // The shards come in the order of their files' names in one case, and of the topology in the other.
      const sortedRows = async ({ into }) =>
        (await rowsOf(globSync(`${into}/*/dump.rdb`))).sort((a, b) => (a.key < b.key ? -1 : 1));
      expect(await sortedRows(taken)).toEqual(await sortedRows(saved));
      await old.stop();

      const servers = await stoppedServers(
        build,
        usual,
        (port) => ({ 'cluster-port': port + 10_001 }),
        usual,
      );
      const [first, second, replica] = servers.map(({ address }) => address);
      const [busPort, ids] = [servers[1].port + 10_001, ['a', 'b', 'c'].map((letter) => letter.repeat(40))];
      const lines = [
        `${ids[0]} ${first}@0 master - 0 0 0 connected 0-8191`,
        `${ids[1]} ${second}@${busPort} master - 0 0 0 connected 8192-16383`,
        `${ids[2]} ${replica}@0 slave ${ids[1]} 0 0 0 connected`,
      ];
      const result = await run([backup], {
        nodes: undefined,
        topology: scratch.write('two.txt', lines.join('\n')),
      });
      await restore(servers, result);
      expect(await contentsOf(servers.slice(0, 2))).toEqual(expected);
      expect(Object.keys(expected)).toHaveLength(900);
      expect(await servers[1].client.call('CLUSTER', 'MYID')).toBe(ids[1]);
      await eventually(async () => expect(await servers[2].client.dbsize()).toBe(result.nodes[1].keys));
    },
  );
});

describe.each(['redis-8.8', 'valkey-9.1'] as const)('the check-rdb of %s', (build) => {
  const accepts = (path) => spawnSync(program(build, 'check-rdb'), [path]).status === 0;

  test.skipIf(lacks(build))('accepts the parts of every snapshot that it accepts whole', async () => {
    const accepted = globSync(fixture('snapshot/*.rdb')).filter(accepts);
    expect(accepted.length).toBeGreaterThan(2);
    for (const path of accepted) {
      const { into, nodes } = await run([path], { databases: [0], moduleData: 'copy' });
      expect(
        nodes.map(({ folder }) => accepts(join(into, folder, 'dump.rdb'))),
        path,
      ).toEqual([true, true, true]);
    }
  });
});

test('the report says how to go on, and gives the ranges for ElastiCache', async () => {
  const input = readFileSync(fixture('snapshot/redis74-lru.rdb'));
  const { stdout } = await slotscope(['split', '-', '--nodes', '2', '--into', newPath(), '--verbose'], {
    input,
  });
  expect(stdout).toMatch(/no nodes\.conf/);
  expect(stdout).toMatch(/RDB 12, the format of Redis 7\.4/);
  expect(stdout).toContain('--node-group-configuration Slots=0-8191 Slots=8192-16383');
});
