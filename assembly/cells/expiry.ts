// When a key expires: a date, an epoch time, the time left, or a word for never.
import { DatesSeen, LEAST_INSTANT_IN_TTL, NO_EXPIRY_WORDS } from '../../src/kernel/contract';
import { Bytes, COMMA, DOT, LOWER_CASE, MINUS } from '../bytes';
import { NO_EXPIRY, UNKNOWN_EXPIRY } from '../tally/batch';
import { hasClock, now, setClock } from '../tally/expiry';
import { skipBlanks, skipDigits, trimBlanks, valueOfDigits } from './digits';
import { DATE_LENGTH, readIsoDate } from './iso-date';
import { datesSeen, readLocalDate, setDateOrder } from './local-date';
import { readCount } from './size';

// Epoch seconds lie between 1973 and the year 5138; a larger number is milliseconds, and a smaller one
// could be the time left or a spreadsheet's day number.
const LEAST_EPOCH_SECONDS: i64 = 100_000_000;
const LEAST_EPOCH_MILLISECONDS: i64 = 100_000_000_000;

let timeLeftUnit: i32;
let kindsSeen: i32;

/** `unit` is the milliseconds in 1 of a cell that gives the time left, or 0 if cells give instants. */
export function setExpiryNotation(unit: i32, isMonthFirst: bool, isOrderKnown: bool): void {
  timeLeftUnit = unit;
  kindsSeen = 0;
  setDateOrder(isMonthFirst, isOrderKnown);
}

/** Bits of DatesSeen, since the notation was set. */
export function expiriesSeen(): i32 {
  return kindsSeen | datesSeen;
}

export function readExpiry(start: usize, end: usize): i64 {
  return timeLeftUnit === 0 ? inline.always(readInstant(start, end)) : readTimeLeft(start, end);
}

/** A column called `ttl` may turn out to hold instants, long after its first rows. */
function readTimeLeft(start: usize, end: usize): i64 {
  const left = readNumber(start, end);
  if (left === NO_EXPIRY) return left;
  if (left === UNKNOWN_EXPIRY || (timeLeftUnit > 1 && <f64>left >= LEAST_INSTANT_IN_TTL)) {
    const instant = readInstant(start, end);
    if (instant !== NO_EXPIRY) kindsSeen |= DatesSeen.Instant;
    return instant;
  }
  kindsSeen |= DatesSeen.TimeLeft;
  // Time left means the same against any clock.
  if (!hasClock) setClock(0);
  return now + left * timeLeftUnit;
}

function readInstant(start: usize, end: usize): i64 {
  const date = end - start >= DATE_LENGTH ? inline.always(readIsoDate(start, end)) : UNKNOWN_EXPIRY;
  return date > 0 ? date : readOtherInstant(start, end, date);
}

/** Exporters also format the 0 or -1 of a key with no expiry as a date, such as 1970-01-01 or 0001-01-01. */
function readOtherInstant(start: usize, end: usize, isoDate: i64): i64 {
  if (isoDate !== UNKNOWN_EXPIRY) return NO_EXPIRY;
  const first = skipBlanks(start, end);
  if (first > start || trimBlanks(start, end) < end) return readInstant(first, trimBlanks(first, end));
  const epoch = readNumber(start, end);
  if (epoch === NO_EXPIRY) return epoch;
  if (epoch >= LEAST_EPOCH_SECONDS) return epoch < LEAST_EPOCH_MILLISECONDS ? epoch * 1000 : epoch;
  const date = readLocalDate(start, end);
  return date > 0 || date === UNKNOWN_EXPIRY ? date : NO_EXPIRY;
}

/** A positive number, less any decimals. Nothing, 0 and the -1 and -2 that TTL answers all mean no expiry. */
function readNumber(cellStart: usize, cellEnd: usize): i64 {
  const start = skipBlanks(cellStart, cellEnd);
  const end = trimBlanks(start, cellEnd);
  if (start === end || load<u8>(start) === MINUS) return NO_EXPIRY;
  const wholeEnd = skipDigits(start, end);
  if (wholeEnd === start) return isWordForNever(start, end) ? NO_EXPIRY : UNKNOWN_EXPIRY;
  let number = valueOfDigits(start, wholeEnd);
  if (wholeEnd < end) {
    // To `readCount`, the m of 5m is a million.
    const grouped = Bytes.isDigit(load<u8>(end - 1)) ? readCount(start, end) : -1;
    const mark = load<u8>(wholeEnd);
    if (grouped >= 0) number = grouped;
    else if ((mark === DOT || mark === COMMA) && skipDigits(wholeEnd + 1, end) === end)
      number = max(number, 1);
    else return UNKNOWN_EXPIRY;
  }
  return number === 0 ? NO_EXPIRY : <i64>min(number, f64.MAX_SAFE_INTEGER);
}

function isWordForNever(start: usize, end: usize): bool {
  let at = start;
  let matches = true;
  for (let index = 0; index < NO_EXPIRY_WORDS.length; index++) {
    const letter = NO_EXPIRY_WORDS.charCodeAt(index);
    if (letter !== COMMA) {
      matches = matches && (load<u8>(at++) | LOWER_CASE) === (letter | LOWER_CASE);
      continue;
    }
    if (matches && at === end) return true;
    at = start;
    matches = true;
  }
  return false;
}
