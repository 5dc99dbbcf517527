// Chooses items from a list so that their load comes close to an aim, in as few slot ranges as it can.
// A choice is a few *windows*: stretches of neighbouring items in the list.
import type { Items } from './search-space.ts';

/**
 * The limits of a choice, and its prices. The picker seeks the lowest total; one more slot range costs
 * about 1.
 */
export interface Goal {
  minLoad: number;
  aimLoad: number;
  maxLoad: number;
  /** For each unit of load away from the aim. */
  loadPrice: number;
  minMemory: number;
  maxMemory: number;
  aimEmptySlots: number;
  emptySlotPrice: number;
  /** For taking only one of two items that could move as one range. */
  cutPrice: number;
  /** For each end of a range that needs no such cut, because the next item could not join it anyway. */
  endPrice: number;
  itemPrice: (item: number) => number;
  required: (item: number) => boolean;
  /** A total price at which to stop looking. */
  goodEnough: number;
  trials: number;
}

export interface Choice {
  items: number[];
  price: number;
}

/** Places in the list; the end is excluded. */
type Window = [start: number, end: number];

const MAX_WINDOWS = 6;
/** What a trial costs apart from its pass over the list, in steps of that pass. */
export const TRIAL_WORK = 24;

/**
 * Each trial holds a few windows fixed and slides one more along the whole list, which prices as
 * many choices as the list is long in a single pass.
 */
export class Picker {
  /** Steps taken so far: a measure of time that is the same on every machine. */
  work = 0;
  readonly #items: Items;
  readonly #random: () => number;
  // Indexed by place in the list. `#joined` says whether an item can share a range with the one before it.
  readonly #joined: Uint8Array;
  readonly #runStart: Int32Array;
  readonly #runEnd: Int32Array;
  readonly #required: Uint8Array;
  readonly #taken: Uint8Array;
  readonly #ownPrice: Float64Array;
  // Running totals over the places that are not taken.
  readonly #load: Float64Array;
  readonly #memory: Float64Array;
  readonly #emptySlots: Float64Array;
  readonly #price: Float64Array;
  readonly #cuts: Int32Array;
  readonly #fixed = { load: 0, memory: 0, emptySlots: 0, price: 0 };
  readonly #best = { price: Infinity, start: 0, end: 0 };

  constructor(items: Items, random: () => number) {
    const length = items.slot.length + 2;
    this.#items = items;
    this.#random = random;
    [this.#joined, this.#required, this.#taken] = [0, 0, 0].map(() => new Uint8Array(length));
    [this.#runStart, this.#runEnd, this.#cuts] = [0, 0, 0].map(() => new Int32Array(length));
    [this.#ownPrice, this.#load, this.#memory, this.#emptySlots, this.#price] = [0, 0, 0, 0, 0].map(
      () => new Float64Array(length),
    );
  }

  /** `list` is in slot order. Gives undefined if no choice was found within the goal's limits. */
  pick(list: readonly number[], goal: Goal): Choice | undefined {
    this.#prepare(list, goal);
    const best = this.#best;
    best.price = Infinity;
    let windows: Window[] = [];
    // In a list of one or two, every choice is a window.
    const trials = Math.min(goal.trials, 1 + Math.max(0, list.length - 2) ** 2);
    for (let trial = 0; trial < trials && best.price > goal.goodEnough; trial++) {
      const fixed = trial === 0 ? [] : this.#vary(windows, list.length);
      const before = best.price;
      this.#fix(list, fixed, goal);
      this.#slide(list.length, goal);
      if (best.price < before) windows = [...fixed, [best.start, best.end]];
      this.work += list.length + TRIAL_WORK;
    }
    if (best.price === Infinity) return undefined;
    this.#take(windows, list.length);
    return { items: list.filter((_, at) => this.#taken[at]), price: best.price };
  }

  #prepare(list: readonly number[], goal: Goal): void {
    const joined = this.#joined;
    const count = list.length;
    for (let at = 0; at < count; at++) {
      joined[at] = at > 0 && list[at - 1] === list[at] - 1 ? this.#items.joined[list[at]] : 0;
      this.#runStart[at] = joined[at] ? this.#runStart[at - 1] : at;
      this.#required[at] = goal.required(list[at]) ? 1 : 0;
    }
    joined[count] = 0;
    this.#runStart[count] = this.#runEnd[count] = count;
    for (let at = count - 1; at >= 0; at--) {
      this.#runEnd[at] = joined[at] ? this.#runEnd[at + 1] : at;
      this.#ownPrice[at] = goal.itemPrice(list[at]) + goal.endPrice * (2 - joined[at] - joined[at + 1]);
    }
  }

  /** Keeps some of the best windows so far and adds one, most likely around a heavy item. */
  #vary(windows: Window[], count: number): Window[] {
    const random = this.#random;
    const kept = windows.filter(() => random() < 0.6).slice(2 - MAX_WINDOWS);
    let anchor = Math.floor(random() * count);
    if (random() < 0.5) {
      const mark = random() * this.#load[count];
      for (anchor = 0; anchor < count - 1 && this.#load[anchor + 1] < mark;) anchor++;
    }
    if (kept.length > 0 && random() < 0.5) {
      const [start, end] = kept.pop()!;
      const cut = start + Math.floor(random() * (end - start));
      return [...kept, random() < 0.5 ? [start, cut] : [cut + 1, end]];
    }
    const length = random() < 0.3 ? 1 : Math.floor(count ** random());
    const start = Math.max(0, anchor - Math.floor(random() * length));
    return [...kept, [start, Math.min(count, start + length)]];
  }

  #take(windows: Window[], count: number): void {
    for (let at = 0; at < count; at++) this.#taken[at] = this.#required[at];
    for (const [start, end] of windows)
      for (let at = start; at < end && at < count; at++) this.#taken[at] = 1;
  }

  /** Takes the fixed windows, and sums what is left so that any further window is priced by subtraction. */
  #fix(list: readonly number[], windows: Window[], goal: Goal): void {
    this.#take(windows, list.length);
    const { load, memory, emptySlots } = this.#items;
    const taken = this.#taken;
    const fixed = this.#fixed;
    fixed.load = fixed.memory = fixed.emptySlots = fixed.price = 0;
    for (let at = 0; at < list.length; at++) {
      const item = list[at];
      const free = 1 - taken[at];
      this.#load[at + 1] = this.#load[at] + free * load[item];
      this.#memory[at + 1] = this.#memory[at] + free * memory[item];
      this.#emptySlots[at + 1] = this.#emptySlots[at] + free * emptySlots[item];
      this.#price[at + 1] = this.#price[at] + free * this.#ownPrice[at];
      this.#cuts[at + 1] = this.#cuts[at] + (this.#joined[at] && taken[at] !== taken[at - 1] ? 1 : 0);
      if (free) continue;
      fixed.load += load[item];
      fixed.memory += memory[item];
      fixed.emptySlots += emptySlots[item];
      fixed.price += this.#ownPrice[at];
    }
    this.#cuts[list.length + 1] = this.#cuts[list.length];
    fixed.price += goal.cutPrice * this.#cuts[list.length];
  }

  /**
   * For each start, prices the window that just reaches the aim, and those that end a little before or
   * after.
   */
  #slide(count: number, goal: Goal): void {
    const load = this.#load;
    const memory = this.#memory;
    const aim = goal.aimLoad - this.#fixed.load;
    const least = goal.minMemory - this.#fixed.memory;
    const most = goal.maxMemory - this.#fixed.memory;
    this.#consider(0, 0, goal);
    for (let start = 0, end = 0; start < count; start++) {
      for (end = Math.max(end, start + 1); end < count; end++) {
        const used = memory[end] - memory[start];
        if ((load[end] - load[start] >= aim && used >= least) || used > most) break;
      }
      this.#consider(start, end, goal);
      if (goal.minLoad === goal.aimLoad) continue;
      if (end - 1 > start) this.#consider(start, end - 1, goal);
      if (this.#runStart[end] > start) this.#consider(start, this.#runStart[end], goal);
      this.#consider(start, this.#runEnd[end], goal);
    }
  }

  #consider(start: number, end: number, goal: Goal): void {
    const fixed = this.#fixed;
    const load = fixed.load + this.#load[end] - this.#load[start];
    const memory = fixed.memory + this.#memory[end] - this.#memory[start];
    if (load < goal.minLoad || load > goal.maxLoad || memory < goal.minMemory || memory > goal.maxMemory)
      return;
    const emptySlots = fixed.emptySlots + this.#emptySlots[end] - this.#emptySlots[start];
    const cuts =
      (this.#joined[start] && !this.#taken[start - 1] ? 1 : 0) +
      (this.#joined[end] && !this.#taken[end] ? 1 : 0) -
      (this.#cuts[end + 1] - this.#cuts[start]);
    const price =
      fixed.price +
      (this.#price[end] - this.#price[start]) +
      goal.cutPrice * cuts +
      goal.loadPrice * Math.abs(load - goal.aimLoad) +
      goal.emptySlotPrice * Math.abs(emptySlots - goal.aimEmptySlots);
    const best = this.#best;
    if (price >= best.price) return;
    best.price = price;
    best.start = start;
    best.end = end;
  }
}
