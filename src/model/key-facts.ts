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
  /** For a key that is only a part of those bytes, which spares a view for each key. */
  keyStart?: number;
  keyEnd?: number;
  bytes?: number;
  serializedBytes?: number;
  type?: KeyType;
  elements?: number;
  /** Unix milliseconds; absent for a key that does not expire. */
  expiresAt?: number;
  database?: number;
}
