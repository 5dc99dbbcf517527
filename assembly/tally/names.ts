import { Bytes } from '../bytes';
import { Batch } from './batch';

/** Comparing key names, for breaking ties between keys of one size. */
export class Names {
  /** The first 16 bytes, or all with zeros after them. Keys of one size are common, and this settles most ties. */
  @inline static lead(name: usize, length: u32): v128 {
    return Bytes.upTo16(name, name + length);
  }

  @inline static leadOf(row: u32): v128 {
    return Names.lead(Batch.keyStart(row), <u32>(Batch.keyEnd(row) - Batch.keyStart(row)));
  }

  /** Not 0 if the first name is sure to come after the second. */
  @inline static leadsLater(lead: v128, other: v128): u32 {
    const differing = ~i8x16.bitmask(i8x16.eq(lead, other));
    return differing & -differing & i8x16.bitmask(i8x16.eq(i8x16.max_u(lead, other), lead));
  }

  /** Orders two names of which at most `kept` bytes are at hand, as the host orders them. */
  @inline static compare(left: usize, leftLength: u32, right: usize, rightLength: u32, kept: u32): i32 {
    const order = Bytes.compare(left, right, min(min(leftLength, rightLength), kept));
    return order !== 0 ? order : leftLength - rightLength;
  }
}
