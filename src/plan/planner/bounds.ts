// What no plan can beat.
import type { Owners, Problem } from './problem.ts';
import { sum } from './problem.ts';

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
  const { load, cost, pinned, weights } = problem;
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
    if (cost !== load) return cheapestFraction(problem, slots, excess[node]);
    return leastSubset(ascendingLoads(slots), excess[node]);
  });
  if (cost !== load) return sum(sent);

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

/** Some slot at least this heavy has to leave, since these and the heavier ones exceed the cap. */
function largestForced(ascending: Float64Array, cap: number): number {
  let kept = 0;
  return ascending.findLast((load) => (kept += load) > cap) ?? 0;
}

/** As if slots could be split: the most load for its cost goes first. */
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
