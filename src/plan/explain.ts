// How close a plan is to the best possible or, when no plan fits, why not and what would help.
import { slotFillers } from '../analysis/loads.ts';
import { CheckError } from '../model/errors.ts';
import { counted, formatBytes, formatCount } from '../model/quantities.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import type { PlanContext } from './context.ts';
import { findShares, heaviestBound, movedBound } from './planner/levels.ts';
import { fitsInMemory } from './planner/planner.ts';
import type { Owners, Problem } from './planner/problem.ts';
import { highest, MAX_PRIMARIES, movedTotal, sum, sumByNode, sumPinned } from './planner/problem.ts';
import type { Bounds, OversizedSlot, Plan } from './result.ts';
import { busiestIn } from './traffic.ts';

/** A node with less of its memory free than this counts as full. */
const NEARLY_FULL = 0.05;

export function compareWithBounds(
  context: PlanContext,
  problem: Problem,
  after: Owners,
  overBudget: boolean,
): Pick<Plan, 'bounds' | 'limitedBy' | 'oversizedSlots'> {
  const { load, cost, weights, pinned, tolerance } = problem;
  const loads = sumByNode(load, after, weights.length);
  const pinnedLoads = sumPinned(problem, load, after);
  const { even, excluded, oversizedOwners } = findShares(problem, after, loads);
  const staying = [...weights.keys()].filter((node) => weights[node] > 0);
  const largestShare = even * Math.max(...weights.filter((_, node) => !excluded[node]));
  const oversized = [...load.keys()]
    .filter(
      (slot) =>
        oversizedOwners.has(slot) || (pinned[slot] && load[slot] > largestShare && weights[after[slot]] > 0),
    )
    .sort((a, b) => load[b] - load[a] || a - b);
  const holders = new Set(oversized.map((slot) => after[slot]));
  const others = staying.filter((node) => !holders.has(node) && pinnedLoads[node] <= even * weights[node]);

  const meanWeight = sum(weights) / staying.length;
  const levelAmong = (nodes: number[], figures: Float64Array): number =>
    Math.max(0, ...nodes.map((node) => figures[node] / weights[node]));
  const boundAmong = (nodes: number[]): Bounds['heaviest'] => {
    const included = new Set(nodes);
    const theirs = load.filter((_, slot) => included.has(after[slot]));
    const level = levelAmong(nodes, loads);
    const theirWeights = Float64Array.from(nodes, (node) => weights[node]);
    const bound = Math.max(heaviestBound(theirs, theirWeights), levelAmong(nodes, pinnedLoads));
    return {
      load: level * meanWeight,
      lowerBound: Math.min(level, bound) * meanWeight,
      gap: gapOf(level, bound),
    };
  };

  const level = levelAmong(others, loads);
  const caps = weights.map((weight, node) => Math.max(Math.floor(level * weight + 1e-6), loads[node]));
  for (const slot of oversized) if (context.before[slot] !== after[slot]) caps[after[slot]] -= load[slot];
  const [amount, lowerBound] = [
    movedTotal(cost, context.before, after),
    movedBound(problem, context.before, caps, new Set(oversized)),
  ];
  const bounds: Bounds = {
    heaviest: boundAmong(staying),
    others: others.length > 0 && others.length < staying.length ? boundAmong(others) : null,
    moved: {
      unit: context.costUnit,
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
    oversizedSlots: nameSlots(context, after, oversized),
  };
}

function gapOf(figure: number, bound: number): number {
  return figure > bound ? figure / bound - 1 : 0;
}

function nameSlots(context: PlanContext, after: Owners, slots: number[]): OversizedSlot[] {
  const { traffic, by, profile } = context;
  const fillerOf = slotFillers(profile, by === 'keys' ? 'keys' : context.costUnit);
  return slots.map((slot) => ({
    slot,
    node: context.nodes[after[slot]].id,
    load: context.load[slot],
    // A slot's largest key says nothing about which one is busy.
    filler: traffic ? null : fillerOf(slot),
    busiest: traffic ? busiestIn(traffic, by, slot, profile.redacted === true) : null,
  }));
}

export function explainNoFit(context: PlanContext, problem: Problem): CheckError {
  const { memory, memoryRoom, weights, pinned } = problem;
  const newRoom = context.newNodeRoom;
  const noFit = (cause: string): CheckError => new CheckError('no-plan-fits', `No plan fits: ${cause}.`);
  if (problem.budget < Infinity && fitsInMemory(problem, context.before))
    return noFit(explainBudget(context, problem));

  const pinnedMemory = sumPinned(problem, memory, context.before);
  const stuck = context.nodes.find((_, node) => pinnedMemory[node] > memoryRoom[node]);
  if (
    stuck &&
    stuck.otherMemory > 0 &&
    context.baseMemory < stuck.maxmemory! &&
    stuck.otherMemory + context.baseMemory > stuck.maxmemory!
  ) {
    return noFit(
      `${stuck.address} is full without any keys, since ${formatBytes(stuck.otherMemory)} goes to client buffers and the like. Free that first; analyze says what it is`,
    );
  }
  if (stuck) {
    const what =
      context.baseMemory > stuck.maxmemory!
        ? `an empty server, about ${formatBytes(context.baseMemory)}`
        : stuck.stray.keys > 0
          ? 'its unreachable keys and pinned slots'
          : 'its pinned slots';
    return noFit(
      `the maxmemory of ${stuck.address} is less than it needs for ${what}. No number of nodes would help; raise --maxmemory`,
    );
  }
  const rooms = memoryRoom.filter((_, node) => weights[node] > 0);
  const slot = highest(SLOT_COUNT, (each) => (pinned[each] ? 0 : memory[each]));
  if (memory[slot] > Math.max(newRoom, ...rooms)) {
    return noFit(
      `slot ${slot} alone needs ${formatBytes(memory[slot])}, more than any node has room for. ` +
        'No number of nodes would help; raise --maxmemory, or spread its keys over more slots',
    );
  }

  const needed = sum(memory.filter((_, each) => !pinned[each] || weights[context.before[each]] > 0));
  const cause =
    needed > sum(rooms)
      ? `the keys need ${formatBytes(needed)}, and ${counted(rooms.length, 'primary has', 'primaries have')} room for ${formatBytes(sum(rooms))} under maxmemory`
      : `no way was found to move whole slots among ${counted(rooms.length, 'primary', 'primaries')} within maxmemory`;
  const more = fewestNodesToAdd(
    context,
    problem,
    newRoom,
    Math.max(1, Math.ceil((needed - sum(rooms)) / newRoom)),
  );
  if (more === undefined) return noFit(`${cause}. More nodes of this size would not help; raise --maxmemory`);
  const add = more + context.nodes.filter(({ added }) => added).length;
  return noFit(
    `${cause}. ${formatCount(rooms.length + more)} primaries would fit: plan with --add ${add}, or raise --maxmemory`,
  );
}

function explainBudget(context: PlanContext, problem: Problem): string {
  const { cost, weights, pinned, budget } = problem;
  const format = (amount: number): string =>
    context.costUnit === 'bytes' ? formatBytes(amount) : counted(Math.floor(amount), 'key');
  const drained = sum(cost.filter((_, slot) => weights[context.before[slot]] === 0 && !pinned[slot]));
  const need =
    drained > budget ? `draining moves ${format(drained)},` : 'getting every node under maxmemory moves';
  return `${need} more than the budget of ${format(budget)}. Raise --budget`;
}

/** Doubles the step from `least` until the slots fit, then bisects. */
function fewestNodesToAdd(
  context: PlanContext,
  problem: Problem,
  room: number,
  least: number,
): number | undefined {
  const most = MAX_PRIMARIES - problem.weights.length;
  const fits = (count: number): boolean => fitsInMemory(withMoreNodes(problem, count, room), context.before);
  if (room <= 0 || least > most) return undefined;
  let [tooFew, enough] = [least - 1, least];
  for (let step = 1; !fits(enough); step *= 2) {
    if (enough === most || step > 4 * (least + problem.weights.length)) return undefined;
    [tooFew, enough] = [enough, Math.min(most, enough + step)];
  }
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (fits(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}

function withMoreNodes(problem: Problem, count: number, room: number): Problem {
  const extend = (values: Float64Array, value: number): Float64Array =>
    Float64Array.from([...values, ...Array<number>(count).fill(value)]);
  return { ...problem, weights: extend(problem.weights, 1), memoryRoom: extend(problem.memoryRoom, room) };
}
