import type { Command } from 'commander';
import type { BenchOptions } from '../../index.js';
import { bench, MAX_THREADS } from '../../index.js';
import { addFormatFlags, formatOptions } from '../inputs.js';
import type { OutputFlags } from '../output.js';
import { addOutputFlags, emit } from '../output.js';
import { withProgress } from '../progress.js';
import { wholeNumber } from '../values.js';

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
