// Adds up the counts of parts: the ranges of one file, or many files. The order of the parts is fixed by the
// input, never by the threads, so the sum is the same on every run.
import type { Counts, RankedKey, SampledPrefixes } from './counts.ts';
import { addLoad, emptyCounts, largerFirst, LEAST_RANKED_KEYS, noLoad, totalLoad } from './counts.ts';
import { KEY_TYPES } from '../model/key-facts.ts';
import { MAX_TOP } from '../model/limits.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import { HeavyHitterSum } from './sum-heavy-hitters.ts';
import { addPerSlot, addSlots, copySlots } from './sum-slots.ts';
import { GroupSum } from './groups.ts';
import { PrefixSum } from './prefixes.ts';
import { mergeSketches } from './sketch.ts';

export class CountsSum {
  readonly #total = emptyCounts();
  readonly #topKeys = new RankingSum('bytes');
  readonly #longestKeys = new RankingSum('elements');
  readonly #tags = new HeavyHitterSum();
  readonly #prefixes = new PrefixSum();
  readonly #groups = new GroupSum();
  #sampled?: { sum: HeavyHitterSum; oneIn: number; largestBytes: number };
  #parts = 0;

  /** The size that a key must reach to become its slot's largest. */
  get largestBytes(): Float64Array {
    return this.#total.slots.largestBytes;
  }

  add(part: Counts): void {
    const total = this.#total;
    const { keys } = totalLoad(part);
    this.#topKeys.add(part.topKeys, keys);
    this.#longestKeys.add(part.longestKeys, keys);
    this.#tags.add(part.tags, total.slots.keys, part.slots.keys);
    this.#prefixes.add(part.prefixes.rows, part.prefixes.level);
    if (part.sampledPrefixes) this.#addSampled(part.sampledPrefixes);
    this.#groups.add(part.groups);
    if (part.sketch) total.sketch = mergeSketches(total.sketch ?? new Float64Array(), part.sketch);
    if (this.#parts++ === 0) copySlots(total.slots, part.slots);
    else addSlots(total.slots, part.slots);

    for (const type of KEY_TYPES) addLoad(total.byType[type], part.byType[type]);
    part.bySize.forEach((load, index) => addLoad(total.bySize[index], load));
    addLoad(total.expiry.never, part.expiry.never);
    part.expiry.remaining.forEach((load, index) => addLoad(total.expiry.remaining[index], load));
    for (const [day, load] of part.expiry.byDay) {
      total.expiry.byDay.set(day, addLoad(total.expiry.byDay.get(day) ?? noLoad(), load));
    }
    addLoad(total.outsideDatabase0, part.outsideDatabase0);
    addLoad(total.filteredOut, part.filteredOut);
    if (part.withoutTags) {
      total.withoutTags ??= { keys: new Float64Array(SLOT_COUNT), bytes: new Float64Array(SLOT_COUNT) };
      addPerSlot(total.withoutTags.keys, part.withoutTags.keys);
      addPerSlot(total.withoutTags.bytes, part.withoutTags.bytes);
    }
  }

  /** Call it once. */
  result(): Counts {
    const sampled = this.#sampled;
    return {
      ...this.#total,
      topKeys: this.#topKeys.keys,
      longestKeys: this.#longestKeys.keys,
      tags: this.#tags.result(),
      prefixes: this.#prefixes.result(),
      ...(sampled && {
        sampledPrefixes: {
          ...sampled.sum.result(),
          oneIn: sampled.oneIn,
          largestBytes: sampled.largestBytes,
        },
      }),
      groups: this.#groups.takeTable(),
    };
  }

  #addSampled(part: SampledPrefixes): void {
    const sampled = (this.#sampled ??= { sum: new HeavyHitterSum(), oneIn: 1, largestBytes: 0 });
    sampled.sum.add(part);
    sampled.oneIn = Math.max(sampled.oneIn, part.oneIn);
    sampled.largestBytes = Math.max(sampled.largestBytes, part.largestBytes);
  }
}

class RankingSum {
  keys: RankedKey[] = [];
  #length = MAX_TOP;
  readonly #measure: 'bytes' | 'elements';

  constructor(measure: 'bytes' | 'elements') {
    this.#measure = measure;
  }

  add(ranked: RankedKey[], outOf: number): void {
    // Below the end of a list that was cut, a key of that part could be missing.
    if (ranked.length >= LEAST_RANKED_KEYS && ranked.length < outOf)
      this.#length = Math.min(this.#length, ranked.length);
    this.keys = [...this.keys, ...ranked].sort(largerFirst(this.#measure)).slice(0, this.#length);
  }
}
