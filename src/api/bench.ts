import type { Benchmark } from '../bench/result.js';
import type { BenchOptions } from '../bench/run.js';

export type { Benchmark, BenchOptions };

/** Times the kernel against TypeScript, on a file or on generated keys. Throws if their histograms differ. */
export async function bench(input?: string, options: BenchOptions = {}): Promise<Benchmark> {
  const { runBenchmark } = await import('../bench/run.js');
  return runBenchmark(input, options);
}
