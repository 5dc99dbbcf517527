import type { Command } from 'commander';
import type { BenchOptions } from '../../bench/run.ts';
import { bench } from '../../bench/run.ts';
import { MAX_THREADS } from '../../model/limits.ts';
import { addFormatFlags, formatOptions } from '../flags/dump-format.ts';
import { wholeNumber } from '../flags/values.ts';
import type { OutputFlags } from '../output.ts';
import { addOutputFlags, emit } from '../output.ts';
import { withProgress } from '../progress.ts';

export function register(program: Command): void {
  const command = program
    .command('bench')
    .description('time the WASM kernel against pure TypeScript, and the scan by threads')
    .argument('[input]', 'a dump to measure on (default: generated keys)')
    .option('--keys <count>', 'keys to generate (default: 4,000,000)', wholeNumber(1))
    .option('--threads <count>', 'the most threads to try (default: all cores)', wholeNumber(1, MAX_THREADS))
    .action(run);
  addOutputFlags(command, ['text', 'json', 'markdown']);
  addFormatFlags(command);
}

async function run(input: string | undefined, flags: BenchOptions & OutputFlags): Promise<void> {
  await emit(await withProgress((show) => bench(input, { ...formatOptions(flags), onStep: show })), flags);
}
