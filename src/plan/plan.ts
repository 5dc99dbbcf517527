import { InputError } from '../model/errors.ts';
import type { Profile } from '../profile/profile.ts';
import { toRanges } from '../model/slots.ts';
import type { Topology } from '../topology/topology.ts';
import { imbalanceOf, priceChange } from './change.ts';
import { findCautions, findDoubts } from './doubts.ts';
import { explainNoFit } from './no-fit.ts';
import { sum } from './planner/problem.ts';
import { solve } from './planner/solve.ts';
import { judgePlan } from './quality.ts';
import { DEFAULT_THRESHOLD, forecastRebalance } from './redis-cli/forecast.ts';
import { membersOf } from './redis-cli/proposal.ts';
import { amountOf, replay, stateOf } from './replay.ts';
import type { PlanOptions, Request } from './request.ts';
import { readRequest } from './request.ts';
import type { Change, Comparison, Plan } from './result.ts';
import { orderSteps } from './steps.ts';

/**
 * Finds the moves that fit in memory at every step, even out the load, and move the fewest bytes
 * in few ranges, in that order. Throws a CheckError if nothing fits.
 */
export function plan(profile: Profile, topology: Topology, options: PlanOptions = {}): Plan {
  const [doubt] = findDoubts(profile, topology, options.complete);
  if (doubt) throw new InputError(doubt.code, `A plan would be wrong. ${doubt.message}`);

  const request = readRequest(profile, topology, options);
  const { scene, problem, removed } = request;
  const { after, overBudget } = solve(problem, scene.before);
  if (!after) throw explainNoFit(request);

  const change = priceChange(scene, {
    steps: orderSteps(scene.before, after, problem)!,
    weights: problem.weights,
    removed,
    warnings: findCautions(profile, topology),
  });
  return {
    kind: 'plan',
    ...change,
    tolerance: problem.tolerance,
    ranges: sum(change.moves.map(({ slots }) => slots.length)),
    ...judgePlan(request, after, overBudget),
    redisCli: compareWithRedisCli(request, topology, change),
  };
}

/** A rebalance with the same weights and --cluster-use-empty-masters, added nodes listed last. */
function compareWithRedisCli(
  { scene, problem }: Request,
  { myself }: Topology,
  { nodes }: Change,
): Comparison {
  const members = membersOf({ primaries: scene.nodes }, myself).map((member) => ({
    ...member,
    weight: problem.weights[member.node],
  }));
  const steps = forecastRebalance(members, { threshold: DEFAULT_THRESHOLD, overshoots: false });
  const journeys = replay(scene, steps);
  return {
    moved: amountOf(
      stateOf(
        scene,
        steps.flatMap(({ slots }) => slots),
      ),
    ),
    ranges: sum(steps.map(({ slots }) => toRanges(slots).length)),
    imbalance: imbalanceOf(
      nodes,
      journeys.map(({ after }) => after),
    ),
    overLimit: nodes.filter((_, node) => journeys[node].overLimit).map(({ id }) => id),
    nodes: journeys.map(({ peak, after }, node) => ({ id: nodes[node].id, peak, after })),
  };
}
