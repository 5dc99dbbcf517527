// A legacy reshard by `slotscope apply` against the same by redis-cli, on loopback clusters that it starts itself.
// node bench/reshard.ts [--build redis-7.4] [--slots 4000] [--replicas 0] [--round-trip MS] [--runs 3]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import type { AddressInfo, Socket } from 'node:net';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { keySlot } from '../src/model/key-slot.ts';
import type { Build, Node } from '../test/support/servers.ts';
import { program, settled, startCluster } from '../test/support/servers.ts';

const KEYS_PER_SLOT = 25;
const VALUE = 'x'.repeat(100);
const CLI = join(import.meta.dirname, '../dist/cli.cjs');

const { values: flags } = parseArgs({
  options: {
    build: { type: 'string', default: 'redis-7.4' },
    slots: { type: 'string', default: '4000' },
    replicas: { type: 'string', default: '0' },
    'round-trip': { type: 'string', default: '0' },
    runs: { type: 'string', default: '3' },
  },
});
const build = flags.build as Build;
const [slots, replicas, roundTripMs, runs] = [
  flags.slots,
  flags.replicas,
  flags['round-trip'],
  flags.runs,
].map(Number);

/** Each gives the command line that moves the source's first slots. */
const TOOLS: Record<string, (source: Node, target: Node, address: string, plan: string) => string[]> = {
  slotscope: (_source, _target, address, plan) => [
    process.execPath,
    CLI,
    'apply',
    plan,
    '--cluster',
    `redis://${address}`,
    '--method',
    'legacy',
    '--execute',
  ],
  'redis-cli': (source, target, address) => [
    program(build, 'cli')!,
    ...`--cluster reshard ${address} --cluster-from ${source.id} --cluster-to ${target.id}`.split(' '),
    ...`--cluster-slots ${slots} --cluster-pipeline 1000 --cluster-yes`.split(' '),
  ],
};

async function fill({ client }: Node): Promise<number> {
  const pipeline = client.pipeline();
  for (let number = 0; number < KEYS_PER_SLOT * 16384; number++)
    if (keySlot(`key:${number}`) < slots) pipeline.set(`key:${number}`, VALUE);
  return (await pipeline.exec())!.length;
}

async function writePlan(source: Node, target: Node): Promise<string> {
  const owners = (await source.client.call('CLUSTER', 'SLOTS')) as [number, number, string[]][];
  const nodes = owners.map(([from, to, [host, port, id]]) => ({
    id,
    address: `${host}:${port}`,
    added: false,
    slots: [[from, to]],
    maxmemory: null,
  }));
  const moves = [
    { from: source.id, to: target.id, slots: [[0, slots - 1]], keys: 0, bytes: null, memory: null },
  ];
  const path = join(source.folder, 'plan.json');
  writeFileSync(path, JSON.stringify({ format: 'slotscope-plan', version: 1, nodes, moves }));
  return path;
}

/** Has the node announce a port that delays the tool's commands, as if the tool ran far away. MIGRATE's pass at once. */
async function delayCommands({ host, port, client }: Node, cleanup: AsyncDisposableStack): Promise<number> {
  const server = createServer((near) => {
    const far = connect(port, host);
    const tie = (one: Socket, other: Socket): Socket =>
      one
        .setNoDelay()
        .on('error', () => {})
        .on('close', () => other.destroy());
    tie(far, near).pipe(near);
    let fromNode: boolean | undefined;
    tie(near, far).on('data', (bytes) => {
      fromNode ??= bytes.includes('RESTORE-ASKING');
      if (fromNode) far.write(bytes);
      else setTimeout(() => far.write(bytes), roundTripMs);
    });
  });
  await once(server.listen(0, host), 'listening');
  cleanup.defer(() => void server.close());
  const announced = (server.address() as AddressInfo).port;
  await client.config('SET', 'cluster-announce-bus-port', port + 10_000);
  await client.config('SET', 'cluster-announce-port', announced);
  return announced;
}

/** The longest that a PING waits until `signal` aborts. */
async function worstLatency({ client }: Node, signal: AbortSignal): Promise<number> {
  let worst = 0;
  for (; !signal.aborted; await sleep(2)) {
    const start = performance.now();
    await client.ping();
    worst = Math.max(worst, performance.now() - start);
  }
  return worst;
}

async function measure(tool: string): Promise<{ seconds: number; worstMs: number }> {
  await using cleanup = new AsyncDisposableStack();
  const cluster = await startCluster(build, { replicas });
  cleanup.defer(cluster.stop);
  const [source, target] = cluster.primaries;
  const keys = await fill(source);
  let { address } = source;
  if (roundTripMs > 0) {
    const [port] = await Promise.all(cluster.nodes.map((node) => delayCommands(node, cleanup)));
    address = `${source.host}:${port}`;
    // Each node hears of the new ports with its next ping, within half the node timeout.
    await sleep(10_000);
    await settled(cluster.nodes);
  }
  const [command, ...args] = TOOLS[tool](source, target, address, await writePlan(source, target));

  const done = new AbortController();
  const latencies = Promise.all([source, target].map((node) => worstLatency(node, done.signal)));
  const start = performance.now();
  const [status] = await once(spawn(command, args, { stdio: ['ignore', 'ignore', 'inherit'] }), 'close');
  const seconds = (performance.now() - start) / 1000;
  done.abort();
  const worstMs = Math.max(...(await latencies));
  if (status !== 0 || (await target.client.dbsize()) !== keys)
    throw new Error(`${tool} did not move all ${keys} keys.`);
  return { seconds, worstMs };
}

const median = (numbers: number[]): number => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const results = new Map(
  Object.keys(TOOLS).map((tool) => [tool, [] as Awaited<ReturnType<typeof measure>>[]]),
);
for (let run = 0; run < runs; run++) for (const [tool, own] of results) own.push(await measure(tool));

console.log(
  `${build}, ${slots} slots, ${replicas} replicas for each primary, ${roundTripMs} ms added, median of ${runs}`,
);
const [ours, theirs] = results.entries().map(([tool, own]) => {
  const [seconds, worstMs] = [median(own.map((one) => one.seconds)), median(own.map((one) => one.worstMs))];
  console.log(`${tool.padEnd(10)} ${seconds.toFixed(2).padStart(7)} s, worst PING ${worstMs.toFixed(1)} ms`);
  return seconds;
});
console.log(`${(theirs / ours).toFixed(1)} times as fast`);
