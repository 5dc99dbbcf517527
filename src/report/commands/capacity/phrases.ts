// What the sections of the capacity report have in common.
import type { Capacity, LargestSlot, NodeCapacity, NodeStatus } from '../../../capacity/result.ts';
import { counted, formatPercent } from '../../../model/quantities.ts';
import { fillerName, nodeLabel } from '../../cells.ts';
import type { Span, Tone } from '../../document.ts';

/** Up to this many rows are all shown in a terminal. */
export const BRIEF_ROWS = 12;
const NAMED_NODES = 3;
const MONTH_NAMES = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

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

/** `month 7`, or `month 7 (from Jul 2027)` if the input has a date. That is when the seventh month begins. */
export function monthText({ takenOn }: Capacity, month: number): string {
  if (takenOn === null) return `month ${month}`;
  const date = new Date(takenOn);
  const index = date.getUTCMonth() + month - 1;
  return `month ${month} (from ${MONTH_NAMES[index % 12]} ${date.getUTCFullYear() + Math.floor(index / 12)})`;
}

/** By the month of filling, then by utilisation, then by size. */
export function mostPressedFirst(nodes: readonly NodeCapacity[]): NodeCapacity[] {
  const soonest = ({ headroomMonth }: NodeCapacity): number => headroomMonth ?? Number.MAX_SAFE_INTEGER;
  return nodes.toSorted(
    (a, b) =>
      soonest(a) - soonest(b) || (b.utilisation ?? 0) - (a.utilisation ?? 0) || b.usedMemory - a.usedMemory,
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

export function hasGrowth({ growth, months }: Capacity): boolean {
  return growth !== null && months > 0;
}

/** `Slot 12 (mostly the hash tag {acme})`. */
export function slotName({ slot, filler }: LargestSlot): Span[] {
  return [`Slot ${slot}`, ...(filler ? [' (mostly the ', ...fillerName(filler), ')'] : [])];
}
