// Loads by a small id, such as a kind of key, a slot or a primary.
import { Packer, Unpacker } from './packing.ts';

/** Packed: the number of cells, and for each the step up from the id before, its keys and its bytes. */
export type Cells = Uint8Array;

export const CELL_LENGTH = 3;

/** In the order of the ids. */
export function forEachCell(cells: Cells, visit: (id: number, keys: number, bytes: number) => void): void {
  const from = new Unpacker(cells);
  for (let left = from.number(), id = 0; left > 0; left--)
    visit((id += from.number()), from.number(), from.number());
}

/** Passes over the cells, and returns a view of them. */
export function viewCells(from: Unpacker): Cells {
  const start = from.at;
  for (let left = CELL_LENGTH * from.number(); left > 0; left--) from.number();
  return from.bytes.subarray(start, from.at);
}

export function copyCells(from: Unpacker, to: Packer): void {
  const count = from.number();
  to.number(count);
  for (let left = CELL_LENGTH * count; left > 0; left--) to.number(from.number());
}

const scratch = new Packer();

/** From the steps, keys and bytes as one flat list. */
export function toCells(numbers: number[]): Cells {
  scratch.number(numbers.length / CELL_LENGTH);
  for (const number of numbers) scratch.number(number);
  return scratch.take();
}

/** The reverse of `toCells`. */
export function listCells(cells: Cells): number[] {
  const from = new Unpacker(cells);
  const numbers: number[] = [];
  for (let left = CELL_LENGTH * from.number(); left > 0; left--) numbers.push(from.number());
  return numbers;
}

/** Makes cells from loads in any order. It is empty again once they are taken. */
export class CellSum {
  count = 0;
  readonly #loads: Float64Array;
  /** A bit for each id that has a load, and one for each word of those that has a bit. This spares a sort. */
  readonly #used: Int32Array;
  readonly #usedWords: Int32Array;

  constructor(idCount: number) {
    this.#loads = new Float64Array(2 * idCount);
    this.#used = new Int32Array(Math.ceil(idCount / 32));
    this.#usedWords = new Int32Array(Math.ceil(idCount / 1024));
  }

  add(id: number, keys: number, bytes: number): void {
    this.count += ~(this.#used[id >> 5] >> id) & 1;
    this.#used[id >> 5] |= 1 << id;
    this.#usedWords[id >> 10] |= 1 << (id >> 5);
    this.#loads[2 * id] += keys;
    this.#loads[2 * id + 1] += bytes;
  }

  addFrom(from: Unpacker): void {
    for (let left = from.number(), id = 0; left > 0; left--)
      this.add((id += from.number()), from.number(), from.number());
  }

  take(): Cells {
    this.moveTo(scratch);
    return scratch.take();
  }

  moveTo(to: Packer): void {
    const [loads, used, usedWords] = [this.#loads, this.#used, this.#usedWords];
    to.number(this.count);
    for (let group = 0, previous = 0; this.count > 0; usedWords[group++] = 0) {
      for (let words = usedWords[group]; words !== 0; words &= words - 1) {
        const word = 32 * group + lowestBit(words);
        for (; used[word] !== 0; used[word] &= used[word] - 1, this.count--) {
          const id = 32 * word + lowestBit(used[word]);
          to.number(id - previous);
          to.number(loads[2 * id]);
          to.number(loads[2 * id + 1]);
          loads[2 * id] = loads[2 * id + 1] = 0;
          previous = id;
        }
      }
    }
  }
}

function lowestBit(bits: number): number {
  return 31 - Math.clz32(bits & -bits);
}
