// What the sections of the capacity report have in common.
import type { Capacity, LargestSlot, NodeCapacity, NodeStatus } from '../../../capacity/result.ts';
import { counted, formatPercent } from '../../../model/quantities.ts';
import { fillerName, nodeLabel } from '../../cells.ts';
import type { Span, Tone } from '../../document.ts';

/** Up to this many rows are all shown in a terminal. */
export const BRIEF_ROWS = 12;
const NAMED_NODES = 3;
/** A longer time is given in years. */
const MOST_DAYS = 1096;

export const STATUS_TONES: Record<NodeStatus, Tone | undefined> = {
  unlimited: undefined,
  ok: undefined,
  filling: undefined,
  tight: 'warning',
  full: 'bad',
};

export function primaries(count: number): string {
  return counted(count, 'primary', 'primaries');
}

/** `25%`, `2.5%`. */
export function share(fraction: number): string {
  return formatPercent(fraction).replace('.0%', '%');
}

export function dayCount(days: number): string {
  return days < MOST_DAYS
    ? counted(Math.max(1, Math.round(days)), 'day')
    : counted(Math.round(days / 365.25), 'year');
}

/** `in 214 days`, and `, on 2027-08-07` if the input has a date. */
export function whenText(days: number, date: string | null): string {
  return `in ${dayCount(days)}${date === null ? '' : `, on ${date}`}`;
}

/** `190 to 240 days`, unless the history allows only one figure. */
export function rangeText({ daysToFullRange }: NodeCapacity): string | undefined {
  const { earliest = null, latest = null } = daysToFullRange ?? {};
  if (earliest === null) return undefined;
  if (latest === null) return `${dayCount(earliest)} or more`;
  const [from, to] = [dayCount(earliest), dayCount(latest)];
  if (from === to) return undefined;
  return `${earliest < MOST_DAYS === latest < MOST_DAYS ? from.split(' ')[0] : from} to ${to}`;
}

/** By the day of filling, then by that of losing the headroom, by utilisation and by size. */
export function mostPressedFirst(nodes: readonly NodeCapacity[]): NodeCapacity[] {
  const day = (days: number | null): number => days ?? Number.MAX_SAFE_INTEGER;
  return nodes.toSorted(
    (a, b) =>
      day(a.daysToFull) - day(b.daysToFull) ||
      day(a.daysToHeadroom) - day(b.daysToHeadroom) ||
      (b.utilisation ?? 0) - (a.utilisation ?? 0) ||
      b.usedMemory - a.usedMemory,
  );
}

/** A short list stays in the order of the topology. */
export function listedNodes({ nodes }: Capacity): NodeCapacity[] {
  return nodes.length > BRIEF_ROWS ? mostPressedFirst(nodes) : nodes;
}

export function nameNodes({ nodes }: Capacity, ids: readonly string[]): string {
  const named = nodes.filter(({ id }) => ids.slice(0, NAMED_NODES).includes(id)).map(nodeLabel);
  return (
    named.join(', ') + (ids.length > NAMED_NODES ? ` and ${counted(ids.length - NAMED_NODES, 'other')}` : '')
  );
}

/** Whether the history is so short that its rate may be a single step. Nothing should be bought on its word. */
export function isGuess({ warnings }: Capacity): boolean {
  return warnings.some(({ code }) => code === 'short-interval');
}

/** Whether some primaries are missing from the input, so that nothing can be said about the whole cluster. */
export function lacksShards({ warnings }: Capacity): boolean {
  return warnings.some(({ code }) => code === 'partial-dump');
}

/** Whether the report gives figures for the horizon. */
export function hasGrowth(capacity: Capacity): boolean {
  return capacity.growth !== null && capacity.months > 0 && !isGuess(capacity);
}

export function horizon({ months }: Capacity): string {
  return counted(months, 'month');
}

/** `Slot 12 (mostly the hash tag {acme})`. */
export function slotName({ slot, filler }: LargestSlot): Span[] {
  return [`Slot ${slot}`, ...(filler ? [' (mostly the ', ...fillerName(filler), ')'] : [])];
}
