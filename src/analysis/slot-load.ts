// The load of the slots, whoever owns them.
import { nameFields, toByteString, toBytes } from '../model/name.ts';
import type { Name } from '../model/name.ts';
import { hashTag } from '../model/key-slot.ts';
import { nameIn } from '../profile/slot-names.ts';
import type { SlotRange } from '../model/slots.ts';
import { SLOT_COUNT, sumOver } from '../model/slots.ts';
import type { Histograms } from './loads.ts';
import type { HeavySlot, NameColumn, SlotAmounts, SlotDetails, SlotDistribution } from './result.ts';
import { heaviestTags } from './loads.ts';
import type { AnalysisContext } from './context.ts';

export function slotAmounts({ sized }: AnalysisContext, { keys, bytes }: Histograms): SlotAmounts {
  return { keys: Array.from(keys), bytes: sized ? Array.from(bytes) : null };
}

/** Percentiles are by nearest rank, so each is the load of some slot. */
export function slotDistribution(sorted: Float64Array, keys: Float64Array): SlotDistribution {
  const percentile = (fraction: number): number => sorted[Math.ceil(fraction * SLOT_COUNT) - 1];
  return {
    mean: sumOver(sorted) / SLOT_COUNT,
    median: percentile(0.5),
    p99: percentile(0.99),
    max: percentile(1),
    empty: countZeros(keys),
  };
}

function countZeros(values: Float64Array): number {
  let zeros = 0;
  for (let index = 0; index < values.length; index++) if (values[index] === 0) zeros++;
  return zeros;
}

/** The heaviest of the slots that hold anything; of equal ones, the first. */
export function heaviestSlots(
  context: AnalysisContext,
  count: number,
  ranges: readonly SlotRange[] = [[0, SLOT_COUNT - 1]],
): HeavySlot[] {
  const { keys, bytes, [context.measure]: loads } = context.profile.slots;
  const ranked: number[] = [];
  let floor = count > 0 ? 0 : Infinity;
  for (const [from, to] of ranges) {
    for (let slot = from; slot <= to; slot++) {
      if (loads[slot] <= floor) continue;
      ranked.splice(ranked.findLastIndex((other) => loads[other] >= loads[slot]) + 1, 0, slot);
      if (ranked.length > count) ranked.pop();
      if (ranked.length === count) floor = loads[ranked[count - 1]];
    }
  }
  return ranked.map((slot) => ({
    slot,
    owner: context.ownerOf(slot),
    ...context.amount({ keys: keys[slot], bytes: bytes[slot] }),
    filler: context.fillerOf(slot),
  }));
}

export function slotDetails({ profile, measure, sized, owners }: AnalysisContext): SlotDetails {
  const { largestKeys, largestBytes } = profile.slots;
  const tags = heaviestTags(profile, measure);
  return {
    owner: Array.from(owners),
    largestKey: nameColumn((slot) => (sized ? nameIn(largestKeys, slot) : undefined)),
    largestKeyBytes: sized ? Array.from(largestBytes) : null,
    tag: nameColumn((slot) => tags.get(slot) ?? tagOf(nameIn(largestKeys, slot))),
  };
}

function tagOf(key: Name | undefined): Name | undefined {
  const tag = key && hashTag(toBytes(key.name));
  return tag && { name: toByteString(tag), nameLength: tag.length };
}

function nameColumn(nameOf: (slot: number) => Name | undefined): NameColumn {
  const column: NameColumn = { names: [], hex: {}, length: {} };
  for (let slot = 0; slot < SLOT_COUNT; slot++) {
    const name = nameOf(slot);
    const fields = name && nameFields('name', name);
    column.names.push(fields?.name ?? null);
    if (fields?.nameHex) column.hex[slot] = fields.nameHex;
    if (fields?.nameLength) column.length[slot] = fields.nameLength;
  }
  return column;
}
