// The figures and names of traffic, as its own report and a plan's write them.
import { formatCount, formatPercent } from '../model/quantities.ts';
import type { BusyName } from '../traffic/result.ts';
import { nameInProse } from './cells.ts';
import type { Span } from './document.ts';

/** A rare command does not round to nothing. */
export function formatRate(rate: number): string {
  return rate >= 9.95 || Number.isInteger(rate) ? formatCount(rate) : String(Number(rate.toPrecision(2)));
}

/** Microseconds in each second, as a part of one core. */
export function formatCpu(microseconds: number): string {
  const cores = microseconds / 1e6;
  return cores > 0 && cores < 0.01 ? `${Number((100 * cores).toPrecision(2))}%` : formatPercent(cores);
}

/** `key cart:7` or `hash tag {acme}`. */
export function busyName(busiest: BusyName): Span[] {
  return busiest.kind === 'tag'
    ? ['hash tag ', nameInProse('tag', busiest)]
    : ['key ', nameInProse('key', busiest)];
}
