// Set well above real use; input past them is refused, which keeps memory bounded.

export const MAX_KEY_BYTES = 1 << 20;
export const MAX_RECORD_BYTES = 8 << 20;
export const MAX_COLUMNS = 4096;
export const MAX_JSON_DEPTH = 256;
export const MAX_TOP = 1000;
export const MAX_THREADS = 256;
