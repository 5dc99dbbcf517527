// CRC16/XMODEM without tables.
//
// Squaring the polynomial P = x^16 + x^12 + x^5 + 1 only doubles its exponents, so P^2, P^4 and P^8 are
// multiples of P with four terms each. Reducing by one of them is a few shifts and XORs, and leaves the CRC
// as it was. P^8 folds a key of any length into a 128-bit residue; P^4, P^2 and P then halve that three
// times, for eight keys at once.

export const BLOCK: u32 = 32;
export const LONG: u32 = 97;

// A vector loaded from KEEP_LAST + n keeps the last n bytes of a block. The CRC starts from 0, so the zeros
// that this leaves in front of a key change nothing.
const KEEP_LAST = memory.data<i64>([0, 0, 0, 0, -1, -1, -1, -1], 64);

export class Crc16 {
  /** The first half of the block that ends at `end`, with all but its last `length` bytes cleared. */
  @inline static firstHalf(end: usize, length: u32): v128 {
    return v128.and(v128.load(end - BLOCK), v128.load(length, KEEP_LAST));
  }

  @inline static secondHalf(end: usize, length: u32): v128 {
    return v128.and(v128.load(end - BLOCK, 16), v128.load(length, KEEP_LAST + 16));
  }

  /** The residue of `earlier` followed by the 16 bytes of `next`, by P^8, whose exponents are whole bytes. */
  @inline static append(earlier: v128, next: v128): v128 {
    const zero = i64x2.splat(0);
    let quotient = v128.xor(
      earlier,
      i8x16.shuffle(zero, earlier, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27),
    );
    quotient = v128.xor(
      quotient,
      i8x16.shuffle(zero, quotient, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23),
    );
    quotient = v128.xor(
      quotient,
      i8x16.shuffle(zero, earlier, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20),
    );
    const by12 = i8x16.shuffle(
      quotient,
      zero,
      12,
      13,
      14,
      15,
      16,
      17,
      18,
      19,
      20,
      21,
      22,
      23,
      24,
      25,
      26,
      27,
    );
    const by5 = i8x16.shuffle(quotient, zero, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20);
    return v128.xor(v128.xor(next, quotient), v128.xor(by12, by5));
  }

  /** The residue of at least one byte. */
  @inline static residue(start: usize, end: usize): v128 {
    const leading = <u32>((end - start - 1) % BLOCK) + 1;
    let at = start + leading;
    let residue = Crc16.append(Crc16.firstHalf(at, leading), Crc16.secondHalf(at, leading));
    for (; at < end; at += BLOCK)
      residue = Crc16.append(Crc16.append(residue, v128.load(at)), v128.load(at, 16));
    return residue;
  }

  /**
   * As `residue`, for at least LONG bytes. There each step waits for the one before. Dividing by P^32 does
   * not: a byte of that quotient is a byte of the key, and those 16, 44 and 64 places back in the quotient.
   */
  @inline static residueOfLong(start: usize, end: usize): v128 {
    const zero = i64x2.splat(0);
    const leading = <u32>((end - start - 1) % 16) + 1;
    let at = start + leading;
    let last = Crc16.secondHalf(at, leading);
    let second = zero;
    let third = zero;
    let fourth = zero;
    for (; at < end - 64; at += 16) {
      const next = v128.xor(v128.xor(v128.load(at), fourth), Crc16.back44(third, second));
      fourth = third;
      third = second;
      second = last;
      last = v128.xor(next, last);
    }
    // The last 64 bytes, less what the quotient takes from them, are the remainder.
    let residue = v128.xor(v128.xor(v128.load(at), last), v128.xor(fourth, Crc16.back44(third, second)));
    residue = Crc16.append(residue, v128.xor(v128.xor(v128.load(at, 16), third), Crc16.back44(second, last)));
    residue = Crc16.append(residue, v128.xor(v128.xor(v128.load(at, 32), second), Crc16.back44(last, zero)));
    return Crc16.append(residue, v128.xor(v128.load(at, 48), last));
  }

  @inline private static back44(back48: v128, back32: v128): v128 {
    return i8x16.shuffle(back48, back32, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19);
  }

  /** The CRCs of the eight residues at `residues`, one to a 16-bit lane. */
  @inline static finishEight(residues: usize): v128 {
    const firstFour = Crc16.to32(Crc16.to64(residues), Crc16.to64(residues + 32));
    const lastFour = Crc16.to32(Crc16.to64(residues + 64), Crc16.to64(residues + 96));
    // A CRC is the remainder of the message followed by 16 zero bits.
    return Crc16.carry<u16>(Crc16.to16(firstFour, lastFour));
  }

  /** What each lane is worth one lane further on, reduced by the power of P that is as wide as a lane. */
  @inline private static carry<Lane>(lanes: v128): v128 {
    const unit = <i32>sizeof<Lane>() / 2;
    let quotient = v128.xor(lanes, v128.shr<Lane>(lanes, 4 * unit));
    quotient = v128.xor(
      v128.xor(quotient, v128.shr<Lane>(lanes, 11 * unit)),
      v128.shr<Lane>(quotient, 8 * unit),
    );
    return v128.xor(
      quotient,
      v128.xor(v128.shl<Lane>(quotient, 12 * unit), v128.shl<Lane>(quotient, 5 * unit)),
    );
  }

  @inline private static bigEndian(bytes: v128): v128 {
    return i8x16.swizzle(bytes, i8x16(7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8));
  }

  @inline private static to64(pair: usize): v128 {
    const left = Crc16.bigEndian(v128.load(pair));
    const right = Crc16.bigEndian(v128.load(pair, 16));
    return v128.xor(Crc16.carry<u64>(i64x2.shuffle(left, right, 0, 2)), i64x2.shuffle(left, right, 1, 3));
  }

  @inline private static to32(left: v128, right: v128): v128 {
    const high = i32x4.shuffle(left, right, 1, 3, 5, 7);
    return v128.xor(Crc16.carry<u32>(high), i32x4.shuffle(left, right, 0, 2, 4, 6));
  }

  @inline private static to16(left: v128, right: v128): v128 {
    const high = i16x8.narrow_i32x4_s(i32x4.shr_s(left, 16), i32x4.shr_s(right, 16));
    const low = i16x8.narrow_i32x4_s(
      i32x4.shr_s(i32x4.shl(left, 16), 16),
      i32x4.shr_s(i32x4.shl(right, 16), 16),
    );
    return v128.xor(Crc16.carry<u16>(high), low);
  }
}
