// How many primaries of each size the data needs, now and at the horizon, given that a slot cannot be split.
import type { SlotFiller } from '../analysis/result.ts';
import { slotsIn, sumOver } from '../model/slots.ts';
import type { Primary } from '../topology/topology.ts';
import type { LargestSlot, Need, NodeCapacity, Sizing } from './result.ts';

/** Failover needs a majority of the primaries, which fewer than three do not have after losing one. */
const LEAST_PRIMARIES = 3;
const CANDIDATES = { least: 3, most: 5 };
const SMALLEST_CANDIDATE = 2 ** 24;
const LARGEST_CANDIDATE = 2 ** 37;

export interface SizingOptions {
  /** What a node takes before its first key. */
  base: number;
  headroom: number;
  replicasPerPrimary: number;
  currentSize: number | undefined;
  candidates: readonly number[] | undefined;
  fillerOf: (slot: number) => SlotFiller | null;
}

export function sizeCluster(now: Demand, atHorizon: Demand, options: SizingOptions): Sizing {
  const { replicasPerPrimary, base, currentSize } = options;
  const largestSlot = { now: largestOf(now, options), atHorizon: largestOf(atHorizon, options) };
  const candidates = options.candidates ?? powersOfTwo(atHorizon, largestSlot, options);
  const sizes = new Set(currentSize === undefined ? candidates : [...candidates, currentSize]);
  const [needNow, needAtHorizon] = [now, atHorizon].map((demand) => needs(demand, options));
  const rows = [...sizes]
    .sort((a, b) => a - b)
    .map((maxmemory) => ({
      maxmemory,
      current: maxmemory === currentSize,
      now: needNow(maxmemory),
      atHorizon: needAtHorizon(maxmemory),
    }));
  return { replicasPerPrimary, base, rows, largestSlot };
}

function needs(
  { perSlot, primaries: present }: Demand,
  options: SizingOptions,
): (maxmemory: number) => Need | null {
  const pack = createPacker(perSlot);
  return (maxmemory) => {
    const usable = maxmemory * (1 - options.headroom);
    const packed = pack(usable - options.base) ?? Infinity;
    // The cluster as it is may need fewer nodes than the packing, which overestimates shared tables.
    const unchanged =
      present.length > 0 && present.every((used) => used <= usable) ? present.length : Infinity;
    const forMemory = Math.max(1, Math.min(packed, unchanged));
    if (forMemory === Infinity) return null;
    const primaries = Math.max(forMemory, Math.min(LEAST_PRIMARIES, present.length));
    const nodes = primaries * (1 + options.replicasPerPrimary);
    return { primaries, forMemory, nodes, memory: nodes * maxmemory };
  };
}

function largestOf({ perSlot }: Demand, { base, headroom, fillerOf }: SizingOptions): LargestSlot {
  const slot = perSlot.reduce((best, memory, index) => (memory > perSlot[best] ? index : best), 0);
  const memory = Math.ceil(perSlot[slot]);
  return {
    slot,
    memory,
    filler: fillerOf(slot),
    leastMaxmemory: Math.ceil((base + memory) / (1 - headroom)),
  };
}

/**
 * The default node sizes. They end at the size with which three primaries would do, or at four times the
 * present size if that is less, and start no lower than about the size that the largest slot needs.
 */
function powersOfTwo(
  { perSlot }: Demand,
  { now, atHorizon }: Sizing['largestSlot'],
  { base, headroom, currentSize }: SizingOptions,
): number[] {
  const forFewest = (base + sumOver(perSlot) / LEAST_PRIMARIES) / (1 - headroom);
  const worthBuying = Math.min(forFewest, currentSize === undefined ? LARGEST_CANDIDATE : 4 * currentSize);
  const top = Math.ceil(Math.log2(Math.max(worthBuying, atHorizon.leastMaxmemory)));
  const bottom = Math.max(
    top + 1 - CANDIDATES.most,
    Math.floor(Math.log2(Math.max(now.leastMaxmemory, SMALLEST_CANDIDATE))),
  );
  return Array.from(
    { length: Math.max(CANDIDATES.least, top + 1 - bottom) },
    (_, step) => 2 ** (bottom + step),
  );
}

/** The cluster's memory in one month. */
export interface Demand {
  perSlot: Float64Array;
  /** `used_memory` of each primary that owns slots. */
  primaries: number[];
}

interface Projection {
  primaries: readonly Primary[];
  /** In the order of `primaries`. */
  nodes: readonly NodeCapacity[];
  /** What each slot gains in a day, where growth was measured. */
  gains: Float64Array | undefined;
}

export function demandNow(perSlot: Float64Array, nodes: readonly NodeCapacity[]): Demand {
  return { perSlot, primaries: owners(nodes).map(({ usedMemory }) => usedMemory) };
}

/** A node's growth goes to the slots that were seen to grow, so that a growing hash tag stays in one slot. */
export function demandAtHorizon(perSlot: Float64Array, { primaries, nodes, gains }: Projection): Demand {
  const increases = nodes.map(({ forecast, usedMemory }) => forecast.at(-1)! - usedMemory);
  // Slots that no primary owns grow like the rest.
  const owned = sumOver(
    perSlot,
    primaries.flatMap(({ slots }) => slots),
  );
  const factor = 1 + increases.reduce((sum, increase) => sum + increase, 0) / (owned || 1);
  const projected = perSlot.map((memory) => memory * factor);
  primaries.forEach(({ slots }, index) => {
    const increase = increases[index];
    const weights = gains && increase > 0 && sumOver(gains, slots) > 0 ? gains : perSlot;
    const weight = sumOver(weights, slots) || 1;
    for (const slot of slotsIn(slots)) projected[slot] = perSlot[slot] + (increase * weights[slot]) / weight;
  });
  return {
    perSlot: projected,
    primaries: owners(nodes).map(({ forecast }) => forecast[forecast.length - 1]),
  };
}

function owners(nodes: readonly NodeCapacity[]): NodeCapacity[] {
  return nodes.filter(({ slotCount }) => slotCount > 0);
}

/**
 * Makes a function that counts the bins of one size that hold these items whole, by first fit
 * decreasing. That many bins always suffice, and when most items are small no fewer would.
 * It gives undefined if some item is larger than a bin.
 */
export function createPacker(sizes: Float64Array): (room: number) => number | undefined {
  const items = sizes
    .filter((size) => size > 0)
    .sort()
    .reverse();
  return (room) => (room < (items[0] ?? 0) ? undefined : countBins(items, room));
}

function countBins(items: Float64Array, room: number): number {
  // Each packed item points on towards the next one that is not, so that a search skips it.
  const skip = Int32Array.from({ length: items.length + 1 }, (_, index) => index);
  const unpackedFrom = (start: number): number => {
    let index = start;
    while (skip[index] !== index) index = skip[index] = skip[skip[index]];
    return index;
  };
  let bins = 0;
  for (; unpackedFrom(0) < items.length; bins++) {
    let free = room;
    for (let index = unpackedFrom(0); index < items.length; index = unpackedFrom(firstAtMost(items, free))) {
      free -= items[index];
      skip[index] = index + 1;
    }
  }
  return bins;
}

function firstAtMost(descending: Float64Array, limit: number): number {
  let [low, high] = [0, descending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (descending[middle] <= limit) high = middle;
    else low = middle + 1;
  }
  return low;
}
