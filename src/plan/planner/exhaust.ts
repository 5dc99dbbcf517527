// With only a few pieces, no heuristic is needed.
import type { Board } from './board.ts';
import { Packing } from './packing.ts';
import { excessOver } from './shares.ts';

export const FEW_PIECES = 24;
const MAX_STEPS = 60_000;

/**
 * The cheapest packing under the caps, by branch and bound. `complete` is false if the search was
 * cut short, and a cheaper one, or one at all, may have been missed.
 */
export function exhaust(board: Board, caps: Float64Array): { packing?: Packing; complete: boolean } {
  const { largestFirst, home, load, memory, cost } = board.pieces;
  const { problem, nodes } = board;
  const loadRoom = caps.map((cap, node) => cap - nodes.load[node]);
  const memoryRoom = problem.memoryRoom.map((room, node) => room - nodes.memory[node]);
  const shift = (piece: number, node: number, sign: 1 | -1): void => {
    loadRoom[node] -= sign * load[piece];
    memoryRoom[node] -= sign * memory[piece];
  };
  for (const piece of largestFirst) shift(piece, home[piece], -1);
  // For each node, the load of its own pieces that are not placed yet.
  const undecided = loadRoom.map((room, node) => room - caps[node] + nodes.load[node]);
  const targets = [...caps.keys()].filter((node) => problem.weights[node] > 0);
  const owners = home.slice();
  let best: { owners: Int32Array; moved: number } | undefined;
  let steps = 0;

  const place = (depth: number, moved: number): void => {
    const toCome = problem.cost === problem.load ? excessOver(loadRoom, undecided) : 0;
    if (moved + toCome >= (best?.moved ?? Infinity)) return;
    if (depth === owners.length) {
      best = { owners: owners.slice(), moved };
      return;
    }
    const piece = largestFirst[depth];
    undecided[home[piece]] -= load[piece];
    for (let turn = -1; turn < targets.length && steps++ < MAX_STEPS; turn++) {
      const node = turn < 0 ? home[piece] : targets[turn];
      if (turn < 0 ? problem.weights[node] === 0 : node === home[piece]) continue;
      if (load[piece] > loadRoom[node] || memory[piece] > memoryRoom[node]) continue;
      owners[piece] = node;
      shift(piece, node, 1);
      place(depth + 1, moved + (turn < 0 ? 0 : cost[piece]));
      shift(piece, node, -1);
    }
    undecided[home[piece]] += load[piece];
  };
  if (memoryRoom.every((room) => room >= 0)) place(0, 0);

  const packing = best && new Packing(board, caps);
  best?.owners.forEach((node, piece) => packing!.move(piece, node));
  return { packing, complete: steps < MAX_STEPS };
}
