// Dates as days since 1970. A dump's keys expire on few days, so each is worked out once.

/** A month and a day come as one number. The month is under 20, and the day under this. */
export const MONTH_WORTH: i16 = 64;
export const NO_SUCH_DAY: i32 = i32.MIN_VALUE;

const YEAR_WORTH: u32 = 32 * MONTH_WORTH;
const MEMO_CELLS: u32 = 16 * YEAR_WORTH;
/** A date plus one, and then its days. */
const MEMO = memory.data(MEMO_CELLS * 8, 64);

export class Days {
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
