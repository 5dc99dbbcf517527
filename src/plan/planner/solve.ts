import { orderSteps } from '../steps.ts';
import { layOut } from './board.ts';
import { dealEmptySlots } from './empty-slots.ts';
import type { Owners, Problem } from './problem.ts';
import { movedTotal } from './problem.ts';
import { Search } from './search.ts';

const MAX_ROUNDS = 12;

export interface Solution {
  /** Undefined if the present owners cannot stay and nothing else was found. */
  after: Owners | undefined;
  overBudget: boolean;
}

/**
 * Plans again from each result until that finds nothing more, which is why a plan that follows a
 * plan is empty even where the target is out of reach.
 */
export function solve(problem: Problem, before: Owners): Solution {
  let found = improve(problem, before);
  if (!found.after) return { ...found, after: found.forced ? undefined : before };
  let after = found.after;
  for (let round = 1; round < MAX_ROUNDS && !found.overBudget; round++) {
    found = improve(problem, after);
    const further = found.after;
    if (!further || further.every((node, slot) => node === after[slot])) break;
    const board = layOut(problem, before);
    const joined = dealEmptySlots(
      board,
      board.pieces.slot.map((slot) => further[slot]),
    );
    if (movedTotal(problem.cost, before, joined) > problem.budget) return { after, overBudget: true };
    if (!orderSteps(before, joined, problem)) break;
    after = joined;
  }
  return { after, overBudget: found.overBudget };
}

export function fitsInMemory(problem: Problem, before: Owners): boolean {
  return new Search(layOut({ ...problem, budget: Infinity }, before)).fits();
}

/** Numbers the nodes by first slot, so that neither their order nor their names change the result. */
function improve(problem: Problem, owners: Owners): Solution & { forced: boolean } {
  const staying = [...problem.weights.keys()].filter((node) => problem.weights[node] > 0);
  const nodes = [...new Set([...owners, ...staying])];
  const places = new Int32Array(problem.weights.length);
  nodes.forEach((node, place) => (places[node] = place));
  const renumbered = {
    ...problem,
    weights: Float64Array.from(nodes, (node) => problem.weights[node]),
    memoryRoom: Float64Array.from(nodes, (node) => problem.memoryRoom[node]),
  };
  const search = new Search(
    layOut(
      renumbered,
      owners.map((node) => places[node]),
    ),
  );
  const after = search.improve()?.after.map((place) => nodes[place]);
  return { after, overBudget: search.overBudget, forced: search.forced };
}
