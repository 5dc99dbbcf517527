// The one reading of a size, a count, an expiry and a type, whatever format the cell came from.
//
// Each function takes the addresses of a cell's bytes. The readers of tables and JSON call them on the text
// where it lies. For a value that it has parsed itself, the host copies the text to CELL and calls the same.
import { CELL_CAPACITY } from '../../src/kernel/contract';
import { NO_EXPIRY, PADDING, UNKNOWN_EXPIRY } from '../tally/batch';
import { readExpiry } from './expiry';

export { expiriesSeen, setExpiryNotation } from './expiry';
export { assumedUnits, readCount, readSize, setSizeNotation } from './size';
export { MODULE_TYPES, moduleTypesEnd } from './module-types';
export { forgetTypes, readType } from './type';

export const CELL: usize = memory.data(CELL_CAPACITY + 2 * PADDING, 64) + PADDING;

/** Infinity for no expiry, and NaN for a time that cannot be read. */
export function readExpiryForHost(start: usize, end: usize): f64 {
  const instant = readExpiry(start, end);
  return instant === NO_EXPIRY ? Infinity : instant === UNKNOWN_EXPIRY ? NaN : <f64>instant;
}
