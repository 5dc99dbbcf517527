// Days and time zones, for both readers of dates.
import { Bytes, MINUS, PLUS, SPACE, ZERO } from '../bytes';
import { UNKNOWN_EXPIRY } from '../tally/batch';
import { skipBlanks } from './digits';

export const DAY_MS: i64 = 86_400_000;
/** A month and a day come as one number. The month is under 20, and the day under this. */
export const MONTH_WORTH: i16 = 64;
export const NO_SUCH_DAY: i32 = i32.MIN_VALUE;

const YEAR_WORTH: u32 = 32 * MONTH_WORTH;
const MEMO_CELLS: u32 = 16 * YEAR_WORTH;
/** A date plus one, and then its days. */
const MEMO = memory.data(MEMO_CELLS * 8, 64);
const MONTH_LENGTHS = memory.data<u8>([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]);

export class Days {
  /** As `countDays`. A dump's keys expire on few days, so each is worked out once. */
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

/** Since 1970. */
export function countDays(year: u32, month: u32, day: u32): i32 {
  if (month - 1 >= 12) return NO_SUCH_DAY;
  const hasLeapDay = month === 2 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  if (day - 1 >= <u32>load<u8>(month - 1, MONTH_LENGTHS) + <u32>hasLeapDay) return NO_SUCH_DAY;
  // With years that begin in March, the leap day comes last. The shift multiplies by 30.6.
  const beforeMarch = <u32>(month < 3);
  const years = year - beforeMarch;
  const months = month + 12 * beforeMarch - 3;
  return years * 365 + years / 4 - years / 100 + years / 400 + ((months * 979 + 15) >> 5) + day - 719469;
}

/** The instant of a local time that is followed by nothing, `Z`, `UTC`, `+05:30` or Go's `+0800 CST`. */
export function inZone(local: i64, zoneStart: usize, zoneEnd: usize): i64 {
  const start = skipBlanks(zoneStart, zoneEnd);
  if (start === zoneEnd || (start + 1 === zoneEnd && load<u8>(start) === 0x5a)) return local;
  if (Bytes.equalsIgnoringCase(start, zoneEnd, 'utc') || Bytes.equalsIgnoringCase(start, zoneEnd, 'gmt'))
    return local;
  const end = zoneEnd - start > 6 ? Bytes.find(start, zoneEnd, SPACE) : zoneEnd;
  const sign = load<u8>(start);
  const hours = twoDigits(start + 1);
  const minutes = end - start === 3 ? 0 : twoDigits(end - 2);
  if ((sign !== PLUS && sign !== MINUS) || end - start < 3 || end - start > 6 || hours > 23 || minutes > 59)
    return UNKNOWN_EXPIRY;
  return local + <i64>(hours * 60 + minutes) * (sign === PLUS ? -60_000 : 60_000);
}

/** 100 if they are not both digits. */
export function twoDigits(at: usize): u32 {
  const tens = <u32>load<u8>(at) - ZERO;
  const ones = <u32>load<u8>(at, 1) - ZERO;
  return select<u32>(tens * 10 + ones, 100, max(tens, ones) < 10);
}
