// How a column or JSON field writes expiry times. Its name and first cells give a guess; the kernel reads every
// cell (assembly/cells/expiry.ts), and what it saw over the whole input confirms that guess or not.
import { DatesSeen, LEAST_INSTANT_IN_TTL, NO_EXPIRY_WORDS } from '../kernel/contract.ts';
import type { Kernel } from '../kernel/kernel.ts';
import { InputError } from '../model/errors.ts';
import { plainName } from './names.ts';
import type { FormatOptions } from './options.ts';

export interface ExpiryNotation {
  /** The milliseconds in 1 of a cell that gives the time left, or 0 if cells give dates or epoch times. */
  timeLeftUnit: number;
  /** Whether the first cells bear that out, so that the input needs no clock. */
  showsTimeLeft?: boolean;
  /** How to read a date such as 02/04/2027. */
  isMonthFirst?: boolean;
  /** Whether the user said so. Otherwise other dates have to prove it. */
  isOrderKnown?: boolean;
}

const NEVER = new Set(NO_EXPIRY_WORDS.split(','));
const DATE = /\d[./-]\w+[./-]\d|^ *(\d+\.? )?(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\w*\W+\d/i;

export function mayBeExpiry(cell: string): boolean {
  return /^ *(-|\d|$)/.test(cell) || DATE.test(cell) || NEVER.has(cell.trim().toLowerCase());
}

export function expiryNotation(
  name: string,
  cells: string[],
  { expiryFormat }: FormatOptions,
): ExpiryNotation {
  if (expiryFormat === 'ttl' || expiryFormat === 'pttl')
    return { timeLeftUnit: expiryFormat === 'ttl' ? 1000 : 1, showsTimeLeft: true };
  const plain = plainName(name);
  const times = cells.filter((cell) => /[1-9]/.test(cell) && !/^ *-/.test(cell));
  // RIOT calls a date in milliseconds `ttl`, so the cells outrank the name.
  const areInstants =
    times.length > 0 && times.every((cell) => Number(cell) >= LEAST_INSTANT_IN_TTL || DATE.test(cell));
  const isTimeLeft = /ttl|timetolive/.test(plain) && !areInstants;
  return {
    timeLeftUnit: isTimeLeft ? (/^pttl|ms$|millis/.test(plain) ? 1 : 1000) : 0,
    showsTimeLeft: isTimeLeft && times.length > 0,
    isMonthFirst: expiryFormat ? expiryFormat === 'mdy' : looksMonthFirst(times),
    isOrderKnown: expiryFormat !== undefined,
  };
}

/** A wrong guess costs a second pass. */
function looksMonthFirst(cells: string[]): boolean {
  const dates = cells.flatMap((cell) => [...cell.matchAll(/^ *(\d\d?)([./-])(\d\d?)\D/g)]);
  if (dates.some(([, first]) => Number(first) > 12)) return false;
  return dates.some(([, , separator, second]) => separator === '/' || Number(second) > 12);
}

export function setExpiryNotation(kernel: Kernel, notation: ExpiryNotation): void {
  const { timeLeftUnit, isMonthFirst = false, isOrderKnown = false } = notation;
  kernel.setExpiryNotation(timeLeftUnit, isMonthFirst, isOrderKnown);
}

/** Judges the whole input by its bits of DatesSeen. If dates were read the wrong way, returns the right options. */
export function settleExpiries(
  name: string,
  notation: ExpiryNotation,
  seen: number,
): FormatOptions | undefined {
  const saw = (bits: number): boolean => (seen & bits) === bits;
  const refuse = (problem: string): never => {
    throw new InputError('ambiguous-expiry', `${name}: ${problem}, or pass --expiry-format none.`);
  };
  if (saw(DatesSeen.TimeLeft | DatesSeen.Instant))
    refuse('some expiries give the time left and others a date or an epoch time. Write them all one way');
  if (saw(DatesSeen.DayFirst | DatesSeen.MonthFirst))
    refuse('some expiry dates have the day first and others the month. Write them all one way');
  if (!saw(DatesSeen.EitherWay)) return undefined;
  if (!saw(DatesSeen.DayFirst) && !saw(DatesSeen.MonthFirst))
    refuse(
      'its expiry dates are ambiguous: none shows whether the day or the month comes first. Say which with --expiry-format dmy or mdy',
    );
  const isMonthFirst = saw(DatesSeen.MonthFirst);
  return isMonthFirst === Boolean(notation.isMonthFirst)
    ? undefined
    : { expiryFormat: isMonthFirst ? 'mdy' : 'dmy' };
}

/** The cause and its remedy. */
export function unreadableExpiry(text: string): [string, string] {
  return [
    `the expiry "${text}" is not a date that exists, an epoch time or a TTL`,
    "Write dates like 2027-03-25 10:00, not as a spreadsheet's day numbers. Or pass --expiry-format ttl if they are seconds left, or none to leave them unread.",
  ];
}
