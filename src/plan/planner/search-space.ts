// What the search works on. An *item* is a slot that holds something and is free to move; items are
// numbered in slot order. A SearchSpace describes the items and never changes. A Packing holds their
// owners during one attempt.
import { SLOT_COUNT } from '../../model/slots.ts';
import type { Shares } from './levels.ts';
import { findShares } from './levels.ts';
import type { Owners, Problem } from './problem.ts';
import { RANGES_PER_NODE, sum, sumByNode } from './problem.ts';

export interface Items {
  slot: Int32Array;
  load: Float64Array;
  cost: Float64Array;
  memory: Float64Array;
  /** Load or memory, whichever takes more of a typical node. */
  size: Float64Array;
  largestFirst: Int32Array;
  /** The place in `largestFirst`. */
  rank: Int32Array;
  /** The node that owns the item before the plan. */
  home: Int32Array;
  /** How many neighbouring empty slots move with the item. */
  emptySlots: Float64Array;
  /** 1 where the item and the one before it can move as one range. */
  joined: Uint8Array;
}

export interface SearchSpace {
  problem: Problem;
  owners: Owners;
  shares: Shares;
  items: Items;
  /** For each slot, the item that it moves with, or -1. */
  itemOfSlot: Int32Array;
  nodes: Record<'load' | 'memory' | 'slots' | 'emptySlots' | 'fairEmptySlots', Float64Array>;
  /** The load and the memory of a typical node: one unit of `size`. */
  unit: { load: number; memory: number };
  /** How many slot ranges a plan should move at most. */
  rangeLimit: number;
}

export function createSearchSpace(problem: Problem, owners: Owners): SearchSpace {
  const { weights, memoryRoom, empty } = problem;
  const byNode = (perSlot: ArrayLike<number>): Float64Array => sumByNode(perSlot, owners, weights.length);
  const [emptyCount, totalWeight] = [sum(empty), sum(weights)];
  const nodes = {
    load: byNode(problem.load),
    memory: byNode(problem.memory),
    slots: byNode(new Uint8Array(SLOT_COUNT).fill(1)),
    emptySlots: byNode(empty),
    fairEmptySlots: weights.map((weight) => (emptyCount * weight) / totalWeight),
  };
  const shares = findShares(problem, owners, nodes.load);
  const staying = weights.filter((weight) => weight > 0).length;
  const limits = memoryRoom.filter(Number.isFinite);
  const unit = {
    load: Math.max(1, (shares.even * totalWeight) / staying),
    memory: limits.length > 0 ? Math.max(1, sum(limits) / limits.length) : Number.MAX_SAFE_INTEGER,
  };
  const items = listItems(problem, owners, unit);
  const itemOfSlot = attachEmptySlots(problem, owners, items);

  // Ownership that is already in fragments cannot be moved in few ranges.
  const runs = owners.filter((owner, slot) => owner !== owners[slot - 1]).length;
  const fragments = runs - nodes.slots.filter((count) => count > 0).length;
  const rangeLimit = RANGES_PER_NODE * weights.length + fragments;
  return { problem, owners, shares, items, itemOfSlot, nodes, unit, rangeLimit };
}

function listItems(problem: Problem, owners: Owners, unit: SearchSpace['unit']): Items {
  const slot = Int32Array.from(owners.keys()).filter((at) => !problem.empty[at] && !problem.pinned[at]);
  const gather = (perSlot: Float64Array): Float64Array => new Float64Array(slot).map((at) => perSlot[at]);
  const [load, memory] = [gather(problem.load), gather(problem.memory)];
  const size = load.map((value, item) => Math.max(value / unit.load, memory[item] / unit.memory));
  const largestFirst = slot.map((_, item) => item).sort((a, b) => size[b] - size[a] || a - b);
  const rank = new Int32Array(slot.length);
  largestFirst.forEach((item, place) => (rank[item] = place));
  return {
    slot,
    load,
    cost: gather(problem.cost),
    memory,
    size,
    largestFirst,
    rank,
    home: slot.map((at) => owners[at]),
    emptySlots: new Float64Array(slot.length),
    joined: new Uint8Array(slot.length),
  };
}

/** Each empty slot goes with the nearest item in its run, so that items move in whole ranges. */
function attachEmptySlots({ pinned }: Problem, owners: Owners, items: Items): Int32Array {
  const itemOfSlot = new Int32Array(SLOT_COUNT).fill(-1);
  items.slot.forEach((slot, item) => {
    const inRun = (at: number): boolean => owners[at] === owners[slot] && !pinned[at];
    const next = item + 1 < items.slot.length ? items.slot[item + 1] : SLOT_COUNT;
    let [start, end] = [slot, slot + 1];
    while (start > 0 && inRun(start - 1) && itemOfSlot[start - 1] < 0) start--;
    while (end < next && inRun(end)) end++;
    if (end === next && next < SLOT_COUNT && inRun(next)) {
      items.joined[item + 1] = 1;
      end = (slot + next + 1) >> 1;
    }
    itemOfSlot.fill(item, start, end);
    items.emptySlots[item] = end - start - 1;
  });
  return itemOfSlot;
}

/** The owner of an item that has left its node and has yet to find another. */
export const POOL = -1;

/** Where the items are during one attempt to bring every node under its cap. */
export class Packing {
  readonly space: SearchSpace;
  readonly caps: Float64Array;
  readonly owner: Int32Array;
  readonly load: Float64Array;
  readonly memory: Float64Array;
  readonly emptySlots: Float64Array;
  /** The cost of the items that are away from home. */
  moved = 0;
  /** In units of size; negative for a node that is over its cap or its memory. */
  readonly rooms: Float64Array;
  /**
   * For each node, its items. While `#stale` is set, the list is unsorted and may hold items that have
   * left.
   */
  readonly #held: number[][];
  readonly #stale: Uint8Array;

  constructor(space: SearchSpace, caps: Float64Array) {
    this.space = space;
    this.caps = caps;
    this.owner = space.items.home.slice();
    this.load = space.nodes.load.slice();
    this.memory = space.nodes.memory.slice();
    this.emptySlots = space.nodes.emptySlots.slice();
    this.rooms = caps.map((_, node) => this.#room(node));
    this.#held = Array.from(caps, () => []);
    this.#stale = new Uint8Array(caps.length);
    this.owner.forEach((node, item) => this.#held[node].push(item));
  }

  /** In slot order. */
  itemsOf(node: number): readonly number[] {
    if (this.#stale[node]) {
      const held = this.#held[node].filter((item) => this.owner[item] === node).sort((a, b) => a - b);
      this.#held[node] = held.filter((item, at) => at === 0 || item !== held[at - 1]);
      this.#stale[node] = 0;
    }
    return this.#held[node];
  }

  loadRoom(node: number): number {
    return this.caps[node] - this.load[node];
  }

  memoryRoom(node: number): number {
    return this.space.problem.memoryRoom[node] - this.memory[node];
  }

  #room(node: number): number {
    const { unit } = this.space;
    return Math.min(this.loadRoom(node) / unit.load, this.memoryRoom(node) / unit.memory);
  }

  fits(item: number, node: number): boolean {
    const { items, problem } = this.space;
    return (
      items.load[item] <= this.loadRoom(node) &&
      items.memory[item] <= this.memoryRoom(node) &&
      problem.weights[node] > 0
    );
  }

  /** Whether the item would fit if the node gave up all the others. */
  couldHold(item: number, node: number): boolean {
    const { items, problem } = this.space;
    return (
      items.load[item] <= this.caps[node] &&
      items.memory[item] <= problem.memoryRoom[node] &&
      problem.weights[node] > 0
    );
  }

  move(item: number, node: number): void {
    this.#count(item, -1);
    this.owner[item] = node;
    this.#count(item, 1);
  }

  #count(item: number, sign: 1 | -1): void {
    const { load, cost, memory, emptySlots, home } = this.space.items;
    const node = this.owner[item];
    if (node !== home[item]) this.moved += sign * cost[item];
    if (node === POOL) return;
    this.load[node] += sign * load[item];
    this.memory[node] += sign * memory[item];
    this.emptySlots[node] += sign * emptySlots[item];
    this.rooms[node] = this.#room(node);
    this.#stale[node] = 1;
    if (sign > 0) this.#held[node].push(item);
  }
}
