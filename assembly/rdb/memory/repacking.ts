// A collection that has shrunk is saved element by element, and packed when it is loaded. This follows what
// it would take packed, for as long as it is within the servers' default limits.
import { Str } from '../wire/string';
import { Allocation } from './allocation';
import { hasShortestScores, hasZiplists } from './model';

export const MAX_PACKED_FIELDS: u64 = 512;
export const MAX_PACKED_MEMBERS: u64 = 128;
export const MAX_INTSET_MEMBERS: u64 = 512;
const MAX_PACKED_ITEM: u64 = 64;
const INTSET_HEADER_BYTES: u64 = 8;

let size: u64 = 0;
let integerWidth: u64 = 0;

export class Repacking {
  /** Whether the collection is still small enough. */
  static possible: bool = false;
  static allIntegers: bool = false;

  @inline static begin(possible: bool): void {
    Repacking.possible = possible;
    Repacking.allIntegers = possible;
    size = hasZiplists ? 11 : 7;
    integerWidth = 2;
  }

  /** Adds the string that was read last. */
  @inline static addItem(): void {
    if (!Repacking.possible) return;
    if (Str.length > MAX_PACKED_ITEM) Repacking.possible = Repacking.allIntegers = false;
    else Repacking.addString();
  }

  static addString(): void {
    if (Str.isInteger()) Repacking.addInteger(Str.integer);
    else Repacking.addText(Str.length);
  }

  static addInteger(value: i64): void {
    const bits = 65 - clz(value ^ (value >> 63));
    integerWidth = max<u64>(integerWidth, bits <= 16 ? 2 : bits <= 32 ? 4 : 8);
    if (value >= 0 && value <= (hasZiplists ? 12 : 127)) size += 2;
    else if (bits <= (hasZiplists ? 8 : 13)) size += 3;
    else size += 2 + (bits <= 32 ? (bits + 7) / 8 : 8);
  }

  static addScore(score: f64): void {
    if (score === trunc(score) && abs(score) < 1e17) Repacking.addInteger(i64(score));
    else Repacking.addText(scoreLength(score));
  }

  static packedBytes(): u64 {
    return instead(size);
  }

  static intsetBytes(members: u64): u64 {
    return instead(INTSET_HEADER_BYTES + members * integerWidth);
  }

  private static addText(length: u64): void {
    Repacking.allIntegers = false;
    size += length + (length < 64 ? 2 : 3);
  }
}

/** One allocation takes the place of all that were counted for the elements. */
function instead(packedSize: u64): u64 {
  Allocation.slack = 0;
  return Allocation.packed(packedSize);
}

/** The length of a score as text: the fewest digits that give it back, or in older servers all of 17. */
function scoreLength(score: f64): u64 {
  const sign = u64(score < 0);
  if (!isFinite(score)) return sign + 3;
  const magnitude = abs(score);
  let length = sign + 2;
  for (let power: f64 = 10; power <= magnitude && power < 1e17; power *= 10) length++;
  for (let scale: f64 = 10; magnitude * scale < 1e17 && length < 24; scale *= 10) {
    length++;
    const roundTrips = nearest(magnitude * scale) / scale === magnitude;
    if (roundTrips && (hasShortestScores || magnitude * 1024 === trunc(magnitude * 1024))) break;
  }
  return length;
}
