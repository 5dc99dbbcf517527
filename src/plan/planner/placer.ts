import type { Tactics } from './goals.js';
import { fillingGoal, sheddingGoal } from './goals.js';
import type { Packing } from './packing.js';
import { POOL } from './packing.js';
import type { Choice } from './picker.js';
import { highest } from './problem.js';
import { solveLevel } from './shares.js';

/** How many pooled pieces on each side of the largest a node looks at, at the least. */
const HORIZON = 24;
const HOSTS_TRIED = 6;
/** A piece below this part of what a node takes in is easy to place later. */
const SMALL_PART = 0.05;

/** Deals the pooled pieces out, largest first, so that the nodes that take them rise to one level. */
export class Placer {
  readonly #packing: Packing;
  readonly #tactics: Tactics;
  /** In slot order. */
  #pool: number[] = [];
  /** 1 for a node that has had its turn. */
  readonly #served: Uint8Array;
  /** The size of what each node took in that it could pass on for free. */
  readonly #loose: Float64Array;
  #level = 0;
  #waiting = 0;
  #turnsAtLevel = 0;

  constructor(packing: Packing, tactics: Tactics) {
    this.#packing = packing;
    this.#tactics = tactics;
    this.#served = Uint8Array.from(packing.board.problem.weights, (weight) => (weight > 0 ? 0 : 1));
    this.#loose = new Float64Array(packing.caps.length);
    packing.owner.forEach((node, piece) => node === POOL && this.#pool.push(piece));
  }

  /** May leave nodes over their caps. Gives false if some piece is too large for every node. */
  placeAll(): boolean {
    const packing = this.#packing;
    // A piece displaces only smaller ones, so one pass reaches them all.
    for (const piece of packing.board.pieces.largestFirst) {
      while (packing.owner[piece] === POOL) {
        this.#tactics.picker.work += packing.caps.length / 4;
        if (!this.#serveNext(piece) && !this.#displace(piece) && !this.#force(piece)) return false;
      }
    }
    return true;
  }

  #quota(node: number, level = this.#level): number {
    const { board, caps, load } = this.#packing;
    return this.#served[node]
      ? 0
      : Math.max(0, Math.min(caps[node], level * board.problem.weights[node]) - load[node]);
  }

  #findLevel(): void {
    const { board, caps } = this.#packing;
    const nodes = [...caps.keys()].filter((node) => this.#quota(node, Infinity) > 0);
    const pooled = this.#pool.reduce((total, piece) => total + board.pieces.load[piece], 0);
    const ceiling = Math.max(0, ...nodes.map((node) => caps[node] / board.problem.weights[node]));
    const taken = (level: number): number =>
      nodes.reduce((total, node) => total + this.#quota(node, level), 0);
    this.#level = solveLevel(taken, pooled, ceiling);
    this.#waiting = nodes.filter((node) => this.#quota(node) > 0).length;
    this.#turnsAtLevel = Math.ceil(nodes.length / 16);
  }

  /** The tightest quota that holds the piece goes first, which saves large rooms for large pieces. */
  #serveNext(piece: number): boolean {
    const packing = this.#packing;
    const { pieces } = packing.board;
    if (this.#turnsAtLevel-- === 1 || this.#level === 0) this.#findLevel();
    const load = pieces.load[piece];
    const node = highest(packing.caps.length, (each) => {
      if (!packing.fits(piece, each)) return -Infinity;
      const quota = this.#quota(each);
      return quota >= load && quota > 0 ? 1 / quota : -1 / (1 + packing.room(each));
    });
    if (node < 0) return false;

    const quota = this.#quota(node);
    const wanted = quota > 0 ? quota : packing.loadRoom(node);
    const anchor = quota > 0 && load < quota * SMALL_PART ? undefined : piece;
    const at = this.#pool.indexOf(piece);
    const horizon = HORIZON + Math.ceil((2 * this.#pool.length) / Math.max(1, this.#waiting));
    const nearby = this.#pool.slice(Math.max(0, at - horizon), at + horizon);
    const choice = this.#tactics.picker.pick(
      nearby,
      fillingGoal(packing, node, this.#tactics, wanted, anchor),
    )!;
    for (const taken of choice.pieces) {
      packing.move(taken, node);
      if (taken !== piece) this.#loose[node] += pieces.size[taken];
    }
    this.#pool.splice(
      Math.max(0, at - horizon),
      nearby.length,
      ...nearby.filter((each) => packing.owner[each] === POOL),
    );
    this.#served[node] = 1;
    return true;
  }

  /** Makes room for the piece on the node where that costs least, by pooling smaller ones. */
  #displace(piece: number): boolean {
    const packing = this.#packing;
    const { size, rank } = packing.board.pieces;
    const rooms = packing.caps.map((_, node) => packing.room(node));
    const largest = Math.max(size[piece] / 2, ...rooms);
    const promise = rooms.map((room, node) =>
      packing.couldHold(piece, node) ? room + this.#loose[node] : -Infinity,
    );
    let best: (Choice & { node: number }) | undefined;
    for (let tried = 0; tried < HOSTS_TRIED; tried++) {
      const node = highest(promise.length, (each) => promise[each]);
      if (node < 0) break;
      promise[node] = -Infinity;
      const smaller = packing
        .piecesOf(node)
        .filter((each) => rank[each] > rank[piece] && size[each] <= largest);
      if (smaller.length === 0) continue;
      const choice = this.#tactics.picker.pick(smaller, sheddingGoal(packing, node, this.#tactics, piece));
      if (choice && (!best || choice.price < best.price)) best = { ...choice, node };
    }
    this.#tactics.picker.work += promise.length / 2;
    if (!best) return false;
    this.#settle(piece, best.node);
    for (const displaced of best.pieces) {
      packing.move(displaced, POOL);
      this.#loose[best.node] = Math.max(0, this.#loose[best.node] - size[displaced]);
    }
    this.#pool = [...this.#pool, ...best.pieces].sort((a, b) => a - b);
    return true;
  }

  /** Overfills a node, for swaps to mend. At home the piece at least costs nothing. */
  #force(piece: number): boolean {
    const packing = this.#packing;
    const home = packing.board.pieces.home[piece];
    const node =
      packing.couldHold(piece, home) && this.#tactics.random() < 0.9
        ? home
        : highest(packing.caps.length, (each) =>
            packing.couldHold(piece, each) ? packing.room(each) : -Infinity,
          );
    if (node >= 0) this.#settle(piece, node);
    return node >= 0;
  }

  #settle(piece: number, node: number): void {
    this.#packing.move(piece, node);
    this.#pool.splice(this.#pool.indexOf(piece), 1);
  }
}
