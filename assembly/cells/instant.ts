// Expiry times: ISO 8601 dates, in UTC unless they name a zone, and epoch seconds or milliseconds.
import { Bytes, KEEP_FIRST, MINUS, PLUS, ZERO } from '../bytes';
import { NO_EXPIRY, UNKNOWN_EXPIRY } from '../tally/batch';
import { now } from '../tally/expiry';
import { skipBlanks, skipDigits, trimBlanks, valueOfDigits } from './digits';
import { readCount } from './size';

// Dates as days since 1970. A dump's keys expire on few days, so each is worked out once.

/** A month and a day come as one number. The month is under 20, and the day under this. */
const MONTH_WORTH: i16 = 64;
const NO_SUCH_DAY: i32 = i32.MIN_VALUE;

const YEAR_WORTH: u32 = 32 * MONTH_WORTH;
const MEMO_CELLS: u32 = 16 * YEAR_WORTH;
/** A date plus one, and then its days. */
const MEMO = memory.data(MEMO_CELLS * 8, 64);

class Days {
  @inline static since1970(year: u32, monthAndDay: u32): i32 {
    const mark = year * YEAR_WORTH + monthAndDay + 1;
    const cell = (mark % MEMO_CELLS) << 3;
    if (load<u32>(cell, MEMO) !== mark) {
      store<u32>(cell, mark, MEMO);
      store<i32>(cell, countDays(year, monthAndDay / MONTH_WORTH, monthAndDay % MONTH_WORTH), MEMO + 4);
    }
    return load<i32>(cell, MEMO + 4);
  }
}

function countDays(year: u32, month: u32, day: u32): i32 {
  if (month - 1 >= 12 || day - 1 >= 31) return NO_SUCH_DAY;
  // With years that begin in March, the leap day comes last. The shift multiplies by 30.6.
  const beforeMarch = <u32>(month < 3);
  const years = year - beforeMarch;
  const months = month + 12 * beforeMarch - 3;
  return years * 365 + years / 4 - years / 100 + years / 400 + ((months * 979 + 15) >> 5) + day - 719469;
}

// Epoch seconds lie between 1973 and the year 5138; a larger number is milliseconds, and a smaller one
// more likely a spreadsheet's day number.
const LEAST_EPOCH_SECONDS: f64 = 1e8;
const LEAST_EPOCH_MILLISECONDS: f64 = 1e11;
const DATE_LENGTH: usize = 10;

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

/** `timeLeftUnit` is the milliseconds in 1 of a cell that gives the time left, or 0 if it gives an instant. */
export function readExpiry(start: usize, end: usize, timeLeftUnit: i32): i64 {
  if (timeLeftUnit === 0) return inline.always(readInstant(start, end));
  const duration = readDuration(start, end);
  return duration === NO_EXPIRY || duration === UNKNOWN_EXPIRY ? duration : now + duration * timeLeftUnit;
}

function readInstant(start: usize, end: usize): i64 {
  const date = end - start >= DATE_LENGTH ? inline.always(readDate(start, end)) : UNKNOWN_EXPIRY;
  return date !== UNKNOWN_EXPIRY ? date : readOtherInstant(start, end);
}

function readOtherInstant(start: usize, end: usize): i64 {
  if (skipBlanks(start, end) > start || trimBlanks(start, end) < end) {
    return readInstant(skipBlanks(start, end), trimBlanks(skipBlanks(start, end), end));
  }
  const epoch = readDuration(start, end);
  if (epoch === NO_EXPIRY || epoch === UNKNOWN_EXPIRY) return epoch;
  if (<f64>epoch < LEAST_EPOCH_SECONDS) return UNKNOWN_EXPIRY;
  return <f64>epoch < LEAST_EPOCH_MILLISECONDS ? epoch * 1000 : epoch;
}

/** A positive whole number. Nothing, 0 and the -1 and -2 that TTL answers all mean no expiry. */
function readDuration(cellStart: usize, cellEnd: usize): i64 {
  const start = skipBlanks(cellStart, cellEnd);
  if (start === cellEnd || load<u8>(start) === MINUS) return NO_EXPIRY;
  const count =
    skipDigits(start, cellEnd) === cellEnd ? valueOfDigits(start, cellEnd) : readCount(start, cellEnd);
  if (count < 0) return UNKNOWN_EXPIRY;
  return count === 0 ? NO_EXPIRY : <i64>min(count, f64.MAX_SAFE_INTEGER);
}

function readDate(start: usize, end: usize): i64 {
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
  return <i64>days * 86_400_000 + ofDay;
}

function readZonedDate(dateStart: usize, dateEnd: usize, end: usize): i64 {
  const local = dateEnd - dateStart < DATE_LENGTH ? UNKNOWN_EXPIRY : readDate(dateStart, dateEnd);
  if (local === UNKNOWN_EXPIRY) return local;
  const start = skipBlanks(dateEnd, end);
  if ((start + 1 === end && load<u8>(start) === 0x5a) || Bytes.equalsIgnoringCase(start, end, 'utc'))
    return local;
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
