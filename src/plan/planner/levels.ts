// How light the nodes can be, and lower bounds that no plan can beat.
// A *level* is a load for each unit of a node's weight.
import type { Owners, Problem } from './problem.ts';
import { highest, sum, sumPinned } from './problem.ts';

export interface Shares {
  /** For each node, the load that it has to carry: its pinned slots and the oversized slots that it holds. */
  fixedLoads: Float64Array;
  /**
   * 1 for a node that takes no part in the even share: its weight is 0, or its fixed load is above that
   * share.
   */
  excluded: Uint8Array;
  /** Each slot that is heavier than a node's share, heaviest first, with the node that is to own it. */
  oversizedOwners: Map<number, number>;
  /** The level at which the other nodes would be exactly even. */
  even: number;
  /** The highest level that counts as balanced. */
  target: number;
}

/** How many of the heaviest slots `findOversized` places. */
const TRIAL_PLACINGS = 32;

/** Sets apart each node that is bound to exceed its share, then shares the rest among the others. */
export function findShares(problem: Problem, owners: Owners, nodeLoads: Float64Array): Shares {
  const { load, pinned, weights, tolerance } = problem;
  const fixedLoads = sumPinned(problem, load, owners);
  const excluded = Uint8Array.from(weights, (weight) => (weight > 0 ? 0 : 1));
  const oversizedOwners = new Map<number, number>();
  const candidates = heaviestSlots(problem, weights.length + TRIAL_PLACINGS);

  let restLoad = sum(load) - sum(fixedLoads.filter((_, node) => excluded[node]));
  let restWeight = sum(weights);
  for (let left = weights.length - sum(excluded); left > 1;) {
    const level = restLoad / restWeight;
    let node = highest(weights.length, (each) =>
      excluded[each] ? -Infinity : fixedLoads[each] / weights[each],
    );
    if (fixedLoads[node] <= level * weights[node]) {
      const found = findOversized(problem, { fixedLoads, excluded }, candidates, level, owners, nodeLoads);
      if (!found) break;
      node = found.owner;
      oversizedOwners.set(found.slot, node);
      fixedLoads[node] += load[found.slot];
      candidates.splice(candidates.indexOf(found.slot), 1);
      if (excluded[node]) {
        restLoad -= load[found.slot];
        continue;
      }
    }
    left--;
    excluded[node] = 1;
    restLoad -= fixedLoads[node];
    restWeight -= weights[node];
  }

  const even = restLoad / restWeight;
  const rest = load.map((value, slot) => (pinned[slot] && excluded[owners[slot]] ? 0 : value));
  for (const slot of oversizedOwners.keys()) rest[slot] = 0;
  const bound = heaviestBound(
    rest,
    weights.filter((_, node) => !excluded[node]),
  );
  // The margin keeps a result within the tolerance however the division is rounded.
  const slack = Math.max(1, 1 + tolerance - 1e-9);
  return {
    fixedLoads,
    excluded,
    oversizedOwners,
    even,
    target: (bound > even * slack ? bound : even) * slack,
  };
}

function heaviestSlots({ load, pinned }: Problem, count: number): number[] {
  const movable = load.map((value, slot) => (pinned[slot] ? 0 : value));
  const least = Math.max(1, movable.toSorted().at(-count) ?? 0);
  const slots: number[] = [];
  movable.forEach((value, slot) => value >= least && slots.push(slot));
  return slots.sort((a, b) => load[b] - load[a] || a - b).slice(0, count);
}

/**
 * Places the heaviest slots one by one, each on the node where it gives the lowest level, until a slot
 * exceeds its node's share by itself. That slot stays with its owner, unless another node would carry it
 * at a clearly lower level; then the lightest such node takes it.
 */
function findOversized(
  { load, memory, weights, memoryRoom, tolerance }: Problem,
  { fixedLoads, excluded }: Pick<Shares, 'fixedLoads' | 'excluded'>,
  heaviestFirst: number[],
  level: number,
  owners: Owners,
  nodeLoads: Float64Array,
): { slot: number; owner: number } | undefined {
  const placed = fixedLoads.slice();
  const leastShare =
    level * weights[highest(weights.length, (node) => (excluded[node] ? -Infinity : -weights[node]))];
  for (const slot of heaviestFirst.slice(0, TRIAL_PLACINGS)) {
    if (load[slot] <= leastShare) break;
    const levelOn = (node: number): number =>
      excluded[node] || memory[slot] > memoryRoom[node]
        ? Infinity
        : (placed[node] + load[slot]) / weights[node];
    const best = highest(weights.length, (node) => -levelOn(node));
    if (best < 0) continue;
    const acceptable = levelOn(best) * (1 + tolerance / 2);
    const canOwn = (node: number): boolean =>
      load[slot] > level * weights[node] && placed[node] === fixedLoads[node] && levelOn(node) <= acceptable;
    if (canOwn(best)) {
      // A node with a large weight may carry two such slots at a lower level than any other node carries one.
      const stacked = (node: number): number => (fixedLoads[node] + load[slot]) / weights[node];
      const sharedOwner = highest(weights.length, (node) =>
        excluded[node] && 2 * memory[slot] <= memoryRoom[node] ? -stacked(node) : -Infinity,
      );
      if (sharedOwner >= 0 && stacked(sharedOwner) * (1 + tolerance) < levelOn(best))
        return { slot, owner: sharedOwner };
      const home = owners[slot];
      return {
        slot,
        owner: canOwn(home)
          ? home
          : highest(weights.length, (node) => (canOwn(node) ? -nodeLoads[node] : -Infinity)),
      };
    }
    placed[best] += load[slot];
  }
  return undefined;
}

/** The most load that each node may carry at a level. */
export function capsAt({ weights }: Problem, { fixedLoads }: Shares, level: number): Float64Array {
  return weights.map((weight, node) => Math.max(Math.floor(level * weight + 1e-6), fixedLoads[node]));
}

/** The level of the heaviest node, leaving out nodes that carry little more than their fixed load. */
export function levelOf(
  { weights, tolerance }: Problem,
  { fixedLoads }: Shares,
  loads: Float64Array,
): number {
  return loads.reduce((level, load, node) => {
    const slack = weights[node] > 0 ? 1 + tolerance / 2 : 1;
    return load > fixedLoads[node] * slack ? Math.max(level, (load - 1e-6) / weights[node]) : level;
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

const SUBSET_SEARCH_STEPS = 3000;

function runningTotals(values: ArrayLike<number>): Float64Array {
  const totals = new Float64Array(values.length + 1);
  for (let at = 0; at < values.length; at++) totals[at + 1] = totals[at] + values[at];
  return totals;
}

/**
 * No assignment of these whole slots has a heaviest node below this level. Of the k·n + r heaviest
 * slots, some r of the n nodes hold r·(k + 1) between them, and at best those are the lightest ones.
 */
export function heaviestBound(slotLoads: Float64Array, weights: Float64Array): number {
  const loads = runningTotals(slotLoads.toSorted().reverse());
  const capacities = runningTotals(weights.toSorted().reverse());
  let bound = 0;
  for (let count = 1; count < loads.length; count++) {
    const nodes = ((count - 1) % weights.length) + 1;
    const held = nodes * Math.ceil(count / weights.length);
    bound = Math.max(bound, (loads[count] - loads[count - held]) / capacities[nodes]);
  }
  bound = Math.max(bound, loads[slotLoads.length] / capacities[weights.length]);
  const [weight] = weights;
  return weights.every((other) => other === weight)
    ? Math.ceil(bound * weight * (1 - 1e-12)) / weight
    : bound;
}

/**
 * The least cost of moving slots until no node has more than its cap. Room for the `placed` slots
 * that move has been taken off the caps already.
 */
export function movedBound(
  problem: Problem,
  owners: Owners,
  caps: Float64Array,
  placed: ReadonlySet<number>,
): number {
  const { load, cost, costIsLoad, pinned, weights } = problem;
  const movable = Array.from(caps, (): number[] => []);
  const ascendingLoads = (slots: number[]): Float64Array =>
    new Float64Array(slots).map((slot) => load[slot]).sort();
  const excess = caps.map((cap) => -cap);
  owners.forEach((node, slot) => {
    excess[node] += load[slot];
    if (!pinned[slot] && load[slot] + cost[slot] > 0) movable[node].push(slot);
  });
  const sent = movable.map((slots, node) => {
    if (weights[node] === 0) return sum(slots.map((slot) => cost[slot]));
    if (excess[node] <= 0) return 0;
    if (!costIsLoad) return cheapestFraction(problem, slots, excess[node]);
    return leastSubset(ascendingLoads(slots), excess[node]);
  });
  if (!costIsLoad) return sum(sent);

  // Wherever the largest slot that has to move lands, it may push more out.
  const largest = Math.max(
    ...movable.map((slots, node) =>
      excess[node] > 0
        ? largestForced(ascendingLoads(slots.filter((slot) => !placed.has(slot))), caps[node])
        : 0,
    ),
  );
  const pushed = sent.map((amount, node) => (weights[node] > 0 ? excess[node] + largest - amount : Infinity));
  return sum(sent) + Math.max(0, Math.min(...pushed));
}

/**
 * A slot at least this heavy has to leave the node, since this slot and the heavier ones exceed its cap
 * together.
 */
function largestForced(ascending: Float64Array, cap: number): number {
  let kept = 0;
  return ascending.findLast((load) => (kept += load) > cap) ?? 0;
}

/**
 * The least cost of shedding `excess` if slots could be split: those with the most load for their cost go
 * first.
 */
function cheapestFraction({ load, cost }: Problem, slots: number[], excess: number): number {
  const cheapestFirst = slots
    .filter((slot) => load[slot] > 0)
    .sort((a, b) => cost[a] / load[a] - cost[b] / load[b]);
  let total = 0;
  for (const slot of cheapestFirst) {
    total += cost[slot] * Math.min(1, excess / load[slot]);
    excess -= load[slot];
    if (excess <= 0) break;
  }
  return Math.floor(total);
}

/** The least sum of some of the loads that reaches `excess`; `excess` itself if the search is too long. */
function leastSubset(ascending: Float64Array, excess: number): number {
  const totals = runningTotals(ascending);
  const open = [[ascending.length, 0]];
  let least = totals[ascending.length];
  for (let steps = 0; open.length > 0; steps++) {
    if (steps === SUBSET_SEARCH_STEPS) return excess;
    const [count, taken] = open.pop()!;
    if (taken >= excess) least = Math.min(least, taken);
    else if (taken + totals[count] >= excess) {
      open.push([count - 1, taken], [count - 1, taken + ascending[count - 1]]);
    }
  }
  return least;
}
