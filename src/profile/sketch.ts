// A small sample of an input's key names, from which to tell whether two inputs share keys.
//
// It holds the lowest hashes of the names. A name has the same hash in every input, so up to the highest hash
// that both sketches reach, they are complete lists of the same random share of all names.
import { SKETCH_BITS, SKETCH_SIZE } from '../model/limits.ts';

/** Distinct and rising. One with fewer than `SKETCH_SIZE` has all the names of its input. */
export type Sketch = Float64Array;

export interface SharedKeys {
  /** How many names are in both inputs. */
  keys: number;
  /** What part of the smaller input's names that is, from 0 to 1. */
  share: number;
  /**
   * How many of the smaller input's names could be checked. It is low if the other is hundreds of times as large,
   * and at 0 nothing is known. Inputs that share no name give 0 keys at any size.
   */
  sample: number;
  /** Whether all names were checked. */
  exact: boolean;
}

/** The sketch of all the names of both. The second may be any list of hashes. */
export function mergeSketches(a: Sketch, b: Sketch): Sketch {
  const all = new Float64Array(a.length + b.length);
  all.set(a);
  all.set(b, a.length);
  all.sort();
  let count = 0;
  for (let at = 0; at < all.length && count < SKETCH_SIZE; at++) {
    if (count === 0 || all[at] !== all[count - 1]) all[count++] = all[at];
  }
  return all.slice(0, count);
}

/** The sketch has every hash of its input below this. */
export function sketchReach(sketch: Sketch): number {
  return sketch.length < SKETCH_SIZE ? 2 ** SKETCH_BITS : sketch[SKETCH_SIZE - 1] + 1;
}

export function estimateShared(a: Sketch, b: Sketch): SharedKeys {
  const reach = Math.min(sketchReach(a), sketchReach(b));
  let shared = 0;
  for (let left = 0, right = 0; left < a.length && right < b.length;) {
    if (a[left] < b[right]) left++;
    else if (a[left] === b[right++]) shared++;
  }
  const inReach = (sketch: Sketch): number => sketch.findLastIndex((hash) => hash < reach) + 1;
  const sample = Math.min(inReach(a), inReach(b));
  const share = sample === 0 ? 0 : shared / sample;
  const names = (sketch: Sketch): number => (sketch.length * 2 ** SKETCH_BITS) / sketchReach(sketch);
  return {
    keys: Math.round(share * Math.min(names(a), names(b))),
    share,
    sample,
    exact: reach === 2 ** SKETCH_BITS,
  };
}
