// Times rows of the benchmark beside the peers, and prints them as Markdown. docs/performance.md has the method.
// npm run bench -- [ROW...] [--list] [--prepare] [--keys N] [--rounds 5]
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import * as slotscope from '../dist/index.js';
import { formatCount } from '../src/model/quantities.ts';
import { CACHE, INPUTS, pathOf } from './inputs.ts';
import type { Measured } from './measure.ts';
import { measure, measureCall, SLOTSCOPE } from './measure.ts';
import { peerCommand } from './peers.ts';
import { type Row, ROWS } from './rows.ts';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    list: { type: 'boolean' },
    prepare: { type: 'boolean' },
    keys: { type: 'string', default: 'Infinity' },
    rounds: { type: 'string', default: '5' },
  },
});
const [mostKeys, rounds] = [Number(flags.keys), Number(flags.rounds)];

const print = (...cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);
const time = (seconds: number): string =>
  seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(2)} s`;
const peak = ({ megabytes }: Measured): string => `${Math.round(megabytes)} MB`;

let lastColumns = '';

function heading(...columns: string[]): void {
  if (String(columns) === lastColumns) return;
  lastColumns = String(columns);
  console.log();
  print(...columns);
  print(...columns.map(() => '---'));
}

function sizeOf(path: string): number {
  const stats = statSync(path);
  return stats.isFile()
    ? stats.size
    : readdirSync(path).reduce((total, name) => total + sizeOf(join(path, name)), 0);
}

function library(
  path: string,
  options: slotscope.LoadOptions,
  ask: (profile: slotscope.Profile, topology: slotscope.Topology) => slotscope.Result,
): Promise<number> {
  return measureCall(async () => {
    const { profile, topology } = await slotscope.load(path, options);
    return slotscope.render(ask(profile, topology!), { format: 'text' });
  }, rounds);
}

async function timeRow(name: string, row: Row): Promise<void> {
  const { input, work, peers, viaPipe } = row;
  const keys = Math.min(row.keys ?? input.keys, mostKeys);
  const path = await pathOf(input, keys);
  const analyze = ['analyze', '--nodes', '6', ...(work === 'slots' ? ['--per', 'node', '-f', 'csv'] : [])];
  const files = statSync(path).isFile() ? path : join(path, '*');
  const commands = [
    [...SLOTSCOPE, ...(row.command ?? analyze), viaPipe ? '-' : path],
    ...peers.map((peer) => peerCommand(peer, work, input.format, viaPipe ? '-' : files)),
  ].map((command) => (viaPipe ? ['sh', '-c', 'cat "$0" | "$@"', path, ...command] : command));
  if (flags.prepare) return;

  const [ours, ...theirs] = measure(commands, rounds, row.beforeRound);
  theirs.forEach(({ output }, index) => {
    if (input.format !== 'rdb' && Number(output) !== keys)
      throw new Error(`${peers[index]} counted ${output.trim()} of the ${keys} keys in ${path}.`);
  });
  const ranked = theirs.map(({ seconds }, index) => ({ seconds, peer: peers[index] }));
  ranked.sort((a, b) => a.seconds - b.seconds);
  const hasLibraryTime = work === 'report' && !viaPipe && !row.command;
  const megabytes = sizeOf(path) / 1e6;
  heading('Row', 'Keys', 'MB', 'CLI', 'Peak', 'Library', 'Peers', 'Speed');
  print(
    `\`${name}\``,
    formatCount(keys),
    megabytes.toFixed(megabytes < 10 ? 2 : 0),
    time(ours.seconds),
    peak(ours),
    hasLibraryTime ? time(await library(path, { nodes: 6, byNode: true }, slotscope.analyze)) : '',
    ranked.map(({ peer, seconds }) => `${peer} ${time(seconds)}`).join('; '),
    ranked.length > 0 ? `${(ranked[0].seconds / ours.seconds).toFixed(1)}x` : '',
  );
}

const usualCsv = (): Promise<string> => pathOf(INPUTS.csv, Math.min(INPUTS.csv.keys, mostKeys));

/** The questions, asked of a saved profile. */
async function timeCommands(): Promise<void> {
  const [profile, page] = [join(CACHE, 'usual.profile'), join(CACHE, 'report.html')];
  execFileSync(SLOTSCOPE[0], [SLOTSCOPE[1], 'profile', await usualCsv(), '--out', profile]);
  const limits = { maxmemory: '64gb', growth: 0.05 };
  const cases: [args: string[], ask?: Parameters<typeof library>[2]][] = [
    [['analyze'], slotscope.analyze],
    [['analyze', '--out', page]],
    [
      ['capacity', '--maxmemory', '64gb', '--growth', '5%'],
      (keys, nodes) => slotscope.capacity(keys, nodes, limits),
    ],
    [
      ['plan', '--add', '2', '--complete'],
      (keys, nodes) => slotscope.plan(keys, nodes, { add: 2, complete: true }),
    ],
    [
      ['impact', '--move', '0-9=node-2'],
      (keys, nodes) => slotscope.impact(keys, nodes, { moves: ['0-9=node-2'] }),
    ],
  ];
  heading('Command', 'Primaries', 'CLI', 'Peak', 'Library');
  for (const [args, ask] of cases) {
    for (const nodes of [6, 1000]) {
      const [run] = measure(
        [[...SLOTSCOPE, args[0], profile, ...args.slice(1), '--nodes', String(nodes)]],
        rounds,
      );
      const inProcess = ask ? time(await library(profile, { nodes }, ask)) : '';
      print(
        `\`${args.join(' ').replace(page, 'report.html')}\``,
        String(nodes),
        time(run.seconds),
        peak(run),
        inProcess,
      );
    }
  }
}

async function timeStartUp(): Promise<void> {
  const analyze = [
    ...SLOTSCOPE,
    'analyze',
    await pathOf(INPUTS.csv, 1000),
    '--topology',
    'examples/nodes.txt',
  ];
  const [bare, ours] = measure([[process.execPath, '-e', '0'], analyze], 5 * rounds);
  heading('`node -e 0`', '`analyze` of 1,000 keys', 'Difference');
  print(time(bare.seconds), time(ours.seconds), time(ours.seconds - bare.seconds));
}

/** Two separate runs side by side show what the machine's second core is worth. */
async function timeThreads(): Promise<void> {
  const analyze = [...SLOTSCOPE, 'analyze', await usualCsv(), '--nodes', '6', '--threads'];
  const sideBySide = ['sh', '-c', '"$@" & "$@" && wait $!', 'sh', ...analyze, '1'];
  const [pair, ...runs] = measure(
    [sideBySide, ...['1', '2', '4', '8'].map((count) => [...analyze, count])],
    rounds,
  );
  const gain = (seconds: number): string => `${(runs[0].seconds / seconds).toFixed(2)}x`;
  heading('Threads', 'CLI', 'Gain', 'Peak');
  runs.forEach((run, index) => print(String(2 ** index), time(run.seconds), gain(run.seconds), peak(run)));
  print('2 processes', time(pair.seconds), gain(pair.seconds / 2), '');
}

async function timeKernel(): Promise<void> {
  console.log(`\n${await slotscope.render(await slotscope.bench(), { format: 'markdown' })}`);
}

const OTHERS = { commands: timeCommands, 'start-up': timeStartUp, threads: timeThreads, kernel: timeKernel };
const ALL = new Map([
  ...Object.entries(ROWS).map(([name, row]) => [name, () => timeRow(name, row)] as const),
  ...(flags.prepare ? [] : Object.entries(OTHERS)),
]);

const names = positionals.length > 0 ? positionals : [...ALL.keys()];
if (flags.list || !names.every((name) => ALL.has(name))) {
  console.log(`The rows are: ${[...ALL.keys()].join(', ')}.`);
  process.exit(flags.list ? 0 : 2);
}
console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores; Node ${process.version}; medians of up to ${rounds} runs.`,
);
for (const name of names) await ALL.get(name)!();
