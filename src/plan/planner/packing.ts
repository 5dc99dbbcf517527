import type { Board } from './board.ts';

/** The owner of a piece that has left its node and has yet to find another. */
export const POOL = -1;

/** Where the pieces are during one attempt to bring every node under its cap. */
export class Packing {
  readonly board: Board;
  readonly caps: Float64Array;
  readonly owner: Int32Array;
  readonly load: Float64Array;
  readonly memory: Float64Array;
  readonly empties: Float64Array;
  /** The cost of the pieces that are away from home. */
  moved = 0;
  /** In units of size; negative for a node that is over its cap or its memory. */
  readonly rooms: Float64Array;
  /** For each node, its pieces when last asked for and those that have come since. */
  readonly #held: number[][];
  readonly #stale: Uint8Array;

  constructor(board: Board, caps: Float64Array) {
    this.board = board;
    this.caps = caps;
    this.owner = board.pieces.home.slice();
    this.load = board.nodes.load.slice();
    this.memory = board.nodes.memory.slice();
    this.empties = board.nodes.empties.slice();
    this.rooms = caps.map((_, node) => this.#room(node));
    this.#held = Array.from(caps, () => []);
    this.#stale = new Uint8Array(caps.length);
    this.owner.forEach((node, piece) => this.#held[node].push(piece));
  }

  /** In slot order. */
  piecesOf(node: number): readonly number[] {
    if (this.#stale[node]) {
      const held = this.#held[node].filter((piece) => this.owner[piece] === node).sort((a, b) => a - b);
      this.#held[node] = held.filter((piece, at) => at === 0 || piece !== held[at - 1]);
      this.#stale[node] = 0;
    }
    return this.#held[node];
  }

  loadRoom(node: number): number {
    return this.caps[node] - this.load[node];
  }

  memoryRoom(node: number): number {
    return this.board.problem.memoryRoom[node] - this.memory[node];
  }

  #room(node: number): number {
    const { unit } = this.board;
    return Math.min(this.loadRoom(node) / unit.load, this.memoryRoom(node) / unit.memory);
  }

  fits(piece: number, node: number): boolean {
    const { pieces, problem } = this.board;
    return (
      pieces.load[piece] <= this.loadRoom(node) &&
      pieces.memory[piece] <= this.memoryRoom(node) &&
      problem.weights[node] > 0
    );
  }

  /** Whether the piece would fit if the node gave up all the others. */
  couldHold(piece: number, node: number): boolean {
    const { pieces, problem } = this.board;
    return (
      pieces.load[piece] <= this.caps[node] &&
      pieces.memory[piece] <= problem.memoryRoom[node] &&
      problem.weights[node] > 0
    );
  }

  move(piece: number, node: number): void {
    this.#count(piece, -1);
    this.owner[piece] = node;
    this.#count(piece, 1);
  }

  #count(piece: number, sign: 1 | -1): void {
    const { load, cost, memory, empties, home } = this.board.pieces;
    const node = this.owner[piece];
    if (node !== home[piece]) this.moved += sign * cost[piece];
    if (node === POOL) return;
    this.load[node] += sign * load[piece];
    this.memory[node] += sign * memory[piece];
    this.empties[node] += sign * empties[piece];
    this.rooms[node] = this.#room(node);
    this.#stale[node] = 1;
    if (sign > 0) this.#held[node].push(piece);
  }
}
