import { Bytes } from '../bytes';

export class Hash {
  @inline static ofBytes(start: usize, length: u32): u64 {
    let hash: u64 = length;
    for (let at = start; at < start + length; at += 16) {
      hash = Hash.of(v128.xor(Bytes.upTo16(at, start + length), i64x2.splat(rotl(hash, 32))));
    }
    return hash;
  }

  /** Mixes 128 bits so that the top bits of the result depend on all of them. Saved sketches rely on its values. */
  @inline static of(bits: v128): u64 {
    const first = <u64>i64x2.extract_lane(bits, 0) * 0x9e3779b97f4a7c15;
    const both = rotl(first, 29) + <u64>i64x2.extract_lane(bits, 1);
    return (both ^ (both >> 32)) * 0xd6e8feb86659fd93;
  }
}
