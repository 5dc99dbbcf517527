// The walk goes in steps of a few fields. A step reads without checking for the end of the window, and then
// commits. If it ran past the end, the commit fails, and the step is taken again once more input has come.
import { RdbFault } from '../../../src/kernel/contract';

/** The first byte of a number from which it takes this form. Below these, the byte is the number. */
export enum Length {
  TwoBytes = 0x40,
  FourMore = 0x80,
  EightMore,
}

/** No server holds a string of more bytes or a collection of more elements, and sums of these cannot overflow. */
const MAX_COUNT: u64 = 1 << 40;

export class Cursor {
  static at: usize = 0;
  static end: usize = 0;
  /** Where the last whole step ended. */
  static committed: usize = 0;
  /** Bytes of a payload that lie beyond the window, to be passed over before the next step. */
  static owed: u64 = 0;
  /** Added to an address in the window, it gives the offset in the snapshot. */
  static origin: u64 = 0;
  static fault: i32 = RdbFault.None;
  /** The byte or length that was at fault. */
  static culprit: u64 = 0;

  /** The offset in the snapshot at which the next step begins. */
  @inline static offset(): u64 {
    return Cursor.origin + Cursor.committed + Cursor.owed;
  }

  @inline static commit(): bool {
    if (Cursor.at > Cursor.end) return false;
    Cursor.committed = Cursor.at;
    return true;
  }

  @inline static moveTo(address: usize): void {
    Cursor.at = address;
    Cursor.committed = address;
  }

  /** Makes every later commit fail. What was read from beyond the end is no fault: it is not input. */
  static fail(fault: i32, culprit: u64 = 0): bool {
    if (Cursor.at <= Cursor.end) {
      Cursor.fault = fault;
      Cursor.culprit = culprit;
      Cursor.end = 0;
    }
    return false;
  }

  /** Passes over a field of fixed size, and returns its address. */
  @inline static take(size: usize): usize {
    const start = Cursor.at;
    Cursor.at = start + size;
    return start;
  }

  @inline static byte(): u32 {
    return load<u8>(Cursor.take(1));
  }

  @inline static milliseconds(): i64 {
    return load<i64>(Cursor.take(8));
  }

  /** Any unsigned number, in the format's length encoding. */
  @inline static number(): u64 {
    return Cursor.numberAfter(Cursor.byte());
  }

  @inline static numberAfter(prefix: u32): u64 {
    if (prefix < u32(Length.TwoBytes)) return prefix;
    if (prefix < u32(Length.FourMore)) return ((prefix & 0x3f) << 8) | Cursor.byte();
    return Cursor.wideNumber(prefix);
  }

  /** A number of bytes or of elements. */
  @inline static count(): u64 {
    return Cursor.countAfter(Cursor.byte());
  }

  @inline static countAfter(prefix: u32): u64 {
    const count = Cursor.numberAfter(prefix);
    if (count > MAX_COUNT) Cursor.fail(RdbFault.ImpossibleLength, count);
    return min(count, MAX_COUNT);
  }

  /** The number of a database or a slot. */
  static index(): u32 {
    return u32(min<u64>(Cursor.number(), u32.MAX_VALUE));
  }

  static skipNumbers(count: u32): void {
    for (; count > 0; count--) Cursor.number();
  }

  private static wideNumber(prefix: u32): u64 {
    if (prefix === Length.FourMore) return bswap<u32>(load<u32>(Cursor.take(4)));
    if (prefix === Length.EightMore) return bswap<u64>(load<u64>(Cursor.take(8)));
    Cursor.fail(RdbFault.BadLengthPrefix, prefix);
    return 0;
  }
}
