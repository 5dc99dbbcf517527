// Dates as spreadsheets save them: 25.03.2027 10:00, 3/25/27 9:00 AM, 2027/3/25, 25-Mar-2027, March 25, 2027.
import { DatesSeen } from '../../src/kernel/contract';
import { Bytes, COLON, COMMA, DOT, LOWER_CASE, MINUS, SPACE } from '../bytes';
import { UNKNOWN_EXPIRY } from '../tally/batch';
import { countDays, DAY_MS, inZone, NO_SUCH_DAY, twoDigits } from './calendar';
import { skipBlanks, skipDigits, valueOfDigits } from './digits';

const SLASH: u8 = 0x2f;
const MONTH_NAMES =
  'january   february  march     april     may       june      july      august    september october   november  december  ';
const MONTH_NAME_ROOM = 10;
/** Other years of two digits could as well be 1970, 1999 or 2100, which stand for never. */
const FIRST_SHORT_YEAR: u32 = 10;
const LAST_SHORT_YEAR: u32 = 68;

/** The orders of day and month that the dates so far have had, as bits of DatesSeen. */
export let datesSeen: i32;
let monthFirst: bool;
let isOrderKnown: bool;

let at: usize;
let end: usize;
/** Of the part that was read last; 0 for the name of a month. */
let digits: usize;

/** Unless the order `isKnown`, it applies only to dates that could be read either way. */
export function setDateOrder(isMonthFirst: bool, isKnown: bool): void {
  monthFirst = isMonthFirst;
  isOrderKnown = isKnown;
  datesSeen = 0;
}

export function readLocalDate(start: usize, cellEnd: usize): i64 {
  at = start;
  end = cellEnd;
  const days = readDays();
  const time = days === NO_SUCH_DAY ? -1 : readTime();
  return time < 0 ? UNKNOWN_EXPIRY : inZone(<i64>days * DAY_MS + time, at, end);
}

function readDays(): i32 {
  const first = readPart();
  const firstDigits = digits;
  const second = readPart();
  const secondDigits = digits;
  const third = readPart();
  if (firstDigits === 4) return countDays(first, second, third);
  const isShort = digits === 2 && third >= FIRST_SHORT_YEAR && third <= LAST_SHORT_YEAR;
  if (digits !== 4 && !isShort) return NO_SUCH_DAY;
  const year = isShort ? 2000 + third : third;
  const opensWithMonth = firstDigits === 0 || (secondDigits !== 0 && isMonthFirst(first, second));
  return opensWithMonth ? countDays(year, first, second) : countDays(year, second, first);
}

function isMonthFirst(first: u32, second: u32): bool {
  if (isOrderKnown || first === second) return monthFirst;
  const order = first > 12 ? DatesSeen.DayFirst : second > 12 ? DatesSeen.MonthFirst : DatesSeen.EitherWay;
  datesSeen |= order;
  return order === DatesSeen.EitherWay ? monthFirst : order === DatesSeen.MonthFirst;
}

/** A number or a month, after any separators. 0 if it is neither. */
function readPart(): u32 {
  while (at < end && isSeparator(load<u8>(at))) at++;
  const start = at;
  at = skipDigits(start, end);
  digits = at - start;
  if (digits > 0) return digits > 4 ? 0 : <u32>valueOfDigits(start, at);
  while (at < end && <u32>(load<u8>(at) | LOWER_CASE) - 0x61 < 26) at++;
  return monthNamed(start, <i32>(at - start));
}

function isSeparator(byte: u8): bool {
  return byte === DOT || byte === SLASH || byte === MINUS || byte === SPACE || byte === COMMA;
}

function monthNamed(start: usize, length: i32): u32 {
  for (let month = 0; month < 12 && length >= 3; month++) {
    let matched = 0;
    const name = month * MONTH_NAME_ROOM;
    while (
      matched < length &&
      (load<u8>(start + matched) | LOWER_CASE) === MONTH_NAMES.charCodeAt(name + matched)
    )
      matched++;
    if (matched === length) return month + 1;
  }
  return 0;
}

/** Milliseconds into the day, or -1. */
function readTime(): i32 {
  if (skipBlanks(at, end) === end) return 0;
  let hours = readPart();
  if (digits - 1 >= 2 || load<u8>(at) !== COLON) return -1;
  const minutes = readSixtieths();
  const seconds = readSixtieths();
  let milliseconds: u32 = 0;
  if (at < end && (load<u8>(at) === DOT || load<u8>(at) === COMMA)) {
    const decimalsEnd = skipDigits(++at, end);
    for (let worth: u32 = 100; at < decimalsEnd; at++, worth /= 10)
      milliseconds += worth * (load<u8>(at) & 15);
  }
  // Newer locale data has a narrow no-break space here.
  at = (load<u32>(at) & 0xffffff) === 0xaf80e2 ? at + 3 : skipBlanks(at, end);
  const isAfternoon = Bytes.startsWithIgnoringCase(at, end, 'pm');
  if (isAfternoon || Bytes.startsWithIgnoringCase(at, end, 'am')) {
    if (hours > 12) return -1;
    hours = (hours % 12) + (isAfternoon ? 12 : 0);
    at += 2;
  }
  if (at > end || hours > 23 || minutes > 59 || seconds > 59) return -1;
  return ((hours * 60 + minutes) * 60 + seconds) * 1000 + milliseconds;
}

/** `:07`, if that is next. */
function readSixtieths(): u32 {
  if (at >= end || load<u8>(at) !== COLON) return 0;
  at += 3;
  return twoDigits(at - 2);
}
