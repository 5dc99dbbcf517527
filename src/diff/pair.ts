// Two profiles side by side, and the look-ups that all parts of a comparison share.
import { measureOf, toAmount } from '../analysis/loads.ts';
import type { Measure } from '../analysis/result.ts';
import type { Load } from '../profile/counts.ts';
import type { Profile } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import type { Fact } from '../model/key-facts.ts';
import type { Difference } from './result.ts';

export interface Pair {
  /** The older, then the newer. */
  profiles: [Profile, Profile];
  measure: Measure;
  bothKnow: (fact: Fact) => boolean;
  /** Asks for the load in each of the two. */
  difference: (loadIn: (profile: Profile, side: number) => Load) => Difference;
  /** Largest change first. Equals keep their order. */
  ranked: <Row extends Difference>(rows: Row[]) => Row[];
}

export function createPair(older: Profile, newer: Profile): Pair {
  const profiles: Pair['profiles'] = [older, newer];
  // An input without keys lacks nothing.
  const filled = profiles.filter(({ sources }) => sources.some(({ keys }) => keys > 0));
  const bothKnow = (fact: Fact): boolean =>
    (filled.length > 0 ? filled : profiles).every((profile) => knows(profile, fact));
  const sized = bothKnow('bytes');
  const measure = sized && profiles.some((profile) => measureOf(profile) === 'bytes') ? 'bytes' : 'keys';
  const size = (row: Difference, by: Measure): number => Math.abs(gainOf(row, by));
  return {
    profiles,
    measure,
    bothKnow,
    difference: (loadIn) => ({
      before: toAmount(loadIn(older, 0), sized),
      after: toAmount(loadIn(newer, 1), sized),
    }),
    ranked: (rows) =>
      rows.toSorted((a, b) => size(b, measure) - size(a, measure) || size(b, 'keys') - size(a, 'keys')),
  };
}

export function gainOf({ before, after }: Difference, measure: Measure): number {
  return (after[measure] ?? 0) - (before[measure] ?? 0);
}

export const MEASURES = ['keys', 'bytes'] as const;
