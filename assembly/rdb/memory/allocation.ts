import { roundsPackedValues, roundsSmallParts, stringHeaderFitsAllocation } from './model';

/** Shorter strings, but for the empty one, have a header of one byte, with no room to note their allocation. */
const SHORT_STRING: u64 = 32;

export class Allocation {
  /** For the current key, the bytes that are allocated less those that the server reports. */
  static slack: i64 = 0;

  /** jemalloc's size classes: multiples of 8 up to 64, then four to each doubling. */
  @inline static sizeClass(size: u64): u64 {
    const last = size - 1;
    return (last | (u64.MAX_VALUE >> (clz(last | 32) + 3))) + 1;
  }

  /** What the server reports for an allocation: its size class, or the size that was asked for. */
  @inline static reported(size: u64, rounded: bool): u64 {
    const allocated = Allocation.sizeClass(size);
    const bytes = select(allocated, size, rounded);
    Allocation.slack += allocated - bytes;
    return bytes;
  }

  /** A listpack, ziplist or intset. */
  @inline static packed(size: u64): u64 {
    return Allocation.reported(size, roundsPackedValues);
  }

  /** A string's length with its header and terminator. */
  @inline static stringSize(length: u64): u64 {
    if (length < 253) return length + select<u64>(2, 4, length - 1 < SHORT_STRING - 1);
    if (length < 256 && !stringHeaderFitsAllocation) return length + 4;
    const widestFrom: u64 = stringHeaderFitsAllocation ? 65_531 : 65_536;
    return length + (length < widestFrom ? 6 : 10);
  }

  /** A string in an allocation of its own. */
  @inline static string(length: u64): u64 {
    const rounded = roundsSmallParts || length - 1 >= SHORT_STRING - 1;
    return Allocation.reported(Allocation.stringSize(length), rounded);
  }
}
