// The whole load by type, by size and by time to expiry.
import type { Load } from '../profile/counts.ts';
import { noLoad } from '../profile/counts.ts';
import { KEY_TYPES } from '../model/key-facts.ts';
import { knows } from '../profile/profile.ts';
import type { Analysis, ExpiryClass } from './result.ts';
import type { Study } from './study.ts';

/** In the order of `ExpiryCounts.remaining`. */
const EXPIRY_CLASSES: ExpiryClass[] = ['expired', 'hour', 'day', 'week', 'month', 'later'];
const DAY_MS = 86_400_000;
/** 9999-12-31, where expiry times that stand for "never" are counted. */
const LAST_DAY = 2_932_896;
const MOST_DATES = 14;
const [BY_DAY, BY_MONTH, BY_YEAR] = ['YYYY-MM-DD'.length, 'YYYY-MM'.length, 'YYYY'.length];

const hasKeys = ({ keys }: { keys: number }): boolean => keys > 0;

export function byType({ profile, measure, amount }: Study): Analysis['byType'] {
  if (!knows(profile, 'type')) return null;
  return KEY_TYPES.toSorted((a, b) => profile.byType[b][measure] - profile.byType[a][measure])
    .map((type) => ({ type, ...amount(profile.byType[type]) }))
    .filter(hasKeys);
}

export function bySize({ profile, sized }: Study): Analysis['bySize'] {
  if (!sized) return null;
  return profile.bySize
    .map((load, bits) => ({ from: Math.floor(2 ** (bits - 1)), to: 2 ** bits - 1, ...load }))
    .filter(hasKeys);
}

export function byExpiry({ profile, amount }: Study): Analysis['byExpiry'] {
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
