// Finds inputs that hold the same keys, as two dumps of one server do.
//
// Sketches of the key names decide where they can. Other signs are needed for two dumps of a server whose keys
// have all turned over, for a profile that has no sketch, and for an input that is tiny beside the other.
import { InputError, type Warning } from '../model/errors.ts';
import { counted, formatPercent } from '../model/quantities.ts';
import type { SlotRange } from '../model/slots.ts';
import { largerFirst, LEAST_RANKED_KEYS, type RankedKey } from './counts.ts';
import { fingerprint, isTelling } from './fingerprint.ts';
import type { Profile, Source } from './profile.ts';
import type { SharedKeys } from './sketch.ts';
import { estimateShared } from './sketch.ts';

/** The part of the smaller input's keys from which an overlap is refused. */
const SUBSTANTIAL = 0.1;
/** Unrelated servers often have a few names in common, such as `config`. */
const FEW_NAMES = 3;
/** A sketch that checks fewer of the smaller input's names could miss a substantial overlap. */
const TELLING_SAMPLE = 100;

/** One profile that was added. The sources within it were compared when it was made. */
interface Part {
  name: string;
  /** Stands for its number of keys in every slot. */
  histogram?: string;
  largestKeys: string[];
}

interface Entry {
  name: string;
  source: Source;
  part: Part;
}

export class OverlapCheck {
  readonly #entries: Entry[] = [];
  readonly #byMark = new Map<string, Entry[]>();
  /** Parts are costly to describe, and most scans have only one. */
  #first?: [Profile, string | undefined];

  /** Throws at once where the sources say that they are of one shard, so that a long scan ends early. */
  add(profile: Profile, file?: string): void {
    if (file === undefined && profile.sources.length === 1) refuseJoinedCopies(profile);
    if (this.#entries.length === 0 && !this.#first) {
      this.#first = [profile, file];
      return;
    }
    if (this.#first) this.#enter(...this.#first);
    this.#first = undefined;
    this.#enter(profile, file);
  }

  /** Throws for a substantial overlap, and warns of the largest slight one. */
  finish(): Warning[] {
    let slight: { names: string; shared: SharedKeys } | undefined;
    for (const [a, b] of pairs(this.#suspects(), mayOverlap)) {
      const shared = estimateShared(a.source.sketch!, b.source.sketch!);
      if (isSubstantial(shared)) throw countedTwice(a, b, `share ${describe(shared)}`);
      if (shared.keys > (slight?.shared.keys ?? 0)) slight = { names: `${a.name} and ${b.name}`, shared };
    }
    this.#compareLargestKeys();
    if (!slight) return [];
    const message = `${slight.names} share ${describe(slight.shared)}. They are taken to be different servers, and each copy counts.`;
    return [{ code: 'shared-keys', message }];
  }

  #enter(profile: Profile, file: string | undefined): void {
    const { sources, slots, topKeys } = profile;
    const part: Part = {
      name: file ?? sources[0].name,
      histogram: isTelling(slots.keys) ? fingerprint(slots.keys) : undefined,
      largestKeys: largestOf(topKeys).map(identityOf),
    };
    for (const source of sources) {
      const name = file === undefined ? source.name : `${file} (made from ${source.name})`;
      const entry = { name, source, part };
      this.#checkMarks(entry);
      this.#entries.push(entry);
    }
  }

  #checkMarks(entry: Entry): void {
    const { node, replicationId = '', keys, fingerprint } = entry.source;
    const lacksSketch = (earlier: Entry): boolean =>
      mayOverlap(earlier, entry) && !(earlier.source.sketch && entry.source.sketch);
    const marks: [mark: unknown, relation: string, applies: (earlier: Entry) => boolean][] = [
      [node?.id, 'are from the same shard', ({ part }) => part !== entry.part],
      [
        // A server that never replicated may write an id of zeros.
        /[^0]/.test(replicationId) && replicationId,
        'are copies of one shard (the same repl-id, as with a primary and its replica)',
        (earlier) => mayOverlap(earlier, entry),
      ],
      [keys > 0 && fingerprint, 'hold the same keys', lacksSketch],
      [keys > 0 && entry.part.histogram, 'have the same number of keys in every slot', lacksSketch],
    ];
    for (const [mark, relation, applies] of marks) {
      if (typeof mark !== 'string') continue;
      const marked = this.#byMark.getOrInsert(relation + mark, []);
      const earlier = marked.find(applies);
      if (earlier) throw countedTwice(earlier, entry, relation);
      marked.push(entry);
    }
  }

  /** Those with a hash that another has too, which spares comparing every pair of a thousand shards. */
  #suspects(): Entry[] {
    const sketches = this.#entries.map(({ source }) => source.sketch ?? []);
    const all = new Float64Array(sketches.reduce((total, { length }) => total + length, 0));
    let end = 0;
    for (const sketch of sketches) {
      all.set(sketch, end);
      end += sketch.length;
    }
    const repeated = new Set(all.sort().filter((hash, at) => hash === all[at - 1]));
    if (repeated.size === 0) return [];
    return this.#entries.filter(({ source }) => source.sketch?.some((hash) => repeated.has(hash)));
  }

  #compareLargestKeys(): void {
    const byPart = Map.groupBy(this.#entries, ({ part }) => part);
    const counts = new Map<string, number>();
    for (const part of byPart.keys())
      for (const key of new Set(part.largestKeys)) counts.set(key, (counts.get(key) ?? 0) + 1);
    const repeatedIn = ({ largestKeys }: Part): Set<string> =>
      new Set(largestKeys.filter((key) => counts.get(key)! > 1));
    const suspects = [...byPart]
      .map(([part, entries]) => ({ ...part, entries, repeated: repeatedIn(part) }))
      .filter(({ repeated }) => repeated.size > FEW_NAMES);
    for (const [a, b] of pairs(suspects, (a, b) =>
      a.entries.some((x) => b.entries.some((y) => isOpen(x, y))),
    )) {
      const shared = a.repeated.intersection(b.repeated).size;
      const listed = Math.min(a.largestKeys.length, b.largestKeys.length);
      if (shared > FEW_NAMES && shared >= SUBSTANTIAL * listed)
        throw countedTwice(a, b, `share ${shared} of their ${listed} largest keys`);
    }
  }
}

/** Refuses two dumps of one server that were joined in one input, where its largest keys show that. */
function refuseJoinedCopies({ sources: [{ name }], topKeys }: Profile): void {
  const whole = largestOf(topKeys).filter((key) => key.name.length === key.nameLength);
  const repeated = [...Map.groupBy(whole, identityOf).values()].filter(({ length }) => length > 1);
  const copies = repeated.flat().length - repeated.length;
  if (repeated.length <= FEW_NAMES || copies < SUBSTANTIAL * whole.length) return;
  throw new InputError(
    'counted-twice',
    `${name}: ${copies} of the ${whole.length} largest keys repeat the name of another, as when the dumps of a primary and its replica are joined. Give one dump of each shard, or --allow-overlap if every copy is meant to count.`,
  );
}

/** No more than every scan ranks, so that `top` makes no difference. */
function largestOf(topKeys: RankedKey[]): RankedKey[] {
  return topKeys.toSorted(largerFirst('bytes')).slice(0, LEAST_RANKED_KEYS);
}

function identityOf({ database, slot, name }: RankedKey): string {
  return `${database} ${slot} ${name}`;
}

function* pairs<Item>(items: Item[], isWanted: (a: Item, b: Item) => boolean): Generator<[Item, Item]> {
  for (let later = 1; later < items.length; later++)
    for (let earlier = 0; earlier < later; earlier++)
      if (isWanted(items[earlier], items[later])) yield [items[earlier], items[later]];
}

/** Two nodes that own different slots are two nodes. A key on both, a stray or one in migration, is there twice. */
function mayOverlap(a: Entry, b: Entry): boolean {
  const [ours, theirs] = [a.source.node?.slots, b.source.node?.slots];
  return a.part !== b.part && (!ours || !theirs || intersect(ours, theirs));
}

function intersect(ours: SlotRange[], theirs: SlotRange[]): boolean {
  return ours.some(([from, to]) => theirs.some(([first, last]) => from <= last && first <= to));
}

/** Whether the sketches leave it open. */
function isOpen(a: Entry, b: Entry): boolean {
  if (!mayOverlap(a, b)) return false;
  if (!a.source.sketch || !b.source.sketch) return true;
  const { exact, sample } = estimateShared(a.source.sketch, b.source.sketch);
  return !exact && sample < TELLING_SAMPLE;
}

function isSubstantial({ share, sample, exact }: SharedKeys): boolean {
  return Math.round(share * sample) > FEW_NAMES ? share >= SUBSTANTIAL : exact && share > 0.5;
}

function describe({ keys, share, exact }: SharedKeys): string {
  return `${exact ? '' : 'about '}${counted(keys, 'key name')}, ${formatPercent(share)} of the smaller input`;
}

function countedTwice(a: { name: string }, b: { name: string }, relation: string): InputError {
  return new InputError(
    'counted-twice',
    `${a.name} and ${b.name} ${relation}, so the same keys would count twice. Give only one of them, or --allow-overlap if both are meant to count.`,
  );
}
