// One try at bringing every node under a cap: shed, place, then mend.
import type { Board } from './board.ts';
import type { Tactics } from './goals.ts';
import { chooseToShed, fillingGoal } from './goals.ts';
import { Packing, POOL } from './packing.ts';
import type { Picker } from './picker.ts';
import { TRIAL_WORK } from './picker.ts';
import { Placer } from './placer.ts';
import { sum } from './problem.ts';
import { excessOver } from './shares.ts';
import { swapUntilFits } from './swaps.ts';

/** The picker's steps for one round of shedding. */
const SHEDDING_WORK = 150_000;

/** The first attempt uses settings that usually do best; later ones draw theirs by lot. */
export function chooseTactics(
  board: Board,
  caps: Float64Array,
  picker: Picker,
  random: () => number,
  first: boolean,
): Tactics {
  const { nodes, pieces, problem, unit } = board;
  const spread = (factor: number): number => (first ? 1 : factor ** (2 * random() - 1));
  const givers = Math.max(1, nodes.load.filter((load, node) => load > caps[node]).length);
  const excess = excessOver(caps, nodes.load) / givers || unit.load;
  const loadPerRange = Math.min(excess, unit.load) * 0.01 * spread(8);
  const costPerLoad = Math.max(1, sum(problem.cost)) / Math.max(1, sum(problem.load));
  return {
    picker,
    random,
    trials: Math.min(
      first ? 200 : Math.ceil(200 ** random()),
      Math.ceil(SHEDDING_WORK / (pieces.slot.length + TRIAL_WORK * givers)),
    ),
    loadPerRange,
    costPerRange: loadPerRange * costPerLoad,
    usualRoom: 0,
    trust: first ? 1 : 2 ** (1 - 3 * random()),
    singles: first ? 24 : Math.floor(24 ** random()),
    emptiesPrice: 8 * spread(4),
  };
}

export function attempt(board: Board, caps: Float64Array, tactics: Tactics): Packing | undefined {
  const packing = new Packing(board, caps);
  tactics.picker.work += board.pieces.slot.length * 2;
  if (!shed(packing, tactics)) return undefined;
  if (!new Placer(packing, tactics).placeAll() || !swapUntilFits(packing, tactics)) return undefined;
  sendHome(packing, tactics);
  return packing;
}

/**
 * Pools what each node has too much of. The fullest choose first, since they have the least choice,
 * and the rooms that their large pieces will need are not counted on by the others.
 */
function shed(packing: Packing, tactics: Tactics): boolean {
  const { pieces, problem } = packing.board;
  const rooms = packing.caps.map((_, node) => Math.max(0, packing.loadRoom(node))).sort();
  const urgency = problem.weights.map((weight, node) =>
    weight > 0 ? -packing.rooms[node] : Number.MAX_VALUE,
  );
  const givers = [...urgency.keys()]
    .filter((node) => urgency[node] > 0)
    .sort((a, b) => urgency[b] - urgency[a]);
  for (const node of givers) {
    const largestRoom = rooms[rooms.length - 1];
    tactics.usualRoom = largestRoom * tactics.trust;
    const held = packing.piecesOf(node);
    const leaving = problem.weights[node] === 0 ? held : chooseToShed(packing, node, held, tactics)?.pieces;
    if (!leaving) return false;
    for (const piece of leaving) {
      packing.move(piece, POOL);
      if (pieces.load[piece] > largestRoom / 4) reserve(rooms, pieces.load[piece]);
    }
  }
  return true;
}

/** Takes a load from the smallest of the ascending rooms that holds it, or else from the largest. */
function reserve(rooms: Float64Array, load: number): void {
  let at = rooms.length - 1;
  while (at > 0 && rooms[at - 1] >= load) at--;
  const left = Math.max(0, rooms[at] - load);
  for (; at > 0 && rooms[at - 1] > left; at--) rooms[at] = rooms[at - 1];
  rooms[at] = left;
}

/** Undoes moves that later ones made needless, where that is worth splitting a range. */
function sendHome(packing: Packing, { costPerRange }: Tactics): void {
  const { largestFirst, home, cost } = packing.board.pieces;
  for (const piece of largestFirst) {
    const away = packing.owner[piece] !== home[piece];
    if (away && cost[piece] > costPerRange / 2 && packing.fits(piece, home[piece]))
      packing.move(piece, home[piece]);
  }
}

/** Fills nodes from the heaviest ones. In a large cluster the caps alone may send them next to nothing. */
export function topUp(packing: Packing, starved: number[], level: number, tactics: Tactics): void {
  const { pieces, problem, shares } = packing.board;
  const { weights } = problem;
  const levelOf = (node: number): number => packing.load[node] / weights[node];
  const givers = [...weights.keys()]
    .filter((node) => !shares.apart[node] && levelOf(node) > level)
    .sort((a, b) => levelOf(b) - levelOf(a));
  let next = 0;
  for (const giver of givers) {
    const node = starved.at(next);
    if (node === undefined) return;
    const wanted = level * weights[node] - packing.load[node];
    const surplus = packing.load[giver] - shares.even * weights[giver];
    const goal = fillingGoal(packing, node, tactics, Math.max(1, Math.min(wanted, surplus)));
    // The giver must not end lighter than the node that it helps.
    const lead = (levelOf(giver) - levelOf(node)) / (1 / weights[giver] + 1 / weights[node]);
    const limits = { minLoad: 0.5, maxLoad: Math.min(goal.maxLoad, lead), trials: 1 };
    const choice = tactics.picker.pick(packing.piecesOf(giver), { ...goal, ...limits });
    const cost = sum(choice?.pieces.map((piece) => pieces.cost[piece]) ?? []);
    if (choice && packing.moved + cost <= problem.budget)
      for (const piece of choice.pieces) packing.move(piece, node);
    if (levelOf(node) >= level || (!choice && packing.load[node] > 0)) next++;
  }
}
