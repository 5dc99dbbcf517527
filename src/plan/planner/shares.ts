// How light each node can be. A *level* is a load for each unit of weight.
import { heaviestBound } from './bounds.ts';
import type { Owners, Problem } from './problem.ts';
import { highest, sum, sumByNode } from './problem.ts';

export interface Shares {
  /** For each node, the load that it has to carry: its pinned slots and the oversized slots that it holds. */
  floors: Float64Array;
  /** 1 for a node whose floor is above the level of the others. */
  apart: Uint8Array;
  /** The slots that are too heavy for any share that is left, heaviest first, with the nodes to hold them. */
  hosts: Map<number, number>;
  /** The level at which the other nodes would be exactly even. */
  even: number;
  /** The highest level that counts as balanced. */
  target: number;
}

/** How many large slots are placed on trial, in search of one for which no room is left. */
const TRIAL_PLACINGS = 32;

/** Sets apart each node that is bound to exceed its share, then shares the rest among the others. */
export function findShares(problem: Problem, owners: Owners, nodeLoads: Float64Array): Shares {
  const { load, pinned, weights, tolerance } = problem;
  const floors = sumByNode(
    load.map((value, slot) => value * pinned[slot]),
    owners,
    weights.length,
  );
  const apart = Uint8Array.from(weights, (weight) => (weight > 0 ? 0 : 1));
  const hosts = new Map<number, number>();
  const candidates = heaviestSlots(problem, weights.length + TRIAL_PLACINGS);

  let restLoad = sum(load) - sum(floors.filter((_, node) => apart[node]));
  let restWeight = sum(weights);
  for (let left = weights.length - sum(apart); left > 1;) {
    const level = restLoad / restWeight;
    let node = highest(weights.length, (each) => (apart[each] ? -Infinity : floors[each] / weights[each]));
    if (floors[node] <= level * weights[node]) {
      const found = findOversized(problem, { floors, apart }, candidates, level, owners, nodeLoads);
      if (!found) break;
      node = found.host;
      hosts.set(found.slot, node);
      floors[node] += load[found.slot];
      candidates.splice(candidates.indexOf(found.slot), 1);
      if (apart[node]) {
        restLoad -= load[found.slot];
        continue;
      }
    }
    left--;
    apart[node] = 1;
    restLoad -= floors[node];
    restWeight -= weights[node];
  }

  const even = restLoad / restWeight;
  const rest = load.map((value, slot) => (pinned[slot] && apart[owners[slot]] ? 0 : value));
  for (const slot of hosts.keys()) rest[slot] = 0;
  const bound = heaviestBound(
    rest,
    weights.filter((_, node) => !apart[node]),
  );
  // The margin keeps a result within the tolerance however the division is rounded.
  const slack = Math.max(1, 1 + tolerance - 1e-9);
  return { floors, apart, hosts, even, target: (bound > even * slack ? bound : even) * slack };
}

function heaviestSlots({ load, pinned }: Problem, count: number): number[] {
  const movable = load.map((value, slot) => (pinned[slot] ? 0 : value));
  const least = Math.max(1, movable.toSorted().at(-count) ?? 0);
  const slots: number[] = [];
  movable.forEach((value, slot) => value >= least && slots.push(slot));
  return slots.sort((a, b) => load[b] - load[a] || a - b).slice(0, count);
}

/**
 * Puts each large slot where it weighs least, until one is alone too much for its node. That one
 * stays at home unless it would weigh less elsewhere; then the lightest such node takes it.
 */
function findOversized(
  { load, memory, weights, memoryRoom, tolerance }: Problem,
  { floors, apart }: Pick<Shares, 'floors' | 'apart'>,
  heaviestFirst: number[],
  level: number,
  owners: Owners,
  nodeLoads: Float64Array,
): { slot: number; host: number } | undefined {
  const placed = floors.slice();
  const leastShare =
    level * weights[highest(weights.length, (node) => (apart[node] ? -Infinity : -weights[node]))];
  for (const slot of heaviestFirst.slice(0, TRIAL_PLACINGS)) {
    if (load[slot] <= leastShare) break;
    const levelOn = (node: number): number =>
      apart[node] || memory[slot] > memoryRoom[node] ? Infinity : (placed[node] + load[slot]) / weights[node];
    const best = highest(weights.length, (node) => -levelOn(node));
    if (best < 0) continue;
    const acceptable = levelOn(best) * (1 + tolerance / 2);
    const isHost = (node: number): boolean =>
      load[slot] > level * weights[node] && placed[node] === floors[node] && levelOn(node) <= acceptable;
    if (isHost(best)) {
      // A node of great weight may bear a second such slot better than any other would bear one.
      const stacked = (node: number): number => (floors[node] + load[slot]) / weights[node];
      const sturdy = highest(weights.length, (node) =>
        apart[node] && 2 * memory[slot] <= memoryRoom[node] ? -stacked(node) : -Infinity,
      );
      if (sturdy >= 0 && stacked(sturdy) * (1 + tolerance) < levelOn(best)) return { slot, host: sturdy };
      const home = owners[slot];
      return {
        slot,
        host: isHost(home)
          ? home
          : highest(weights.length, (node) => (isHost(node) ? -nodeLoads[node] : -Infinity)),
      };
    }
    placed[best] += load[slot];
  }
  return undefined;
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
  for (let round = 0; round < 60 && high - low > high * 1e-5; round++) {
    const middle = (low + high) / 2;
    if (quantity(middle) < amount) low = middle;
    else high = middle;
  }
  return high;
}
