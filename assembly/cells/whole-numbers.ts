// Cells of up to eight plain digits, four cells at a time.
import { Bytes, ZERO } from '../bytes';

const CONSTANTS = memory.data<u64>(
  [
    // For each of two cells, how far each of eight bytes is from its end.
    0x0001020304050607, 0x0001020304050607,
    // Where the first two lengths lie in a vector of four, and where the last two do.
    0x0000000000000000, 0x0404040404040404, 0x0808080808080808, 0x0c0c0c0c0c0c0c0c,
    // Multipliers that join digits to pairs, pairs to fours, and fours to eights.
    0x0a010a010a010a01, 0x0a010a010a010a01, 0x0001006400010064, 0x0001006400010064, 0x0001271000012710,
    0x0001271000012710,
  ],
  64,
);

/**
 * Writes 64-bit values from row `first` on, and returns the first of four rows among which one is no such number,
 * or a row past the last. A cell shorter than `leastLength` is none; an empty one is otherwise 0.
 */
export function readWholeNumbers(
  starts: usize,
  ends: usize,
  first: u32,
  rows: u32,
  leastLength: u32,
  values: usize,
): u32 {
  const fromEnd = v128.load(CONSTANTS);
  const leftLengths = v128.load(CONSTANTS, 16);
  const rightLengths = v128.load(CONSTANTS, 32);
  const toPairs = v128.load(CONSTANTS, 48);
  const toFours = v128.load(CONSTANTS, 64);
  const toEights = v128.load(CONSTANTS, 80);
  const zero = Bytes.splat(ZERO);
  const nine = Bytes.splat(9);
  const least = i32x4.splat(leastLength);
  const most = i32x4.splat(8);
  let row = first;
  for (; row < rows; row += 4) {
    const at = ends + (row << 2);
    const lengths = i32x4.sub(v128.load(at), v128.load(starts + (row << 2)));
    let left = v128.load64_lane(load<usize>(at, 4) - 8, v128.load64_zero(load<usize>(at) - 8), 1);
    let right = v128.load64_lane(load<usize>(at, 12) - 8, v128.load64_zero(load<usize>(at, 8) - 8), 1);
    left = v128.and(i8x16.sub(left, zero), i8x16.gt_s(i8x16.swizzle(lengths, leftLengths), fromEnd));
    right = v128.and(i8x16.sub(right, zero), i8x16.gt_s(i8x16.swizzle(lengths, rightLengths), fromEnd));
    const badLengths = v128.or(i32x4.gt_s(lengths, most), i32x4.gt_s(least, lengths));
    if (v128.any_true(v128.or(badLengths, i8x16.sub_sat_u(i8x16.max_u(left, right), nine)))) break;
    left = i32x4.dot_i16x8_s(i16x8.shr_u(i16x8.mul(left, toPairs), 8), toFours);
    right = i32x4.dot_i16x8_s(i16x8.shr_u(i16x8.mul(right, toPairs), 8), toFours);
    const numbers = i32x4.dot_i16x8_s(i16x8.narrow_i32x4_s(left, right), toEights);
    v128.store(values + (row << 3), i64x2.extend_low_i32x4_u(numbers));
    v128.store(values + (row << 3), i64x2.extend_high_i32x4_u(numbers), 16);
  }
  return row;
}
