// The kernel compiles this file too, so it holds only plain whole numbers.

export const SLOT_COUNT = 16384;

// These are set well above real use. Input past them is refused, which keeps memory bounded.
export const MAX_KEY_BYTES = 1 << 20;
export const MAX_RECORD_BYTES = 8 << 20;
export const MAX_COLUMNS = 4096;
export const MAX_JSON_DEPTH = 256;
export const MAX_TOP = 1000;
export const MAX_THREADS = 256;
export const MAX_GROUPS = 65536;

// A sketch holds this many hashes of key names, each of this many bits. Saved profiles rely on both.
export const SKETCH_SIZE = 1024;
export const SKETCH_BITS = 48;
