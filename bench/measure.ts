// Whole processes, timed from outside. GNU time reports the peak memory.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { buildSync } from 'esbuild';
import type { Peer, Shape } from './shapes.ts';

export interface Measured {
  seconds: number;
  megabytes: number;
}

export const SLOTSCOPE = [process.execPath, 'dist/cli.cjs'];

/** Once this much is spent on a command, it is not run again. */
const PATIENCE_SECONDS = 12;

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

function runOnce(command: string[]): Measured {
  const start = performance.now();
  const { status, stderr, error } = spawnSync('time', ['-f', '%M', ...command], {
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(`${command.join(' ')} failed: ${error?.message ?? stderr}`);
  return { seconds, megabytes: (Number(stderr.trim().split('\n').at(-1)) * 1024) / 1e6 };
}

/** The median time and the highest peak of each command. They take turns, so that noise hits all alike. */
export function measure(commands: string[][], rounds: number): Measured[] {
  const runs = commands.map((): Measured[] => []);
  for (let round = 0; round < rounds; round++) {
    commands.forEach((command, index) => {
      if (runs[index].reduce((spent, { seconds }) => spent + seconds, 0) < PATIENCE_SECONDS)
        runs[index].push(runOnce(command));
    });
  }
  return runs.map((measured) => ({
    seconds: median(measured.map(({ seconds }) => seconds)),
    megabytes: Math.max(...measured.map(({ megabytes }) => megabytes)),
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

/** Installs the peers apart from the product, and compiles their scripts so that no loader slows them. */
export function preparePeers(): void {
  if (!statSync('bench/peers/node_modules', { throwIfNoEntry: false })) {
    spawnSync('npm', ['ci', '--no-audit', '--no-fund'], { cwd: 'bench/peers', stdio: ['ignore', 2, 2] });
  }
  buildSync({ entryPoints: ['bench/peers/*.ts'], outdir: 'bench/peers/dist', format: 'esm' });
}

export function peerCommand(peer: Peer, { format }: Shape, path: string): string[] {
  return peer === 'redis-check-rdb'
    ? [peer, path]
    : [process.execPath, `bench/peers/dist/${peer}.js`, format, path];
}
