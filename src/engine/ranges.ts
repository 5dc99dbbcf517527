// A large file is scanned as byte ranges side by side. They depend on the file alone, never on the threads,
// and are added in order, so the results are the same on every run.
import type { Counts } from '../model/counts.js';
import { CountsSum } from '../model/sum-counts.js';
import { WORTH_THREADS_BYTES } from './pool.js';
import type { TallySettings } from './tally/index.js';
import type { PackedCounts } from './tally/packed.js';
import { unpackCounts } from './tally/packed.js';

const LEAST_RANGE_BYTES = 24 << 20;
const MOST_RANGE_BYTES = 256 << 20;

export type ByteRange = [from: number, to: number];

/** They are large, since each costs a merge, and shrink toward the end, so that all threads finish together. */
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

  constructor(settings: TallySettings, ranges: number) {
    this.#settings = {
      ...settings,
      exactPrefixKeys: Math.ceil((settings.exactPrefixKeys ?? Infinity) / ranges),
    };
    if (ranges > 1) this.#sum = new CountsSum();
  }

  settingsFor(from: number, index: number): TallySettings {
    const { largestBytes } = index > 0 ? this.#sum! : this.#settings;
    return { ...this.#settings, seed: from, largestBytes };
  }

  add(counts: PackedCounts): void {
    this.#last = unpackCounts(counts);
    this.#sum?.add(this.#last);
  }

  result(): Counts {
    return this.#sum?.result() ?? this.#last!;
  }
}
