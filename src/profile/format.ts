// The names in a saved profile, which docs/profiles.md describes. Every later release must read them:
// add fields and columns freely, but never rename one or change what it means within a version.
import { SKETCH_BITS } from '../model/limits.ts';

export const FORMAT = 'slotscope-profile';
export const VERSION = 2;

export const SLOT_COLUMNS = ['keys', 'bytes', 'serializedBytes', 'expiringKeys', 'largestBytes'] as const;
export const TRAFFIC_COLUMNS = ['cpuMicroseconds', 'networkBytes'] as const;
export const LOAD_COLUMNS = ['keys', 'bytes'] as const;
export const HITTER_COLUMNS = ['slot', 'keys', 'bytes', 'missedKeys', 'missedBytes'] as const;
export const KEY_COLUMNS = ['slot', 'bytes', 'serializedBytes', 'elements', 'database'] as const;

/** Bytes, one to a character; with the true length if the name was cut. */
export type SavedName = string | [start: string, length: number];

/** A sketch is saved as the base64 of its hashes, each big-endian in this many bytes. */
export const HASH_BYTES = SKETCH_BITS / 8;
