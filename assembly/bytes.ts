// Byte strings, 16 at a time. All of these may read a little past their ends, into the padding.

export const TAB: u8 = 0x09;
export const LINE_FEED: u8 = 0x0a;
export const RETURN: u8 = 0x0d;
export const SPACE: u8 = 0x20;
export const QUOTE: u8 = 0x22;
export const OPEN_PARENTHESIS: u8 = 0x28;
export const STAR: u8 = 0x2a;
export const PLUS: u8 = 0x2b;
export const COMMA: u8 = 0x2c;
export const MINUS: u8 = 0x2d;
export const DOT: u8 = 0x2e;
export const ZERO: u8 = 0x30;
export const COLON: u8 = 0x3a;
export const BACKSLASH: u8 = 0x5c;
export const OPEN_BRACE: u8 = 0x7b;
export const CLOSE_BRACE: u8 = 0x7d;

/** ORed into an ASCII letter, it gives the lower case. */
export const LOWER_CASE: u8 = 0x20;

/** A mask loaded from KEEP_FIRST - n keeps the first n bytes, up to 16. */
export const KEEP_FIRST: usize = memory.data<i64>([-1, -1, 0, 0], 32) + 16;

const EVERY_BYTE = memory.data(256, 64);
for (let byte: u32 = 0; byte < 256; byte++) store<u8>(byte, byte, EVERY_BYTE);

export class Bytes {
  /** As `i8x16.splat`, for use ahead of a loop: V8 keeps a loaded vector in a register, but rebuilds a constant. */
  @inline static splat(byte: u8): v128 {
    return v128.load8_splat(byte, EVERY_BYTE);
  }

  /** The 16 bytes at `at`, with zeros from `end` on. */
  @inline static upTo16(at: usize, end: usize): v128 {
    return v128.and(v128.load(at), v128.load(KEEP_FIRST - min<u32>(<u32>(end - at), 16)));
  }

  /** How many of the bytes, from the first on, are among the `count` values from `least`. */
  @inline static runOf(bytes: v128, least: u8, count: u8): u32 {
    return ctz(
      ~i8x16.bitmask(i8x16.lt_s(i8x16.sub(bytes, Bytes.splat(least + 128)), Bytes.splat(count + 128))),
    );
  }

  @inline static isDigit(byte: u32): bool {
    return byte - ZERO < 10;
  }

  /** A bit for each of the 16 bytes at `at` that equals the lanes of `wanted`. */
  @inline static matches16(at: usize, wanted: v128): u32 {
    return i8x16.bitmask(i8x16.eq(v128.load(at), wanted));
  }

  @inline static matches32(at: usize, wanted: v128): u32 {
    return Bytes.matches16(at, wanted) | ((<u32>i8x16.bitmask(i8x16.eq(v128.load(at, 16), wanted))) << 16);
  }

  @inline static matches64(at: usize, wanted: v128): u64 {
    const first = i8x16.eq(v128.load(at), wanted);
    const second = i8x16.eq(v128.load(at, 16), wanted);
    return Bytes.bits64(
      first,
      second,
      i8x16.eq(v128.load(at, 32), wanted),
      i8x16.eq(v128.load(at, 48), wanted),
    );
  }

  /** Four results of comparisons as a bit for each byte. */
  @inline static bits64(first: v128, second: v128, third: v128, fourth: v128): u64 {
    const low: u32 = i8x16.bitmask(first) | (i8x16.bitmask(second) << 16);
    const high: u32 = i8x16.bitmask(third) | (i8x16.bitmask(fourth) << 16);
    return <u64>low | ((<u64>high) << 32);
  }

  /** The first place of `byte`, or `end`. */
  @inline static find(start: usize, end: usize, byte: u8): usize {
    const wanted = i8x16.splat(byte);
    let at = start;
    let found = Bytes.matches32(at, wanted);
    while (found === 0 && at + 32 < end) {
      at += 32;
      found = Bytes.matches32(at, wanted);
    }
    return min(at + ctz(found), end);
  }

  /** How many of the next 16 bytes are the same in both places before one differs. */
  @inline static sharedOf16(left: usize, right: usize): u32 {
    return ctz(~Bytes.matches16(left, v128.load(right)));
  }

  /** Negative, zero or positive, as memcmp. */
  @inline static compare(left: usize, right: usize, length: u32): i32 {
    let offset: u32 = 0;
    let shared: u32;
    do {
      shared = Bytes.sharedOf16(left + offset, right + offset);
      offset += shared;
    } while (<u32>(shared === 16) & <u32>(offset < length));
    return select<i32>(0, <i32>load<u8>(left + offset) - <i32>load<u8>(right + offset), offset >= length);
  }

  @inline static equal(left: usize, right: usize, length: u32): bool {
    return Bytes.compare(left, right, length) === 0;
  }

  /** Rounds the length up to 16, and so avoids the call into the host that memory.copy makes. */
  @inline static copy(to: usize, from: usize, length: u32): void {
    let offset: u32 = 0;
    do {
      v128.store(to + offset, v128.load(from + offset));
      offset += 16;
    } while (offset < length);
  }

  /** The character of `to` that stands where `byte` does in `from`, or -1. */
  static translate(byte: u8, from: string, to: string): i32 {
    for (let index = 0; index < from.length; index++)
      if (from.charCodeAt(index) === byte) return to.charCodeAt(index);
    return -1;
  }

  /** Whether the bytes begin with `word`, in either case. The word is ASCII in lower case. */
  static startsWithIgnoringCase(start: usize, end: usize, word: string): bool {
    if (start + word.length > end) return false;
    for (let index = 0; index < word.length; index++) {
      const byte = <i32>load<u8>(start + index);
      const isUpperCase = <u32>(byte - 0x41) < 26;
      if ((isUpperCase ? byte | LOWER_CASE : byte) !== word.charCodeAt(index)) return false;
    }
    return true;
  }

  static equalsIgnoringCase(start: usize, end: usize, word: string): bool {
    return start + word.length === end && Bytes.startsWithIgnoringCase(start, end, word);
  }
}
