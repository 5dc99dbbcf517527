// Whole processes, timed from outside. GNU time reports the peak memory.
import { spawnSync } from 'node:child_process';

export interface Measured {
  seconds: number;
  megabytes: number;
  output: string;
}

export const SLOTSCOPE = [process.execPath, 'dist/cli.cjs'];

/** Once this much is spent on a command, it is not run again. */
const PATIENCE_SECONDS = 12;

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

function runOnce(command: string[]): Measured {
  const start = performance.now();
  const { status, stdout, stderr, error } = spawnSync('time', ['-f', '%M', ...command], {
    stdio: ['ignore', 'pipe', 'pipe'],
    maxBuffer: Infinity,
    encoding: 'utf8',
  });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(`${command.join(' ')} failed: ${error?.message ?? stderr}`);
  return { seconds, megabytes: (Number(stderr.trim().split('\n').at(-1)) * 1024) / 1e6, output: stdout };
}

/** The median time and the highest peak of each command. They take turns, so that noise hits all alike. */
export function measure(commands: string[][], rounds: number, beforeRound?: () => void): Measured[] {
  const runs = commands.map((): Measured[] => []);
  for (let round = 0; round < rounds; round++) {
    beforeRound?.();
    commands.forEach((command, index) => {
      if (runs[index].reduce((spent, { seconds }) => spent + seconds, 0) < PATIENCE_SECONDS)
        runs[index].push(runOnce(command));
    });
  }
  return runs.map((measured) => ({
    seconds: median(measured.map(({ seconds }) => seconds)),
    megabytes: Math.max(...measured.map(({ megabytes }) => megabytes)),
    output: measured[0].output,
  }));
}

/** The median time of a call in this process, where modules and the kernel are already loaded. */
export async function measureCall(call: () => Promise<unknown>, rounds: number): Promise<number> {
  const times: number[] = [];
  while (times.length < rounds) {
    const start = performance.now();
    await call();
    times.push((performance.now() - start) / 1000);
  }
  return median(times);
}
