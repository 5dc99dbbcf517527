/** More than any batch, and than the sample of `--quick`. */
const GENERATION_KEYS = 1 << 15;
const CELL_MASK = 2 * GENERATION_KEYS - 1;

/**
 * Drops SCAN's repeats in bounded memory. SCAN repeats keys when the table shrinks, and then only those
 * of the buckets that merge at the cursor, which are the last that it returned.
 *
 * A key is remembered by two hashes of 32 bits, in one of two tables that take turns at being emptied.
 */
export class RecentKeys {
  #newer = new Int32Array(4 * GENERATION_KEYS);
  #older = new Int32Array(4 * GENERATION_KEYS);
  #count = 0;

  /** False if the key was seen lately. */
  admit(bytes: Uint8Array, start = 0, end = bytes.length): boolean {
    let first = 0x811c9dc5 | 0;
    let second = end - start;
    for (let at = start; at < end; at++) {
      first = Math.imul(first ^ bytes[at], 0x01000193);
      second = Math.imul((second ^ (second >>> 15)) + bytes[at], 0x85ebca6b);
    }
    // Zero marks an empty cell.
    first ||= 1;
    if (this.#older[find(this.#older, first, second)] !== 0) return false;
    const cell = find(this.#newer, first, second);
    if (this.#newer[cell] !== 0) return false;
    this.#newer[cell] = first;
    this.#newer[cell + 1] = second;
    if (++this.#count % GENERATION_KEYS === 0)
      [this.#older, this.#newer] = [this.#newer, this.#older.fill(0)];
    return true;
  }
}

/** Where the hashes are in the table, or else where they belong. */
function find(table: Int32Array, first: number, second: number): number {
  for (let cell = (first ^ (second >>> 16)) & CELL_MASK; ; cell = (cell + 1) & CELL_MASK) {
    const held = table[2 * cell];
    if (held === 0 || (held === first && table[2 * cell + 1] === second)) return 2 * cell;
  }
}
