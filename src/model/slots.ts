import { SLOT_COUNT } from './limits.ts';

export { SLOT_COUNT };

/** First and last slot, both included. Lists of ranges are kept sorted and merged. */
export type SlotRange = [from: number, to: number];

export function toRanges(slots: Iterable<number>): SlotRange[] {
  const ranges: SlotRange[] = [];
  for (const slot of Uint16Array.from(slots).sort()) {
    const last = ranges.at(-1);
    if (last && slot <= last[1] + 1) last[1] = slot;
    else ranges.push([slot, slot]);
  }
  return ranges;
}

export function slotsIn(ranges: readonly SlotRange[]): number[] {
  const slots: number[] = [];
  for (const [from, to] of ranges) for (let slot = from; slot <= to; slot++) slots.push(slot);
  return slots;
}

export function countSlots(ranges: readonly SlotRange[]): number {
  return ranges.reduce((count, [from, to]) => count + to - from + 1, 0);
}

/** Sums a per-slot figure over some ranges, or over all slots. */
export function sumOver(
  perSlot: ArrayLike<number>,
  ranges: readonly SlotRange[] = [[0, SLOT_COUNT - 1]],
): number {
  return ranges.reduce((total, [from, to]) => addRun(total, perSlot, from, to), 0);
}

/** On its own, since V8 would throw away the optimised loop for each new shape of list around it. */
function addRun(total: number, perSlot: ArrayLike<number>, from: number, to: number): number {
  for (let slot = from; slot <= to; slot++) total += perSlot[slot];
  return total;
}

export function formatRanges(ranges: readonly SlotRange[]): string {
  return ranges.map(([from, to]) => (from === to ? `${from}` : `${from}-${to}`)).join(',');
}

/** Reads `0-600,700`. Gives undefined for anything else, a slot past the last one included. */
export function parseRanges(text: string): SlotRange[] | undefined {
  const ranges: SlotRange[] = [];
  for (const part of text.split(',')) {
    const match = /^\s*(\d+)(?:\s*-\s*(\d+))?\s*$/.exec(part);
    if (!match) return undefined;
    const [from, to] = [Number(match[1]), Number(match[2] ?? match[1])];
    if (from > to || to >= SLOT_COUNT) return undefined;
    ranges.push([from, to]);
  }
  return ranges
    .sort((a, b) => a[0] - b[0])
    .reduce<SlotRange[]>((merged, range) => {
      const last = merged.at(-1);
      if (last && range[0] <= last[1] + 1) last[1] = Math.max(last[1], range[1]);
      else merged.push(range);
      return merged;
    }, []);
}
