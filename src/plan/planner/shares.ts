// How light each node can be. A *level* is a load for each unit of weight.
import { heaviestBound } from './bounds.js';
import type { Owners, Problem } from './problem.js';
import { highest, sum, sumByNode } from './problem.js';

export interface Shares {
  /** For each node, the load that it has to carry: its pinned slots and at most one oversized slot. */
  floors: Float64Array;
  /** 1 for a node whose floor is above the level of the others. */
  apart: Uint8Array;
  /** The level at which the other nodes would be exactly even. */
  even: number;
  /** The highest level that counts as balanced. */
  target: number;
}

/** Sets apart each node that is bound to exceed its share, then shares the rest among the others. */
export function findShares(problem: Problem, owners: Owners, nodeLoads: Float64Array): Shares {
  const { load, pinned, weights, tolerance } = problem;
  const pinnedLoad = load.map((value, slot) => value * pinned[slot]);
  const floors = sumByNode(pinnedLoad, owners, weights.length);
  const apart = Uint8Array.from(weights, (weight) => (weight > 0 ? 0 : 1));
  const movable = load.map((value, slot) => value - pinnedLoad[slot]);
  const heaviestFirst = Int32Array.from(load.keys())
    .filter((slot) => movable[slot] > 0)
    .sort((a, b) => load[b] - load[a] || a - b);

  let restLoad = sum(load) - sum(floors.filter((_, node) => apart[node]));
  let restWeight = sum(weights);
  const among = (score: (node: number) => number): number =>
    highest(weights.length, (node) => (apart[node] ? -Infinity : score(node)));
  for (let next = 0, left = weights.length - sum(apart); left > 1; left--) {
    const level = restLoad / restWeight;
    let node = among((each) => floors[each] / weights[each]);
    if (floors[node] <= level * weights[node]) {
      const slot = heaviestFirst.at(next++);
      if (slot === undefined || load[slot] <= level * weights[among((each) => weights[each])]) break;
      node = findHost(problem, slot, owners[slot], { floors, apart }, nodeLoads);
      if (node < 0) break;
      floors[node] += load[slot];
      movable[slot] = 0;
    }
    apart[node] = 1;
    restLoad -= floors[node];
    restWeight -= weights[node];
  }

  const even = restLoad / restWeight;
  const rest = movable.map((value, slot) => (apart[owners[slot]] ? value : value + pinnedLoad[slot]));
  const bound = heaviestBound(
    rest,
    weights.filter((_, node) => !apart[node]),
  );
  // The margin keeps a result within the tolerance however the division is rounded.
  const slack = Math.max(1, 1 + tolerance - 1e-9);
  return { floors, apart, even, target: (bound > even * slack ? bound : even) * slack };
}

/** An oversized slot stays unless it would weigh less elsewhere; then the lightest such node takes it. */
function findHost(
  { load, memory, weights, memoryRoom, tolerance }: Problem,
  slot: number,
  home: number,
  { floors, apart }: Pick<Shares, 'floors' | 'apart'>,
  nodeLoads: Float64Array,
): number {
  const levelOn = (node: number): number =>
    apart[node] || memory[slot] > memoryRoom[node] ? Infinity : (floors[node] + load[slot]) / weights[node];
  const best = highest(weights.length, (node) => -levelOn(node));
  if (best < 0) return best;
  const acceptable = levelOn(best) * (1 + tolerance / 2);
  if (levelOn(home) <= acceptable) return home;
  return highest(weights.length, (node) => (levelOn(node) <= acceptable ? -nodeLoads[node] : -Infinity));
}

/** The most load that each node may carry at a level. */
export function capsAt({ weights }: Problem, { floors }: Shares, level: number): Float64Array {
  return weights.map((weight, node) => Math.max(Math.floor(level * weight + 1e-6), floors[node]));
}

/** The level of the heaviest node, leaving out those that are as light as they can be. */
export function levelOf({ weights, tolerance }: Problem, { floors }: Shares, loads: Float64Array): number {
  return loads.reduce((level, load, node) => {
    const slack = weights[node] > 0 ? 1 + tolerance / 2 : 1;
    return load > floors[node] * slack ? Math.max(level, (load - 1e-6) / weights[node]) : level;
  }, 0);
}

/** The load that has to leave its node if none may carry more than its cap. */
export function excessOver(caps: Float64Array, loads: Float64Array): number {
  return loads.reduce((total, load, node) => total + Math.max(0, load - caps[node]), 0);
}

/** The level at which a quantity that rises with the level reaches `amount`. */
export function solveLevel(quantity: (level: number) => number, amount: number, ceiling: number): number {
  let [low, high] = [0, ceiling];
  for (let round = 0; round < 24; round++) {
    const middle = (low + high) / 2;
    if (quantity(middle) < amount) low = middle;
    else high = middle;
  }
  return high;
}
