// One try at bringing every node under a cap: shed, place, then mend.
import type { Board } from './board.js';
import type { Tactics } from './goals.js';
import { fillingGoal, sheddingGoal } from './goals.js';
import { Packing, POOL } from './packing.js';
import type { Picker } from './picker.js';
import { Placer } from './placer.js';
import { highest, sum } from './problem.js';
import { excessOver } from './shares.js';
import { swapUntilFits } from './swaps.js';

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
  const rooms = caps.map((cap, node) => Math.max(0, cap - nodes.load[node])).sort();
  const costPerLoad = Math.max(1, sum(problem.cost)) / Math.max(1, sum(problem.load));
  return {
    picker,
    random,
    trials: Math.min(
      first ? 200 : Math.ceil(200 ** random()),
      Math.ceil(SHEDDING_WORK / (pieces.slot.length + 8 * givers)),
    ),
    loadPerRange,
    costPerRange: loadPerRange * costPerLoad,
    usualRoom: rooms[rooms.length - 1] * (first ? 1 : 2 ** (1 - 4 * random())),
    emptiesPrice: 8 * spread(4),
  };
}

export function attempt(board: Board, caps: Float64Array, tactics: Tactics): Packing | undefined {
  const packing = new Packing(board, caps);
  tactics.picker.work += board.pieces.slot.length * 2;
  for (const node of caps.keys()) {
    const leaving = board.problem.weights[node] === 0;
    if (!leaving && packing.room(node) >= 0) continue;
    const held = packing.piecesOf(node);
    const shed = leaving ? held : tactics.picker.pick(held, sheddingGoal(packing, node, tactics))?.pieces;
    if (!shed) return undefined;
    for (const piece of shed) packing.move(piece, POOL);
  }
  if (!new Placer(packing, tactics).placeAll() || !swapUntilFits(packing, tactics)) return undefined;
  sendHome(packing, tactics);
  return packing;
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

/** Fills a node from the heaviest ones. In a large cluster the caps alone may send it next to nothing. */
export function topUp(packing: Packing, node: number, level: number, tactics: Tactics): void {
  const { pieces, problem, shares } = packing.board;
  const { weights } = problem;
  const asked = shares.apart.slice();
  asked[node] = 1;
  while (packing.load[node] < level * weights[node]) {
    const giver = highest(weights.length, (each) =>
      asked[each] ? -Infinity : packing.load[each] / weights[each],
    );
    if (giver < 0) return;
    asked[giver] = 1;
    const wanted = level * weights[node] - packing.load[node];
    const surplus = packing.load[giver] - shares.even * weights[giver];
    const lead = packing.load[giver] - (packing.load[node] * weights[giver]) / weights[node];
    const goal = fillingGoal(packing, node, tactics, Math.max(1, Math.min(wanted, surplus)));
    const maxLoad = Math.min(goal.maxLoad, lead / 2);
    const choice = tactics.picker.pick(packing.piecesOf(giver), {
      ...goal,
      minLoad: 0.5,
      maxLoad,
      trials: 1,
    });
    if (!choice || packing.moved + sum(choice.pieces.map((piece) => pieces.cost[piece])) > problem.budget)
      continue;
    for (const piece of choice.pieces) packing.move(piece, node);
  }
}
