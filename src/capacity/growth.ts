// Growth: measured between an older profile and the present one, and compounded into each primary's forecast.
import { measureOf } from '../analysis/loads.ts';
import type { Measure } from '../analysis/result.ts';
import { listAddresses, missingPrimaries } from '../analysis/warnings.ts';
import { InputError } from '../model/errors.ts';
import { nameFields } from '../model/name.ts';
import { sumOver } from '../model/slots.ts';
import type { Profile } from '../profile/profile.ts';
import type { Topology } from '../topology/topology.ts';
import type { MeasuredGrowth, MemoryParts, NodeCapacity, NodeStatus, PrefixTrend, Trend } from './result.ts';
import { prefixRows } from '../profile/prefix-tree.ts';
import { sameKeys } from '../profile/scope.ts';
import { parseDuration } from '../model/quantities.ts';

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

/** The highest growth in a month, 1,000%. Beyond it, a forecast soon overflows. */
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
  if (!sameKeys(older.scope, profile.scope)) {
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

/** Lists a prefix only if it gained more than the error of its two counts. */
function growingPrefixes(older: Profile, profile: Profile, measure: Measure, trend: TrendOf): PrefixTrend[] {
  return prefixRows([older, profile])
    .map((prefix) => {
      const [before, now] = prefix.loads.map((load) => load[measure]);
      const margin = [...prefix.missed, ...prefix.margins].reduce((sum, error) => sum + error[measure], 0);
      return { ...nameFields('prefix', prefix), ...trend(before, now), margin };
    })
    .filter(({ before, now, margin }) => now - before > margin)
    .sort((a, b) => b.now - b.before - (a.now - a.before));
}

const DAYS_IN_MONTH = 365.25 / 12;
const DAY_MS = 86_400_000;
/** The shortest time between two profiles. Over less, passing changes would be compounded into a month's growth. */
export const LEAST_DAYS = 1 / 24;

/** Reads `12h`, `30d`, `6 weeks` or `3mo` as days. */
export function parseInterval(text: string): number {
  return (parseDuration(text) * 1000) / DAY_MS;
}

/** The mean over the sources, in Unix milliseconds, if each has a time. */
export function takenAt({ sources }: Profile): number | undefined {
  const mean = sources.reduce((sum, source) => sum + (source.takenAt ?? NaN), 0) / sources.length;
  return Number.isNaN(mean) ? undefined : mean;
}

function daysBetween(older: Profile, newer: Profile): number {
  const refuse = (message: string): never => {
    throw new InputError('no-interval', message);
  };
  const [then, now] = [takenAt(older), takenAt(newer)];
  if (then === undefined || now === undefined) {
    const undated = then === undefined ? 'older' : 'newer';
    return refuse(
      `The ${undated} input does not say when it was taken. Give the time between the two, as in --interval 30d.`,
    );
  }
  const days = (now - then) / DAY_MS;
  if (days < 0) refuse('The input given to --since is the newer of the two. Swap them.');
  if (days < LEAST_DAYS) {
    refuse(
      'The two inputs were taken less than an hour apart, too close to measure growth. Give an older one, or the true time between them with --interval.',
    );
  }
  return days;
}

/** A node that fills later than this is reported as never filling. */
const CENTURY_MONTHS = 1200;

export interface ForecastOptions {
  headroom: number;
  months: number;
}

type Forecast = Omit<
  NodeCapacity,
  'id' | 'address' | 'failed' | 'slotCount' | 'keys' | 'bytes' | 'reportedMemory'
>;

export function forecastNode(
  parts: MemoryParts,
  maxmemory: number | null,
  growth: number | null,
  { headroom, months }: ForecastOptions,
): Forecast {
  const growing = parts.data + parts.keyTables + parts.expiryTables + parts.correction;
  const usedMemory = parts.base + growing;
  const monthOfPassing = (limit: number): number | null => {
    if (usedMemory > limit) return 0;
    if (growth === null || growth <= 0) return null;
    const month = Math.floor(Math.log((limit - parts.base) / growing) / Math.log1p(growth)) + 1;
    return month <= CENTURY_MONTHS ? month : null;
  };
  const headroomMonth = maxmemory === null ? null : monthOfPassing(maxmemory * (1 - headroom));
  const fullMonth = maxmemory === null ? null : monthOfPassing(maxmemory);
  return {
    usedMemory,
    parts,
    maxmemory,
    utilisation: maxmemory === null ? null : usedMemory / maxmemory,
    status: maxmemory === null ? 'unlimited' : statusOf(headroomMonth, fullMonth, months),
    growth,
    forecast: Array.from({ length: growth === null ? 1 : months + 1 }, (_, month) =>
      Math.round(parts.base + growing * (1 + (growth ?? 0)) ** month),
    ),
    headroomMonth,
    fullMonth,
  };
}

function statusOf(headroomMonth: number | null, fullMonth: number | null, horizon: number): NodeStatus {
  if (fullMonth === 0) return 'full';
  if (headroomMonth === 0) return 'tight';
  return headroomMonth !== null && headroomMonth <= horizon ? 'filling' : 'ok';
}
