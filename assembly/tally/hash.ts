export class Hash {
  /** Mixes 128 bits so that the top bits of the result depend on all of them. Saved sketches rely on its values. */
  @inline static of(bits: v128): u64 {
    const first = <u64>i64x2.extract_lane(bits, 0) * 0x9e3779b97f4a7c15;
    const both = rotl(first, 29) + <u64>i64x2.extract_lane(bits, 1);
    return (both ^ (both >> 32)) * 0xd6e8feb86659fd93;
  }
}
