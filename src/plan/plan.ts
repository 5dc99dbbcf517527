// `plan` finds moves that balance a cluster, and `impact` (impact.ts) describes moves that the user gives.
//
// Both start from a PlanContext (context.ts), which holds the nodes and each slot's load and memory. Both
// arrive at a list of steps (steps.ts), which change.ts replays to describe the result (result.ts);
// migration.ts adds how long the moves take and what clients notice. redis-cli/ predicts the moves that
// redis-cli would make, and parse-plan.ts reads a saved result back for `apply`.
//
// This file turns the options into a Problem for planner/. explain.ts then says how close the answer is to
// the best possible, or why there is none, and tolerance.ts whether a looser one would move far less.
//
// Stray keys take their node's memory, but the plan does not balance around them: they are there to be removed.
import { measureOf } from '../analysis/loads.ts';
import { InputError } from '../model/errors.ts';
import { formatCount, parsePercent, parseSize } from '../model/quantities.ts';
import { parseRanges, SLOT_COUNT, sumOver, toRanges } from '../model/slots.ts';
import type { Profile } from '../profile/profile.ts';
import type { NodePlacement } from '../topology/placement.ts';
import { placeNodes } from '../topology/placement.ts';
import type { Primary, Topology } from '../topology/topology.ts';
import { findPrimary } from '../topology/topology.ts';
import { describeChange, imbalanceOf, movedBy, replay } from './change.ts';
import type { ChangeOptions, PlanContext } from './context.ts';
import { createContext, findBlockers, findWarnings, NEW_NODE, newPrimary, NO_SIZES } from './context.ts';
import { compareWithBounds, explainNoFit } from './explain.ts';
import { solve } from './planner/planner.ts';
import type { Owners, Problem } from './planner/problem.ts';
import { MAX_PRIMARIES, sum } from './planner/problem.ts';
import { nodesInCliOrder } from './redis-cli/command.ts';
import { DEFAULT_THRESHOLD, forecastRebalance } from './redis-cli/forecast.ts';
import type { Change, Comparison, Plan } from './result.ts';
import { chooseRemovals } from './shrink.ts';
import { orderSteps, stepsBetween } from './steps.ts';
import { findWiderTolerance } from './tolerance.ts';
import { isIdle, weighGain } from './traffic.ts';

/**
 * Finds the moves that fit in memory at every step, even out the load, and move the fewest bytes
 * in few ranges, in that order. Throws a CheckError if nothing fits.
 */
export function plan(profile: Profile, topology: Topology, options: PlanOptions = {}): Plan {
  const [blocker] = findBlockers(profile, topology, options.complete);
  if (blocker) throw new InputError(blocker.code, `A plan would be wrong. ${blocker.message}`);

  const { context, problem, removed } = readOptions(profile, topology, {
    ...options,
    ...(options.primaries !== undefined && resize(profile, topology, options.primaries, options)),
  });
  const { after, overBudget } = solve(problem, context.before);
  if (!after) throw explainNoFit(context, problem);

  const change = describeChange(context, {
    steps: orderSteps(context.before, after, problem)!,
    weights: problem.weights,
    removed,
    warnings: findWarnings(profile, topology),
  });
  return {
    kind: 'plan',
    ...change,
    tolerance: problem.tolerance,
    ranges: sum(change.moves.map(({ slots }) => slots.length)),
    ...compareWithBounds(context, problem, after, overBudget),
    widerTolerance: compareWithWiderTolerance(context, problem, after, change),
    gain: weighGain(change),
    redisCli: compareWithRedisCli(context, problem, topology, change),
  };
}

function compareWithWiderTolerance(
  context: PlanContext,
  problem: Problem,
  after: Owners,
  { nodes }: Change,
): Plan['widerTolerance'] {
  const wider = findWiderTolerance(problem, context.before, after);
  if (!wider) return null;
  const steps = stepsBetween(context.before, wider.after);
  const results = replay(context, steps).map((timeline, node) => ({ ...nodes[node], ...timeline }));
  return {
    tolerance: wider.tolerance,
    moved: movedBy(context, steps),
    imbalance: imbalanceOf(results, 'after'),
  };
}

/** A rebalance with the same weights and --cluster-use-empty-masters, added nodes listed last. */
function compareWithRedisCli(
  context: PlanContext,
  problem: Problem,
  { myself }: Topology,
  { nodes }: Change,
): Comparison {
  const cliNodes = nodesInCliOrder({ primaries: context.nodes }, myself).map((cliNode) => ({
    ...cliNode,
    weight: problem.weights[cliNode.node],
  }));
  const steps = forecastRebalance(cliNodes, { threshold: DEFAULT_THRESHOLD, overshoots: false });
  const results = replay(context, steps).map((timeline, node) => ({ ...nodes[node], ...timeline }));
  return {
    moved: movedBy(context, steps),
    ranges: sum(steps.map(({ slots }) => toRanges(slots).length)),
    imbalance: imbalanceOf(results, 'after'),
    overLimit: results.filter(({ overLimit }) => overLimit).map(({ id }) => id),
    nodes: results.map(({ id, peak, after }) => ({ id, peak, after })),
  };
}

/** A node is named by its id, the start of its id, or its address. */
export interface PlanOptions extends ChangeOptions {
  /** How many primaries to end with. It adds some, or removes those of `remove` and then the lightest that can be spared. */
  primaries?: number;
  /** Each node's zone and machine, for choosing which to remove. */
  placement?: readonly NodePlacement[];
  /** Primaries to add, which need not exist yet: `new-1`, `new-2`, ... */
  add?: number;
  /** Primaries to drain and take out of the cluster. */
  remove?: readonly string[];
  /** 1 where not given. 0 drains a node and leaves it in the cluster. */
  weights?: Readonly<Record<string, number>>;
  /** How far the heaviest node may end above the lower bound, as a fraction; 0.01 by default. */
  tolerance?: number;
  /** The most to move: bytes, a size such as `2gb`, or a share of the data such as `10%`. */
  budget?: number | string;
  /** Slots that must stay where they are, such as `0-99,5000`. */
  pin?: string;
}

const DEFAULT_TOLERANCE = 0.01;
/** Traffic varies by more than this from one window to the next. */
const TRAFFIC_TOLERANCE = 0.05;
const [MIN_WEIGHT, MAX_WEIGHT] = [1e-6, 1e6];

function readOptions(
  profile: Profile,
  topology: Topology,
  options: PlanOptions,
): { context: PlanContext; problem: Problem; removed: Set<number> } {
  const { tolerance = options.traffic ? TRAFFIC_TOLERANCE : DEFAULT_TOLERANCE } = options;
  if (!(tolerance >= 0 && tolerance <= 1))
    throw new InputError('bad-tolerance', '--tolerance must be from 0% to 100%.');
  const context = createContext(profile, topology, addedPrimaries(topology, options.add ?? 0), options);
  const { nodes, load } = context;
  const indexOf = (reference: string): number =>
    nodes.indexOf(findPrimary({ ...topology, primaries: nodes }, reference) as PlanContext['nodes'][number]);
  const removed = new Set(options.remove?.map(indexOf));
  const weights = readWeights(
    context,
    removed,
    Object.entries(options.weights ?? {}).map(([name, weight]) => [indexOf(name), weight]),
  );
  const isDrained = (node: number): boolean =>
    weights[node] === 0 && (!nodes[node].failed || removed.has(node));
  if (isIdle(context.traffic) && (options.add || context.before.some(isDrained))) {
    throw new InputError(
      'no-traffic',
      'There was too little traffic to say where slots should go. Plan by bytes, without --traffic.',
    );
  }
  const { keys } = context.profile.slots;
  const cost = context.profile.slots[context.costUnit];
  const problem = {
    load,
    cost,
    costIsLoad: context.by === context.costUnit,
    memory: context.memory,
    empty: Uint8Array.from(keys, (count, slot) => (count === 0 && load[slot] === 0 ? 1 : 0)),
    pinned: pinStraySlots(context, weights, readPins(context, weights, removed, options.pin)),
    weights,
    // A node that takes no keys needs no memory for them.
    memoryRoom: context.memoryRoom.map((room, node) => (weights[node] > 0 ? room : Infinity)),
    tolerance,
    budget: readBudget(context, cost, options),
  };
  if (!isIdle(context.traffic)) return { context, problem, removed };
  // With no load to balance, not even empty slots are worth moving.
  return {
    context,
    problem: { ...problem, pinned: problem.pinned.fill(1), memoryRoom: problem.memoryRoom.fill(Infinity) },
    removed,
  };
}

/** What to add or remove, so that `count` working primaries are left. */
function resize(
  profile: Profile,
  topology: Topology,
  count: number,
  options: PlanOptions,
): Pick<PlanOptions, 'add' | 'remove'> {
  if (!Number.isInteger(count) || count < 1 || options.add !== undefined) {
    throw new InputError(
      'bad-primaries',
      '--primaries takes a whole number from 1, and does the work of --add. Give one of them.',
    );
  }
  const { remove = [], weights = {}, placement } = options;
  const idOf = (reference: string): string => findPrimary(topology, reference).id;
  const weighted = Object.entries(weights).filter(
    ([name]) => !NEW_NODE.test(name) || topology.primaries.some(({ id }) => id === name),
  );
  const idsWith = (test: (weight: number) => boolean): string[] =>
    weighted.flatMap(([name, weight]) => (test(weight) ? idOf(name) : []));
  const [drained, tied] = [
    [...remove.map(idOf), ...idsWith((weight) => weight === 0)],
    idsWith((weight) => weight > 0),
  ];
  const working = (placement ? placeNodes(topology, placement) : topology).primaries.filter(
    ({ id, failed, slots }) => !drained.includes(id) && (!failed || slots.length > 0),
  );
  if (count >= working.length) return { add: count - working.length, remove };

  const cost = profile.slots[measureOf(profile)];
  const pins = parseRanges(options.pin ?? '') ?? [];
  const candidates = working.map((primary) => ({
    primary,
    cost: sumOver(cost, primary.slots),
    mustStay:
      primary.failed ||
      tied.includes(primary.id) ||
      primary.slots.some(([from, to]) => pins.some(([first, last]) => first <= to && from <= last)),
  }));
  return { remove: [...remove, ...chooseRemovals(candidates, count).map(({ id }) => id)] };
}

function addedPrimaries({ primaries }: Topology, count: number): Primary[] {
  if (!Number.isInteger(count) || count < 0) throw new InputError('bad-add', '--add must be a whole number.');
  if (primaries.length + count > MAX_PRIMARIES) {
    const cause = `A plan can have at most ${formatCount(MAX_PRIMARIES)} primaries`;
    throw new InputError('too-many-primaries', `${cause}. Use fewer, larger nodes.`);
  }
  // The topology may be the result of an earlier plan.
  const last = Math.max(0, ...primaries.map(({ id }) => Number(NEW_NODE.exec(id)?.[1] ?? 0)));
  return Array.from({ length: count }, (_, index) => newPrimary(`new-${last + index + 1}`));
}

function readWeights(
  { nodes }: PlanContext,
  removed: Set<number>,
  given: [node: number, weight: number][],
): Float64Array {
  const weights = Float64Array.from(nodes, ({ failed }, node) => (failed || removed.has(node) ? 0 : 1));
  const seen = new Map<number, number>();
  for (const [node, weight] of given) {
    const refuse = (cause: string): InputError =>
      new InputError('bad-weight', `--weight for ${nodes[node].address}: ${cause}.`);
    if (weight !== 0 && !(weight >= MIN_WEIGHT && weight <= MAX_WEIGHT))
      throw refuse('give 0, or a number from 0.000001 to 1000000');
    if ((seen.get(node) ?? weight) !== weight) throw refuse('two weights are given. Give one');
    if (weight > 0 && removed.has(node)) throw refuse('the node is also to be removed. Choose one');
    if (weight > 0 && nodes[node].failed)
      throw refuse('the node has failed and can take no slots. Leave it out');
    seen.set(node, weight);
    weights[node] = weight;
  }
  if (weights.some((weight) => weight > 0)) return weights;
  throw new InputError(
    'no-target',
    'No primary would be left to own the slots. Keep one, or add one with --add.',
  );
}

/** The slots of a failed primary stay too, unless it is to be removed. */
function readPins(
  { nodes, before }: PlanContext,
  weights: Float64Array,
  removed: Set<number>,
  text: string | undefined,
): Uint8Array {
  const ranges = text === undefined ? [] : parseRanges(text);
  if (!ranges)
    throw new InputError(
      'bad-pin',
      `--pin: "${text}" is not a list of slots. Write it like 0-99,5000, up to 16383.`,
    );
  const pinned = new Uint8Array(SLOT_COUNT);
  for (const [from, to] of ranges) pinned.fill(1, from, to + 1);
  return pinned.map((isPinned, slot) => {
    const node = before[slot];
    if (nodes[node].failed && !removed.has(node)) return 1;
    if (isPinned && weights[node] === 0) {
      throw new InputError(
        'bad-pin',
        `Slot ${slot} is pinned to ${nodes[node].address}, which is to be drained. Choose one.`,
      );
    }
    return isPinned;
  });
}

/** No more of a node's share than this is pinned for the sake of stray keys, so that it can still be balanced. */
const MOST_PINNED = 0.5;

/** A slot that has stray keys stays with its owner where it can, so that the remedy for them still holds. */
function pinStraySlots(
  { strays, before, load }: PlanContext,
  weights: Float64Array,
  pinned: Uint8Array,
): Uint8Array {
  const perWeight = MOST_PINNED / sum(weights);
  const share = (total: number): Float64Array => weights.map((weight) => total * weight * perWeight);
  const [loadLeft, slotsLeft] = [share(sum(load)), share(SLOT_COUNT)];
  for (const { slot } of strays.flatMap(({ slots }) => slots)) {
    const owner = before[slot];
    if (pinned[slot] || slotsLeft[owner] < 1 || load[slot] > loadLeft[owner]) continue;
    pinned[slot] = 1;
    loadLeft[owner] -= load[slot];
    slotsLeft[owner]--;
  }
  return pinned;
}

/** In the unit of `cost`. */
function readBudget(context: PlanContext, cost: Float64Array, { budget, keySize }: PlanOptions): number {
  if (budget === undefined) return Infinity;
  if (typeof budget === 'string' && budget.includes('%')) return parsePercent(budget) * sumOver(cost);
  const bytes = typeof budget === 'string' ? parseSize(budget) : budget;
  if (!(bytes >= 0)) throw new InputError('bad-budget', '--budget must be 0 or more.');
  if (context.sized) return context.costUnit === 'bytes' ? bytes : Infinity;
  if (keySize !== undefined) return bytes / keySize;
  throw new InputError(
    'no-sizes',
    `--budget in bytes cannot be kept: ${NO_SIZES}, or a share of the keys such as 10%.`,
  );
}
