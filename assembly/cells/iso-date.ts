// ISO 8601 dates, as exporters write them. They are in UTC unless they name a zone.
import { KEEP_FIRST } from '../bytes';
import { UNKNOWN_EXPIRY } from '../tally/batch';
import { DAY_MS, Days, inZone, MONTH_WORTH, NO_SUCH_DAY } from './calendar';

export const DATE_LENGTH: usize = 10;

// For `YYYY-MM-DDTHH:MM:SS.fffffffff`. The dashes may be slashes, and the T a space.
// prettier-ignore
const DATE_FORM = memory.data<u8>([
  // The least of each byte.
  48, 48, 48, 48, 45, 48, 48, 45, 48, 48, 32, 48, 48, 58, 48, 48,
  58, 48, 48, 46, 48, 48, 48, 48, 48, 48, 48, 48, 48,  1,  1,  1,
  // How far above that it may be.
   9,  9,  9,  9,  2,  1,  9,  2,  3,  9, 52,  2,  9,  0,  5,  9,
   0,  6,  9,  0,  9,  9,  9,  9,  9,  9,  9,  9,  9,  0,  0,  0,
  // Where the digits are in each half, down to the hundredths.
   0,  1,  2,  3,  5,  6,  8,  9, 11, 12, 14, 15, 99, 99, 99, 99,
  99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99,  1,  2,  4,  5,
  // What joins two digits.
   1, 10,  1, 10,  1, 10,  1, 10,  1, 10,  1, 10,  1, 10,  1, 10,
], 64);
const PAIR_WORTHS = memory.data<i16>([100, 1, MONTH_WORTH, 1, 60, 1, 1000, 10], 16);
/** A bit for each length at which the form may stop: after the day, the minutes, the seconds or any decimal. */
const WHOLE_FORMS: u32 = (1 << 10) | (1 << 16) | (1 << 19) | (0x1ff << 21);

/** The text must be at least DATE_LENGTH long. */
export function readIsoDate(start: usize, end: usize): i64 {
  const length = <u32>(end - start);
  const date = i8x16.sub(v128.load(start), v128.load(DATE_FORM));
  const time = i8x16.sub(v128.load(start, 16), v128.load(DATE_FORM, 16));
  const dateFits = i8x16.bitmask(i8x16.le_u(date, v128.load(DATE_FORM, 32)));
  const timeFits = i8x16.bitmask(i8x16.le_u(time, v128.load(DATE_FORM, 48)));
  const formed = <u32>ctz(~(dateFits | (timeFits << 16)));
  if (formed < length) return readZonedDate(start, start + formed, end);
  if (!((WHOLE_FORMS >> length) & 1)) return UNKNOWN_EXPIRY;

  // Two digits to a 16-bit lane, and then two lanes to a 32-bit one: year, month and day, minutes, hundredths.
  const dateDigits = v128.and(date, v128.load(KEEP_FIRST - min<u32>(length, 16)));
  const timeDigits = v128.and(time, v128.load(KEEP_FIRST + 16 - max<u32>(length, 16)));
  const digits = v128.or(
    i8x16.swizzle(dateDigits, v128.load(DATE_FORM, 64)),
    i8x16.swizzle(timeDigits, v128.load(DATE_FORM, 80)),
  );
  const pairs = i16x8.shr_u(i16x8.mul(digits, v128.load(DATE_FORM, 96)), 8);
  const fields = i32x4.dot_i16x8_s(pairs, v128.load(PAIR_WORTHS));
  const days = Days.since1970(i32x4.extract_lane(fields, 0), i32x4.extract_lane(fields, 1));
  if (days === NO_SUCH_DAY) return UNKNOWN_EXPIRY;
  const ofDay =
    i32x4.extract_lane(fields, 2) * 60_000 +
    i32x4.extract_lane(fields, 3) +
    i8x16.extract_lane_u(timeDigits, 6);
  return ofDay < DAY_MS ? <i64>days * DAY_MS + ofDay : UNKNOWN_EXPIRY;
}

function readZonedDate(dateStart: usize, dateEnd: usize, end: usize): i64 {
  const local = dateEnd - dateStart < DATE_LENGTH ? UNKNOWN_EXPIRY : readIsoDate(dateStart, dateEnd);
  return local === UNKNOWN_EXPIRY ? local : inZone(local, dateEnd, end);
}
