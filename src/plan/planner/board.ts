// A problem and its present owners, laid out for searching. A *piece* is a slot that holds
// something and may move; pieces are numbered in slot order.
import { SLOT_COUNT } from '../../model/slots.ts';
import type { Owners, Problem } from './problem.ts';
import { RANGES_PER_NODE, sum, sumByNode } from './problem.ts';
import type { Shares } from './shares.ts';
import { findShares } from './shares.ts';

export interface Pieces {
  slot: Int32Array;
  load: Float64Array;
  cost: Float64Array;
  memory: Float64Array;
  /** Load or memory, whichever takes more of a typical node. */
  size: Float64Array;
  largestFirst: Int32Array;
  /** The place in `largestFirst`. */
  rank: Int32Array;
  home: Int32Array;
  /** The empty slots that go where the piece goes. */
  empties: Float64Array;
  /** 1 where the piece and the one before it can move as one range. */
  joined: Uint8Array;
}

export interface Board {
  problem: Problem;
  owners: Owners;
  shares: Shares;
  pieces: Pieces;
  /** For each slot, the piece that it goes with, or -1. */
  leaders: Int32Array;
  nodes: Record<'load' | 'memory' | 'slots' | 'empties' | 'fairEmpties', Float64Array>;
  /** The load and the memory of a typical node: one unit of `size`. */
  unit: { load: number; memory: number };
  rangeLimit: number;
}

export function layOut(problem: Problem, owners: Owners): Board {
  const { weights, memoryRoom, empty } = problem;
  const byNode = (perSlot: ArrayLike<number>): Float64Array => sumByNode(perSlot, owners, weights.length);
  const [emptySlots, totalWeight] = [sum(empty), sum(weights)];
  const nodes = {
    load: byNode(problem.load),
    memory: byNode(problem.memory),
    slots: byNode(new Uint8Array(SLOT_COUNT).fill(1)),
    empties: byNode(empty),
    fairEmpties: weights.map((weight) => (emptySlots * weight) / totalWeight),
  };
  const shares = findShares(problem, owners, nodes.load);
  const staying = weights.filter((weight) => weight > 0).length;
  const limits = memoryRoom.filter(Number.isFinite);
  const unit = {
    load: Math.max(1, (shares.even * totalWeight) / staying),
    memory: limits.length > 0 ? Math.max(1, sum(limits) / limits.length) : Number.MAX_SAFE_INTEGER,
  };
  const pieces = cutPieces(problem, owners, unit);
  const leaders = attachEmpties(problem, owners, pieces);

  // Ownership that is already in fragments cannot be moved in few ranges.
  const runs = owners.filter((owner, slot) => owner !== owners[slot - 1]).length;
  const fragments = runs - nodes.slots.filter((count) => count > 0).length;
  const rangeLimit = RANGES_PER_NODE * weights.length + fragments;
  return { problem, owners, shares, pieces, leaders, nodes, unit, rangeLimit };
}

function cutPieces(problem: Problem, owners: Owners, unit: Board['unit']): Pieces {
  const slot = Int32Array.from(owners.keys()).filter((at) => !problem.empty[at] && !problem.pinned[at]);
  const gather = (perSlot: Float64Array): Float64Array => new Float64Array(slot).map((at) => perSlot[at]);
  const [load, memory] = [gather(problem.load), gather(problem.memory)];
  const size = load.map((value, piece) => Math.max(value / unit.load, memory[piece] / unit.memory));
  const largestFirst = slot.map((_, piece) => piece).sort((a, b) => size[b] - size[a] || a - b);
  const rank = new Int32Array(slot.length);
  largestFirst.forEach((piece, place) => (rank[piece] = place));
  return {
    slot,
    load,
    cost: gather(problem.cost),
    memory,
    size,
    largestFirst,
    rank,
    home: slot.map((at) => owners[at]),
    empties: new Float64Array(slot.length),
    joined: new Uint8Array(slot.length),
  };
}

/** Each empty slot goes with the nearest piece in its run, so that pieces move in whole ranges. */
function attachEmpties({ pinned }: Problem, owners: Owners, pieces: Pieces): Int32Array {
  const leaders = new Int32Array(SLOT_COUNT).fill(-1);
  pieces.slot.forEach((slot, piece) => {
    const inRun = (at: number): boolean => owners[at] === owners[slot] && !pinned[at];
    const next = piece + 1 < pieces.slot.length ? pieces.slot[piece + 1] : SLOT_COUNT;
    let [start, end] = [slot, slot + 1];
    while (start > 0 && inRun(start - 1) && leaders[start - 1] < 0) start--;
    while (end < next && inRun(end)) end++;
    if (end === next && next < SLOT_COUNT && inRun(next)) {
      pieces.joined[piece + 1] = 1;
      end = (slot + next + 1) >> 1;
    }
    leaders.fill(piece, start, end);
    pieces.empties[piece] = end - start - 1;
  });
  return leaders;
}
