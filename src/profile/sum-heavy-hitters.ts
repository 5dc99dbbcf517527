// Adds up parts that each kept only their heaviest tags or prefixes. A name that a part did not keep may have
// had as much there as the part says it missed, so the error bounds add up too.
import type { HeavyHitter, HeavyHitters, Load } from './counts.ts';
import { addLoad, noLoad } from './counts.ts';
import { MAX_TOP } from '../model/limits.ts';
import { compareNames } from '../model/name.ts';

const MOST_HELD = 12288;
const KEPT_WHEN_FULL = 2048;

/** It has no nested objects, which keeps the loop over all entries fast when there are a thousand parts. */
interface Held extends Load {
  first: HeavyHitter;
  slot: number;
  missedKeys: number;
  missedBytes: number;
  marked: number;
  /** The number of the last part that had it. */
  lastPart: number;
}

export class HeavyHitterSum {
  #held = new Map<string, Held>();
  readonly #missed = noLoad();
  #parts = 0;

  /** Given the keys in each slot, a tag is known to have missed nothing where its slot was empty. */
  add(part: HeavyHitters, earlierSlots?: Float64Array, partSlots?: Float64Array): void {
    const lastPart = ++this.#parts;
    for (const entry of part.entries) {
      let held = this.#held.get(identity(entry));
      if (!held) {
        held = {
          first: entry,
          slot: entry.slot,
          keys: 0,
          bytes: 0,
          missedKeys: 0,
          missedBytes: 0,
          marked: 0,
          lastPart,
        };
        if (earlierSlots?.[entry.slot] !== 0) addMissed(held, this.#missed);
        this.#held.set(identity(entry), held);
      }
      held.keys += entry.keys;
      held.bytes += entry.bytes;
      held.marked += entry.marked ?? 0;
      held.lastPart = lastPart;
      addMissed(held, entry.missed);
    }
    if (part.missed.keys > 0) {
      for (const held of this.#held.values()) {
        if (held.lastPart !== lastPart && partSlots?.[held.slot] !== 0) addMissed(held, part.missed);
      }
    }
    addLoad(this.#missed, part.missed);
    if (this.#held.size > MOST_HELD) this.#keepHeaviest([...this.#held.values()], KEPT_WHEN_FULL);
  }

  result(): HeavyHitters {
    // Sorted first, so that the last places go to the same names in whatever order they came.
    const all = [...this.#held.values()];
    if (all.length > 2 * MAX_TOP)
      this.#keepHeaviest(
        all.sort((a, b) => compareNames(a.first, b.first)),
        MAX_TOP,
      );
    const entries = [...this.#held.values()].map(
      ({ first, keys, bytes, missedKeys, missedBytes, marked }) => ({
        ...first,
        keys,
        bytes,
        missed: { keys: missedKeys, bytes: missedBytes },
        ...(marked > 0 && { marked }),
      }),
    );
    return { entries, missed: this.#missed };
  }

  /** Keeps `count` by bytes and as many by keys; among equals, the earlier. */
  #keepHeaviest(all: Held[], count: number): void {
    const keepsByKeys = topOf(
      all.map(({ keys }) => keys),
      count,
    );
    const keepsByBytes = topOf(
      all.map(({ bytes }) => bytes),
      count,
    );
    this.#held = new Map();
    for (const held of all) {
      const [byKeys, byBytes] = [keepsByKeys(held.keys), keepsByBytes(held.bytes)];
      if (byKeys || byBytes) this.#held.set(identity(held.first), held);
      else {
        this.#missed.keys = Math.max(this.#missed.keys, held.keys + held.missedKeys);
        this.#missed.bytes = Math.max(this.#missed.bytes, held.bytes + held.missedBytes);
      }
    }
  }
}

function addMissed(held: Held, { keys, bytes }: Load): void {
  held.missedKeys += keys;
  held.missedBytes += bytes;
}

/** Makes a test that passes the `count` largest values, except 0. It counts ties, so call it once for each value. */
function topOf(values: number[], count: number): (value: number) => boolean {
  const top = new Float64Array(values).sort().subarray(-count);
  const [bar] = top;
  let ties = bar === 0 ? 0 : top.lastIndexOf(bar) + 1;
  return (value) => value > bar || (value === bar && ties-- > 0);
}

/** A name that was cut is told from others that begin alike by its length and slot. */
function identity({ name, nameLength, slot }: HeavyHitter): string {
  return nameLength === name.length ? name : `${name}:${nameLength}:${slot}`;
}
