// Whole numbers and times as text. These may write a little past what they return.
import { COLON, DOT, MINUS, ZERO } from '../bytes';

const EIGHT_DIGITS: u64 = 100_000_000;
const EIGHT_ZEROS: u64 = 0x0101010101010101 * ZERO;
const DAY_MS: u64 = 86_400_000;
/** The end of the year 9999, after which few programs read a date. */
const LAST_INSTANT: i64 = 253_402_300_799_999;
const LETTER_T: u8 = 0x54;
const LETTER_Z: u8 = 0x5a;

export class Digits {
  @inline static write(out: usize, number: u64): usize {
    return number < EIGHT_DIGITS ? Digits.writeShort(out, <u32>number) : Digits.writeLong(out, number);
  }

  @inline private static writeShort(out: usize, number: u32): usize {
    const digits = Digits.eight(number);
    // The last digit stays, even if it is a zero.
    const zeroBits = ctz(digits | (1 << 56)) & 56;
    store<u64>(out, (digits | EIGHT_ZEROS) >> zeroBits);
    return out + 8 - <usize>(zeroBits >> 3);
  }

  /** The last `count` digits, and then a mark. */
  @inline static writePadded(out: usize, number: u32, count: u32, mark: u8): usize {
    store<u64>(out, (Digits.eight(number) | EIGHT_ZEROS) >> (64 - 8 * count));
    store<u8>(out + count, mark);
    return out + count + 1;
  }

  private static writeLong(out: usize, number: u64): usize {
    const high = number / EIGHT_DIGITS;
    out = high < EIGHT_DIGITS ? Digits.writeShort(out, <u32>high) : Digits.writeLong(out, high);
    store<u64>(out, Digits.eight(<u32>(number % EIGHT_DIGITS)) | EIGHT_ZEROS);
    return out + 8;
  }

  /** A digit to a byte, the first in the lowest. Each step halves every lane, by a multiplication that divides. */
  @inline private static eight(number: u32): u64 {
    const fours = <u64>(number / 10_000) | ((<u64>(number % 10_000)) << 32);
    const hundreds = ((fours * 10_486) >> 20) & 0x0000007f_0000007f;
    const twos = hundreds | ((fours - 100 * hundreds) << 16);
    const tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    return tens | ((twos - 10 * tens) << 8);
  }
}

/** As `2027-01-31T23:59:59.999Z`. */
export function writeInstant(out: usize, milliseconds: i64): usize {
  const instant = <u64>min(max<i64>(milliseconds, 0), LAST_INSTANT);
  const days = <u32>(<f64>(<i64>instant) / <f64>DAY_MS);
  const ofDay = <u32>(instant - days * DAY_MS);
  // Counted in quarter days from 1 March of the year 0, so that a leap day comes last in its year and century.
  const quarters = 4 * (days + 719_468) + 3;
  const ofCentury = (quarters % 146_097) | 3;
  const ofYear = (ofCentury % 1461) / 4;
  const months = (5 * ofYear + 2) / 153;
  const isNextYear = <u32>(months >= 10);
  out = Digits.writePadded(out, 100 * (quarters / 146_097) + ofCentury / 1461 + isNextYear, 4, MINUS);
  out = Digits.writePadded(out, months + 3 - 12 * isNextYear, 2, MINUS);
  out = Digits.writePadded(out, ofYear - (153 * months + 2) / 5 + 1, 2, LETTER_T);
  out = Digits.writePadded(out, ofDay / 3_600_000, 2, COLON);
  out = Digits.writePadded(out, (ofDay / 60_000) % 60, 2, COLON);
  out = Digits.writePadded(out, (ofDay / 1000) % 60, 2, DOT);
  return Digits.writePadded(out, ofDay % 1000, 3, LETTER_Z);
}
