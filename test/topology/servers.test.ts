import { spawnSync } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { evenTopology, parseTopology, readTopology } from '../../src/index.ts';
import { scratchFolder } from '../support/cli.ts';
import { lacks, program, startCluster, startServer } from '../support/servers.ts';

const BUILD = 'valkey-9.1';
const { folder, path } = scratchFolder();
const cli = (args, input = '') => spawnSync(program(BUILD, 'cli'), args, { input, encoding: 'utf8' }).stdout;
const STYLES = [
  ['--raw'],
  ['--no-raw'],
  ['--csv'],
  ['--json'],
  ['-3', '--raw'],
  ['-3', '--no-raw'],
  ['-3', '--csv'],
];

describe.skipIf(lacks(BUILD))('against a real server', () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster(BUILD);
  }, 60_000);
  afterAll(() => cluster?.stop());

  const ask = (style, ...command) =>
    cli([...style, '-p', String(cluster.nodes[0].port), 'cluster', ...command]);
  const owners = ({ primaries }) =>
    primaries.map(({ id, address, slots }) => `${id} ${address} ${slots}`).sort();

  test.each(STYLES.map((style) => [style]))('every reply printed with %j reads alike', (style) => {
    const [first, second, third] = cluster.primaries;
    const expected = [
      `${first.id} ${first.address} 0,5460`,
      `${second.id} ${second.address} 5461,10922`,
      `${third.id} ${third.address} 10923,16383`,
    ].sort();
    for (const command of ['nodes', 'slots', 'shards'])
      expect(owners(parseTopology(ask(style, command)))).toEqual(expected);
  });

  test('a backup shows an open slot', async () => {
    const [source, target] = cluster.primaries;
    await target.client.call('CLUSTER', 'SETSLOT', 5, 'IMPORTING', source.id);
    await source.client.call('CLUSTER', 'SETSLOT', 5, 'MIGRATING', target.id);
    cli(['--cluster', 'backup', source.address, folder]);
    expect((await readTopology(path('nodes.json'))).migrating).toEqual([
      { slot: 5, from: source.id, to: target.id },
    ]);
  });

  test('the even split is the one that --cluster create proposes', async ({ onTestFinished }) => {
    const server = await startServer(BUILD, { config: { 'cluster-enabled': 'yes' } });
    onTestFinished(server.stop);
    for (const count of [7, 78, 333]) {
      const proposal = cli(['--cluster', 'create', ...Array(count).fill(server.address)], 'no\n');
      const ranges = [...proposal.matchAll(/Slots (\d+) - (\d+)/g)].map(([, from, to]) => [
        [Number(from), Number(to)],
      ]);
      expect(evenTopology(count).primaries.map(({ slots }) => slots)).toEqual(ranges);
    }
  });
});
