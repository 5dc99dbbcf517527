// Expiry times: ISO 8601 dates, in UTC unless they name a zone, and epoch seconds or milliseconds.
import { Bytes, COLON, DOT, MINUS, PLUS, ZERO } from '../bytes';
import { NO_EXPIRY, UNKNOWN_EXPIRY } from '../tally/batch';
import { skipBlanks, skipDigits, trimBlanks, valueOfDigits } from './digits';
import { readCount } from './size';

// Epoch seconds lie between 1973 and the year 5138; a larger number is milliseconds, and a smaller one
// more likely a spreadsheet's day number.
const LEAST_EPOCH_SECONDS: f64 = 1e8;
const LEAST_EPOCH_MILLISECONDS: f64 = 1e11;
const DATE_LENGTH: usize = 10;

// For `YYYY-MM-DDTHH:MM`: the least of each byte, how far above that it may be, where the digits are, and what
// joins two of them. The dashes may be slashes, and the T a space.
// prettier-ignore
const DATE_FORM = memory.data<u8>([
  48, 48, 48, 48, 45, 48, 48, 45, 48, 48, 32, 48, 48, 58, 48, 48,
   9,  9,  9,  9,  2,  1,  9,  2,  3,  9, 52,  2,  9,  0,  5,  9,
   0,  1,  2,  3,  5,  6,  8,  9, 11, 12, 14, 15,  0,  0,  0,  0,
   1, 10,  1, 10,  1, 10,  1, 10,  1, 10,  1, 10,  0,  0,  0,  0,
], 64);

export function readInstant(start: usize, end: usize): i64 {
  if (end - start >= DATE_LENGTH) {
    const date = inline.always(readDate(start, end));
    if (date !== UNKNOWN_EXPIRY) return date;
  }
  if (skipBlanks(start, end) > start || trimBlanks(start, end) < end) {
    return readInstant(skipBlanks(start, end), trimBlanks(skipBlanks(start, end), end));
  }
  const epoch = readDuration(start, end);
  if (epoch === NO_EXPIRY || epoch === UNKNOWN_EXPIRY) return epoch;
  if (<f64>epoch < LEAST_EPOCH_SECONDS) return UNKNOWN_EXPIRY;
  return <f64>epoch < LEAST_EPOCH_MILLISECONDS ? epoch * 1000 : epoch;
}

/** A positive whole number. Nothing, 0 and the -1 and -2 that TTL answers all mean no expiry. */
export function readDuration(cellStart: usize, cellEnd: usize): i64 {
  const start = skipBlanks(cellStart, cellEnd);
  if (start === cellEnd || load<u8>(start) === MINUS) return NO_EXPIRY;
  const count =
    skipDigits(start, cellEnd) === cellEnd ? valueOfDigits(start, cellEnd) : readCount(start, cellEnd);
  if (count < 0) return UNKNOWN_EXPIRY;
  return count === 0 ? NO_EXPIRY : <i64>min(count, f64.MAX_SAFE_INTEGER);
}

/** For the host: Infinity for no expiry, NaN for what cannot be read. */
export function readInstantForHost(start: usize, end: usize): f64 {
  const instant = readInstant(start, end);
  return instant === NO_EXPIRY ? Infinity : instant === UNKNOWN_EXPIRY ? NaN : <f64>instant;
}

function readDate(start: usize, end: usize): i64 {
  const hasTime = end > start + DATE_LENGTH;
  const digits = i8x16.sub(v128.load(start), v128.load(DATE_FORM));
  const wrong = ~i8x16.bitmask(i8x16.le_u(digits, v128.load(DATE_FORM, 16)));
  if (ctz(wrong) < (hasTime ? 16 : <i32>DATE_LENGTH) || (hasTime && end < start + 16)) return UNKNOWN_EXPIRY;
  // The century, year, month, day, hours and minutes, a 16-bit lane each.
  const closedUp = i8x16.swizzle(digits, v128.load(DATE_FORM, 32));
  const fields = i16x8.shr_u(i16x8.mul(closedUp, v128.load(DATE_FORM, 48)), 8);
  const year = <u32>i16x8.extract_lane_u(fields, 0) * 100 + <u32>i16x8.extract_lane_u(fields, 1);
  const month = <u32>i16x8.extract_lane_u(fields, 2);
  const day = <u32>i16x8.extract_lane_u(fields, 3);
  if (month - 1 >= 12 || day - 1 >= 31) return UNKNOWN_EXPIRY;
  const midnight = <i64>inline.always(daysSince1970(year, month, day)) * 86_400_000;
  if (!hasTime) return midnight;

  let time = (<i32>i16x8.extract_lane_u(fields, 4) * 60 + <i32>i16x8.extract_lane_u(fields, 5)) * 60_000;
  let at = start + 16;
  if (at + 3 <= end && load<u8>(at) === COLON) {
    const seconds = inline.always(twoDigits(at + 1));
    if (seconds > 60) return UNKNOWN_EXPIRY;
    time += seconds * 1000;
    at += 3;
  }
  if (at < end && load<u8>(at) === DOT) {
    const fraction = i8x16.sub(v128.load(++at), v128.load8_splat(DATE_FORM));
    const length = min(
      <usize>ctz(~i8x16.bitmask(i8x16.le_u(fraction, v128.load8_splat(DATE_FORM, 16)))),
      end - at,
    );
    const first = <u32>i32x4.extract_lane(fraction, 0) & (((<u32>1) << (8 * min<u32>(<u32>length, 3))) - 1);
    time += (first & 0xff) * 100 + ((first >> 8) & 0xff) * 10 + (first >> 16);
    at += length;
  }
  return at === end ? midnight + time : inZone(midnight + time, skipBlanks(at, end), end);
}

function inZone(local: i64, start: usize, end: usize): i64 {
  if ((start + 1 === end && load<u8>(start) === 0x5a) || Bytes.spell(start, end, 'utc')) return local;
  const sign = load<u8>(start);
  const hours = twoDigits(start + 1);
  const minutes = end - start === 3 ? 0 : twoDigits(end - 2);
  if ((sign !== PLUS && sign !== MINUS) || end - start < 3 || end - start > 6 || hours > 23 || minutes > 59)
    return UNKNOWN_EXPIRY;
  return local + <i64>(hours * 60 + minutes) * (sign === PLUS ? -60_000 : 60_000);
}

/** 100 if they are not both digits. */
function twoDigits(at: usize): u32 {
  const tens = <u32>load<u8>(at) - ZERO;
  const ones = <u32>load<u8>(at, 1) - ZERO;
  return select<u32>(tens * 10 + ones, 100, max(tens, ones) < 10);
}

function daysSince1970(year: u32, month: u32, day: u32): i32 {
  // With years that begin in March, the leap day comes last.
  const beforeMarch = <u32>(month < 3);
  const years = year - beforeMarch;
  const months = month + 12 * beforeMarch - 3;
  return 365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - 719469;
}
