// As contract.ts, for the kernel's writers.

export class RowFormat {
  /** As redis-cli quotes a key. */
  static readonly Text: i32 = 0;
  static readonly Csv: i32 = 1;
  static readonly Json: i32 = 2;
}

/** The columns of `keys`. */
export class KeyColumn {
  static readonly Key: i32 = 0;
  /** Only for a key that `Key` could not show as it is. */
  static readonly KeyHex: i32 = 1;
  static readonly Slot: i32 = 2;
  static readonly Node: i32 = 3;
  static readonly Type: i32 = 4;
  static readonly Bytes: i32 = 5;
  static readonly SerializedBytes: i32 = 6;
  static readonly Elements: i32 = 7;
  static readonly ExpiresAt: i32 = 8;
  static readonly TimeLeft: i32 = 9;
  static readonly Database: i32 = 10;
  static readonly IdleSeconds: i32 = 11;
  static readonly Frequency: i32 = 12;
  /** It has no value, and its label ends the row. */
  static readonly End: i32 = 13;
  static readonly COUNT: i32 = 14;
}

export const NODE_NAMES_CAPACITY: u32 = 1 << 20;

/** A short text, and after it these single bytes. */
export class Label {
  static readonly Length: u32 = 30;
  /** Whether the column's value follows the text. */
  static readonly HasValue: u32 = 31;
  static readonly SIZE: u32 = 32;
}

/** Shared out among the files of `split`. */
export const OUTPUT_BUFFERS_CAPACITY: u32 = 16 << 20;
/** In place of the output of a slot that has no owner. */
export const NO_OUTPUT: i32 = -1;
