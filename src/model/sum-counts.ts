// Adds up the counts of parts: the ranges of one file, or many files. The order of the parts is fixed by the
// input, never by the threads, so the sum is the same on every run.
import type { Counts, HeavyHitter, HeavyHitters, Load, RankedKey, SlotCounts } from './counts.js';
import { addLoad, emptyCounts, LEAST_RANKED_KEYS, noLoad } from './counts.js';
import { KEY_TYPES } from './key-facts.js';
import { MAX_TOP } from './limits.js';
import { compareNames } from './name.js';
import { SLOT_COUNT, sumOver } from './slots.js';

export class CountsSum {
  readonly #total = emptyCounts();
  readonly #topKeys = new RankingSum('bytes');
  readonly #longestKeys = new RankingSum('elements');
  readonly #tags = new HeavyHitterSum();
  readonly #prefixes = new HeavyHitterSum();

  /** The size that a key must reach to become its slot's largest. */
  get largestBytes(): Float64Array {
    return this.#total.slots.largestBytes;
  }

  add(part: Counts): void {
    const total = this.#total;
    const keys = sumOver(part.slots.keys);
    this.#topKeys.add(part.topKeys, keys);
    this.#longestKeys.add(part.longestKeys, keys);
    this.#tags.add(part.tags, total.slots.keys, part.slots.keys);
    this.#prefixes.add(part.prefixes);
    addSlots(total.slots, part.slots);

    total.prefixSampling.oneIn = Math.max(total.prefixSampling.oneIn, part.prefixSampling.oneIn);
    total.prefixSampling.largestBytes = Math.max(
      total.prefixSampling.largestBytes,
      part.prefixSampling.largestBytes,
    );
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

  result(): Counts {
    return {
      ...this.#total,
      topKeys: this.#topKeys.keys,
      longestKeys: this.#longestKeys.keys,
      tags: this.#tags.result(),
      prefixes: this.#prefixes.result(),
    };
  }
}

export function addPerSlot(total: Float64Array, part: Float64Array): void {
  for (let slot = 0; slot < SLOT_COUNT; slot++) total[slot] += part[slot];
}

function addSlots(total: SlotCounts, part: SlotCounts): void {
  for (let slot = 0; slot < SLOT_COUNT; slot++) {
    if (part.keys[slot] === 0) continue;
    total.keys[slot] += part.keys[slot];
    total.bytes[slot] += part.bytes[slot];
    total.serializedBytes[slot] += part.serializedBytes[slot];
    total.expiringKeys[slot] += part.expiringKeys[slot];
    const rival = part.largestKeys[slot];
    const held = total.largestKeys[slot];
    if (
      rival &&
      (!held || (total.largestBytes[slot] - part.largestBytes[slot] || compareNames(rival, held)) < 0)
    ) {
      total.largestKeys[slot] = rival;
      total.largestBytes[slot] = part.largestBytes[slot];
    }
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
    const measure = this.#measure;
    this.keys = [...this.keys, ...ranked]
      .sort((a, b) => b[measure] - a[measure] || compareNames(a, b) || a.database - b.database)
      .slice(0, this.#length);
  }
}

const HELD_WHILE_ADDING = 8192;

class HeavyHitterSum {
  readonly #entries = new Map<string, HeavyHitter>();
  readonly #missed = noLoad();

  /** Given the keys in each slot, a tag is known to have missed nothing where its slot was empty. */
  add(part: HeavyHitters, earlierSlots?: Float64Array, partSlots?: Float64Array): void {
    const absent = new Set(part.missed.keys > 0 ? this.#entries.values() : []);
    for (const entry of part.entries) {
      const held = this.#entries.get(identity(entry));
      if (held) {
        addLoad(held, entry);
        addLoad(held.missed, entry.missed);
        absent.delete(held);
      } else {
        const missed = addLoad(
          { ...entry.missed },
          earlierSlots?.[entry.slot] === 0 ? noLoad() : this.#missed,
        );
        this.#entries.set(identity(entry), { ...entry, missed });
      }
    }
    for (const entry of absent) if (partSlots?.[entry.slot] !== 0) addLoad(entry.missed, part.missed);
    addLoad(this.#missed, part.missed);
    if (this.#entries.size > 2 * HELD_WHILE_ADDING) this.#keepHeaviest(HELD_WHILE_ADDING / 2);
  }

  result(): HeavyHitters {
    this.#keepHeaviest(MAX_TOP);
    return { entries: [...this.#entries.values()], missed: this.#missed };
  }

  /** Keeps `count` by bytes and as many by keys. */
  #keepHeaviest(count: number): void {
    if (this.#entries.size <= count) return;
    const entries = [...this.#entries.values()];
    const heaviest = (first: keyof Load, second: keyof Load): HeavyHitter[] =>
      entries
        .sort((a, b) => b[first] - a[first] || b[second] - a[second] || compareNames(a, b))
        .slice(0, count);
    const kept = new Set([...heaviest('bytes', 'keys'), ...heaviest('keys', 'bytes')]);
    for (const entry of entries) {
      if (kept.has(entry)) continue;
      this.#entries.delete(identity(entry));
      this.#missed.keys = Math.max(this.#missed.keys, entry.keys + entry.missed.keys);
      this.#missed.bytes = Math.max(this.#missed.bytes, entry.bytes + entry.missed.bytes);
    }
  }
}

/** A name that was cut is told from others that begin alike by its length and slot. */
function identity({ name, nameLength, slot }: HeavyHitter): string {
  return nameLength === name.length ? name : `${name}:${nameLength}:${slot}`;
}
