// `slotscope bench`. It times whole scans on more and more threads, and then compare.ts times the kernel against
// TypeScript (histogram.ts) and csv-parse (sample.ts) on the same bytes. workload.ts makes up keys if none are given.
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { scanInputs } from '../formats/scan-inputs.ts';
import { listInputs } from '../formats/folder/index.ts';
import { openInput } from '../formats/index.ts';
import type { FormatOptions } from '../formats/options.ts';
import { InputError } from '../model/errors.ts';
import type { Profile } from '../profile/profile.ts';
import { sumOver } from '../model/slots.ts';
import type { Timed } from './compare.ts';
import { compareEndToEnd, compareKernel, fastest, requireEqual } from './compare.ts';
import type { Benchmark } from './result.ts';
import type { Sample } from './sample.ts';
import { takeSample } from './sample.ts';
import { MEMORY_REPORT_HEADER, memoryReportRow, usualKeys, writeLines } from './workload.ts';

export interface BenchOptions extends FormatOptions {
  /** How many keys to generate where there is no input; 4 million by default. */
  keys?: number;
  /** The most threads to try; all cores by default. */
  threads?: number;
  /** Told what is being measured. */
  onStep?: (step: string) => void;
}

const DEFAULT_KEYS = 4_000_000;
const STAND_IN_KEYS = 300_000;

/** Times the kernel against TypeScript, on a file or on generated keys. Throws if their histograms differ. */
export async function bench(path?: string, options: BenchOptions = {}): Promise<Benchmark> {
  const { keys = DEFAULT_KEYS, threads = availableParallelism(), onStep } = options;
  const folder = mkdtempSync(join(tmpdir(), 'slotscope-bench-'));
  const generate = (count: number): string => {
    onStep?.('Generating keys');
    const [file, next] = [join(folder, 'keys.csv'), usualKeys(1)];
    writeLines(file, count, (index) => memoryReportRow(next(index)), MEMORY_REPORT_HEADER);
    return file;
  };
  try {
    const list = await listInputs([path ?? generate(keys)], options);
    if (list.names.some((name) => name === '-' || !statSync(name).isFile())) {
      throw new InputError(
        'bench-needs-file',
        'The benchmark reads its input many times, so it needs a file, not a pipe.',
      );
    }
    const scaling: Benchmark['scaling'] = [];
    let first: Timed<Profile> | undefined;
    for (const count of threadCounts(threads)) {
      onStep?.(`Scanning on ${count} of ${threads} threads`);
      const run = await fastest(() => scanInputs(list, { ...options, threads: count }));
      first ??= run;
      requireEqual(`1 and ${count} threads`, first.value.slots, run.value.slots);
      scaling.push({
        threads: count,
        seconds: run.seconds,
        keysPerSecond: Math.round(sumOver(run.value.slots.keys) / run.seconds),
      });
    }

    const own = await sampleOf(list.names[0], options);
    const sample = own ?? (await sampleOf(generate(STAND_IN_KEYS), {}))!;
    onStep?.('Comparing with TypeScript');
    return {
      kind: 'bench',
      input: {
        name: path ?? null,
        format: first!.value.sources[0].format,
        keys: sumOver(first!.value.slots.keys),
      },
      comparedOnInput: own !== undefined,
      kernel: await compareKernel(sample),
      endToEnd: await compareEndToEnd(sample),
      scaling,
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** 1, 2, 4 and so on, and `most`. */
function threadCounts(most: number): number[] {
  return most <= 1 ? [1] : [...threadCounts(2 ** Math.ceil(Math.log2(most) - 1)), most];
}

async function sampleOf(path: string, options: FormatOptions): Promise<Sample | undefined> {
  await using input = await openInput(path, options);
  return await takeSample(input);
}
