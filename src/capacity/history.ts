// The cluster at earlier dates: putting the inputs in order, checking that they can be compared, and measuring
// how the whole, each node and each prefix grew. Nodes are compared by the slots that they own now, so a reshard
// in between does no harm.
import { measureOf } from '../analysis/loads.ts';
import type { Measure } from '../analysis/result.ts';
import { placeKeys } from '../analysis/strays.ts';
import { listAddresses, missingPrimaries } from '../analysis/warnings.ts';
import { InputError } from '../model/errors.ts';
import { nameFields } from '../model/name.ts';
import { DAY_SECONDS, DAYS_IN_MONTH } from '../model/quantities.ts';
import type { SlotRange } from '../model/slots.ts';
import { formatRanges, SLOT_COUNT, sumOver } from '../model/slots.ts';
import { prefixRows } from '../profile/prefix-tree.ts';
import type { Profile } from '../profile/profile.ts';
import { isFiltered, sameKeys } from '../profile/scope.ts';
import type { Topology } from '../topology/topology.ts';
import type { MeasuredGrowth, PrefixTrend, Trend } from './result.ts';
import type { GrowthModel, Series, Shape } from './trend.ts';
import { chooseShape, fitCurve, MAX_GROWTH, project, stepSize } from './trend.ts';

/** An older profile with its age, for one that does not say when it was taken. */
export interface AgedProfile {
  profile: Profile;
  ageDays?: number;
}

export interface HistoryOptions {
  /** The whole cluster at earlier dates, to measure growth from. Those without a date go oldest first. */
  history?: readonly (Profile | AgedProfile)[];
  /** One more such profile, the latest. */
  since?: Profile;
  /** The days from each input to the next; by default the differences of their times. */
  intervalDays?: number;
  /** By default a straight line, unless the history clearly shows compounding. */
  model?: GrowthModel;
  /** The length of the list of growing prefixes; 20 by default. */
  top?: number;
  /** Whether one redactor hid the names of all profiles. Prefixes of redacted profiles are compared only then. */
  samePseudonyms?: boolean;
}

/** Oldest first. The last is the present, on day 0. */
export interface History {
  profiles: Profile[];
  days: number[];
  measure: Measure;
  /** The model that the user chose. */
  forced: GrowthModel | undefined;
  /** The shape of the whole cluster's growth. */
  shape: Shape;
}

const DAY_MS = 1000 * DAY_SECONDS;
/** The shortest time between two inputs. */
export const LEAST_DAYS = 1 / 24;
const POINTS_TO_CHECK = 4;

/** The mean over the sources, in Unix milliseconds, if each has a time. */
export function takenAt({ sources }: Profile): number | undefined {
  const mean = sources.reduce((sum, source) => sum + (source.takenAt ?? NaN), 0) / sources.length;
  return Number.isNaN(mean) ? undefined : mean;
}

/** The UTC date of a day counted from the present input, if that has a time. */
export function dateOf(present: Profile, day: number | null): string | null {
  const time = takenAt(present);
  return time === undefined || day === null ? null : new Date(time + day * DAY_MS).toISOString().slice(0, 10);
}

export function readHistory(
  present: Profile,
  topology: Topology,
  options: HistoryOptions,
): History | undefined {
  const older = [...(options.history ?? []), ...(options.since ? [options.since] : [])].map(
    (entry): AgedProfile => ('profile' in entry ? entry : { profile: entry }),
  );
  if (older.length === 0) return undefined;
  for (const { profile } of older) requireComparable(profile, present, topology);
  const points = [...inOrder(older, present, options.intervalDays), { profile: present, day: 0 }];
  const crowded = points.findIndex(({ day }, index) => index > 0 && day - points[index - 1].day < LEAST_DAYS);
  if (crowded > 0) {
    throw new InputError(
      'no-interval',
      `${nameOf(points[crowded - 1].profile)} and ${nameOf(points[crowded].profile)} were taken less than an hour apart, too close to measure growth. ` +
        'Each --history must be the whole cluster at one date: put the shards of a date in one folder or profile. If the times are wrong, give --interval.',
    );
  }
  // Unreachable keys cannot grow, and are not on the node that owns their slot.
  const profiles = points.map(({ profile }) => placeKeys(profile, topology).reachable);
  const days = points.map(({ day }) => day);
  const measure = profiles.every((profile) => measureOf(profile) === 'bytes') ? 'bytes' : 'keys';
  const values = profiles.map(({ slots }) => sumOver(slots[measure]));
  return {
    profiles,
    days,
    measure,
    forced: options.model,
    shape: chooseShape({ days, values }, options.model),
  };
}

function nameOf({ sources }: Profile): string {
  return sources.length > 1 ? `${sources[0].name} with its other shards` : (sources[0]?.name ?? 'An input');
}

function inOrder(
  older: AgedProfile[],
  present: Profile,
  intervalDays: number | undefined,
): { profile: Profile; day: number }[] {
  const timeOf = ({ profile }: AgedProfile): number => takenAt(profile) ?? NaN;
  const isDated = older.every((entry) => !Number.isNaN(timeOf(entry)));
  return (isDated ? older.toSorted((a, b) => timeOf(a) - timeOf(b)) : older)
    .map(({ profile, ageDays }, index) => ({
      profile,
      day: -(ageDays ?? (intervalDays ? intervalDays * (older.length - index) : ageOf(profile, present))),
    }))
    .sort((a, b) => a.day - b.day);
}

function ageOf(older: Profile, present: Profile): number {
  const [then, now] = [takenAt(older), takenAt(present)];
  if (then === undefined || now === undefined) {
    throw new InputError(
      'no-interval',
      `${nameOf(then === undefined ? older : present)} does not say when it was taken. Give the time from each input to the next, ` +
        'as in --interval 30d, or the age of each, as in --history 90d=OLD.',
    );
  }
  if (then <= now) return (now - then) / DAY_MS;
  throw new InputError(
    'no-interval',
    `${nameOf(older)} is newer than the input that it is compared with. Swap them.`,
  );
}

function requireComparable(older: Profile, present: Profile, topology: Topology): void {
  const refuse = (cause: string): never => {
    throw new InputError('not-comparable', `Growth cannot be measured from ${nameOf(older)}: ${cause}`);
  };
  if (sumOver(older.slots.keys) === 0) refuse('it has no keys. Leave it out, or give a rate with --growth.');
  if (!sameKeys(older.scope, present.scope)) {
    refuse('the inputs were scanned with different filters or prefix settings. Scan them alike.');
  }
  for (const [name, one, other] of [
    ['older', older, present],
    ['newer', present, older],
  ] as const) {
    const missing = missingPrimaries(one, topology).filter(
      ({ slots }) => sumOver(other.slots.keys, slots) > 0,
    );
    const hole = missingSlots(one, other);
    const what = missing.length > 0 ? listAddresses(missing) : hole && `slots ${formatRanges([hole])}`;
    if (what) refuse(`the ${name} input has no keys of ${what}. Give the whole cluster at each date.`);
  }
}

/** How unlikely a run of empty slots must be for it to count as a missing shard. */
const FALSE_ALARM = 1e-9;

/**
 * A run of slots that are in use in `other` and empty in `profile`, too long for chance. After a reshard, that is
 * all that shows of a missing shard, since no primary of today's topology need be wholly empty.
 */
function missingSlots(profile: Profile, other: Profile): SlotRange | undefined {
  if (profile.wholeCluster || isFiltered(profile.scope)) return undefined;
  const inUse = [...other.slots.keys.keys()].filter((slot) => other.slots.keys[slot] > 0);
  let longest: number[] = [];
  let run: number[] = [];
  let filled = 0;
  for (const slot of inUse) {
    if (profile.slots.keys[slot] === 0) run.push(slot);
    else [run, filled] = [[], filled + 1];
    if (run.length > longest.length) longest = run;
  }
  // CRC16 clusters serial names, so only a run as long as a small shard counts.
  const isShardSized = longest.length > 0 && longest.at(-1)! - longest[0] >= SLOT_COUNT / 64;
  const emptyChance = 1 - filled / (inUse.length - longest.length + 1);
  const isMissing = isShardSized && SLOT_COUNT * emptyChance ** longest.length < FALSE_ALARM;
  return isMissing ? [longest[0], longest.at(-1)!] : undefined;
}

/** The shape of a part of the cluster, such as a node or a prefix. */
export function shapeOf({ forced, shape }: History, series: Series): Shape {
  return chooseShape(series, forced, shape);
}

export function measureGrowth(history: History, topology: Topology, options: HistoryOptions): MeasuredGrowth {
  const { profiles, days, measure, shape } = history;
  const present = profiles.at(-1)!;
  const loadsOver = (ranges?: SlotRange[]): number[] =>
    profiles.map(({ slots }) => sumOver(slots[measure], ranges));
  const total = { days, values: loadsOver() };
  const { model, step } = shape;
  const comparable = options.samePseudonyms || !profiles.some(({ redacted }) => redacted);
  return {
    days: -days[0],
    measure,
    model,
    points: days.map((day, index) => ({ day, date: dateOf(present, day), load: total.values[index] })),
    step:
      step === undefined
        ? null
        : { fromDay: days[step], toDay: days[step + 1], size: Math.round(stepSize(total, { model, step })) },
    check: checkOnLastPoint(total, history.forced),
    total: trendOf(total, shape),
    nodes: topology.primaries.map(({ id, slots }) => {
      const series = { days, values: loadsOver(slots) };
      return { id, ...trendOf(series, shapeOf(history, series)) };
    }),
    prefixes: comparable ? growingPrefixes(history).slice(0, options.top ?? 20) : null,
  };
}

function trendOf(series: Series, shape: Shape): Trend {
  const [before, now] = [series.values[0], series.values.at(-1)!];
  return {
    before,
    now,
    monthly:
      before > 0 ? Math.min(MAX_GROWTH, (now / before) ** (DAYS_IN_MONTH / -series.days[0]) - 1) : null,
    perDay: project(now, fitCurve(series, shape), 1) - now,
  };
}

function checkOnLastPoint({ days, values }: Series, forced?: GrowthModel): MeasuredGrowth['check'] {
  if (days.length < POINTS_TO_CHECK) return null;
  const earlier = { days: days.slice(0, -1), values: values.slice(0, -1) };
  const curve = fitCurve(earlier, chooseShape(earlier, forced));
  const predicted = Math.round(project(values.at(-2)!, curve, -days.at(-2)!));
  const actual = values.at(-1)!;
  return { predicted, actual, error: actual > 0 ? predicted / actual - 1 : 0 };
}

/** Lists a prefix only if it gained more than the error of its counts. */
function growingPrefixes(history: History): PrefixTrend[] {
  const { profiles, days, measure } = history;
  return prefixRows(profiles)
    .map((prefix) => {
      const series = { days, values: prefix.loads.map((load) => load[measure]) };
      const margin = [...prefix.missed, ...prefix.margins].reduce((sum, error) => sum + error[measure], 0);
      return { ...nameFields('prefix', prefix), ...trendOf(series, shapeOf(history, series)), margin };
    })
    .filter(({ before, now, margin }) => now - before > margin)
    .sort((a, b) => b.perDay - a.perDay || b.now - b.before - (a.now - a.before));
}

/** What each slot gains in a day, or 0 if it shrinks. */
export function slotGains({ profiles, days, measure, shape: { step } }: History): Float64Array {
  return Float64Array.from({ length: SLOT_COUNT }, (_, slot) => {
    const values = profiles.map(({ slots }) => slots[measure][slot]);
    return Math.max(0, fitCurve({ days, values }, { model: 'linear', step }).rate);
  });
}
