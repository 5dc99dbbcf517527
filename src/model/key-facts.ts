export const KEY_TYPES = [
  'unknown',
  'string',
  'list',
  'set',
  'zset',
  'hash',
  'stream',
  'array',
  'module',
] as const;
export type KeyType = (typeof KEY_TYPES)[number];

/** What a source can tell about its keys beyond their names. */
export const FACTS = ['bytes', 'serializedBytes', 'type', 'elements', 'expiry', 'database'] as const;
export type Fact = (typeof FACTS)[number];

/** One key, as a reader outside the kernel hands it to the tally. */
export interface KeyFacts {
  /** A string stands for its UTF-8 bytes. */
  key: Uint8Array | string;
  bytes?: number;
  serializedBytes?: number;
  type?: KeyType;
  elements?: number;
  /** Unix milliseconds; absent for a key that does not expire. */
  expiresAt?: number;
  database?: number;
}

/** The way into the tally for readers outside the kernel, with the kernel's own rules for cells. */
export interface KeySink {
  add(key: KeyFacts): void;
  /** Bytes from a text such as `48.3kB`, or undefined if it is no size. */
  readSize(text: string, unitBase: 1000 | 1024): number | undefined;
  /** Unix milliseconds from a date or an epoch number; Infinity for no expiry, and NaN if it tells no time. */
  readInstant(text: string, mayBeTimeLeft: boolean): number;
  /** The type that exporters mean by a name such as `sortedset` or `ReJSON-RL`. */
  readType(text: string): KeyType;
}
