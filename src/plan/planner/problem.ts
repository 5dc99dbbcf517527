import { SLOT_COUNT } from '../../model/slots.ts';

/** What the planner is asked, in numbers. Nodes are indexes; figures for slots are whole numbers. */
export interface Problem {
  /** For each slot, what is balanced. */
  load: Float64Array;
  /** For each slot, what moving it costs. */
  cost: Float64Array;
  /**
   * True when bytes are balanced and bytes are the cost, or keys for both. Then the least load moved is
   * the least cost.
   */
  costIsLoad: boolean;
  memory: Float64Array;
  /** 1 for a slot that holds nothing. */
  empty: Uint8Array;
  pinned: Uint8Array;
  /** For each node, its relative share of the load. A node of weight 0 keeps only its pinned slots. */
  weights: Float64Array;
  /** For each node, the memory that its slots may take. */
  memoryRoom: Float64Array;
  tolerance: number;
  /** The most cost that may be moved. */
  budget: number;
}

/** For each slot, the node that owns it. */
export type Owners = Int32Array;

export const RANGES_PER_NODE = 4;
/** Four times the largest cluster that Redis recommends. Planning time grows with the square of this. */
export const MAX_PRIMARIES = 4096;

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let at = 0; at < values.length; at++) total += values[at];
  return total;
}

export function sumByNode(perSlot: ArrayLike<number>, owners: Owners, nodeCount: number): Float64Array {
  const totals = new Float64Array(nodeCount);
  for (let slot = 0; slot < SLOT_COUNT; slot++) totals[owners[slot]] += perSlot[slot];
  return totals;
}

/** For each node, the total of a figure over its pinned slots. */
export function sumPinned({ pinned, weights }: Problem, perSlot: Float64Array, owners: Owners): Float64Array {
  const ofPinned = perSlot.map((value, slot) => value * pinned[slot]);
  return sumByNode(ofPinned, owners, weights.length);
}

export function movedTotal(perSlot: Float64Array, before: Owners, after: Owners): number {
  let total = 0;
  for (let slot = 0; slot < SLOT_COUNT; slot++) if (before[slot] !== after[slot]) total += perSlot[slot];
  return total;
}

/** Counts the ranges of moving slots that begin from `first` to `last`. */
export function countRanges(before: Owners, after: Owners, first = 0, last = SLOT_COUNT - 1): number {
  let ranges = 0;
  for (let slot = first; slot <= Math.min(last, SLOT_COUNT - 1); slot++) {
    const continues = slot > 0 && before[slot] === before[slot - 1] && after[slot] === after[slot - 1];
    if (before[slot] !== after[slot] && !continues) ranges++;
  }
  return ranges;
}

/** The index below `count` with the highest score, the first among equals; -1 if all score -Infinity. */
export function highest(count: number, score: (index: number) => number): number {
  let best = -1;
  let bestScore = -Infinity;
  for (let index = 0; index < count; index++) {
    const value = score(index);
    if (value > bestScore) {
      best = index;
      bestScore = value;
    }
  }
  return best;
}
