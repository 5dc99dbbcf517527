import { seededRandom } from '../../model/random.ts';
import { orderSteps } from '../steps.ts';
import { attempt, chooseSettings, searchExactly, EXACT_SEARCH_ITEMS, fillNewNodes } from './attempt.ts';
import { assignEmptySlots, lowestEmptySlotShare } from './empty-slots.ts';
import type { AttemptSettings } from './goals.ts';
import { capsAt, excessOver, levelOf, movedBound, solveLevel } from './levels.ts';
import { Picker } from './picker.ts';
import type { Owners, Problem } from './problem.ts';
import { countRanges, movedTotal, sum } from './problem.ts';
import type { SearchSpace, Packing } from './search-space.ts';
import { createSearchSpace } from './search-space.ts';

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
  if (!found.after) return { ...found, after: found.mustMove ? undefined : before };
  let after = found.after;
  for (let round = 1; round < MAX_ROUNDS && !found.overBudget; round++) {
    found = improve(problem, after);
    const further = found.after;
    if (!further || further.every((node, slot) => node === after[slot])) break;
    const space = createSearchSpace(problem, before);
    const joined = assignEmptySlots(
      space,
      space.items.slot.map((slot) => further[slot]),
    );
    if (movedTotal(problem.cost, before, joined) > problem.budget) return { after, overBudget: true };
    if (!orderSteps(before, joined, problem)) break;
    after = joined;
  }
  return { after, overBudget: found.overBudget };
}

export function fitsInMemory(problem: Problem, before: Owners): boolean {
  return new Search(createSearchSpace({ ...problem, budget: Infinity }, before)).fits();
}

/** Numbers the nodes by first slot, so that neither their order nor their names change the result. */
function improve(problem: Problem, owners: Owners): Solution & { mustMove: boolean } {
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
    createSearchSpace(
      renumbered,
      owners.map((node) => places[node]),
    ),
  );
  const after = search.improve()?.after.map((place) => nodes[place]);
  return { after, overBudget: search.overBudget, mustMove: search.mustMove };
}

/** Limits on the attempts at one question, in number and in the picker's steps. */
interface SearchLimits {
  attempts: number;
  work: number;
}
const THOROUGH: SearchLimits = { attempts: 60, work: 1_200_000 };
const QUICK: SearchLimits = { attempts: 16, work: 150_000 };

/** How far a plan may exceed the least load that has to move. */
const MOVED_SLACK = 1.018;
/** Nodes that receive should end within this many tolerances of their share. */
const SHORTFALL = 5;
/** Moving more than divisible slots would need is worse than any level above the aim, but not than a underfilled node. */
const ROUNDING_FAULT = 0.6;

export interface Outcome {
  after: Owners;
  level: number;
  /** Promises missed, weighted by their order of importance. */
  penalty: number;
  /** The cost moved over the least for this level, plus a little for ranges and for an unfair spread of empty slots. */
  price: number;
  ideal: boolean;
}

export class Search {
  /** Whether the budget turned down a better result. */
  overBudget = false;
  readonly #space: SearchSpace;
  readonly #random = seededRandom(1);
  readonly #picker: Picker;
  /** Nodes that should own slots and have none. */
  readonly #newNodes: number[];

  constructor(space: SearchSpace) {
    this.#space = space;
    this.#picker = new Picker(space.items, this.#random);
    const { weights } = space.problem;
    this.#newNodes = [...weights.keys()].filter((node) => weights[node] > 0 && space.nodes.slots[node] === 0);
  }

  /** Whether the present owners cannot stay: a node is over its memory, or has to give up slots. */
  get mustMove(): boolean {
    const { problem, nodes, owners } = this.#space;
    return (
      nodes.memory.some((used, node) => used > problem.memoryRoom[node]) ||
      owners.some((node, slot) => problem.weights[node] === 0 && !problem.pinned[slot])
    );
  }

  /** Gives undefined if nothing was found that is clearly better than the present owners. */
  improve(): Outcome | undefined {
    const { problem, shares, nodes } = this.#space;
    const present = levelOf(problem, shares, nodes.load);
    const needsChange = this.mustMove || this.#newNodes.length > 0;
    if (present <= shares.target && !needsChange) return undefined;
    const balanced = this.#best(this.#balancedLevels(), THOROUGH);
    if (balanced) return balanced;

    const step = 1 + Math.max(1e-4, problem.tolerance / (this.overBudget ? 50 : 2));
    const unbounded = sum(problem.load) / Math.min(...problem.weights.filter((weight) => weight > 0));
    const ceiling = this.mustMove ? unbounded : needsChange ? present : present / step;
    if (ceiling <= shares.target && !this.mustMove) return undefined;
    const found = this.#best([ceiling], this.mustMove ? THOROUGH : QUICK, true);
    return found && this.#lowerLevel(found, step);
  }

  /** Whether the slots fit in memory at all. */
  fits(): boolean {
    return this.#best([Number.MAX_SAFE_INTEGER], QUICK, true) !== undefined;
  }

  /** Bisects, in steps that are finest near the target, where the answer usually lies. */
  #lowerLevel(found: Outcome, step: number): Outcome {
    const { target } = this.#space.shares;
    const base = target - Math.max(target, 1) * (step - 1);
    let [low, high] = [target, found.level];
    while (high > Math.max(low * step, low + 0.5)) {
      const middle = base + Math.sqrt((low - base) * (high - base));
      const lower = this.#best([middle], QUICK, true);
      if (lower) [found, high] = [lower, Math.min(middle, lower.level)];
      else low = middle;
    }
    return this.#picker.work > 3 * THOROUGH.work ? found : better(found, this.#best([found.level], THOROUGH));
  }

  /** From the level that leaves no receiving node far short, up to the target, which moves least. */
  #balancedLevels(): number[] {
    const { problem, shares, nodes } = this.#space;
    const shortfall = excessOver(nodes.load, capsAt(problem, shares, this.#lightestLevel));
    const kept = (level: number): number => -excessOver(capsAt(problem, shares, level), nodes.load);
    const aim = Math.max(shares.even, solveLevel(kept, -shortfall, shares.target));
    return [0, 1, 0.25, 0.5].map((part) => Math.min(shares.target, aim + part * (shares.target - aim)));
  }

  get #lightestLevel(): number {
    return this.#space.shares.even * Math.max(0.5, 1 - SHORTFALL * this.#space.problem.tolerance);
  }

  /** Tries the levels in turn, the preferred one first, until a result has no fault. */
  #best(levels: number[], limits: SearchLimits, firstFound = false): Outcome | undefined {
    const space = this.#space;
    const workLimit = this.#picker.work + limits.work;
    const settled = new Set<number>();
    let best: Outcome | undefined;
    for (let tried = 0; tried < limits.attempts; tried++) {
      const highestTried = tried > levels.indexOf(Math.max(...levels));
      if (highestTried && this.#picker.work > workLimit) break;
      const level = levels[tried % levels.length];
      if (settled.has(level)) continue;
      const first = levels.indexOf(level) === tried;
      const caps = capsAt(space.problem, space.shares, level);
      const settings = chooseSettings(space, caps, this.#picker, this.#random, first);
      const exact =
        first && space.items.slot.length <= EXACT_SEARCH_ITEMS ? searchExactly(space, caps) : undefined;
      const packing = exact?.packing ?? (exact?.complete ? undefined : attempt(space, caps, settings));
      const aboveAim = level > levels[0] ? (level / levels[0] - 1) / space.problem.tolerance : 0;
      const filling = level === levels[0] && level < space.shares.target && this.#newNodes.length > 0;
      const outcome = packing && this.#score(packing, settings, aboveAim, filling);
      if (exact?.complete && (outcome || !packing)) settled.add(level);
      if (outcome) best = better(outcome, best);
      if (best && (firstFound || best.ideal)) break;
    }
    return best;
  }

  /** What exceeds the caps, plus what has to make way for the oversized slots that move. */
  #leastToMove(level: number): number {
    const { problem, shares, nodes, owners } = this.#space;
    const caps = capsAt(problem, shares, level);
    for (const [slot, owner] of shares.oversizedOwners)
      if (owners[slot] !== owner) caps[owner] -= problem.load[slot];
    return excessOver(caps, nodes.load);
  }

  /** Grows as the lightest new node falls clearly short of what it should receive. */
  #underfillPenalty({ load }: Packing): number {
    const { weights } = this.#space.problem;
    const lacks = this.#newNodes.map(
      (node) => 0.95 - load[node] / (this.#lightestLevel * weights[node]) || 0,
    );
    return Math.min(2, 8 * Math.max(0, ...lacks));
  }

  /** Whether whole slots leave no cheaper way to this level, as when each of many nodes gives up one or two. */
  #cannotMoveLess({ moved }: Packing, level: number): boolean {
    const { problem, shares, owners } = this.#space;
    this.#picker.work += 50_000;
    return moved <= MOVED_SLACK * movedBound(problem, owners, capsAt(problem, shares, level), new Set());
  }

  /** `filling`: the level was set below the target for the sake of new nodes. */
  #score(
    packing: Packing,
    settings: AttemptSettings,
    aboveAim: number,
    filling: boolean,
  ): Outcome | undefined {
    const space = this.#space;
    const { problem, shares, owners } = space;
    if (packing.moved > problem.budget) {
      this.overBudget = true;
      return undefined;
    }
    const underfilled = this.#newNodes.filter(
      (node) => packing.load[node] < (shares.even * problem.weights[node]) / 2,
    );
    if (underfilled.length > 0) fillNewNodes(packing, underfilled, this.#lightestLevel, settings);
    const after = assignEmptySlots(space, packing.owner);
    this.#picker.work += 20_000;
    if (problem.memoryRoom.some(Number.isFinite) && !orderSteps(owners, after, problem)) return undefined;

    const level = levelOf(problem, shares, packing.load);
    const least = Math.max(1, this.#leastToMove(level));
    const wasteful = movedTotal(problem.load, owners, after) > least * MOVED_SLACK;
    const ranges = countRanges(owners, after) / space.rangeLimit;
    const unfairness = Math.max(0, 0.75 - lowestEmptySlotShare(space, after));
    const rangeFault = ranges > 1 ? 4 : 0;
    const lesserFaults = unfairness * 4 + Math.min(1, aboveAim) / 2 + this.#underfillPenalty(packing);
    // Where the load is not the cost, moving too much of it may well be the cheap way.
    const costly = wasteful && problem.costIsLoad;
    const unavoidable = costly && filling && this.#cannotMoveLess(packing, level);
    return {
      after,
      level,
      penalty: rangeFault + (unavoidable ? ROUNDING_FAULT + lesserFaults : costly ? 8 : lesserFaults),
      price: (packing.moved / least) * (1 + 0.1 * unfairness + 0.02 * ranges) * (wasteful ? 1.25 : 1),
      ideal: !wasteful && rangeFault + lesserFaults === 0,
    };
  }
}

function better(outcome: Outcome, other: Outcome | undefined): Outcome {
  return other && (other.penalty - outcome.penalty || other.price - outcome.price) <= 0 ? other : outcome;
}
