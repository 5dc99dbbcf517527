// How many primaries of each size the data needs, given that a slot cannot be split.
import { sumOver } from '../model/slots.ts';
import type { SlotFiller } from '../analysis/result.ts';
import type { Demand } from './demand.ts';
import { createPacker } from './packing.ts';
import type { LargestSlot, Need, Sizing } from './result.ts';

/** Failover takes a majority of primaries, and fewer than three cannot spare one. */
const LEAST_PRIMARIES = 3;
const CANDIDATES = { least: 3, most: 5 };
const SMALLEST_CANDIDATE = 2 ** 24;
const LARGEST_CANDIDATE = 2 ** 37;

export interface SizingTerms {
  /** What a node takes before its first key. */
  base: number;
  headroom: number;
  replicasPerPrimary: number;
  currentSize: number | undefined;
  candidates: readonly number[] | undefined;
  fillerOf: (slot: number) => SlotFiller | null;
}

export function sizeCluster(now: Demand, atHorizon: Demand, terms: SizingTerms): Sizing {
  const { replicasPerPrimary, base, currentSize } = terms;
  const largestSlot = { now: largestOf(now, terms), atHorizon: largestOf(atHorizon, terms) };
  const candidates = terms.candidates ?? powersOfTwo(atHorizon, largestSlot, terms);
  const sizes = new Set(currentSize === undefined ? candidates : [...candidates, currentSize]);
  const [needNow, needAtHorizon] = [now, atHorizon].map((demand) => needs(demand, terms));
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
  terms: SizingTerms,
): (maxmemory: number) => Need | null {
  const pack = createPacker(perSlot);
  return (maxmemory) => {
    const usable = maxmemory * (1 - terms.headroom);
    const packed = pack(usable - terms.base) ?? Infinity;
    // The present layout is a packing too, and its tables are priced exactly.
    const asItIs = present.length > 0 && present.every((used) => used <= usable) ? present.length : Infinity;
    const forMemory = Math.max(1, Math.min(packed, asItIs));
    if (forMemory === Infinity) return null;
    const primaries = Math.max(forMemory, Math.min(LEAST_PRIMARIES, present.length));
    const nodes = primaries * (1 + terms.replicasPerPrimary);
    return { primaries, forMemory, nodes, memory: nodes * maxmemory };
  };
}

function largestOf({ perSlot }: Demand, { base, headroom, fillerOf }: SizingTerms): LargestSlot {
  const slot = perSlot.reduce((best, memory, index) => (memory > perSlot[best] ? index : best), 0);
  const memory = Math.ceil(perSlot[slot]);
  return {
    slot,
    memory,
    filler: fillerOf(slot),
    leastMaxmemory: Math.ceil((base + memory) / (1 - headroom)),
  };
}

/** Up to the size that would do with the fewest primaries, but near the present one and seldom too small. */
function powersOfTwo(
  { perSlot }: Demand,
  { now, atHorizon }: Sizing['largestSlot'],
  { base, headroom, currentSize }: SizingTerms,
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
