// The host's limits, as unsigned numbers.
import * as limits from '../src/model/limits';

export const SLOT_COUNT: u32 = limits.SLOT_COUNT;
export const MAX_KEY_BYTES: u32 = limits.MAX_KEY_BYTES;
export const MAX_COLUMNS: u32 = limits.MAX_COLUMNS;
export const MAX_TOP: u32 = limits.MAX_TOP;
export const MAX_GROUPS: u32 = limits.MAX_GROUPS;
export const SKETCH_SIZE: u32 = limits.SKETCH_SIZE;
export const SKETCH_BITS: u32 = limits.SKETCH_BITS;
