import type { AttemptSettings } from './goals.ts';
import { chooseToShed, fillingGoal } from './goals.ts';
import { solveLevel } from './levels.ts';
import type { Choice } from './picker.ts';
import { highest, sum } from './problem.ts';
import type { Packing } from './search-space.ts';
import { POOL } from './search-space.ts';

/** How many pooled items on each side of the largest a node looks at, at the least. */
const MIN_NEIGHBORS = 24;
/**
 * A node that has had its quota is filled to this part of its room, since filling it exactly takes more
 * ranges.
 */
const LAST_FILL = 0.9;
/** Placing gives up after this many of the picker's steps, or more in a large cluster. */
const MAX_WORK = 600_000;
const TARGETS_TRIED = 6;
/** How often an item that fits nowhere overfills its present owner, rather than the node with most room. */
const OVERFILL_HOME = 0.9;
/** An item below this part of what a node takes in is easy to place later. */
const SMALL_PART = 0.05;

/**
 * Places the pooled items, largest first, so that the nodes that take them end at one level. An item goes
 * to a node with room, together with its neighbours. Failing that it displaces smaller items, or overfills
 * a node.
 */
export class Placer {
  readonly #packing: Packing;
  readonly #settings: AttemptSettings;
  /** In slot order. */
  #pool: number[] = [];
  /** 1 for a node that has been filled once, or takes nothing. */
  readonly #filled: Uint8Array;
  /**
   * The size of the items that each node has received. They move anyway, so displacing them costs nothing.
   */
  readonly #receivedSize: Float64Array;
  /** The load that each node is to end with; 0 once it is filled. What it lacks of this is its *quota*. */
  readonly #shares: Float64Array;
  #turnsUntilReshare = 0;

  constructor(packing: Packing, settings: AttemptSettings) {
    this.#packing = packing;
    this.#settings = settings;
    this.#filled = Uint8Array.from(packing.space.problem.weights, (weight) => (weight > 0 ? 0 : 1));
    this.#shares = new Float64Array(packing.caps.length);
    this.#receivedSize = new Float64Array(packing.caps.length);
    packing.owner.forEach((node, item) => node === POOL && this.#pool.push(item));
  }

  /** May leave nodes over their caps. Gives false if the items clearly do not fit. */
  placeAll(): boolean {
    const packing = this.#packing;
    const { picker } = this.#settings;
    const workLimit = picker.work + MAX_WORK + 2 * packing.caps.length ** 2;
    // An item displaces only smaller ones, so one pass reaches them all.
    for (const item of packing.space.items.largestFirst) {
      while (packing.owner[item] === POOL) {
        picker.work += packing.caps.length / 4 + this.#pool.length / 16;
        if (picker.work > workLimit || (--this.#turnsUntilReshare <= 0 && !this.#setShares())) return false;
        if (!this.#fillNodeWith(item) && !this.#displace(item) && !this.#overfill(item)) return false;
      }
    }
    return true;
  }

  /**
   * Finds the level at which the nodes that are not yet filled would hold the whole pool, and sets their
   * shares to it. Gives false if the pool exceeds all the room that is left.
   */
  #setShares(): boolean {
    const packing = this.#packing;
    const { load, space } = packing;
    const { weights } = space.problem;
    const inPool = (figure: Float64Array): number =>
      this.#pool.reduce((total, item) => total + figure[item], 0);
    const pooled = inPool(space.items.load);
    const loadPerMemory = (pooled + 1) / (inPool(space.items.memory) + 1);
    const caps = packing.caps.map((cap, node) =>
      Math.min(cap, load[node] + packing.memoryRoom(node) * loadPerMemory),
    );
    const optimisticRoom = (node: number): number =>
      Math.min(packing.loadRoom(node), 2 * (caps[node] - load[node]));
    if (sum(caps.map((_, node) => Math.max(0, optimisticRoom(node)))) < pooled) return false;
    const open = [...caps.keys()].filter((node) => !this.#filled[node] && load[node] < caps[node]);
    const ceiling = open.reduce((most, node) => Math.max(most, caps[node] / weights[node]), 0);
    const taken = (level: number): number => {
      let total = 0;
      for (const node of open) total += Math.max(0, Math.min(caps[node], level * weights[node]) - load[node]);
      return total;
    };
    const level = solveLevel(taken, pooled, ceiling);
    this.#shares.fill(0);
    for (const node of open) this.#shares[node] = Math.min(caps[node], level * weights[node]);
    this.#turnsUntilReshare = Math.max(Math.ceil(open.length / 8), caps.length >> 5);
    return true;
  }

  /**
   * The node with the smallest quota that holds the item, which saves large quotas for large items; else
   * the one with most room.
   */
  #targetFor(item: number): number {
    const { rooms, caps, load, space } = this.#packing;
    const shares = this.#shares;
    const needed = space.items.load[item];
    let tightest = -1;
    let roomiest = -1;
    for (let node = 0; node < rooms.length; node++) {
      if (load[node] + needed > caps[node] || !this.#packing.fits(item, node)) continue;
      if (roomiest < 0 || rooms[node] > rooms[roomiest]) roomiest = node;
      const quota = shares[node] - load[node];
      if (quota > 0 && quota >= needed && (tightest < 0 || quota < shares[tightest] - load[tightest]))
        tightest = node;
    }
    return tightest < 0 ? roomiest : tightest;
  }

  #fillNodeWith(item: number): boolean {
    const packing = this.#packing;
    const { items } = packing.space;
    const load = items.load[item];
    const node = this.#targetFor(item);
    if (node < 0) return false;

    const quota = this.#shares[node] - packing.load[node];
    const wanted = quota > 0 ? quota : packing.loadRoom(node) * LAST_FILL;
    const anchor = quota > 0 && load < quota * SMALL_PART ? undefined : item;
    const [start, end] = this.#surroundings(item, wanted);
    const nearby = this.#pool.slice(start, end);
    const choice = this.#settings.picker.pick(
      nearby,
      fillingGoal(packing, node, this.#settings, wanted, anchor),
    )!;
    for (const taken of choice.items) {
      packing.move(taken, node);
      if (taken !== item) this.#receivedSize[node] += items.size[taken];
    }
    this.#pool.splice(start, nearby.length, ...nearby.filter((each) => packing.owner[each] === POOL));
    this.#filled[node] = 1;
    this.#shares[node] = 0;
    return true;
  }

  /** The part of the pool around an item that has enough on each side to fill a node. */
  #surroundings(item: number, wanted: number): [start: number, end: number] {
    const { load } = this.#packing.space.items;
    const middle = this.#pool.indexOf(item);
    const reach = (direction: 1 | -1): number => {
      let at = middle;
      for (let seen = 0; seen < 2 * wanted || Math.abs(at - middle) < MIN_NEIGHBORS; at += direction) {
        const next = this.#pool[at + direction];
        if (next === undefined) break;
        seen += Math.min(load[next], wanted / 4);
      }
      return at;
    };
    return [reach(-1), reach(1) + 1];
  }

  /** Makes room for the item on the node where that costs least, by pooling smaller ones. */
  #displace(item: number): boolean {
    const packing = this.#packing;
    const { size, rank } = packing.space.items;
    const { rooms } = packing;
    let roomiest = 0;
    for (let node = 0; node < rooms.length; node++) if (rooms[node] > rooms[roomiest]) roomiest = node;
    const largest = Math.max(size[item] / 2, rooms[roomiest]);
    let best: (Choice & { node: number }) | undefined;
    for (const node of this.#likelyTargets(item)) {
      const smaller = packing
        .itemsOf(node)
        .filter((each) => rank[each] > rank[item] && size[each] <= largest);
      const choice = chooseToShed(packing, node, smaller, this.#settings, item);
      if (choice && (!best || choice.price < best.price)) best = { ...choice, node };
    }
    this.#settings.picker.work += rooms.length / 8;
    if (!best) return false;
    this.#settle(item, best.node);
    this.#turnsUntilReshare = Math.min(this.#turnsUntilReshare, Math.ceil(rooms.length / 24));
    for (const displaced of best.items) {
      packing.move(displaced, POOL);
      this.#receivedSize[best.node] = Math.max(0, this.#receivedSize[best.node] - size[displaced]);
    }
    this.#pool = this.#pool.concat(best.items).sort((a, b) => a - b);
    return true;
  }

  /** The few nodes with the most room, counting received items as room. */
  #likelyTargets(item: number): number[] {
    const { rooms } = this.#packing;
    const receivedSize = this.#receivedSize;
    const candidates: number[] = [];
    for (let node = 0, last = -1; node < rooms.length; node++) {
      if (last >= 0 && rooms[node] + receivedSize[node] <= rooms[last] + receivedSize[last]) continue;
      if (!this.#packing.couldHold(item, node)) continue;
      let at = candidates.length;
      while (
        at > 0 &&
        rooms[candidates[at - 1]] + receivedSize[candidates[at - 1]] < rooms[node] + receivedSize[node]
      )
        at--;
      candidates.splice(at, 0, node);
      if (candidates.length > TARGETS_TRIED) last = candidates.pop()!;
    }
    return candidates;
  }

  /** Puts the item on a node that has no room for it. Swaps remove the overflow afterwards. */
  #overfill(item: number): boolean {
    const packing = this.#packing;
    const home = packing.space.items.home[item];
    const node =
      packing.couldHold(item, home) && this.#settings.random() < OVERFILL_HOME
        ? home
        : highest(packing.caps.length, (each) =>
            packing.couldHold(item, each) ? packing.rooms[each] : -Infinity,
          );
    if (node >= 0) this.#settle(item, node);
    return node >= 0;
  }

  #settle(item: number, node: number): void {
    this.#packing.move(item, node);
    this.#pool.splice(this.#pool.indexOf(item), 1);
  }
}
