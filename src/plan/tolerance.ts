// Whether a little less balance would save most of the moving. The last percent is dear in a large cluster,
// where each node has few slots and has to trade them to come close to its share.
import { excessOver, capsAt, findShares } from './planner/levels.ts';
import { solve } from './planner/planner.ts';
import type { Owners, Problem } from './planner/problem.ts';
import { movedTotal, sum, sumByNode } from './planner/problem.ts';

const WIDER_TOLERANCES = [0.03, 0.05];
/** To be worth a mention, a wider tolerance must save this part of what the plan moves, and of all the data. */
const SAVING = { ofPlan: 0.5, ofData: 0.01 };

/** The narrowest of the wider tolerances that moves far less than `after` does, with its owners. */
export function findWiderTolerance(
  problem: Problem,
  before: Owners,
  after: Owners,
): { tolerance: number; after: Owners } | undefined {
  const { cost, load, weights } = problem;
  const moved = movedTotal(cost, before, after);
  const most = moved - Math.max(SAVING.ofPlan * moved, SAVING.ofData * sum(cost));
  if (moved === 0 || most < 0) return undefined;
  const loads = sumByNode(load, before, weights.length);
  for (const tolerance of WIDER_TOLERANCES.filter((wider) => wider > problem.tolerance)) {
    const wider = { ...problem, tolerance };
    // A search takes as long as the plan's own, so it is skipped where the excess alone rules it out.
    const shares = findShares(wider, before, loads);
    const excess = excessOver(capsAt(wider, shares, shares.target), loads);
    if (excess > (1 - SAVING.ofPlan) * movedTotal(load, before, after)) continue;
    const found = solve(wider, before).after;
    if (found && movedTotal(cost, before, found) <= most) return { tolerance, after: found };
  }
  return undefined;
}
