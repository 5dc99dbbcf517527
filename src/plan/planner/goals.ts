// What a node wants from the picker when it gives pieces up, and when it takes them in.
import type { Packing } from './packing.ts';
import type { Choice, Goal, Picker } from './picker.ts';

/** The settings of one attempt. They differ between attempts, since no one setting suits all data. */
export interface Tactics {
  picker: Picker;
  random: () => number;
  trials: number;
  /** Shedding this much load, or this much cost, beyond the need is as bad as one more range. */
  loadPerRange: number;
  costPerRange: number;
  /** A piece with more load than this will probably displace others where it lands. */
  usualRoom: number;
  /** `usualRoom` as a part of the largest room that is left. */
  trust: number;
  /** How many scattered pieces a node may give up for being cheap. */
  singles: number;
  /** The price of missing a node's fair part of the empty slots entirely. */
  emptiesPrice: number;
}

/** Below this many empty slots for each node, their spread hardly matters. */
const FEW_EMPTIES = 16;

function emptiesPriceFor({ board }: Packing, node: number, tactics: Tactics): number {
  return tactics.emptiesPrice / Math.max(FEW_EMPTIES, board.nodes.fairEmpties[node]);
}

/** Which of `held` a node should give up to get under its limits, with room for an `arriving` piece. */
export function chooseToShed(
  packing: Packing,
  node: number,
  held: readonly number[],
  tactics: Tactics,
  arriving?: number,
): Choice | undefined {
  if (held.length === 0) return undefined;
  const { load } = packing.board.pieces;
  const goal = sheddingGoal(packing, node, tactics, arriving);
  let best: Choice | undefined;
  let offered = 0;
  const heaviest = held.reduce(
    (most, piece) => (goal.required(piece) ? most : Math.max(most, load[piece])),
    0,
  );
  const staying = heaviest > tactics.usualRoom ? heaviest - 1 : Infinity;
  // A window cannot step over a large piece, so the list is offered again without such pieces.
  for (const largest of [
    Infinity,
    staying,
    Math.min(staying, goal.aimLoad),
    Math.min(goal.aimLoad, tactics.usualRoom) / 3,
  ]) {
    const list = held.filter((piece) => load[piece] <= largest || goal.required(piece));
    if (list.length === offered || list.length === 0) continue;
    offered = list.length;
    const choice = tactics.picker.pick(list, goal);
    if (!choice) break;
    if (!best || choice.price < best.price) best = choice;
    if (best.price <= goal.goodEnough) break;
  }
  const dense = densest(packing, held, goal, tactics.singles);
  const cheap = dense && tactics.picker.pick(dense, goal);
  return cheap && (!best || cheap.price < best.price) ? cheap : best;
}

/** Where load and cost differ, a few scattered pieces may hold the load at a small part of the cost. */
function densest(
  { board }: Packing,
  held: readonly number[],
  goal: Goal,
  count: number,
): number[] | undefined {
  if (board.problem.cost === board.problem.load) return undefined;
  const { load, cost } = board.pieces;
  const top = new Set(
    held
      .filter((piece) => load[piece] * count * 4 >= goal.aimLoad)
      .sort((a, b) => load[b] * (cost[a] + 1) - load[a] * (cost[b] + 1))
      .slice(0, count),
  );
  return held.filter((piece) => top.has(piece) || goal.required(piece));
}

function sheddingGoal(packing: Packing, node: number, tactics: Tactics, arriving?: number): Goal {
  const { pieces, nodes, problem } = packing.board;
  const { loadPerRange, costPerRange, usualRoom } = tactics;
  const extra = (figure: Float64Array): number => (arriving === undefined ? 0 : figure[arriving]);
  const excess = Math.max(0, extra(pieces.load) - packing.loadRoom(node));
  const leastPrice = problem.cost === problem.load && arriving === undefined ? excess / costPerRange : 0;
  return {
    minLoad: excess,
    aimLoad: excess,
    maxLoad: Infinity,
    loadPrice: 1 / loadPerRange,
    minMemory: extra(pieces.memory) - packing.memoryRoom(node),
    maxMemory: Infinity,
    aimEmpties: packing.empties[node] + extra(pieces.empties) - nodes.fairEmpties[node],
    emptiesPrice: emptiesPriceFor(packing, node, tactics),
    cutPrice: 0.5,
    endPrice: 0.5,
    piecePrice: (piece) =>
      (pieces.home[piece] === node ? pieces.cost[piece] / costPerRange : 0) +
      (2 * Math.max(0, pieces.load[piece] - usualRoom)) / loadPerRange +
      2 * Math.min(1, pieces.load[piece] / (usualRoom + 1)) ** 2,
    required: (piece) => !packing.couldHold(piece, node),
    goodEnough: leastPrice + 2,
    trials: tactics.trials,
  };
}

/** To take in about `wanted` more load, `anchor` included, and stay within the node's limits. */
export function fillingGoal(
  packing: Packing,
  node: number,
  tactics: Tactics,
  wanted: number,
  anchor?: number,
): Goal {
  const { nodes, unit, problem } = packing.board;
  const room = packing.loadRoom(node);
  // The less room is left over, the more exactly each node has to be filled.
  const leeway = Math.max(
    Math.min(room - wanted, unit.load * problem.tolerance),
    unit.load * 1e-4,
    wanted * 2e-3,
  );
  return {
    minLoad: -1,
    aimLoad: wanted,
    maxLoad: room,
    loadPrice: 1 / leeway,
    minMemory: 0,
    maxMemory: packing.memoryRoom(node),
    aimEmpties: nodes.fairEmpties[node] - packing.empties[node],
    emptiesPrice: emptiesPriceFor(packing, node, tactics),
    cutPrice: 1,
    endPrice: 0,
    // Other things being equal, take more: pieces without load have to go somewhere too.
    piecePrice: () => -1e-6,
    required: (piece) => piece === anchor,
    goodEnough: anchor === undefined ? 2 : 3,
    trials: Math.ceil(tactics.trials / 4),
  };
}
