// Shared by the tests that read a running cluster.
import { spawnSync } from 'node:child_process';
import { collect } from '../../src/index.ts';
import { program } from '../support/servers.ts';
import { range, run } from './support.ts';

const SLOTS = range(0, 16383);

export const strings = (count) =>
  range(1, count).map((number) => ['SET', `user:${number}`, 'x'.repeat(number % 200)]);

/** The same keys as `strings`, made by the servers, which is quicker for many. */
export async function fillStrings({ primaries }, count) {
  const script = "for i = 1, ARGV[1] do redis.pcall('SET', 'user:' .. i, string.rep('x', i % 200)) end";
  await Promise.all(primaries.map(({ client }) => client.eval(script, 0, count)));
}

export async function countedByServers({ primaries }) {
  const commands = SLOTS.map((slot) => ['CLUSTER', 'COUNTKEYSINSLOT', slot]);
  const counts = await Promise.all(primaries.map(({ client }) => run(client, commands)));
  return SLOTS.map((slot) => counts.reduce((sum, ofNode) => sum + ofNode[slot], 0));
}

/** Blocks this process until the server has answered, so that a reading in it cannot go on meanwhile. */
export function callNow({ host, port }, ...command) {
  const args = ['-h', host, '-p', port, ...command].map(String);
  return spawnSync(program('system', 'cli'), args, { encoding: 'utf8' }).stdout.trim();
}

/** Collects, and calls `disturb` once some of the cluster has been read. It must use `callNow`. */
export function collectWhile(url, disturb, options = {}) {
  let disturbed = false;
  const onProgress = () => {
    if (!disturbed) disturb();
    disturbed = true;
  };
  return collect(url, { ...options, onProgress });
}
