// The exact load of every pattern of keys, in bounded memory.
//
// The kernel has put `*` for whatever looks like an id. Other ids, such as the names of tenants, show only in that
// their segment has very many values. Those values are folded into one here, and their loads added up. More keys
// can only add values, and a pattern keeps the mark of its folds, so the outcome is the same in whatever order and
// in whatever parts the keys come. prefix-tree.ts turns these patterns into the prefixes that people see.
import { Segment } from '../model/encodings.ts';
import type { ByteString } from '../model/name.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import { UsageSum } from './sum-usages.ts';
import type { Load, UsageTable } from './usage.ts';

export interface PrefixCounts {
  /** By pattern, in the form that `Segment` describes, and sorted. Each key is in exactly one row. */
  rows: UsageTable;
  /** An index into `MOST_VALUES`. */
  level: number;
}

/**
 * How many values of one form are kept apart in the first segment, in the second, and so on; the last number holds
 * for all further ones. The later levels are for keys with so many modest segments that their product is too large.
 */
const MOST_VALUES = [
  [4096, 100],
  [256, 100],
  [256, 100, 100, 16],
  [256, 100, 16],
  [256, 16],
  [256, 16, 0],
  [256, 0],
  [16, 0],
];
export const LAST_LEVEL = MOST_VALUES.length - 1;

const MOST_ROWS = 20_000;
const MOST_PLACES = 48 * SLOT_COUNT;

export const FOLDED = String.fromCharCode(Segment.FOLDED);
export const NO_STEM = String.fromCharCode(Segment.NO_STEM);

/** The segments of a pattern, each still with its two leading bytes. */
export function splitPattern(pattern: string): string[] {
  const segments: string[] = [];
  for (let start = 0; start < pattern.length; start += segments.at(-1)!.length)
    segments.push(segmentAt(pattern, start));
  return segments;
}

function segmentAt(pattern: string, start: number): string {
  let end = start + Segment.Text;
  while (end < pattern.length && pattern.charCodeAt(end) >= Segment.NO_STEM) end++;
  return pattern.slice(start, end);
}

export function stemLength(segment: string): number {
  return segment.charCodeAt(Segment.Stem) - Segment.NO_STEM;
}

export class PrefixSum extends UsageSum {
  #level = 0;
  /** The number of rows after the last fold, or -1 if the level has risen since. */
  #foldedSize = 0;

  constructor() {
    super(MOST_PLACES);
  }

  /** Folding goes through all the rows, so it waits until there are this many. */
  get foldAt(): number {
    return Math.min(2 * this.#foldedSize + 512, 1.25 * MOST_ROWS);
  }

  override add(rows: UsageTable, level = 0): void {
    if (level > this.#level) [this.#level, this.#foldedSize] = [level, -1];
    super.add(rows);
    if (this.size >= this.foldAt) this.#fold();
  }

  /** The start of each pattern up to a folded segment. */
  folds(): Set<string> {
    const folds = new Set<string>();
    for (const pattern of this.names()) {
      for (let end = 0; (end = pattern.indexOf(FOLDED, end) + 1) > 0;) folds.add(pattern.slice(0, end));
    }
    return folds;
  }

  result(): PrefixCounts {
    if (this.size !== this.#foldedSize) this.#fold();
    return { rows: this.takeTable(), level: this.#level };
  }

  #fold(): void {
    for (; ; this.#level++) {
      const changes = foldPatterns([...this.names()], this.#level);
      for (const [folded, patterns] of Map.groupBy(changes.keys(), (pattern) => changes.get(pattern)!))
        this.absorb(folded, patterns);
      if (this.size <= MOST_ROWS || this.#level === LAST_LEVEL) break;
    }
    this.#foldedSize = this.size;
  }
}

/**
 * Folds the rows of one profile or several alike, at `level` or a later one.
 *
 * On the way, a scan holds the values of a segment until they fold, and in an unlucky order of keys that alone can
 * raise its level. So the level is raised here whenever that could have happened, to give every order one outcome.
 */
export function foldAlike(rows: readonly { pattern: ByteString; load: Load }[], level: number): void {
  for (; level <= LAST_LEVEL; level++) {
    const changes = foldPatterns([...new Set(rows.map(({ pattern }) => pattern))], level);
    for (const row of rows) row.pattern = changes.get(row.pattern) ?? row.pattern;
    let mostRows = 0;
    for (const [pattern, equal] of Map.groupBy(rows, (row) => row.pattern)) {
      const keys = equal.reduce((total, { load }) => total + load.keys, 0);
      mostRows += pattern.endsWith(FOLDED)
        ? Math.min(keys, mostValues(level, splitPattern(pattern).length - 1) + 1)
        : 1;
    }
    if (mostRows <= MOST_ROWS) return;
  }
}

function mostValues(level: number, position: number): number {
  return MOST_VALUES[level][position] ?? MOST_VALUES[level].at(-1);
}

/** What each pattern that changes becomes. */
function foldPatterns(patterns: readonly ByteString[], level: number): Map<ByteString, ByteString> {
  const folded = [...patterns];
  const fewest = Math.min(...MOST_VALUES[level]);
  // The patterns with these indexes are alike before `start`, where the segment at `position` begins.
  const foldFrom = (alike: number[], position: number, start: number): void => {
    if (alike.length <= fewest && !alike.some((index) => folded[index].includes(FOLDED, start))) return;
    const byValue = Map.groupBy(alike, (index) => segmentAt(folded[index], start));
    byValue.delete('');
    for (const [value, replacement] of findFolds(byValue, mostValues(level, position))) {
      for (const index of byValue.get(value)!) {
        const pattern = folded[index];
        // Joined, since a string that was added together is slow to take apart.
        folded[index] = [pattern.slice(0, start), replacement, pattern.slice(start + value.length)].join(
          '',
        ) as ByteString;
        byValue.getOrInsert(replacement, []).push(index);
      }
      byValue.delete(value);
    }
    for (const [value, indexes] of byValue) foldFrom(indexes, position + 1, start + value.length);
  };
  foldFrom([...patterns.keys()], 0, 0);
  const changes = new Map<ByteString, ByteString>();
  for (const [index, pattern] of patterns.entries())
    if (folded[index] !== pattern) changes.set(pattern, folded[index]);
  return changes;
}

/** What each value that must be folded becomes. Those with one stem count as one value, and may fold on their own. */
function findFolds(values: ReadonlyMap<string, unknown>, most: number): Map<string, string> {
  const folds = new Map<string, string>();
  if (values.size <= most && !values.keys().some((value) => value.endsWith(FOLDED))) return folds;
  const untilStem = (value: string): string =>
    stemLength(value) > 0 ? value.slice(0, Segment.Text + stemLength(value)) : value;
  for (const [form, ofForm] of Map.groupBy(values.keys(), (value) => value[0])) {
    const families = Map.groupBy(ofForm, untilStem);
    const foldsAll = families.size > most || values.has(form + NO_STEM + FOLDED);
    for (const [start, family] of families) {
      const foldsFamily = stemLength(start) > 0 && (family.length > most || values.has(start + FOLDED));
      if (!foldsAll && !foldsFamily) continue;
      const folded = (foldsAll ? form + NO_STEM : start) + FOLDED;
      for (const value of family) if (value !== folded) folds.set(value, folded);
    }
  }
  return folds;
}
