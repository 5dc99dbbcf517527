// Ways to bring every node under its cap: a heuristic attempt, and an exact search for a few items.
import type { AttemptSettings } from './goals.ts';
import { chooseToShed, fillingGoal } from './goals.ts';
import { excessOver } from './levels.ts';
import type { Picker } from './picker.ts';
import { TRIAL_WORK } from './picker.ts';
import { Placer } from './placer.ts';
import { sum } from './problem.ts';
import type { SearchSpace } from './search-space.ts';
import { Packing, POOL } from './search-space.ts';

/** The picker's steps for one round of shedding. */
const SHEDDING_WORK = 150_000;

/** Moving this part of a node's excess needlessly is as bad as one more range. */
const EXCESS_PER_RANGE = 0.01;
const MAX_TRIALS = 200;
const MAX_SCATTERED_ITEMS = 24;
const EMPTY_SLOT_PRICE = 8;
/** An item above this part of the largest room has room set aside for it while nodes shed. */
const LARGE_ITEM = 0.25;

/** The first attempt uses the settings that usually do best. Later ones vary them at random. */
export function chooseSettings(
  space: SearchSpace,
  caps: Float64Array,
  picker: Picker,
  random: () => number,
  first: boolean,
): AttemptSettings {
  const { nodes, items, problem, unit } = space;
  /** A random multiplier from 1 / factor to factor. */
  const vary = (factor: number): number => (first ? 1 : factor ** (2 * random() - 1));
  const sources = Math.max(1, nodes.load.filter((load, node) => load > caps[node]).length);
  const excess = excessOver(caps, nodes.load) / sources || unit.load;
  const loadPerRange = Math.min(excess, unit.load) * EXCESS_PER_RANGE * vary(8);
  const costPerLoad = Math.max(1, sum(problem.cost)) / Math.max(1, sum(problem.load));
  return {
    picker,
    random,
    trials: Math.min(
      first ? MAX_TRIALS : Math.ceil(MAX_TRIALS ** random()),
      Math.ceil(SHEDDING_WORK / (items.slot.length + TRIAL_WORK * sources)),
    ),
    loadPerRange,
    costPerRange: loadPerRange * costPerLoad,
    expectedRoom: 0,
    roomFactor: first ? 1 : 2 ** (1 - 3 * random()),
    scatteredItems: first ? MAX_SCATTERED_ITEMS : Math.floor(MAX_SCATTERED_ITEMS ** random()),
    emptySlotPrice: EMPTY_SLOT_PRICE * vary(4),
  };
}

export function attempt(
  space: SearchSpace,
  caps: Float64Array,
  settings: AttemptSettings,
): Packing | undefined {
  const packing = new Packing(space, caps);
  settings.picker.work += space.items.slot.length * 2;
  if (!shed(packing, settings)) return undefined;
  if (!new Placer(packing, settings).placeAll() || !swapUntilFits(packing, settings)) return undefined;
  undoNeedlessMoves(packing, settings);
  return packing;
}

/**
 * Moves each node's excess to the pool. The fullest nodes choose first, since they have the least
 * choice. The room that their large items will need is set aside, so that later nodes do not count on it.
 */
function shed(packing: Packing, settings: AttemptSettings): boolean {
  const { items, problem } = packing.space;
  const rooms = packing.caps.map((_, node) => Math.max(0, packing.loadRoom(node))).sort();
  const urgency = problem.weights.map((weight, node) =>
    weight > 0 ? -packing.rooms[node] : Number.MAX_VALUE,
  );
  const sources = [...urgency.keys()]
    .filter((node) => urgency[node] > 0)
    .sort((a, b) => urgency[b] - urgency[a]);
  for (const node of sources) {
    const largestRoom = rooms[rooms.length - 1];
    settings.expectedRoom = largestRoom * settings.roomFactor;
    const held = packing.itemsOf(node);
    const leaving = problem.weights[node] === 0 ? held : chooseToShed(packing, node, held, settings)?.items;
    if (!leaving) return false;
    for (const item of leaving) {
      packing.move(item, POOL);
      if (items.load[item] > largestRoom * LARGE_ITEM) reserve(rooms, items.load[item]);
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
function undoNeedlessMoves(packing: Packing, { costPerRange }: AttemptSettings): void {
  const { largestFirst, home, cost } = packing.space.items;
  for (const item of largestFirst) {
    const away = packing.owner[item] !== home[item];
    if (away && cost[item] > costPerRange / 2 && packing.fits(item, home[item]))
      packing.move(item, home[item]);
  }
}

/**
 * Fills nearly empty new nodes from the heaviest ones. In a large cluster every old node may be within
 * the tolerance already, so that the caps alone would send a new node almost nothing.
 */
export function fillNewNodes(
  packing: Packing,
  underfilled: number[],
  level: number,
  settings: AttemptSettings,
): void {
  const { items, problem, shares } = packing.space;
  const { weights } = problem;
  const levelOf = (node: number): number => packing.load[node] / weights[node];
  const sources = [...weights.keys()]
    .filter((node) => !shares.excluded[node] && levelOf(node) > level)
    .sort((a, b) => levelOf(b) - levelOf(a));
  let next = 0;
  for (const source of sources) {
    const node = underfilled.at(next);
    if (node === undefined) return;
    const wanted = level * weights[node] - packing.load[node];
    const surplus = packing.load[source] - shares.even * weights[source];
    const goal = fillingGoal(packing, node, settings, Math.max(1, Math.min(wanted, surplus)));
    // The source must not end lighter than the node that it helps.
    const lead = (levelOf(source) - levelOf(node)) / (1 / weights[source] + 1 / weights[node]);
    const limits = { minLoad: 0.5, maxLoad: Math.min(goal.maxLoad, lead), trials: 1 };
    const choice = settings.picker.pick(packing.itemsOf(source), { ...goal, ...limits });
    const cost = sum(choice?.items.map((item) => items.cost[item]) ?? []);
    if (choice && packing.moved + cost <= problem.budget)
      for (const item of choice.items) packing.move(item, node);
    if (levelOf(node) >= level || (!choice && packing.load[node] > 0)) next++;
  }
}

/** How many nodes are tried as the other end of a swap: a few, or many while none offers a gain. */
const PARTNERS_TRIED = 4;
const MOST_PARTNERS = 64;
/** About how many items of each node are considered. */
const SWAP_SAMPLE = 40;
const NOTHING = -1;

interface Swap {
  partner: number;
  given: number;
  taken: number;
  /** Overflow removed for each unit of cost. */
  value: number;
}

/**
 * Brings every node under its limits by single moves and swaps, worst node first, if it can. Where no
 * slot fits in the room that is left, the difference between two slots still may.
 */
function swapUntilFits(packing: Packing, settings: AttemptSettings): boolean {
  const { rooms } = packing;
  const roomiestFirst = [...rooms.keys()].sort((a, b) => rooms[b] - rooms[a]);
  for (let swaps = 0; swaps < 64 + 3 * rooms.length; swaps++) {
    const worst = roomiestFirst[rooms.length - 1];
    if (rooms[worst] >= 0) return true;
    const swap = findSwap(packing, worst, roomiestFirst, settings);
    if (!swap) return false;
    packing.move(swap.given, swap.partner);
    if (swap.taken !== NOTHING) packing.move(swap.taken, worst);
    const changed = [worst, swap.partner];
    for (const node of changed) roomiestFirst.splice(roomiestFirst.indexOf(node), 1);
    for (const node of changed) {
      roomiestFirst.splice(
        partitionPoint(roomiestFirst, (other) => rooms[other] >= rooms[node]),
        0,
        node,
      );
    }
  }
  return false;
}

/** The first place at which `comesBefore` no longer holds. */
function partitionPoint(sorted: number[], comesBefore: (value: number) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (comesBefore(sorted[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

function overflow(room: number): number {
  return room < 0 ? -room : 0;
}

function findSwap(
  packing: Packing,
  node: number,
  partners: number[],
  settings: AttemptSettings,
): Swap | undefined {
  const { items, unit, problem } = packing.space;
  const { load, memory, cost, home } = items;
  const sample = (owner: number): readonly number[] => {
    const all = packing.itemsOf(owner);
    return all.length <= SWAP_SAMPLE ? all : all.filter(() => settings.random() * all.length < SWAP_SAMPLE);
  };
  const [perLoad, perMemory] = [1 / unit.load, 1 / unit.memory];
  const addedCost = (item: number, from: number, to: number): number =>
    home[item] === from ? cost[item] : home[item] === to ? -cost[item] : 0;

  const own = sample(node);
  const [loadRoom, memoryRoom] = [packing.loadRoom(node), packing.memoryRoom(node)];
  let best: Swap | undefined;
  for (let tried = 0; tried < partners.length; tried++) {
    const partner = partners[tried];
    if (tried >= (best ? PARTNERS_TRIED : MOST_PARTNERS)) break;
    if (partner === node || problem.weights[partner] === 0) continue;
    const [theirLoadRoom, theirMemoryRoom] = [packing.loadRoom(partner), packing.memoryRoom(partner)];
    const before =
      (overflow(loadRoom) + overflow(theirLoadRoom)) * perLoad +
      (overflow(memoryRoom) + overflow(theirMemoryRoom)) * perMemory;
    const theirs = [NOTHING, ...sample(partner)];
    settings.picker.work += (own.length * theirs.length) / 4 + 4;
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
          (overflow(loadRoom + loadShift) + overflow(theirLoadRoom - loadShift)) * perLoad -
          (overflow(memoryRoom + memoryShift) + overflow(theirMemoryRoom - memoryShift)) * perMemory;
        if (gain <= 1e-12) continue;
        const spent = Math.max(0, addedCost(given, node, partner) + takenCost);
        const value = gain / (spent + settings.costPerRange + cost[given] / 4);
        if (!best || value > best.value) best = { partner, given, taken, value };
      }
    }
  }
  return best;
}

export const EXACT_SEARCH_ITEMS = 24;
const EXACT_SEARCH_STEPS = 60_000;

/**
 * The cheapest packing under the caps, by branch and bound. `complete` is false if the search was
 * cut short, and a cheaper one, or one at all, may have been missed.
 */
export function searchExactly(
  space: SearchSpace,
  caps: Float64Array,
): { packing?: Packing; complete: boolean } {
  const { largestFirst, home, load, memory, cost } = space.items;
  const { problem, nodes } = space;
  const loadRoom = caps.map((cap, node) => cap - nodes.load[node]);
  const memoryRoom = problem.memoryRoom.map((room, node) => room - nodes.memory[node]);
  const shift = (item: number, node: number, sign: 1 | -1): void => {
    loadRoom[node] -= sign * load[item];
    memoryRoom[node] -= sign * memory[item];
  };
  for (const item of largestFirst) shift(item, home[item], -1);
  // For each node, the load of its own items that are not placed yet.
  const undecided = loadRoom.map((room, node) => room - caps[node] + nodes.load[node]);
  const targets = [...caps.keys()].filter((node) => problem.weights[node] > 0);
  const owners = home.slice();
  let best: { owners: Int32Array; moved: number } | undefined;
  let steps = 0;

  const place = (depth: number, moved: number): void => {
    // Each node's excess still has to move, which bounds the cost to come.
    const toCome = problem.costIsLoad ? excessOver(loadRoom, undecided) : 0;
    if (moved + toCome >= (best?.moved ?? Infinity)) return;
    if (depth === owners.length) {
      best = { owners: owners.slice(), moved };
      return;
    }
    const item = largestFirst[depth];
    undecided[home[item]] -= load[item];
    for (let turn = -1; turn < targets.length && steps++ < EXACT_SEARCH_STEPS; turn++) {
      const node = turn < 0 ? home[item] : targets[turn];
      if (turn < 0 ? problem.weights[node] === 0 : node === home[item]) continue;
      if (load[item] > loadRoom[node] || memory[item] > memoryRoom[node]) continue;
      owners[item] = node;
      shift(item, node, 1);
      place(depth + 1, moved + (turn < 0 ? 0 : cost[item]));
      shift(item, node, -1);
    }
    undecided[home[item]] += load[item];
  };
  if (memoryRoom.every((room) => room >= 0)) place(0, 0);

  const packing = best && new Packing(space, caps);
  best?.owners.forEach((node, item) => packing!.move(item, node));
  return { packing, complete: steps < EXACT_SEARCH_STEPS };
}
