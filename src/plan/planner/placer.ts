import type { Tactics } from './goals.ts';
import { chooseToShed, fillingGoal } from './goals.ts';
import type { Packing } from './packing.ts';
import { POOL } from './packing.ts';
import type { Choice } from './picker.ts';
import { highest, sum } from './problem.ts';
import { solveLevel } from './shares.ts';

/** How many pooled pieces on each side of the largest a node looks at, at the least. */
const HORIZON = 24;
/** When quotas are used up, a node is filled to this part of its room: exactly full costs ranges. */
const LAST_FILL = 0.9;
/** In the picker's steps, plus more for many nodes: placing that takes longer is going in circles. */
const MAX_WORK = 600_000;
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
  /** The load that each node is to end with, of which the part it lacks is its quota; 0 once served. */
  readonly #shares: Float64Array;
  #turnsAtLevel = 0;

  constructor(packing: Packing, tactics: Tactics) {
    this.#packing = packing;
    this.#tactics = tactics;
    this.#served = Uint8Array.from(packing.board.problem.weights, (weight) => (weight > 0 ? 0 : 1));
    this.#shares = new Float64Array(packing.caps.length);
    this.#loose = new Float64Array(packing.caps.length);
    packing.owner.forEach((node, piece) => node === POOL && this.#pool.push(piece));
  }

  /** May leave nodes over their caps. Gives false if the pieces clearly do not fit. */
  placeAll(): boolean {
    const packing = this.#packing;
    const { picker } = this.#tactics;
    const workLimit = picker.work + MAX_WORK + 2 * packing.caps.length ** 2;
    // A piece displaces only smaller ones, so one pass reaches them all.
    for (const piece of packing.board.pieces.largestFirst) {
      while (packing.owner[piece] === POOL) {
        picker.work += packing.caps.length / 4 + this.#pool.length / 16;
        if (picker.work > workLimit || (--this.#turnsAtLevel <= 0 && !this.#setShares())) return false;
        if (!this.#serveNext(piece) && !this.#displace(piece) && !this.#force(piece)) return false;
      }
    }
    return true;
  }

  /**
   * Raises the nodes that have yet to be served, like water, until they would hold the whole pool.
   * Gives false if all the room that is left could not.
   */
  #setShares(): boolean {
    const packing = this.#packing;
    const { load, board } = packing;
    const { weights } = board.problem;
    const inPool = (figure: Float64Array): number =>
      this.#pool.reduce((total, piece) => total + figure[piece], 0);
    const pooled = inPool(board.pieces.load);
    const loadPerMemory = (pooled + 1) / (inPool(board.pieces.memory) + 1);
    const caps = packing.caps.map((cap, node) =>
      Math.min(cap, load[node] + packing.memoryRoom(node) * loadPerMemory),
    );
    const hopeful = (node: number): number => Math.min(packing.loadRoom(node), 2 * (caps[node] - load[node]));
    if (sum(caps.map((_, node) => Math.max(0, hopeful(node)))) < pooled) return false;
    const open = [...caps.keys()].filter((node) => !this.#served[node] && load[node] < caps[node]);
    const ceiling = open.reduce((most, node) => Math.max(most, caps[node] / weights[node]), 0);
    const taken = (level: number): number => {
      let total = 0;
      for (const node of open) total += Math.max(0, Math.min(caps[node], level * weights[node]) - load[node]);
      return total;
    };
    const level = solveLevel(taken, pooled, ceiling);
    this.#shares.fill(0);
    for (const node of open) this.#shares[node] = Math.min(caps[node], level * weights[node]);
    this.#turnsAtLevel = Math.max(Math.ceil(open.length / 8), caps.length >> 5);
    return true;
  }

  /** The tightest quota that holds the piece, which saves large ones for large pieces; else the most room. */
  #receiverOf(piece: number): number {
    const { rooms, caps, load, board } = this.#packing;
    const shares = this.#shares;
    const needed = board.pieces.load[piece];
    let tightest = -1;
    let roomiest = -1;
    for (let node = 0; node < rooms.length; node++) {
      if (load[node] + needed > caps[node] || !this.#packing.fits(piece, node)) continue;
      if (roomiest < 0 || rooms[node] > rooms[roomiest]) roomiest = node;
      const quota = shares[node] - load[node];
      if (quota > 0 && quota >= needed && (tightest < 0 || quota < shares[tightest] - load[tightest]))
        tightest = node;
    }
    return tightest < 0 ? roomiest : tightest;
  }

  #serveNext(piece: number): boolean {
    const packing = this.#packing;
    const { pieces } = packing.board;
    const load = pieces.load[piece];
    const node = this.#receiverOf(piece);
    if (node < 0) return false;

    const quota = this.#shares[node] - packing.load[node];
    const wanted = quota > 0 ? quota : packing.loadRoom(node) * LAST_FILL;
    const anchor = quota > 0 && load < quota * SMALL_PART ? undefined : piece;
    const [start, end] = this.#surroundings(piece, wanted);
    const nearby = this.#pool.slice(start, end);
    const choice = this.#tactics.picker.pick(
      nearby,
      fillingGoal(packing, node, this.#tactics, wanted, anchor),
    )!;
    for (const taken of choice.pieces) {
      packing.move(taken, node);
      if (taken !== piece) this.#loose[node] += pieces.size[taken];
    }
    this.#pool.splice(start, nearby.length, ...nearby.filter((each) => packing.owner[each] === POOL));
    this.#served[node] = 1;
    this.#shares[node] = 0;
    return true;
  }

  /** The part of the pool around a piece that has enough on each side to fill a node. */
  #surroundings(piece: number, wanted: number): [start: number, end: number] {
    const { load } = this.#packing.board.pieces;
    const middle = this.#pool.indexOf(piece);
    const reach = (direction: 1 | -1): number => {
      let at = middle;
      for (let seen = 0; seen < 2 * wanted || Math.abs(at - middle) < HORIZON; at += direction) {
        const next = this.#pool[at + direction];
        if (next === undefined) break;
        seen += Math.min(load[next], wanted / 4);
      }
      return at;
    };
    return [reach(-1), reach(1) + 1];
  }

  /** Makes room for the piece on the node where that costs least, by pooling smaller ones. */
  #displace(piece: number): boolean {
    const packing = this.#packing;
    const { size, rank } = packing.board.pieces;
    const { rooms } = packing;
    let roomiest = 0;
    for (let node = 0; node < rooms.length; node++) if (rooms[node] > rooms[roomiest]) roomiest = node;
    const largest = Math.max(size[piece] / 2, rooms[roomiest]);
    let best: (Choice & { node: number }) | undefined;
    for (const node of this.#likelyHosts(piece)) {
      const smaller = packing
        .piecesOf(node)
        .filter((each) => rank[each] > rank[piece] && size[each] <= largest);
      const choice = chooseToShed(packing, node, smaller, this.#tactics, piece);
      if (choice && (!best || choice.price < best.price)) best = { ...choice, node };
    }
    this.#tactics.picker.work += rooms.length / 8;
    if (!best) return false;
    this.#settle(piece, best.node);
    this.#turnsAtLevel = Math.min(this.#turnsAtLevel, Math.ceil(rooms.length / 24));
    for (const displaced of best.pieces) {
      packing.move(displaced, POOL);
      this.#loose[best.node] = Math.max(0, this.#loose[best.node] - size[displaced]);
    }
    this.#pool = this.#pool.concat(best.pieces).sort((a, b) => a - b);
    return true;
  }

  /** The few nodes with the most room, counting what they could pass on for free. */
  #likelyHosts(piece: number): number[] {
    const { rooms } = this.#packing;
    const loose = this.#loose;
    const hosts: number[] = [];
    for (let node = 0, last = -1; node < rooms.length; node++) {
      if (last >= 0 && rooms[node] + loose[node] <= rooms[last] + loose[last]) continue;
      if (!this.#packing.couldHold(piece, node)) continue;
      let at = hosts.length;
      while (at > 0 && rooms[hosts[at - 1]] + loose[hosts[at - 1]] < rooms[node] + loose[node]) at--;
      hosts.splice(at, 0, node);
      if (hosts.length > HOSTS_TRIED) last = hosts.pop()!;
    }
    return hosts;
  }

  /** Overfills a node, for swaps to mend. At home the piece at least costs nothing. */
  #force(piece: number): boolean {
    const packing = this.#packing;
    const home = packing.board.pieces.home[piece];
    const node =
      packing.couldHold(piece, home) && this.#tactics.random() < 0.9
        ? home
        : highest(packing.caps.length, (each) =>
            packing.couldHold(piece, each) ? packing.rooms[each] : -Infinity,
          );
    if (node >= 0) this.#settle(piece, node);
    return node >= 0;
  }

  #settle(piece: number, node: number): void {
    this.#packing.move(piece, node);
    this.#pool.splice(this.#pool.indexOf(piece), 1);
  }
}
