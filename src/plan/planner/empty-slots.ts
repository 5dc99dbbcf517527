// Empty slots cost nothing to move, and decide where future keys land.
import { SLOT_COUNT } from '../../model/slots.ts';
import type { Board } from './board.ts';
import type { Owners } from './problem.ts';
import { countRanges, highest, sumByNode } from './problem.ts';

/** A node below this part of its fair number is worth extra ranges, until it has `ENOUGH`. */
const TOO_FEW = 0.8;
const ENOUGH = 0.97;
/** A lack of fewer slots than this is not worth a move. */
const NOTICEABLE = 8;
/** A range has to bring a node at least this part of its fair number. */
const WORTH_A_RANGE = 0.01;

/** Neighbouring empty slots with one owner before and one after; the end is excluded. */
interface Gap {
  start: number;
  end: number;
}

/** The owner of every slot, given those of the pieces. */
export function dealEmptySlots(board: Board, pieceOwners: Int32Array): Owners {
  const after = board.leaders.map((piece, slot) => (piece < 0 ? board.owners[slot] : pieceOwners[piece]));
  const dealer = new Dealer(board, after);
  dealer.clearLeavingNodes();
  dealer.shiftBorders();
  dealer.serveTheNeedy();
  return after;
}

/** The least part of its fair number of empty slots that any node has. */
export function leastEmptiesPart({ problem, nodes, shares }: Board, after: Owners): number {
  return sumByNode(problem.empty, after, problem.weights.length).reduce(
    (least, count, node) =>
      shares.apart[node] ? least : Math.min(least, (count + 4) / (nodes.fairEmpties[node] + 4)),
    1,
  );
}

class Dealer {
  readonly #board: Board;
  readonly #after: Owners;
  readonly #fair: Float64Array;
  readonly #held: Float64Array;

  constructor(board: Board, after: Owners) {
    this.#board = board;
    this.#after = after;
    this.#fair = board.nodes.fairEmpties;
    this.#held = sumByNode(board.problem.empty, after, this.#fair.length);
  }

  clearLeavingNodes(): void {
    const { weights } = this.#board.problem;
    for (const { start, end } of this.#gaps()) {
      if (weights[this.#after[start]] > 0) continue;
      const node = highest(weights.length, (each) => (weights[each] > 0 ? this.#lack(each) : -Infinity));
      this.#give(start, end, node);
    }
  }

  /** Moves the ends of existing ranges through the gaps that they touch, which adds no range. */
  shiftBorders(): void {
    const { owners, problem } = this.#board;
    const fair = this.#fair;
    for (const gap of this.#gaps()) {
      const holder = this.#after[gap.start];
      for (const neighbour of [gap.start - 1, gap.end]) {
        const node = this.#after[neighbour];
        if (owners[neighbour] !== owners[gap.start] || node === holder || problem.weights[node] === 0)
          continue;
        const evening =
          (this.#held[holder] * fair[node] - this.#held[node] * fair[holder]) / (fair[node] + fair[holder]);
        const count = Math.min(Math.floor(evening), gap.end - gap.start);
        if (count <= 0) continue;
        if (neighbour < gap.start) this.#give(gap.start, (gap.start += count), node);
        else this.#give(gap.end - count, gap.end, node);
      }
    }
  }

  /** Spends the ranges that are left on the longest gaps. */
  serveTheNeedy(): void {
    const { owners, rangeLimit } = this.#board;
    const [after, fair, held] = [this.#after, this.#fair, this.#held];
    const slots = sumByNode(new Uint8Array(SLOT_COUNT).fill(1), after, fair.length);
    const needy = [...fair.keys()].filter(
      (node) => held[node] < fair[node] * TOO_FEW && (this.#lack(node) >= NOTICEABLE || slots[node] === 0),
    );
    const need = (at: number): number => {
      const part = held[needy[at]] / fair[needy[at]];
      return part < ENOUGH ? -part : -Infinity;
    };
    let ranges = countRanges(owners, after);
    let node = needy[highest(needy.length, need)];
    for (const gap of this.#gaps().sort((a, b) => b.end - b.start - (a.end - a.start))) {
      const holder = after[gap.start];
      while (node !== undefined && gap.start < gap.end) {
        const spare = Math.min(Math.floor(-this.#lack(holder)), slots[holder] - 1);
        const count = Math.min(gap.end - gap.start, Math.ceil(this.#lack(node)), spare);
        const urgent = slots[node] === 0;
        if (count < Math.max(1, urgent ? 0 : fair[node] * WORTH_A_RANGE)) break;
        const [start, end] = [gap.start, gap.start + count];
        const others = ranges - countRanges(owners, after, start, end);
        this.#give(start, end, node);
        const total = others + countRanges(owners, after, start, end);
        if (total > Math.max(ranges, rangeLimit) && !urgent) {
          this.#give(start, end, holder);
          break;
        }
        ranges = total;
        slots[node] += count;
        slots[holder] -= count;
        gap.start = end;
        node = needy[highest(needy.length, need)];
      }
    }
  }

  #lack(node: number): number {
    return this.#fair[node] - this.#held[node];
  }

  #give(start: number, end: number, node: number): void {
    this.#held[this.#after[start]] -= end - start;
    this.#held[node] += end - start;
    this.#after.fill(node, start, end);
  }

  #gaps(): Gap[] {
    const { owners, problem } = this.#board;
    const gaps: Gap[] = [];
    for (let slot = 0; slot < SLOT_COUNT; slot++) {
      if (!problem.empty[slot] || problem.pinned[slot]) continue;
      const last = gaps.at(-1);
      if (
        last?.end === slot &&
        owners[slot] === owners[slot - 1] &&
        this.#after[slot] === this.#after[slot - 1]
      )
        last.end++;
      else gaps.push({ start: slot, end: slot + 1 });
    }
    return gaps;
  }
}
