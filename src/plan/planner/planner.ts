// The planner chooses a new owner for every slot. In order of importance, it keeps each node within
// its memory, evens out the load, moves as little as it can, and moves that in few slot ranges.
//
// This is bin packing, so it searches. A *level* is a load for each unit of a node's weight, and it
// gives each node a *cap*: the most load that the node may end with.
//
// 1. levels.ts works out the target level, which is an even share plus the tolerance. A node that must
//    exceed it, because of pinned slots or one huge slot, is left out of that share.
// 2. attempt.ts makes one attempt to bring every node under its cap. Nodes above their caps put slots
//    in a pool, placer.ts hands the pool to nodes with room, and swaps remove any overflow that is left.
//    Both ends choose slots with picker.ts, which prefers neighbouring ones; goals.ts tells it what for.
// 3. empty-slots.ts spreads the slots that hold nothing, so that future keys spread too.
// 4. `Search`, below, repeats steps 2 and 3 with varied settings and keeps the result that scores best.
//    If no attempt reaches the target, it bisects for the lowest level that one does reach.
//
// The same input always gives the same plan: random numbers are seeded, and the search is limited by
// a count of its steps (`Picker.work`), never by the clock.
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

interface Solution {
  /** Undefined if the present owners cannot stay and nothing else was found. */
  after: Owners | undefined;
  overBudget: boolean;
}

/**
 * Searches again from each result until nothing improves. So planning on the result of a plan finds
 * nothing to move, even where the target is out of reach.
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
    const itemOwners = space.items.slot.map((slot) => further[slot]);
    const joined = assignEmptySlots(space, itemOwners);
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
  const renumberedOwners = owners.map((node) => places[node]);
  const search = new Search(createSearchSpace(renumbered, renumberedOwners));
  const after = search.improve()?.after.map((place) => nodes[place]);
  return { after, overBudget: search.overBudget, mustMove: search.mustMove };
}

/** When to stop making attempts at one set of levels. `work` is in the picker's steps. */
interface SearchLimits {
  attempts: number;
  work: number;
}
const THOROUGH: SearchLimits = { attempts: 60, work: 1_200_000 };
const QUICK: SearchLimits = { attempts: 16, work: 150_000 };

/** What scoring a result, and bounding the cost of a level, add to the picker's steps. */
const WORK = { scoring: 20_000, bounding: 50_000 };

/** A result is wasteful if it moves more than this multiple of the least load that has to move. */
const MOVED_SLACK = 1.018;
/** Nodes that receive should end within this many tolerances of their share. */
const SHORTFALL = 5;
/** A new node is underfilled below this part of the lightest level that it should reach. */
const FILLED = 0.95;
/** Every node should own at least this part of its fair number of empty slots. */
const FAIR_EMPTY_SLOTS = 0.75;

/** The result with the lowest penalty wins, so these rank what can be wrong with one. */
const PENALTY = {
  wasteful: 8,
  /** Wasteful only because slots cannot be split. */
  unavoidableWaste: 0.6,
  tooManyRanges: 4,
  /** Times the part by which a node falls short of `FAIR_EMPTY_SLOTS`. */
  unevenEmptySlots: 4,
  /** Times the part by which a new node falls short of `FILLED`, up to `maxUnderfilled`. */
  underfilled: 8,
  maxUnderfilled: 2,
  /** For a level that is a whole tolerance above the preferred one. */
  aboveAim: 0.5,
};
/** Among equal penalties the lowest cost wins, after raising it by these fractions. */
const SURCHARGE = { wasteful: 0.25, unevenEmptySlots: 0.1, ranges: 0.02 };

interface Outcome {
  after: Owners;
  level: number;
  penalty: number;
  /** The cost moved, as a multiple of the least for this level, with surcharges. */
  price: number;
  /** Nothing is wrong with it, so the search can stop. */
  ideal: boolean;
}

class Search {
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

  /**
   * Levels to try, the preferred one first. That one frees enough load to fill every receiving node.
   * The second is the target, which moves least, and the others lie between the two.
   */
  #balancedLevels(): number[] {
    const { problem, shares, nodes } = this.#space;
    // What the nodes lack, in total, to reach the lightest level that is acceptable.
    const shortfall = excessOver(nodes.load, capsAt(problem, shares, this.#lightestLevel));
    const kept = (level: number): number => -excessOver(capsAt(problem, shares, level), nodes.load);
    const aim = Math.max(shares.even, solveLevel(kept, -shortfall, shares.target));
    return [0, 1, 0.25, 0.5].map((part) => Math.min(shares.target, aim + part * (shares.target - aim)));
  }

  get #lightestLevel(): number {
    return this.#space.shares.even * Math.max(0.5, 1 - SHORTFALL * this.#space.problem.tolerance);
  }

  /** Tries the levels in turn, the preferred one first, until a result is ideal or the limits are reached. */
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
      (node) => FILLED - load[node] / (this.#lightestLevel * weights[node]) || 0,
    );
    return Math.min(PENALTY.maxUnderfilled, PENALTY.underfilled * Math.max(0, ...lacks));
  }

  /**
   * Whether whole slots leave no cheaper way to this level, as when each of many nodes gives up one or
   * two.
   */
  #cannotMoveLess({ moved }: Packing, level: number): boolean {
    const { problem, shares, owners } = this.#space;
    this.#picker.work += WORK.bounding;
    return moved <= MOVED_SLACK * movedBound(problem, owners, capsAt(problem, shares, level), new Set());
  }

  /**
   * Completes a packing and scores it, or gives undefined if it breaks the budget or a memory limit.
   * `aboveAim` is how many tolerances its level lies above the preferred one. `filling` says that the
   * level was set below the target in order to fill new nodes.
   */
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
    this.#picker.work += WORK.scoring;
    if (problem.memoryRoom.some(Number.isFinite) && !orderSteps(owners, after, problem)) return undefined;

    const level = levelOf(problem, shares, packing.load);
    const least = Math.max(1, this.#leastToMove(level));
    const wasteful = movedTotal(problem.load, owners, after) > least * MOVED_SLACK;
    const ranges = countRanges(owners, after) / space.rangeLimit;
    const unevenness = Math.max(0, FAIR_EMPTY_SLOTS - lowestEmptySlotShare(space, after));
    const rangePenalty = ranges > 1 ? PENALTY.tooManyRanges : 0;
    let balancePenalty =
      unevenness * PENALTY.unevenEmptySlots +
      Math.min(1, aboveAim) * PENALTY.aboveAim +
      this.#underfillPenalty(packing);
    // Where the load is not the cost, moving more load than needed may well be the cheap way.
    if (wasteful && problem.costIsLoad) {
      const unavoidable = filling && this.#cannotMoveLess(packing, level);
      balancePenalty = unavoidable ? PENALTY.unavoidableWaste + balancePenalty : PENALTY.wasteful;
    }
    const penalty = rangePenalty + balancePenalty;
    const price =
      (packing.moved / least) *
      (1 + SURCHARGE.unevenEmptySlots * unevenness + SURCHARGE.ranges * ranges) *
      (wasteful ? 1 + SURCHARGE.wasteful : 1);
    return { after, level, penalty, price, ideal: !wasteful && penalty === 0 };
  }
}

function better(outcome: Outcome, other: Outcome | undefined): Outcome {
  return other && (other.penalty - outcome.penalty || other.price - outcome.price) <= 0 ? other : outcome;
}
