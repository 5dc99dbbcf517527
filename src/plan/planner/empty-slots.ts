// Spreads the empty slots over the nodes by weight. They cost nothing to move, and decide where future keys land.
import { SLOT_COUNT } from '../../model/slots.ts';
import type { Owners } from './problem.ts';
import { countRanges, highest, sumByNode } from './problem.ts';
import type { SearchSpace } from './search-space.ts';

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

/** The owner of every slot, given those of the items. */
export function assignEmptySlots(space: SearchSpace, itemOwners: Int32Array): Owners {
  const after = space.itemOfSlot.map((item, slot) => (item < 0 ? space.owners[slot] : itemOwners[item]));
  const balancer = new EmptySlotBalancer(space, after);
  balancer.clearLeavingNodes();
  balancer.shiftBorders();
  balancer.fillShortNodes();
  return after;
}

/**
 * The lowest ratio of a node's empty slots to its fair number. Adding 4 to both keeps tiny counts from
 * mattering.
 */
export function lowestEmptySlotShare({ problem, nodes, shares }: SearchSpace, after: Owners): number {
  return sumByNode(problem.empty, after, problem.weights.length).reduce(
    (least, count, node) =>
      shares.excluded[node] ? least : Math.min(least, (count + 4) / (nodes.fairEmptySlots[node] + 4)),
    1,
  );
}

class EmptySlotBalancer {
  readonly #space: SearchSpace;
  readonly #after: Owners;
  readonly #fair: Float64Array;
  readonly #held: Float64Array;

  constructor(space: SearchSpace, after: Owners) {
    this.#space = space;
    this.#after = after;
    this.#fair = space.nodes.fairEmptySlots;
    this.#held = sumByNode(space.problem.empty, after, this.#fair.length);
  }

  clearLeavingNodes(): void {
    const { weights } = this.#space.problem;
    for (const { start, end } of this.#gaps()) {
      if (weights[this.#after[start]] > 0) continue;
      const node = highest(weights.length, (each) => (weights[each] > 0 ? this.#lack(each) : -Infinity));
      this.#give(start, end, node);
    }
  }

  /** Moves the ends of existing ranges through the gaps that they touch, which adds no range. */
  shiftBorders(): void {
    const { owners, problem } = this.#space;
    const fair = this.#fair;
    for (const gap of this.#gaps()) {
      const holder = this.#after[gap.start];
      for (const neighbour of [gap.start - 1, gap.end]) {
        const node = this.#after[neighbour];
        if (owners[neighbour] !== owners[gap.start] || node === holder || problem.weights[node] === 0)
          continue;
        const toEven =
          (this.#held[holder] * fair[node] - this.#held[node] * fair[holder]) / (fair[node] + fair[holder]);
        const count = Math.min(Math.floor(toEven), gap.end - gap.start);
        if (count <= 0) continue;
        if (neighbour < gap.start) this.#give(gap.start, (gap.start += count), node);
        else this.#give(gap.end - count, gap.end, node);
      }
    }
  }

  /** Gives the longest gaps to the nodes with far too few empty slots, while the limit on ranges allows. */
  fillShortNodes(): void {
    const { owners, rangeLimit } = this.#space;
    const [after, fair, held] = [this.#after, this.#fair, this.#held];
    const slots = sumByNode(new Uint8Array(SLOT_COUNT).fill(1), after, fair.length);
    const shortNodes = [...fair.keys()].filter(
      (node) => held[node] < fair[node] * TOO_FEW && (this.#lack(node) >= NOTICEABLE || slots[node] === 0),
    );
    const need = (at: number): number => {
      const part = held[shortNodes[at]] / fair[shortNodes[at]];
      return part < ENOUGH ? -part : -Infinity;
    };
    let ranges = countRanges(owners, after);
    let node = shortNodes[highest(shortNodes.length, need)];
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
        node = shortNodes[highest(shortNodes.length, need)];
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
    const { owners, problem } = this.#space;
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
