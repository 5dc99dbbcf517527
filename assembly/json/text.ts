// The text that the host offers. It ends in zeros, which no value may hold, so no reader watches for its end.
import { JSON_TEXT_CAPACITY } from '../../src/kernel/contract';
import { PADDING } from '../tally/batch';

export const JSON_TEXT: usize = memory.data(JSON_TEXT_CAPACITY + 3 * PADDING, 64) + PADDING;

/** In place of the end of a value that is wrong or unusual. */
export const DECLINED: usize = 0;
