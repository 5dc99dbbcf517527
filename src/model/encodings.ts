// How the kernel encodes what a profile then keeps. It compiles this file too, as it does src/kernel/contract.ts.
// These numbers are in saved profiles, so they never change.

/** What is counted of a key besides its size, in one byte. */
export class KeyKind {
  /** The index of its type in `KEY_TYPES`. */
  static readonly TYPE_MASK: i32 = 15;
  static readonly Expires: i32 = 16;
  /** The snapshot gives its idle time or its LFU counter. */
  static readonly HasAccessData: i32 = 32;
  static readonly Cold: i32 = 64;
}

/**
 * A pattern is the first segments of a key, with `*` for each id, and without the delimiters. Each segment is a
 * byte for its `SegmentForm`, a byte for the length of its stem, and its text, which holds no control characters.
 */
export class Segment {
  static readonly Stem: u32 = 1;
  static readonly Text: u32 = 2;
  /** The stem's byte is this plus its length. */
  static readonly NO_STEM: u32 = 0x10;
  static readonly LONGEST_STEM: u32 = 14;
  /** In place of the text after the stem, it stands for more values than are kept apart. */
  static readonly FOLDED: u32 = 0x1f;
}

/** Segments of different forms are folded separately, so that ids do not take the names beside them along. */
export class SegmentForm {
  /** The key has another segment after this one. */
  static readonly Continues: i32 = 1;
  static readonly ClosesTag: i32 = 2;
  /** It has a `*`, and no stem. */
  static readonly HasId: i32 = 4;
  /** It starts with `{`, or with a word and a mark such as `user_`. */
  static readonly HasStem: i32 = 8;
}
