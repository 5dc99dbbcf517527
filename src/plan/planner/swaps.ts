// Where slots are coarse next to the room that is left, only their differences are small enough.
import type { Tactics } from './goals.ts';
import type { Packing } from './packing.ts';

const PARTNERS_TRIED = 4;
/** While none of them offers any gain. */
const MOST_PARTNERS = 64;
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
  const { rooms } = packing;
  const roomiestFirst = [...rooms.keys()].sort((a, b) => rooms[b] - rooms[a]);
  for (let swaps = 0; swaps < 64 + 3 * rooms.length; swaps++) {
    const worst = roomiestFirst[rooms.length - 1];
    if (rooms[worst] >= 0) return true;
    const swap = findSwap(packing, worst, roomiestFirst, tactics);
    if (!swap) return false;
    packing.move(swap.given, swap.partner);
    if (swap.taken !== NOTHING) packing.move(swap.taken, worst);
    const changed = [worst, swap.partner];
    for (const node of changed) roomiestFirst.splice(roomiestFirst.indexOf(node), 1);
    for (const node of changed) {
      roomiestFirst.splice(
        placeAmong(roomiestFirst, (other) => rooms[other] >= rooms[node]),
        0,
        node,
      );
    }
  }
  return false;
}

/** The first place at which `comesBefore` no longer holds. */
function placeAmong(sorted: number[], comesBefore: (value: number) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (comesBefore(sorted[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

function over(room: number): number {
  return room < 0 ? -room : 0;
}

function findSwap(packing: Packing, node: number, partners: number[], tactics: Tactics): Swap | undefined {
  const { pieces, unit, problem } = packing.board;
  const { load, memory, cost, home } = pieces;
  const sample = (owner: number): readonly number[] => {
    const all = packing.piecesOf(owner);
    return all.length <= SAMPLE ? all : all.filter(() => tactics.random() * all.length < SAMPLE);
  };
  const [perLoad, perMemory] = [1 / unit.load, 1 / unit.memory];
  const addedCost = (piece: number, from: number, to: number): number =>
    home[piece] === from ? cost[piece] : home[piece] === to ? -cost[piece] : 0;

  const own = sample(node);
  const [loadRoom, memoryRoom] = [packing.loadRoom(node), packing.memoryRoom(node)];
  let best: Swap | undefined;
  for (let tried = 0; tried < partners.length; tried++) {
    const partner = partners[tried];
    if (tried >= (best ? PARTNERS_TRIED : MOST_PARTNERS)) break;
    if (partner === node || problem.weights[partner] === 0) continue;
    const [theirLoadRoom, theirMemoryRoom] = [packing.loadRoom(partner), packing.memoryRoom(partner)];
    const before =
      (over(loadRoom) + over(theirLoadRoom)) * perLoad +
      (over(memoryRoom) + over(theirMemoryRoom)) * perMemory;
    const theirs = [NOTHING, ...sample(partner)];
    tactics.picker.work += (own.length * theirs.length) / 4 + 4;
    for (const taken of theirs) {
      const takenLoad = taken === NOTHING ? 0 : load[taken];
      const takenMemory = taken === NOTHING ? 0 : memory[taken];
      const takenCost = taken === NOTHING ? 0 : addedCost(taken, partner, node);
      for (let at = 0; at < own.length; at++) {
        const given = own[at];
        const loadShift = load[given] - takenLoad;
        const memoryShift = memory[given] - takenMemory;
        if (loadShift <= 0 && memoryShift <= 0) continue;
        const gain =
          before -
          (over(loadRoom + loadShift) + over(theirLoadRoom - loadShift)) * perLoad -
          (over(memoryRoom + memoryShift) + over(theirMemoryRoom - memoryShift)) * perMemory;
        if (gain <= 1e-12) continue;
        const spent = Math.max(0, addedCost(given, node, partner) + takenCost);
        const value = gain / (spent + tactics.costPerRange + cost[given] / 4);
        if (!best || value > best.value) best = { partner, given, taken, value };
      }
    }
  }
  return best;
}
