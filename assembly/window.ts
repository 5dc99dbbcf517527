// The host reads input straight into this window; every reader works on what lies there.
import { PADDING } from './tally/batch';

/** Room for the longest record and a read after it. Ordinary input touches only the start, which stays in cache. */
export const WINDOW_CAPACITY: u32 = 9 << 20;

export const WINDOW: usize = memory.data(WINDOW_CAPACITY + 3 * PADDING, 64) + PADDING;
