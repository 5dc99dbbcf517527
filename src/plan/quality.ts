// How close a plan is to the best that any could be.
import { slotFillers } from '../analysis/slot-filler.ts';
import { heaviestBound, movedBound } from './planner/bounds.ts';
import type { Owners } from './planner/problem.ts';
import { movedTotal, sum, sumByNode } from './planner/problem.ts';
import { findShares } from './planner/shares.ts';
import type { Request } from './request.ts';
import { movesBytes } from './request.ts';
import type { Bounds, OversizedSlot, Plan } from './result.ts';

/** A node with less of its memory free than this counts as full. */
const NEARLY_FULL = 0.05;

export function judgePlan(
  request: Request,
  after: Owners,
  overBudget: boolean,
): Pick<Plan, 'bounds' | 'limitedBy' | 'oversizedSlots'> {
  const { scene, problem } = request;
  const { load, cost, weights, pinned, tolerance } = problem;
  const loads = sumByNode(load, after, weights.length);
  const pinnedLoads = sumByNode(
    load.map((value, slot) => value * pinned[slot]),
    after,
    weights.length,
  );
  const { even, apart, hosts } = findShares(problem, after, loads);
  const staying = [...weights.keys()].filter((node) => weights[node] > 0);
  const largestShare = even * Math.max(...weights.filter((_, node) => !apart[node]));
  const oversized = [...load.keys()]
    .filter(
      (slot) => hosts.has(slot) || (pinned[slot] && load[slot] > largestShare && weights[after[slot]] > 0),
    )
    .sort((a, b) => load[b] - load[a] || a - b);
  const holders = new Set(oversized.map((slot) => after[slot]));
  const others = staying.filter((node) => !holders.has(node) && pinnedLoads[node] <= even * weights[node]);

  const meanWeight = sum(weights) / staying.length;
  const levelAmong = (nodes: number[], figures: Float64Array): number =>
    Math.max(0, ...nodes.map((node) => figures[node] / weights[node]));
  const boundAmong = (nodes: number[]): Bounds['heaviest'] => {
    const members = new Set(nodes);
    const theirs = load.filter((_, slot) => members.has(after[slot]));
    const level = levelAmong(nodes, loads);
    const bound = Math.max(
      heaviestBound(
        theirs,
        Float64Array.from(nodes, (node) => weights[node]),
      ),
      levelAmong(nodes, pinnedLoads),
    );
    return {
      load: level * meanWeight,
      lowerBound: Math.min(level, bound) * meanWeight,
      gap: gapOf(level, bound),
    };
  };

  const level = levelAmong(others, loads);
  const caps = weights.map((weight, node) => Math.max(Math.floor(level * weight + 1e-6), loads[node]));
  for (const slot of oversized) if (scene.before[slot] !== after[slot]) caps[after[slot]] -= load[slot];
  const [amount, lowerBound] = [
    movedTotal(cost, scene.before, after),
    movedBound(problem, scene.before, caps, new Set(oversized)),
  ];
  const bounds: Bounds = {
    heaviest: boundAmong(staying),
    others: others.length > 0 && others.length < staying.length ? boundAmong(others) : null,
    moved: {
      unit: movesBytes(scene) ? 'bytes' : 'keys',
      amount,
      lowerBound,
      gap: amount > 0 && lowerBound === 0 ? null : gapOf(amount, lowerBound),
    },
  };

  const memories = sumByNode(problem.memory, after, weights.length);
  const reasons: [Plan['limitedBy'], boolean][] = [
    [
      'pinned-slots',
      staying.some(
        (node) => !holders.has(node) && pinnedLoads[node] > even * (1 + tolerance) * weights[node],
      ),
    ],
    [null, Math.max(bounds.heaviest.gap, bounds.others?.gap ?? 0) <= tolerance],
    ['budget', overBudget],
    ['memory', staying.some((node) => memories[node] > problem.memoryRoom[node] * (1 - NEARLY_FULL))],
    ['slot-sizes', true],
  ];
  return {
    bounds,
    limitedBy: reasons.find(([, holds]) => holds)![0],
    oversizedSlots: nameSlots(request, after, oversized),
  };
}

function gapOf(figure: number, bound: number): number {
  return figure > bound ? figure / bound - 1 : 0;
}

function nameSlots({ scene }: Request, after: Owners, slots: number[]): OversizedSlot[] {
  const fillerOf = slotFillers(scene.profile, scene.by !== 'keys' && movesBytes(scene) ? 'bytes' : 'keys');
  return slots.map((slot) => ({
    slot,
    node: scene.nodes[after[slot]].id,
    load: scene.load[slot],
    filler: fillerOf(slot),
  }));
}
