// The picker's goals: one for a node that sheds items, and one for a node that takes them in.
import type { Choice, Goal, Picker } from './picker.ts';
import type { Packing } from './search-space.ts';

/** The settings of one attempt. They differ between attempts, since no one setting suits all data. */
export interface AttemptSettings {
  picker: Picker;
  random: () => number;
  trials: number;
  /** Shedding this much load, or this much cost, beyond the need is as bad as one more range. */
  loadPerRange: number;
  costPerRange: number;
  /** An item with more load than this will probably displace others where it lands. */
  expectedRoom: number;
  /** `expectedRoom` as a part of the largest room that is left. */
  roomFactor: number;
  /** How many items that are not neighbours a node may shed, where they hold much load at little cost. */
  scatteredItems: number;
  /** The price of a choice that leaves a node none of its fair number of empty slots. */
  emptySlotPrice: number;
}

/** Below this many empty slots for each node, their spread hardly matters. */
const FEW_EMPTY_SLOTS = 16;

/** The price of shedding an item that fills `expectedRoom`, and so may be hard to place. */
const HARD_TO_PLACE = 2;

function emptySlotPriceFor({ space }: Packing, node: number, settings: AttemptSettings): number {
  return settings.emptySlotPrice / Math.max(FEW_EMPTY_SLOTS, space.nodes.fairEmptySlots[node]);
}

/** Which of `held` a node should give up to get under its limits, with room for an `arriving` item. */
export function chooseToShed(
  packing: Packing,
  node: number,
  held: readonly number[],
  settings: AttemptSettings,
  arriving?: number,
): Choice | undefined {
  if (held.length === 0) return undefined;
  const { load } = packing.space.items;
  const goal = sheddingGoal(packing, node, settings, arriving);
  let best: Choice | undefined;
  let offered = 0;
  const heaviest = held.reduce((most, item) => (goal.required(item) ? most : Math.max(most, load[item])), 0);
  const belowHeaviest = heaviest > settings.expectedRoom ? heaviest - 1 : Infinity;
  // The picker takes neighbouring items and cannot skip a large one, so it also gets the list without those.
  for (const largest of [
    Infinity,
    belowHeaviest,
    Math.min(belowHeaviest, goal.aimLoad),
    Math.min(goal.aimLoad, settings.expectedRoom) / 3,
  ]) {
    const list = held.filter((item) => load[item] <= largest || goal.required(item));
    if (list.length === offered || list.length === 0) continue;
    offered = list.length;
    const choice = settings.picker.pick(list, goal);
    if (!choice) break;
    if (!best || choice.price < best.price) best = choice;
    if (best.price <= goal.goodEnough) break;
  }
  const dense = densest(packing, held, goal, settings.scatteredItems);
  const cheap = dense && settings.picker.pick(dense, goal);
  return cheap && (!best || cheap.price < best.price) ? cheap : best;
}

/** Where load and cost differ, a few scattered items may hold the load at a small part of the cost. */
function densest(
  { space }: Packing,
  held: readonly number[],
  goal: Goal,
  count: number,
): number[] | undefined {
  if (space.problem.costIsLoad) return undefined;
  const { load, cost } = space.items;
  const top = new Set(
    held
      .filter((item) => load[item] * count * 4 >= goal.aimLoad)
      .sort((a, b) => load[b] * (cost[a] + 1) - load[a] * (cost[b] + 1))
      .slice(0, count),
  );
  return held.filter((item) => top.has(item) || goal.required(item));
}

function sheddingGoal(packing: Packing, node: number, settings: AttemptSettings, arriving?: number): Goal {
  const { items, nodes, problem } = packing.space;
  const { loadPerRange, costPerRange, expectedRoom } = settings;
  const extra = (figure: Float64Array): number => (arriving === undefined ? 0 : figure[arriving]);
  const excess = Math.max(0, extra(items.load) - packing.loadRoom(node));
  const leastPrice = problem.costIsLoad && arriving === undefined ? excess / costPerRange : 0;
  return {
    minLoad: excess,
    aimLoad: excess,
    maxLoad: Infinity,
    loadPrice: 1 / loadPerRange,
    minMemory: extra(items.memory) - packing.memoryRoom(node),
    maxMemory: Infinity,
    aimEmptySlots: packing.emptySlots[node] + extra(items.emptySlots) - nodes.fairEmptySlots[node],
    emptySlotPrice: emptySlotPriceFor(packing, node, settings),
    cutPrice: 0.5,
    endPrice: 0.5,
    itemPrice: (item) =>
      (items.home[item] === node ? items.cost[item] / costPerRange : 0) +
      (HARD_TO_PLACE * Math.max(0, items.load[item] - expectedRoom)) / loadPerRange +
      HARD_TO_PLACE * Math.min(1, items.load[item] / (expectedRoom + 1)) ** 2,
    required: (item) => !packing.couldHold(item, node),
    goodEnough: leastPrice + 2,
    trials: settings.trials,
  };
}

/**
 * The goal of taking in about `wanted` more load, the `anchor` item included, while belowHeaviest within
 * the node's limits.
 */
export function fillingGoal(
  packing: Packing,
  node: number,
  settings: AttemptSettings,
  wanted: number,
  anchor?: number,
): Goal {
  const { nodes, unit, problem } = packing.space;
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
    aimEmptySlots: nodes.fairEmptySlots[node] - packing.emptySlots[node],
    emptySlotPrice: emptySlotPriceFor(packing, node, settings),
    cutPrice: 1,
    endPrice: 0,
    // Other things being equal, take more: items without load have to go somewhere too.
    itemPrice: () => -1e-6,
    required: (item) => item === anchor,
    goodEnough: anchor === undefined ? 2 : 3,
    trials: Math.ceil(settings.trials / 4),
  };
}
