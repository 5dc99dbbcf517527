import type { Command } from 'commander';
import { isUrl } from '../../io/paths.ts';
import { traffic, type TrafficOptions } from '../../measure-traffic.ts';
import { InputError } from '../../model/errors.ts';
import { MAX_THREADS, MAX_TOP } from '../../model/limits.ts';
import { formatBytes } from '../../model/quantities.ts';
import type { TrafficReport } from '../../traffic/result.ts';
import { addConnectionFlags, type ConnectionFlags, tlsFiles } from '../flags/connection.ts';
import { addPrefixFlags, addTopologyFlags } from '../flags/inputs.ts';
import { addMetricFlags, chosenFormat, emit, type OutputFlags } from '../output.ts';
import { withProgress } from '../progress.ts';
import { duration, oneOf, wholeNumber } from '../flags/values.ts';

interface Flags extends TrafficOptions, ConnectionFlags, OutputFlags {}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const PROGRESS_MS = 250;

export function register(program: Command): void {
  const command = program
    .command('traffic')
    .description('show which node, slot and key is busy, and what would fail in a cluster')
    .argument('<input...>', 'saved MONITOR output, where - reads stdin, or one node as redis://HOST:PORT')
    .action(run);
  addTopologyFlags(command).option(
    '--window <time>',
    'how long to watch a running cluster (default: 10s)',
    duration,
  );
  addMetricFlags(command)
    .option(
      '--per <slot|node|prefix>',
      'the rows of a CSV (default: slot)',
      oneOf(['slot', 'node', 'prefix']),
    )
    .option('--top <count>', 'length of the lists (default: 20)', wholeNumber(0, MAX_TOP))
    .option('--redact', 'hide key names, hash tags and prefixes')
    .optionsGroup('Logs:')
    .option(
      '--threads <count>',
      'threads to read with (default: all cores, for a large log)',
      wholeNumber(1, MAX_THREADS),
    );
  addConnectionFlags(addPrefixFlags(command));
}

async function run(inputs: string[], flags: Flags): Promise<void> {
  if (flags.per && chosenFormat(flags) !== 'csv')
    throw new InputError('per-needs-table', '--per chooses the rows of a table. Add --format csv.');
  const options = { ...flags, tls: tlsFiles(flags) };
  const report = await withProgress((show) =>
    inputs.some(isUrl)
      ? watch(inputs, options, show)
      : traffic(inputs, {
          ...options,
          onProgress: ({ bytesRead }) => show(`Read ${formatBytes(bytesRead)}`),
        }),
  );
  await emit(report, { ...flags, verbose: flags.verbose ?? flags.top !== undefined });
}

/** A signal ends the process only once the tracking that it started has been cleared away. */
async function watch(
  inputs: string[],
  options: TrafficOptions,
  show: (line: string) => void,
): Promise<TrafficReport> {
  const stop = new AbortController();
  const abort = (signal: NodeJS.Signals): void => stop.abort(signal);
  for (const signal of STOP_SIGNALS) process.once(signal, abort);
  const start = performance.now();
  using _progress = setInterval(
    () => show(`Watching the cluster: ${Math.floor((performance.now() - start) / 1000)} s`),
    PROGRESS_MS,
  );
  try {
    return await traffic(inputs, { ...options, signal: stop.signal });
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, abort);
    if (stop.signal.aborted) process.kill(process.pid, stop.signal.reason as NodeJS.Signals);
  }
}
