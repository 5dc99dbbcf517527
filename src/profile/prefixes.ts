// The exact load of every pattern of keys, in bounded memory.
//
// The kernel has put `*` for whatever looks like an id. Other ids, such as the names of tenants, show only in that
// their segment has very many values. Those values are folded into one here, and their loads added up. More keys
// can only add values, and a pattern keeps the mark of its folds, so the outcome is the same in whatever order and
// in whatever parts the keys come. prefix-tree.ts turns these patterns into the prefixes that people see.
import { Segment } from '../model/encodings.ts';
import type { ByteString } from '../model/name.ts';
import type { Load, Usage, UsageTable } from './usage.ts';
import { addRows, limitPlaces, sortedByName, sumUsages } from './usage.ts';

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
  [4096, 256],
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
const MOST_PLACES = 768 << 10;

export const FOLDED = String.fromCharCode(Segment.FOLDED);
export const NO_STEM = String.fromCharCode(Segment.NO_STEM);

/** The segments of a pattern, each still with its two leading bytes. */
export function splitPattern(pattern: string): string[] {
  const segments: string[] = [];
  let start = 0;
  for (let at = Segment.Text; at < pattern.length; at++) {
    if (pattern.charCodeAt(at) < Segment.NO_STEM) segments.push(pattern.slice(start, (start = at)));
  }
  return [...segments, pattern.slice(start)];
}

export function stemLength(segment: string): number {
  return segment.charCodeAt(Segment.Stem) - Segment.NO_STEM;
}

export class PrefixSum {
  #rows: UsageTable = new Map();
  #level = 0;
  /** The number of rows after the last fold, or -1 if the level has risen since. */
  #foldedSize = 0;

  /** Folding goes through all the rows, so it waits until there are this many. */
  get foldAt(): number {
    return 2 * this.#foldedSize + 512;
  }

  add(rows: Iterable<[ByteString, Usage]>, level = 0): void {
    if (level > this.#level) [this.#level, this.#foldedSize] = [level, -1];
    addRows(this.#rows, rows);
    if (this.#rows.size >= this.foldAt) this.#fold();
    limitPlaces(this.#rows, MOST_PLACES);
  }

  /** The start of each pattern up to a folded segment. */
  folds(): Set<string> {
    const folds = new Set<string>();
    for (const pattern of this.#rows.keys()) {
      for (let end = 0; (end = pattern.indexOf(FOLDED, end) + 1) > 0;) folds.add(pattern.slice(0, end));
    }
    return folds;
  }

  result(): PrefixCounts {
    if (this.#rows.size !== this.#foldedSize) this.#fold();
    return { rows: sortedByName(this.#rows), level: this.#level };
  }

  #fold(): void {
    for (; ; this.#level++) {
      const rows = [...this.#rows].map(([pattern, usage]) => ({ segments: splitPattern(pattern), usage }));
      foldValues(rows, this.#level);
      this.#rows = new Map();
      for (const [pattern, equal] of Map.groupBy(rows, ({ segments }) => segments.join('') as ByteString)) {
        this.#rows.set(pattern, sumUsages(equal.map(({ usage }) => usage)));
      }
      if (this.#rows.size <= MOST_ROWS || this.#level === LAST_LEVEL) break;
    }
    this.#foldedSize = this.#rows.size;
  }
}

/**
 * Folds the rows of one profile or several alike, at `level` or a later one.
 *
 * On the way, a scan holds the values of a segment until they fold, and in an unlucky order of keys that alone can
 * raise its level. So the level is raised here whenever that could have happened, to give every order one outcome.
 */
export function foldAlike(rows: readonly { segments: string[]; load: Load }[], level: number): void {
  for (; level <= LAST_LEVEL; level++) {
    foldValues(rows, level);
    let mostRows = 0;
    for (const equal of Map.groupBy(rows, ({ segments }) => segments.join('')).values()) {
      const { segments } = equal[0];
      const keys = equal.reduce((total, { load }) => total + load.keys, 0);
      mostRows += segments.at(-1)!.endsWith(FOLDED)
        ? Math.min(keys, mostValues(level, segments.length - 1) + 1)
        : 1;
    }
    if (mostRows <= MOST_ROWS) return;
  }
}

function mostValues(level: number, position: number): number {
  return MOST_VALUES[level][position] ?? MOST_VALUES[level].at(-1);
}

/** Changes the segments of rows that are alike before `position`, from there on. */
function foldValues(rows: readonly { segments: string[] }[], level: number, position = 0): void {
  const reaching = rows.filter(({ segments }) => position < segments.length);
  if (reaching.length === 0) return;
  const most = mostValues(level, position);
  const folded = findFolds(new Set(reaching.map(({ segments }) => segments[position])), most);
  const alike = Map.groupBy(
    reaching,
    ({ segments }) => (segments[position] = folded.get(segments[position]) ?? segments[position]),
  );
  for (const group of alike.values()) foldValues(group, level, position + 1);
}

/** What each value that must be folded becomes. Those with one stem count as one value, and may fold on their own. */
function findFolds(values: ReadonlySet<string>, most: number): Map<string, string> {
  const folds = new Map<string, string>();
  const untilStem = (value: string): string =>
    stemLength(value) > 0 ? value.slice(0, Segment.Text + stemLength(value)) : value;
  for (const [form, ofForm] of Map.groupBy(values, (value) => value[0])) {
    const families = Map.groupBy(ofForm, untilStem);
    const foldsAll = families.size > most || values.has(form + NO_STEM + FOLDED);
    for (const [start, family] of families) {
      const foldsFamily = stemLength(start) > 0 && (family.length > most || values.has(start + FOLDED));
      if (foldsAll || foldsFamily)
        for (const value of family) folds.set(value, (foldsAll ? form + NO_STEM : start) + FOLDED);
    }
  }
  return folds;
}
