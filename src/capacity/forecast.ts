// Each primary's `used_memory` on any day, and the day on which it reaches its limit.
//
// Only keys grow: their data and the tables that hold them. The server's base, its backlog and its clients'
// buffers stay as they are.
import { CheckError, InputError } from '../model/errors.ts';
import { counted, DAYS_IN_MONTH } from '../model/quantities.ts';
import type { SlotRange } from '../model/slots.ts';
import type { History } from './history.ts';
import { shapeOf } from './history.ts';
import type { MemoryModel } from './memory-model.ts';
import { keyMemory, usedMemoryOf } from './memory-model.ts';
import { keySeries, measureOverhead } from './past-memory.ts';
import type { Capacity, MemoryParts, NodeCapacity, NodeStatus } from './result.ts';
import type { Curve, GrowthModel } from './trend.ts';
import { compounding, fitCurve, otherCurves, project } from './trend.ts';

export interface ForecastOptions {
  headroom: number;
  months: number;
}

type MemoryOn = (day: number) => number;

export interface NodeGrowth {
  model: GrowthModel;
  expected: MemoryOn;
  /** The other courses that the history allows. */
  alternatives: MemoryOn[];
  past: NodeCapacity['history'];
}

/** A node that fills later than this is reported as never filling. */
const CENTURY_DAYS = 36_525;

/**
 * `used_memory` once the keys take `memory`. `overhead` is what the server takes for each further byte of keys
 * beyond the model's figure. A server that took less than the model's figure is taken to go on so.
 */
function usedMemoryWith(parts: MemoryParts, memory: number, overhead = 0): number {
  const now = keyMemory(parts);
  const share = now > 0 ? Math.min(overhead, parts.correction / now) : 0;
  return usedMemoryOf(parts) + (memory - now) * (1 + share);
}

export function givenGrowth(parts: MemoryParts, monthly: number): NodeGrowth {
  return {
    model: 'compound',
    expected: (day) => usedMemoryWith(parts, project(keyMemory(parts), compounding(monthly), day)),
    alternatives: [],
    past: [],
  };
}

/** Makes a function that gives the growth of a primary, from its index in the topology and its slots. */
export function growthFrom(
  history: History,
  model: MemoryModel,
): (index: number, slots: SlotRange[]) => NodeGrowth {
  const { days } = history;
  const seriesOf = keySeries(history, model);
  const overhead = measureOverhead(history, model);

  return (index, slots) => {
    const parts = model.primaries[index];
    const { keys, expiring, memory } = seriesOf(parts, slots);
    const series = { days, values: memory };
    const shape = shapeOf(history, series);
    const factorOf = (values: number[]): ((day: number) => number) => {
      const [now, curve] = [values.at(-1)!, fitCurve({ days, values }, shape)];
      return (day) => (now > 0 ? project(now, curve, day) / now : 1);
    };
    const [keyFactor, expiryFactor, tablesAt] = [factorOf(keys), factorOf(expiring), model.tablesOver(slots)];
    const [keyTables, expiryTables] = tablesAt(1, 1);
    const doublings = (day: number): number => {
      const [forKeys, forExpiry] = [keyFactor(day), expiryFactor(day)];
      const [laterKeys, laterExpiry] = tablesAt(forKeys, forExpiry);
      return laterKeys - keyTables * forKeys + laterExpiry - expiryTables * forExpiry;
    };
    const course =
      (curve: Curve): MemoryOn =>
      (day) =>
        usedMemoryWith(
          parts,
          Math.max(0, project(keyMemory(parts), curve, day) + doublings(day)),
          overhead.usual,
        );
    const curve = fitCurve(series, shape);
    return {
      model: curve.model,
      expected: course(curve),
      alternatives: otherCurves(series, shape, history.forced !== undefined).map(course),
      past: days.slice(0, -1).map((day, at) => ({
        day,
        usedMemory: Math.round(usedMemoryWith(parts, memory[at], overhead.usual)),
      })),
    };
  };
}

type Forecast = Pick<
  NodeCapacity,
  | 'status'
  | 'growth'
  | 'model'
  | 'history'
  | 'forecast'
  | 'forecastRange'
  | 'daysToHeadroom'
  | 'daysToFull'
  | 'daysToFullRange'
  | 'headroomMonth'
  | 'fullMonth'
>;

export function forecastNode(
  parts: MemoryParts,
  maxmemory: number | null,
  growth: NodeGrowth | undefined,
  { headroom, months }: ForecastOptions,
): Forecast {
  const now = usedMemoryOf(parts);
  const expected = growth?.expected ?? ((): number => now);
  const courses = [expected, ...(growth?.alternatives ?? [])];
  const monthly = courses.map((course) =>
    Array.from({ length: growth ? months + 1 : 1 }, (_, month) => Math.round(course(month * DAYS_IN_MONTH))),
  );
  const [toHeadroom, ...toFull] =
    maxmemory === null
      ? [Infinity, Infinity]
      : [
          dayOfPassing(expected, maxmemory * (1 - headroom)),
          ...courses.map((one) => dayOfPassing(one, maxmemory)),
        ];
  const days = (day: number): number | null => (day === Infinity ? null : Math.ceil(day * 10) / 10);
  const month = (day: number): number | null => (day === Infinity ? null : Math.ceil(day / DAYS_IN_MONTH));
  const hasRange = courses.length > 1;
  const across = (pick: (...values: number[]) => number): number[] =>
    monthly[0].map((_, at) => pick(...monthly.map((course) => course[at])));
  return {
    status: maxmemory === null ? 'unlimited' : statusOf(toHeadroom, toFull[0], months * DAYS_IN_MONTH),
    growth: growth ? (expected(DAYS_IN_MONTH) - now) / (keyMemory(parts) || 1) : null,
    model: growth?.model ?? null,
    history: growth?.past ?? [],
    forecast: monthly[0],
    forecastRange: hasRange ? { low: across(Math.min), high: across(Math.max) } : null,
    daysToHeadroom: days(toHeadroom),
    daysToFull: days(toFull[0]),
    daysToFullRange:
      hasRange && maxmemory !== null
        ? { earliest: days(Math.min(...toFull)), latest: days(Math.max(...toFull)) }
        : null,
    headroomMonth: month(toHeadroom),
    fullMonth: month(toFull[0]),
  };
}

/** Infinity if it is not within a century. */
function dayOfPassing(memoryOn: MemoryOn, limit: number): number {
  if (memoryOn(0) > limit) return 0;
  let [under, over] = [0, 1];
  for (; !(memoryOn(over) > limit); [under, over] = [over, Math.min(2 * over, CENTURY_DAYS)]) {
    if (over === CENTURY_DAYS) return Infinity;
  }
  while (over - under > 0.001) {
    const middle = (under + over) / 2;
    if (memoryOn(middle) > limit) over = middle;
    else under = middle;
  }
  return over;
}

function statusOf(daysToHeadroom: number, daysToFull: number, horizonDays: number): NodeStatus {
  if (daysToFull === 0) return 'full';
  if (daysToHeadroom === 0) return 'tight';
  return daysToHeadroom <= horizonDays ? 'filling' : 'ok';
}

/**
 * Throws a CheckError if a primary is over its limit, or reaches it within so many days of the input's date.
 * Throws an InputError if the result cannot tell, so that a check never passes for want of facts.
 */
export function checkCapacity({ nodes, growth, warnings }: Capacity, days: number): void {
  const [first, ...others] = nodes
    .filter(({ daysToFull }) => daysToFull !== null && daysToFull <= days)
    .sort((a, b) => a.daysToFull! - b.daysToFull!);
  if (first) {
    const when =
      first.daysToFull === 0
        ? 'is over its limit'
        : `reaches its limit in ${counted(Math.max(1, Math.round(first.daysToFull!)), 'day')}`;
    const more =
      others.length > 0
        ? ` ${counted(others.length, 'other primary fails', 'other primaries fail')} the check too.`
        : '';
    throw new CheckError(
      'fills-soon',
      `${first.address} ${when}${first.evicts ? ', where it evicts keys' : ''}.${more}`,
    );
  }
  const partial = warnings.find(({ code }) => code === 'partial-dump' || code === 'filtered');
  if (partial)
    throw new InputError(partial.code, `--fail-within needs the whole cluster. ${partial.message}`);
  if (nodes.every(({ maxmemory }) => maxmemory === null)) {
    throw new InputError('no-limit', '--fail-within needs a limit. Give one, as in --maxmemory 8gb.');
  }
  if (growth === null && days > 0) {
    throw new InputError(
      'no-growth',
      '--fail-within needs the growth. Give --history OLD or --growth 5%, or check only today with --fail-within 0d.',
    );
  }
}
