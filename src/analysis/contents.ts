// What the data is made of: the largest keys and hash tags, and the load by type, size and expiry.
import type { Fact } from '../model/key-facts.ts';
import { KEY_TYPES } from '../model/key-facts.ts';
import { nameFields } from '../model/name.ts';
import type { HeavyHitter, HeavyHitters, Load, RankedKey } from '../profile/counts.ts';
import { noLoad } from '../profile/counts.ts';
import { knows } from '../profile/profile.ts';
import type { AnalysisContext } from './context.ts';
import { heavierFirst } from './loads.ts';
import type { Analysis, ExpiryClass, TopKey, TopTag } from './result.ts';

/** A ranking by a fact that some input lacks would mislead, so it is left empty. */
export function topKeys(
  { profile, top, ownerOf }: AnalysisContext,
  ranked: readonly RankedKey[],
  by: Fact,
): TopKey[] {
  if (!knows(profile, by)) return [];
  const facts = (['bytes', 'serializedBytes', 'elements', 'type', 'database'] as const).filter((fact) =>
    knows(profile, fact),
  );
  return ranked.slice(0, top).map((key) => ({
    ...nameFields('key', key),
    slot: key.slot,
    owner: ownerOf(key.slot),
    bytes: null,
    serializedBytes: null,
    elements: null,
    type: null,
    database: null,
    ...Object.fromEntries(facts.map((fact) => [fact, key[fact]])),
  }));
}

export function topTags(context: AnalysisContext): TopTag[] {
  return heaviest(context, context.profile.tags).map((tag) => ({
    ...nameFields('tag', tag),
    slot: tag.slot,
    owner: context.ownerOf(tag.slot),
    ...context.amount(tag),
    missed: context.amount(tag.missed),
  }));
}

function heaviest({ measure, top }: AnalysisContext, { entries }: HeavyHitters): HeavyHitter[] {
  return entries.toSorted(heavierFirst(measure)).slice(0, top);
}

/** In the order of `ExpiryCounts.remaining`. */
export const EXPIRY_CLASSES: ExpiryClass[] = ['expired', 'hour', 'day', 'week', 'month', 'later'];
const DAY_MS = 86_400_000;
/** 9999-12-31, where expiry times that stand for "never" are counted. */
const LAST_DAY = 2_932_896;
const MOST_DATES = 14;
const [BY_DAY, BY_MONTH, BY_YEAR] = ['YYYY-MM-DD'.length, 'YYYY-MM'.length, 'YYYY'.length];

const hasKeys = ({ keys }: { keys: number }): boolean => keys > 0;

export function byType({ profile, measure, amount }: AnalysisContext): Analysis['byType'] {
  if (!knows(profile, 'type')) return null;
  return KEY_TYPES.toSorted((a, b) => profile.byType[b][measure] - profile.byType[a][measure])
    .map((type) => ({ type, ...amount(profile.byType[type]) }))
    .filter(hasKeys);
}

export function bySize({ profile, sized }: AnalysisContext): Analysis['bySize'] {
  if (!sized) return null;
  return profile.bySize
    .map((load, bits) => ({ from: Math.floor(2 ** (bits - 1)), to: 2 ** bits - 1, ...load }))
    .filter(hasKeys);
}

export function byExpiry({ profile, amount }: AnalysisContext): Analysis['byExpiry'] {
  if (!knows(profile, 'expiry')) return null;
  const { never, remaining, byDay } = profile.expiry;
  let dates = groupDays(byDay, BY_DAY);
  for (const length of [BY_MONTH, BY_YEAR]) if (dates.size > MOST_DATES) dates = groupDays(byDay, length);
  return {
    never: amount(never),
    remaining: remaining
      .map((load, index) => ({ within: EXPIRY_CLASSES[index], ...amount(load) }))
      .filter(hasKeys),
    byDate: [...dates].map(([date, load]) => ({ date, ...amount(load) })),
  };
}

/** Adds up the days whose ISO dates start alike, earliest first. */
function groupDays(byDay: Map<number, Load>, dateLength: number): Map<string, Load> {
  const groups = new Map<string, Load>();
  for (const [day, { keys, bytes }] of [...byDay].sort((a, b) => a[0] - b[0])) {
    const date = new Date(Math.min(Math.max(day, 0), LAST_DAY) * DAY_MS).toISOString().slice(0, dateLength);
    const sum = groups.get(date) ?? noLoad();
    groups.set(date, { keys: sum.keys + keys, bytes: sum.bytes + bytes });
  }
  return groups;
}
