// Reads one shard of a real server in each way, beside `redis-cli --memkeys`, and times a client meanwhile.
//
//   node bench/live.ts [KEYS] [BUILD]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Build, program, startCluster } from '../test/support/servers.ts';
import { measure, SLOTSCOPE } from './measure.ts';

const KEYS = Number(process.argv[2] ?? 1_000_000);
const BUILD = (process.argv[3] ?? 'redis-7.4') as Build;
const ROUNDS = 3;
const FLOORS = { scan: 0.8, snapshot: 1.7 };

/** Strings, a third of them with a TTL, and small hashes and sorted sets. One key in 5,000 is a large hash. */
const FILL = `
  for i = ARGV[1], ARGV[2] do
    if i % 5000 == 0 then for field = 1, 2000 do redis.call('HSET', 'index:' .. i, 'field:' .. field, i) end
    elseif i % 5 == 0 then redis.call('HSET', 'user:' .. i, 'name', 'n' .. i, 'plan', 'free', 'visits', i)
    elseif i % 20 == 1 then redis.call('ZADD', 'feed:{' .. i .. '}', 1, 'a', 2, 'b')
    elseif i % 3 == 0 then redis.call('SET', 'session:' .. i, string.rep('s', 40 + i % 60), 'EX', 86400)
    else redis.call('SET', 'cache:page:' .. i, string.rep('c', 20 + i % 100)) end
  end`;

/** The times in milliseconds of a GET sent every millisecond, until `work` ends. */
async function latencies(port: number, work: Promise<unknown>): Promise<string> {
  const socket = connect(port, '127.0.0.1').setNoDelay();
  await once(socket, 'connect');
  const times: number[] = [];
  const ended = work.then(() => true);
  while (!(await Promise.race([ended, sleep(1, false)]))) {
    const start = performance.now();
    socket.write('GET missing\r\n');
    await once(socket, 'data');
    times.push(performance.now() - start);
  }
  socket.destroy();
  times.sort((a, b) => a - b);
  const at = (share: number): string => times[Math.floor(share * (times.length - 1))].toFixed(2);
  return `median ${at(0.5)} ms, p99 ${at(0.99)} ms, most ${at(1)} ms`;
}

const { url, nodes, stop } = await startCluster(BUILD, { primaries: 1 });
try {
  const [{ client, port }] = nodes;
  for (let from = 1; from <= KEYS; from += 100_000)
    await client.eval(FILL, 0, from, Math.min(KEYS, from + 99_999));
  const analyze = [...SLOTSCOPE, 'analyze', url];
  const commands = {
    memkeys: [program(BUILD, 'cli')!, '-p', String(port), '--memkeys', '--count', '1000'],
    scan: [...analyze, '--rate', '0'],
    snapshot: [...analyze, '--via', 'snapshot'],
    quick: [...analyze, '--quick'],
  };
  const results = measure(Object.values(commands), ROUNDS);
  console.log(`${KEYS} keys on ${BUILD}`);
  Object.keys(commands).forEach((name, index) => {
    const { seconds, megabytes } = results[index];
    const [speed, floor] = [results[0].seconds / seconds, FLOORS[name as keyof typeof FLOORS]];
    const verdict = floor ? ` (floor ${floor}x${speed < floor ? ': MISSED' : ''})` : '';
    console.log(
      `${name.padEnd(9)} ${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB, ${speed.toFixed(1)}x${verdict}`,
    );
    if (speed < floor) process.exitCode = 1;
  });

  console.log(`A client at rest: ${await latencies(port, sleep(3000))}`);
  const start = performance.now();
  const scan = once(spawn(analyze[0], analyze.slice(1), { stdio: ['ignore', 'ignore', 'inherit'] }), 'exit');
  const during = await latencies(port, scan);
  if ((await scan)[0] !== 0) throw new Error('The default scan failed.');
  console.log(`During a default scan of ${((performance.now() - start) / 1000).toFixed(1)} s: ${during}`);
} finally {
  await stop();
}
