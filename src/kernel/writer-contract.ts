// As contract.ts, for the kernel's writers.

export class RowFormat {
  /** As redis-cli quotes a key. */
  static readonly Text: i32 = 0;
  static readonly Csv: i32 = 1;
  static readonly Json: i32 = 2;
}

/** What a column of `keys` holds. */
export class KeyColumn {
  static readonly Nothing: i32 = 0;
  static readonly Key: i32 = 1;
  /** Only for a key that `Key` could not show as it is. */
  static readonly KeyHex: i32 = 2;
  static readonly Slot: i32 = 3;
  static readonly Node: i32 = 4;
  static readonly Type: i32 = 5;
  static readonly Bytes: i32 = 6;
  static readonly SerializedBytes: i32 = 7;
  static readonly Elements: i32 = 8;
  static readonly ExpiresAt: i32 = 9;
  static readonly TimeLeft: i32 = 10;
  static readonly Database: i32 = 11;
  static readonly IdleSeconds: i32 = 12;
  static readonly Frequency: i32 = 13;
}

export const MAX_KEY_COLUMNS: u32 = 16;
export const NODE_NAMES_CAPACITY: u32 = 1 << 20;

/** A short text, and after it these single bytes. */
export class Label {
  static readonly Length: u32 = 30;
  /** The `KeyColumn` that follows the text. */
  static readonly Column: u32 = 31;
  static readonly SIZE: u32 = 32;
}

/** Shared out among the files of `split`. */
export const OUTPUT_BUFFERS_CAPACITY: u32 = 16 << 20;
/** In place of the output of a slot that has no owner. */
export const NO_OUTPUT: i32 = -1;
