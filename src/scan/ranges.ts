// A large file is scanned as byte ranges side by side. They depend on the file alone, never on the threads,
// and are added in order, so the results are the same on every run.
import type { TallySettings } from '../kernel/tally/index.ts';
import { type PackedCounts, unpackCounts } from '../kernel/tally/packed.ts';
import { type Counts, releaseCounts } from '../profile/counts.ts';
import { CountsSum } from '../profile/sum-counts.ts';
import { WORTH_THREADS_BYTES } from './pool.ts';

const LEAST_RANGE_BYTES = 24 << 20;
const MOST_RANGE_BYTES = 256 << 20;

export type ByteRange = [from: number, to: number];

/** Ranges are large, since each costs a merge, and shrink toward the end, so that all threads finish together. */
export function splitIntoRanges(first: number, size: number): ByteRange[] {
  const ranges: ByteRange[] = [];
  let from = first;
  while (size >= WORTH_THREADS_BYTES && size - from > 2 * LEAST_RANGE_BYTES)
    ranges.push([from, (from += Math.min(Math.ceil((size - from) / 2), MOST_RANGE_BYTES))]);
  return [...ranges, [from, size]];
}

/** Adds up the ranges of one file, and tells each how to tally. */
export class RangeSum {
  readonly #settings: TallySettings;
  readonly #sum?: CountsSum;
  #last?: Counts;

  constructor(settings: TallySettings, ranges: ByteRange[]) {
    this.#settings = settings;
    if (ranges.length > 1) this.#sum = new CountsSum();
  }

  settingsFor(index: number): TallySettings {
    return {
      ...this.#settings,
      // Each slot's largest key so far: from earlier inputs for the first range, and from earlier ranges after it.
      largestBytes: index === 0 ? this.#settings.largestBytes : this.#sum!.largestBytes,
    };
  }

  add(counts: PackedCounts): void {
    this.#last = unpackCounts(counts);
    if (!this.#sum) return;
    this.#sum.add(this.#last);
    releaseCounts(this.#last);
  }

  result(): Counts {
    return this.#sum?.result() ?? this.#last!;
  }
}
