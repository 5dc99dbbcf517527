// Growth as measured between an older profile and the present one.
import { isDeepStrictEqual } from 'node:util';
import type { HeavyHitter } from '../profile/counts.ts';
import { InputError } from '../model/errors.ts';
import { compareNames, nameFields } from '../model/name.ts';
import type { Profile } from '../profile/profile.ts';
import { sumOver } from '../model/slots.ts';
import type { Topology } from '../topology/topology.ts';
import { measureOf } from '../analysis/loads.ts';
import { missingPrimaries } from '../analysis/partial-dump.ts';
import { samplingMargin } from '../analysis/rankings.ts';
import type { Measure } from '../analysis/result.ts';
import { listAddresses } from '../analysis/warnings.ts';
import { DAYS_IN_MONTH, daysBetween } from './interval.ts';
import type { MeasuredGrowth, PrefixTrend, Trend } from './result.ts';

export interface GrowthOptions {
  /** An older profile of the same cluster, to measure growth from. */
  since?: Profile;
  /** The days between the two; by default the difference of the snapshots' times. */
  intervalDays?: number;
  /** The length of the list of growing prefixes; 20 by default. */
  top?: number;
  /** Whether one redactor hid the names of both profiles. Prefixes of redacted profiles are compared only then. */
  samePseudonyms?: boolean;
}

/** Elevenfold in a month. Beyond it, a forecast soon overflows. */
export const MAX_GROWTH = 10;

type TrendOf = (before: number, now: number) => Trend;

export function measureGrowth(
  profile: Profile,
  topology: Topology,
  { since: older, intervalDays, top = 20, samePseudonyms }: GrowthOptions,
): MeasuredGrowth | null {
  if (!older && intervalDays !== undefined) {
    throw new InputError(
      'bad-option',
      '--interval is the age of an older dump. Name that dump with --since.',
    );
  }
  if (!older) return null;
  requireComparable(older, profile, topology);
  const days = intervalDays ?? daysBetween(older, profile);
  const measure = commonMeasure(older, profile);
  const trend: TrendOf = (before, now) => ({
    before,
    now,
    monthly: before > 0 ? Math.min(MAX_GROWTH, (now / before) ** (DAYS_IN_MONTH / days) - 1) : null,
  });
  const [before, now] = [older.slots[measure], profile.slots[measure]];
  return {
    days,
    measure,
    total: trend(sumOver(before), sumOver(now)),
    nodes: topology.primaries.map(({ id, slots }) => ({
      id,
      ...trend(sumOver(before, slots), sumOver(now, slots)),
    })),
    prefixes:
      (older.redacted || profile.redacted) && !samePseudonyms
        ? null
        : growingPrefixes(older, profile, measure, trend).slice(0, top),
  };
}

/** What each slot has gained, or 0 if it shrank. */
export function slotGains(older: Profile, profile: Profile): Float64Array {
  const measure = commonMeasure(older, profile);
  return profile.slots[measure].map((now, slot) => Math.max(0, now - older.slots[measure][slot]));
}

function commonMeasure(older: Profile, profile: Profile): Measure {
  return measureOf(older) === 'bytes' ? measureOf(profile) : 'keys';
}

function requireComparable(older: Profile, profile: Profile, topology: Topology): void {
  const refuse = (cause: string): never => {
    throw new InputError('not-comparable', `Growth cannot be measured: ${cause}`);
  };
  if (sumOver(older.slots.keys) === 0) refuse('the older input has no keys. Give a rate with --growth.');
  const [then, now] = [older, profile].map(({ scope }) => [
    scope.match,
    scope.databases,
    scope.types,
    scope.expired,
    scope.prefixDelimiter ?? ':',
    scope.prefixDepth ?? 3,
  ]);
  if (!isDeepStrictEqual(then, now)) {
    refuse('the two inputs were scanned with different filters or prefix settings. Scan both alike.');
  }
  for (const [name, one, other] of [
    ['older', older, profile],
    ['newer', profile, older],
  ] as const) {
    const missing = missingPrimaries(one, topology).filter(
      ({ slots }) => sumOver(other.slots.keys, slots) > 0,
    );
    if (missing.length > 0) {
      refuse(`the ${name} input has no keys of ${listAddresses(missing)}. Give dumps of the same shards.`);
    }
  }
}

/** Only gains that the counts' own error cannot explain. */
function growingPrefixes(older: Profile, profile: Profile, measure: Measure, trend: TrendOf): PrefixTrend[] {
  const identity = ({ name, nameLength }: HeavyHitter): string => `${nameLength} ${name}`;
  const error = ({ prefixes, prefixSampling }: Profile, prefix: HeavyHitter | undefined): number =>
    prefix
      ? prefix.missed[measure] + samplingMargin(prefix, prefixSampling)[measure]
      : prefixes.missed[measure];
  const earlier = new Map(older.prefixes.entries.map((prefix) => [identity(prefix), prefix]));
  return profile.prefixes.entries
    .map((prefix) => {
      const was = earlier.get(identity(prefix));
      const before = was?.[measure] ?? 0;
      return {
        prefix,
        before,
        gain: prefix[measure] - before,
        margin: error(older, was) + error(profile, prefix),
      };
    })
    .filter(({ gain, margin }) => gain > margin)
    .sort((a, b) => b.gain - a.gain || compareNames(a.prefix, b.prefix))
    .map(({ prefix, before, margin }) => ({
      ...nameFields('prefix', prefix),
      ...trend(before, prefix[measure]),
      margin,
    }));
}
