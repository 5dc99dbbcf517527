// Where slots are coarse next to the room that is left, only their differences are small enough.
import type { Tactics } from './goals.js';
import type { Packing } from './packing.js';

const PARTNERS_TRIED = 4;
const SAMPLE = 40;
const NOTHING = -1;

interface Swap {
  partner: number;
  given: number;
  taken: number;
  /** Overflow removed for each unit of cost. */
  value: number;
}

/** Brings every node under its limits by single moves and swaps, worst node first, if it can. */
export function swapUntilFits(packing: Packing, tactics: Tactics): boolean {
  const rooms = packing.caps.map((_, node) => packing.room(node));
  const roomiestFirst = [...rooms.keys()].sort((a, b) => rooms[b] - rooms[a]);
  for (let swaps = 0; swaps < 64 + 3 * rooms.length; swaps++) {
    const worst = roomiestFirst[rooms.length - 1];
    if (rooms[worst] >= 0) return true;
    const swap = findSwap(packing, worst, roomiestFirst, tactics);
    if (!swap) return false;
    packing.move(swap.given, swap.partner);
    if (swap.taken !== NOTHING) packing.move(swap.taken, worst);
    for (const node of [worst, swap.partner]) {
      rooms[node] = packing.room(node);
      roomiestFirst.splice(roomiestFirst.indexOf(node), 1);
      roomiestFirst.splice(roomiestFirst.findLastIndex((other) => rooms[other] >= rooms[node]) + 1, 0, node);
    }
  }
  return false;
}

function findSwap(packing: Packing, node: number, partners: number[], tactics: Tactics): Swap | undefined {
  const { pieces, unit, problem } = packing.board;
  const { load, memory, cost, home } = pieces;
  const sample = (owner: number): number[] => {
    const all = packing.piecesOf(owner);
    return all.length <= SAMPLE ? all : all.filter(() => tactics.random() * all.length < SAMPLE);
  };
  const overflow = (loadRoom: number, memoryRoom: number): number =>
    (loadRoom < 0 ? -loadRoom / unit.load : 0) + (memoryRoom < 0 ? -memoryRoom / unit.memory : 0);
  const addedCost = (piece: number, from: number, to: number): number =>
    home[piece] === from ? cost[piece] : home[piece] === to ? -cost[piece] : 0;

  const own = sample(node);
  const [loadRoom, memoryRoom] = [packing.loadRoom(node), packing.memoryRoom(node)];
  let best: Swap | undefined;
  for (const [tried, partner] of partners.entries()) {
    if (best && tried >= PARTNERS_TRIED) break;
    if (partner === node || problem.weights[partner] === 0) continue;
    const [theirLoadRoom, theirMemoryRoom] = [packing.loadRoom(partner), packing.memoryRoom(partner)];
    const before = overflow(loadRoom, memoryRoom) + overflow(theirLoadRoom, theirMemoryRoom);
    const theirs = [NOTHING, ...sample(partner)];
    tactics.picker.work += (own.length * theirs.length) / 4;
    for (const taken of theirs) {
      const takenLoad = taken === NOTHING ? 0 : load[taken];
      const takenMemory = taken === NOTHING ? 0 : memory[taken];
      const takenCost = taken === NOTHING ? 0 : addedCost(taken, partner, node);
      for (const given of own) {
        const loadShift = load[given] - takenLoad;
        const memoryShift = memory[given] - takenMemory;
        const gain =
          before -
          overflow(loadRoom + loadShift, memoryRoom + memoryShift) -
          overflow(theirLoadRoom - loadShift, theirMemoryRoom - memoryShift);
        if (gain <= 1e-12) continue;
        const spent = Math.max(0, addedCost(given, node, partner) + takenCost);
        const value = gain / (spent + tactics.costPerRange + cost[given] / 4);
        if (!best || value > best.value) best = { partner, given, taken, value };
      }
    }
  }
  return best;
}
