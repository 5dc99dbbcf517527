import { LOAD_BYTES } from '../../src/kernel/contract';

/** Keys and bytes as two doubles in a vector: one addition counts both, exactly up to 2^53. */
export class Load {
  static readonly SIZE: u32 = LOAD_BYTES;

  @inline static ofKey(bytes: u64): v128 {
    // A signed conversion is one instruction, and an unsigned one several.
    return f64x2.replace_lane(f64x2.splat(<f64>(<i64>bytes)), 0, 1);
  }

  @inline static keys(load: v128): f64 {
    return f64x2.extract_lane(load, 0);
  }
  @inline static bytes(load: v128): f64 {
    return f64x2.extract_lane(load, 1);
  }

  @inline static add(total: usize, load: v128): void {
    v128.store(total, f64x2.add(v128.load(total), load));
  }
}
