import { Bytes } from '../bytes';

/** Only this much of a slot's largest key, a hash tag or a prefix is kept. */
export const KEPT_NAME_BYTES: u32 = 256;

export class Names {
  /** Orders two names of which at most `kept` bytes are at hand, as the host orders them. */
  @inline static compare(left: usize, leftLength: u32, right: usize, rightLength: u32, kept: u32): i32 {
    const order = Bytes.compare(left, right, min(min(leftLength, rightLength), kept));
    return order !== 0 ? order : leftLength - rightLength;
  }
}
