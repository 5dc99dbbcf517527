// Parsers for the values of flags.
import { InvalidArgumentError } from 'commander';
import { parseDuration, parsePercent, parseSize } from '../../model/quantities.ts';
import { SlotscopeError } from '../../model/errors.ts';
import { parseRanges, SLOT_COUNT, type SlotRange } from '../../model/slots.ts';

type Parser<Value> = (text: string) => Value;

/** Makes commander name the flag when a library parser refuses its value. */
export function flagValue<Value>(parse: Parser<Value>): Parser<Value> {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw error instanceof SlotscopeError ? new InvalidArgumentError(error.message) : error;
    }
  };
}

export const size = flagValue(parseSize);
/** In seconds. */
export const duration = flagValue(parseDuration);
export const percent = flagValue(parsePercent);

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): Parser<number> {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

export function positiveNumber(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number above 0.');
}

export function oneOf<const Value extends string | number>(values: readonly Value[]): Parser<Value> {
  return (text) => {
    const value = values.find((candidate) => String(candidate) === text);
    if (value === undefined) throw new InvalidArgumentError(`Give one of: ${values.join(' ')}`);
    return value;
  };
}

/** A date, or a date and time, in UTC unless it names its zone: the machine's own must not change a result. */
export function instant(text: string): number {
  const hasZone = /\d:\d.*[Z+-]/i.test(text);
  try {
    return (hasZone ? Temporal.Instant.from(text) : Temporal.PlainDateTime.from(text).toZonedDateTime('UTC'))
      .epochMilliseconds;
  } catch {
    throw new InvalidArgumentError(
      'Give a date that exists, written like 2027-01-31 or 2027-01-31T12:00:00Z.',
    );
  }
}

/** For a flag such as `0-99,5000`, which may be given several times. */
export function slotRanges(text: string, earlier: SlotRange[] = []): SlotRange[] {
  const ranges = parseRanges(text);
  if (ranges) return [...earlier, ...ranges];
  throw new InvalidArgumentError(`Give slots from 0 to ${SLOT_COUNT - 1}, as in 0-99,5000.`);
}

/** For a flag that may be given several times. */
export function repeated<Value>(parse: Parser<Value>): (text: string, earlier?: Value[]) => Value[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

/** For a flag that takes a list with commas, and may be given several times. */
export function listed<Value>(parse: Parser<Value>): (text: string, earlier?: Value[]) => Value[] {
  return (text, earlier = []) => [...earlier, ...text.split(',').map((item) => parse(item))];
}
