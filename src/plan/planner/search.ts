// Looks for the lowest level that can be reached, and for the cheapest way there.
import { seededRandom } from '../../model/random.ts';
import { orderSteps } from '../steps.ts';
import { attempt, chooseTactics, topUp } from './attempt.ts';
import type { Board } from './board.ts';
import { movedBound } from './bounds.ts';
import { dealEmptySlots, leastEmptiesPart } from './empty-slots.ts';
import { exhaust, FEW_PIECES } from './exhaust.ts';
import type { Tactics } from './goals.ts';
import type { Packing } from './packing.ts';
import { Picker } from './picker.ts';
import type { Owners } from './problem.ts';
import { countRanges, movedTotal, sum } from './problem.ts';
import { capsAt, excessOver, levelOf, solveLevel } from './shares.ts';

/** Limits on the attempts at one question, in number and in the picker's steps. */
interface Effort {
  attempts: number;
  work: number;
}
const THOROUGH: Effort = { attempts: 60, work: 1_200_000 };
const QUICK: Effort = { attempts: 16, work: 150_000 };

/** How far a plan may exceed the least load that has to move. */
const MOVED_SLACK = 1.018;
/** Nodes that receive should end within this many tolerances of their share. */
const SHORTFALL = 5;
/** Moving more than divisible slots would need is worse than any level above the aim, but not than a starved node. */
const ROUNDING_FAULT = 0.6;

export interface Outcome {
  after: Owners;
  level: number;
  /** Promises missed, weighted by their order of importance. */
  faults: number;
  /** The cost moved over the least for this level, plus a little for ranges and for an unfair spread of empty slots. */
  price: number;
  flawless: boolean;
}

export class Search {
  /** Whether the budget turned down a better result. */
  overBudget = false;
  readonly #board: Board;
  readonly #random = seededRandom(1);
  readonly #picker: Picker;
  /** Nodes that should own slots and have none. */
  readonly #newcomers: number[];

  constructor(board: Board) {
    this.#board = board;
    this.#picker = new Picker(board.pieces, this.#random);
    const { weights } = board.problem;
    this.#newcomers = [...weights.keys()].filter(
      (node) => weights[node] > 0 && board.nodes.slots[node] === 0,
    );
  }

  /** Whether the present owners cannot stay: a node is over its memory, or has to give up slots. */
  get forced(): boolean {
    const { problem, nodes, owners } = this.#board;
    return (
      nodes.memory.some((used, node) => used > problem.memoryRoom[node]) ||
      owners.some((node, slot) => problem.weights[node] === 0 && !problem.pinned[slot])
    );
  }

  /** Gives undefined if nothing was found that is clearly better than the present owners. */
  improve(): Outcome | undefined {
    const { problem, shares, nodes } = this.#board;
    const present = levelOf(problem, shares, nodes.load);
    const unsettled = this.forced || this.#newcomers.length > 0;
    if (present <= shares.target && !unsettled) return undefined;
    const balanced = this.#best(this.#balancedLevels(), THOROUGH);
    if (balanced) return balanced;

    const step = 1 + Math.max(1e-4, problem.tolerance / (this.overBudget ? 50 : 2));
    const unbounded = sum(problem.load) / Math.min(...problem.weights.filter((weight) => weight > 0));
    const ceiling = this.forced ? unbounded : unsettled ? present : present / step;
    if (ceiling <= shares.target && !this.forced) return undefined;
    const found = this.#best([ceiling], this.forced ? THOROUGH : QUICK, true);
    return found && this.#descend(found, step);
  }

  /** Whether the slots fit in memory at all. */
  fits(): boolean {
    return this.#best([Number.MAX_SAFE_INTEGER], QUICK, true) !== undefined;
  }

  /** Bisects, in steps that are finest near the target, where the answer usually lies. */
  #descend(found: Outcome, step: number): Outcome {
    const { target } = this.#board.shares;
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
    const { problem, shares, nodes } = this.#board;
    const shortfall = excessOver(nodes.load, capsAt(problem, shares, this.#lightestLevel));
    const kept = (level: number): number => -excessOver(capsAt(problem, shares, level), nodes.load);
    const aim = Math.max(shares.even, solveLevel(kept, -shortfall, shares.target));
    return [0, 1, 0.25, 0.5].map((part) => Math.min(shares.target, aim + part * (shares.target - aim)));
  }

  get #lightestLevel(): number {
    return this.#board.shares.even * Math.max(0.5, 1 - SHORTFALL * this.#board.problem.tolerance);
  }

  /** Tries the levels in turn, the preferred one first, until a result has no fault. */
  #best(levels: number[], effort: Effort, anyWillDo = false): Outcome | undefined {
    const board = this.#board;
    const workLimit = this.#picker.work + effort.work;
    const settled = new Set<number>();
    let best: Outcome | undefined;
    for (let tried = 0; tried < effort.attempts; tried++) {
      const highestTried = tried > levels.indexOf(Math.max(...levels));
      if (highestTried && this.#picker.work > workLimit) break;
      const level = levels[tried % levels.length];
      if (settled.has(level)) continue;
      const first = levels.indexOf(level) === tried;
      const caps = capsAt(board.problem, board.shares, level);
      const tactics = chooseTactics(board, caps, this.#picker, this.#random, first);
      const exact = first && board.pieces.slot.length <= FEW_PIECES ? exhaust(board, caps) : undefined;
      const packing = exact?.packing ?? (exact?.complete ? undefined : attempt(board, caps, tactics));
      const aboveAim = level > levels[0] ? (level / levels[0] - 1) / board.problem.tolerance : 0;
      const filling = level === levels[0] && level < board.shares.target && this.#newcomers.length > 0;
      const outcome = packing && this.#judge(packing, tactics, aboveAim, filling);
      if (exact?.complete && (outcome || !packing)) settled.add(level);
      if (outcome) best = better(outcome, best);
      if (best && (anyWillDo || best.flawless)) break;
    }
    return best;
  }

  /** What exceeds the caps, plus what has to make way for the oversized slots that move. */
  #leastToMove(level: number): number {
    const { problem, shares, nodes, owners } = this.#board;
    const caps = capsAt(problem, shares, level);
    for (const [slot, host] of shares.hosts) if (owners[slot] !== host) caps[host] -= problem.load[slot];
    return excessOver(caps, nodes.load);
  }

  /** Grows as the lightest new node falls clearly short of what it should receive. */
  #starvation({ load }: Packing): number {
    const { weights } = this.#board.problem;
    const lacks = this.#newcomers.map(
      (node) => 0.95 - load[node] / (this.#lightestLevel * weights[node]) || 0,
    );
    return Math.min(2, 8 * Math.max(0, ...lacks));
  }

  /** Whether whole slots leave no cheaper way to this level, as when each of many nodes gives up one or two. */
  #cannotMoveLess({ moved }: Packing, level: number): boolean {
    const { problem, shares, owners } = this.#board;
    this.#picker.work += 50_000;
    return moved <= MOVED_SLACK * movedBound(problem, owners, capsAt(problem, shares, level), new Set());
  }

  /** `filling`: the level was set below the target for the sake of new nodes. */
  #judge(packing: Packing, tactics: Tactics, aboveAim: number, filling: boolean): Outcome | undefined {
    const board = this.#board;
    const { problem, shares, owners } = board;
    if (packing.moved > problem.budget) {
      this.overBudget = true;
      return undefined;
    }
    const starved = this.#newcomers.filter(
      (node) => packing.load[node] < (shares.even * problem.weights[node]) / 2,
    );
    if (starved.length > 0) topUp(packing, starved, this.#lightestLevel, tactics);
    const after = dealEmptySlots(board, packing.owner);
    this.#picker.work += 20_000;
    if (problem.memoryRoom.some(Number.isFinite) && !orderSteps(owners, after, problem)) return undefined;

    const level = levelOf(problem, shares, packing.load);
    const least = Math.max(1, this.#leastToMove(level));
    const wasteful = movedTotal(problem.load, owners, after) > least * MOVED_SLACK;
    const ranges = countRanges(owners, after) / board.rangeLimit;
    const unfairness = Math.max(0, 0.75 - leastEmptiesPart(board, after));
    const rangeFault = ranges > 1 ? 4 : 0;
    const lesserFaults = unfairness * 4 + Math.min(1, aboveAim) / 2 + this.#starvation(packing);
    // Where the load is not the cost, moving too much of it may well be the cheap way.
    const costly = wasteful && problem.cost === problem.load;
    const excused = costly && filling && this.#cannotMoveLess(packing, level);
    return {
      after,
      level,
      faults: rangeFault + (excused ? ROUNDING_FAULT + lesserFaults : costly ? 8 : lesserFaults),
      price: (packing.moved / least) * (1 + 0.1 * unfairness + 0.02 * ranges) * (wasteful ? 1.25 : 1),
      flawless: !wasteful && rangeFault + lesserFaults === 0,
    };
  }
}

function better(outcome: Outcome, other: Outcome | undefined): Outcome {
  return other && (other.faults - outcome.faults || other.price - outcome.price) <= 0 ? other : outcome;
}
