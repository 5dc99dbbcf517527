// Times every input format and every offline command beside the peers, and prints Markdown tables.
// npm run bench -- [--keys 1000,2000000,20000000] [--only REGEX] [--rounds 5]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import * as slotscope from '../dist/index.js';
import type { Measured } from './measure.ts';
import { measure, measureCall, peerCommand, preparePeers, SLOTSCOPE } from './measure.ts';
import type { Shape } from './shapes.ts';
import { SHAPES } from './shapes.ts';

const { values: flags } = parseArgs({
  options: {
    keys: { type: 'string', default: '1000,2000000,20000000' },
    only: { type: 'string', default: '' },
    rounds: { type: 'string', default: '5' },
  },
});
const rounds = Number(flags.rounds);
const isWanted = (name: string): boolean => new RegExp(flags.only, 'i').test(name);

const row = (...cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);
const time = (seconds: number): string =>
  seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(2)} s`;
const peak = ({ megabytes }: Measured): string => `${Math.round(megabytes)} MB`;

function heading(title: string, ...columns: string[]): void {
  console.log(`\n### ${title}\n`);
  row(...columns);
  row(...columns.map(() => '---'));
}

function sizeOf(path: string): number {
  const stats = statSync(path);
  return stats.isFile()
    ? stats.size
    : readdirSync(path).reduce((total, name) => total + sizeOf(join(path, name)), 0);
}

async function withInput(shape: Shape, count: number, work: (path: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'slotscope-bench-'));
  try {
    const path = join(folder, `keys${shape.suffix}`);
    await shape.write(path, count);
    // Writing back the file would compete with the first runs.
    execFileSync('sync');
    await work(path);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function library(
  path: string,
  nodes: number,
  ask: (profile: slotscope.Profile, topology: slotscope.Topology) => slotscope.Result,
): Promise<number> {
  return measureCall(async () => {
    const { profile, topology } = await slotscope.load(path, { nodes });
    return slotscope.render(ask(profile, topology!), { format: 'text' });
  }, rounds);
}

async function timeShape(shape: Shape, count: number, path: string): Promise<void> {
  const { peers = [], viaPipe } = shape;
  const analyze = [...SLOTSCOPE, 'analyze', viaPipe ? '-' : path, '--nodes', '6'];
  const command = viaPipe ? ['sh', '-c', 'cat "$0" | "$@"', path, ...analyze] : analyze;
  const inProcess = viaPipe ? '' : time(await library(path, 6, slotscope.analyze));
  const [ours, ...theirs] = measure(
    [command, ...peers.map((peer) => peerCommand(peer, shape, path))],
    rounds,
  );
  const megabytes = sizeOf(path) / 1e6;
  const against = theirs.map(
    ({ seconds }, index) => `${peers[index]} ${time(seconds)} (**${(seconds / ours.seconds).toFixed(1)}x**)`,
  );
  row(
    shape.name,
    slotscope.formatCount(count),
    megabytes.toFixed(megabytes < 10 ? 2 : 0),
    time(ours.seconds),
    peak(ours),
    inProcess,
    against.join('; '),
  );
}

async function timeCommands(path: string): Promise<void> {
  const profile = `${path}.profile`;
  const page = `${path}.html`;
  const cases: [args: string[], inProcess?: () => Promise<number>][] = [
    [['profile', path, '--out', profile]],
    [['analyze', path, '--nodes', '1000'], () => library(path, 1000, slotscope.analyze)],
    [['slot', 'user:1001']],
    ...[6, 1000].flatMap((nodes): typeof cases => {
      const on = [profile, '--nodes', String(nodes)];
      const limits = { maxmemory: '64gb', growth: 0.05 };
      return [
        [['analyze', ...on], () => library(profile, nodes, slotscope.analyze)],
        [['analyze', ...on, '--out', page]],
        [
          ['capacity', ...on, '--maxmemory', '64gb', '--growth', '5%'],
          () => library(profile, nodes, (keys, topology) => slotscope.capacity(keys, topology, limits)),
        ],
        [
          ['plan', ...on, '--add', '2', '--complete'],
          () =>
            library(profile, nodes, (keys, topology) =>
              slotscope.plan(keys, topology, { add: 2, complete: true }),
            ),
        ],
        [
          ['impact', ...on, '--move', '0-9=node-2'],
          () =>
            library(profile, nodes, (keys, topology) =>
              slotscope.impact(keys, topology, { moves: ['0-9=node-2'] }),
            ),
        ],
      ];
    }),
  ];
  for (const [args, inProcess] of cases) {
    const [run] = measure([[...SLOTSCOPE, ...args]], rounds);
    row(
      `\`${args.join(' ').replaceAll(path, 'keys.csv')}\``,
      time(run.seconds),
      peak(run),
      inProcess ? time(await inProcess()) : '',
    );
  }
}

async function timeStartUp(path: string): Promise<void> {
  const analyze = [...SLOTSCOPE, 'analyze', path, '--topology', 'examples/nodes.txt'];
  const [bare, ours] = measure([[process.execPath, '-e', '0'], analyze], 5 * rounds);
  row(time(bare.seconds), time(ours.seconds), time(ours.seconds - bare.seconds));
}

/** The gain grows with the file. Two separate runs side by side show what the machine's second core is worth. */
async function timeThreads(path: string, keys: number): Promise<void> {
  for (const copies of [1, 2, 4]) {
    if (copies > 1)
      execFileSync('sh', ['-c', 'cat "$0" "$0" >"$0.twice" && mv "$0.twice" "$0" && sync', path]);
    const analyze = [...SLOTSCOPE, 'analyze', path, '--nodes', '6', '--threads'];
    const sideBySide = ['sh', '-c', '"$@" & "$@" && wait $!', 'sh', ...analyze, '1'];
    const [one, two, pair] = measure([[...analyze, '1'], [...analyze, '2'], sideBySide], rounds);
    const gain = `**${(one.seconds / two.seconds).toFixed(2)}x**`;
    const machineGain = `${((2 * one.seconds) / pair.seconds).toFixed(2)}x`;
    row(
      slotscope.formatCount(copies * keys),
      time(one.seconds),
      time(two.seconds),
      gain,
      machineGain,
      peak(two),
    );
  }
}

preparePeers();
console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores; Node ${process.version}; medians of up to ${rounds} runs.`,
);
const counts = flags.keys.split(',').map(Number);
for (const keys of counts) {
  heading(
    `analyze, ${slotscope.formatCount(keys)} keys`,
    'Input',
    'Keys',
    'MB',
    'CLI',
    'Peak',
    'Library',
    'Peers',
  );
  for (const shape of SHAPES.filter(({ name }) => isWanted(name))) {
    const count = Math.min(keys, shape.mostKeys ?? Infinity);
    await withInput(shape, count, (path) => timeShape(shape, count, path));
  }
  if (!isWanted('commands')) continue;
  heading(`Commands, ${slotscope.formatCount(keys)} keys`, 'Command', 'CLI', 'Peak', 'Library');
  await withInput(SHAPES[0], keys, timeCommands);
}
if (isWanted('start-up')) {
  heading('Start-up, 1,000 keys', '`node -e 0`', '`analyze`', 'Difference');
  await withInput(SHAPES[0], 1000, timeStartUp);
}
if (isWanted('threads')) {
  const keys = Math.max(...counts);
  heading('Threads, on copies of one CSV end to end', 'Keys', 'One', 'Two', 'Gain', 'Two processes', 'Peak');
  await withInput(SHAPES[0], keys, (path) => timeThreads(path, keys));
}
if (isWanted('kernel'))
  console.log(`\n${await slotscope.render(await slotscope.bench(), { format: 'markdown' })}`);
