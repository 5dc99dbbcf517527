// What the keys took on each date of a history, and how much more than that the servers needed for them.
import type { SlotRange } from '../model/slots.ts';
import { sumOver } from '../model/slots.ts';
import type { Source } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import { countedMemory, otherMemory } from '../profile/server-state.ts';
import type { History } from './history.ts';
import type { MemoryModel } from './memory-model.ts';
import { keyMemory } from './memory-model.ts';
import type { MemoryParts } from './result.ts';

/** A figure for each date: the number of keys, the number of those with a TTL, and the memory of all. */
type KeySeries = Record<'keys' | 'expiring' | 'memory', number[]>;

/** What the servers took for each further byte of keys, beyond that byte. */
export interface Overhead {
  /** In the median interval, which leaves out a backlog that filled once, or a buffer that came and went. */
  usual: number;
  /** Whether every interval shows much of it. */
  isSteady: boolean;
}

/** What a backlog takes for each byte that it keeps. */
const BACKLOG_COST = { least: 0.9, most: 1.3 };

/**
 * Makes a function that gives the series of some slots, from the parts of their memory today.
 *
 * Tables double from time to time. The history is priced at today's cost of a key, so that no doubling passes for
 * a trend. The forecast adds the doublings to come.
 */
export function keySeries(
  { profiles, measure }: History,
  model: MemoryModel,
): (parts: MemoryParts, slots: SlotRange[]) => KeySeries {
  const data = measure === 'bytes' ? profiles.map((profile) => model.dataOf(profile)) : undefined;
  return (parts, slots) => {
    const keys = profiles.map((profile) => sumOver(profile.slots.keys, slots));
    const expiring = profiles.every((profile) => knows(profile, 'expiry'))
      ? profiles.map((profile) => sumOver(profile.slots.expiringKeys, slots))
      : keys;
    const scaled = (bytes: number, counts: number[], at: number): number =>
      (bytes * counts[at]) / (counts.at(-1) || 1);
    const memory = keys.map(
      (_, at) =>
        (data ? sumOver(data[at], slots) : scaled(parts.data, keys, at)) +
        scaled(parts.keyTables, keys, at) +
        scaled(parts.expiryTables, expiring, at),
    );
    // Today's figure may include keys that lie on this node without belonging to its slots.
    return { keys, expiring, memory: memory.map((bytes) => bytes + keyMemory(parts) - memory.at(-1)!) };
  };
}

/**
 * How much faster than the modelled keys the servers' own `used_memory` rose. Spare room in values that were
 * appended to, a search index and another allocator all do that.
 */
export function measureOverhead(history: History, model: MemoryModel): Overhead {
  const dates = history.profiles.map((profile) => ({
    modelled: model.keyMemoryOf(profile),
    ...reportedBy(profile.sources, model.base),
  }));
  const ratios = dates
    .slice(1)
    .map((later, at) => {
      const rise = (figure: keyof typeof later): number => later[figure] - dates[at][figure];
      const [extra, written] = [rise('memory') - rise('modelled'), rise('written')];
      // A backlog that is not full yet keeps all that is written, and so rises with the keys too. Such an
      // interval tells nothing.
      const isBacklog =
        written > 0 && extra >= BACKLOG_COST.least * written && extra <= BACKLOG_COST.most * written;
      return isBacklog ? NaN : extra / rise('modelled');
    })
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  if (ratios.length < 2) return { usual: 0, isSteady: false };
  const median = (ratios[(ratios.length - 1) >> 1] + ratios[ratios.length >> 1]) / 2;
  return { usual: Math.max(0, median), isSteady: ratios[0] > Math.abs(median) / 2 };
}

/** Of the servers whose keys were counted. `memory` leaves out what is known not to be keys, and is NaN if unknown. */
function reportedBy(sources: readonly Source[], base: number): { memory: number; written: number } {
  const total = { memory: 0, written: 0 };
  for (const { node, usedMemory, replicationOffset = 0 } of sources.filter(({ keys }) => keys > 0)) {
    const used = (node && countedMemory(node)) ?? usedMemory ?? NaN;
    total.memory += used - (otherMemory(node ?? {}) ?? 0) - base;
    total.written += replicationOffset;
  }
  return total;
}
