// Expiry times: ISO 8601 dates, in UTC unless they name a zone, and epoch seconds or milliseconds.
import { Bytes, COLON, DOT, MINUS, PLUS, ZERO } from '../bytes';
import { NO_EXPIRY, UNKNOWN_EXPIRY } from '../tally/batch';
import { Digits, skipBlanks, skipDigits, trimBlanks, valueOfDigits } from './digits';
import { readCount } from './size';

// Epoch seconds lie between 1973 and the year 5138; a larger number is milliseconds, and a smaller one
// more likely a spreadsheet's day number.
const LEAST_EPOCH_SECONDS: f64 = 1e8;
const LEAST_EPOCH_MILLISECONDS: f64 = 1e11;
const DATE_LENGTH: usize = 10;

export function readInstant(cellStart: usize, cellEnd: usize): i64 {
  const start = skipBlanks(cellStart, cellEnd);
  const end = trimBlanks(start, cellEnd);
  const mark = load<u8>(start, 4);
  if (end - start >= DATE_LENGTH && mark === load<u8>(start, 7) && (mark === MINUS || mark === 0x2f)) {
    return inline.always(readDate(start, end));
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
  // YYYY-MM-DD, closed up to YYYYMMDD.
  const head = load<u64>(start);
  const date =
    ((head & 0xffffffff) | ((head >> 8) & 0xffff00000000) | ((<u64>load<u16>(start, 8)) << 48)) ^
    0x3030303030303030;
  const datePairs = Digits.pairs(date);
  const year = <u32>(<u8>datePairs) * 100 + <u32>(<u8>(datePairs >> 16));
  const month = <u32>(<u8>(datePairs >> 32));
  const day = <u32>(<u8>(datePairs >> 48));
  if (!Digits.areValid(date) || month - 1 >= 12 || day - 1 >= 31) return UNKNOWN_EXPIRY;
  const midnight = <i64>inline.always(daysSince1970(year, month, day)) * 86_400_000;
  if (end === start + DATE_LENGTH) return midnight;

  let at = start + DATE_LENGTH + 1;
  const hours = inline.always(twoDigits(at));
  const minutes = inline.always(twoDigits(at + 3));
  if (at + 5 > end || load<u8>(at, 2) !== COLON || hours > 24 || minutes > 59) return UNKNOWN_EXPIRY;
  let time = <i32>(hours * 60 + minutes) * 60_000;
  at += 5;
  if (at + 3 <= end && load<u8>(at) === COLON) {
    const seconds = inline.always(twoDigits(at + 1));
    if (seconds > 60) return UNKNOWN_EXPIRY;
    time += seconds * 1000;
    at += 3;
  }
  if (at < end && load<u8>(at) === DOT) {
    for (let worth: u32 = 100; ++at < end && Bytes.isDigit(load<u8>(at)); worth /= 10)
      time += (load<u8>(at) - ZERO) * worth;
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
