import type { ByteString } from '../../model/name.ts';
import { toByteString } from '../../model/name.ts';

const GENERATION_BYTES = 4 << 20;
const ENTRY_BYTES = 64;

/**
 * Drops SCAN's repeats in bounded memory. SCAN repeats keys when the table shrinks, and then only those
 * of the buckets that merge at the cursor, which are the last that it returned.
 */
export class RecentKeys {
  #newer = new Set<ByteString>();
  #older = new Set<ByteString>();
  #bytes = 0;

  /** False if the key was seen lately. */
  admit(key: Buffer): boolean {
    const name = toByteString(key);
    if (this.#newer.has(name) || this.#older.has(name)) return false;
    if (this.#bytes > GENERATION_BYTES) [this.#older, this.#newer, this.#bytes] = [this.#newer, new Set(), 0];
    this.#newer.add(name);
    this.#bytes += key.length + ENTRY_BYTES;
    return true;
  }
}
