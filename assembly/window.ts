// The host reads input straight into this window; every reader works on what lies there.
import { WINDOW_CAPACITY } from '../src/kernel/contract';
import { PADDING } from './tally/batch';

export const WINDOW: usize = memory.data(WINDOW_CAPACITY + 3 * PADDING, 64) + PADDING;
