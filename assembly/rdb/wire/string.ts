import { RdbFault } from '../../../src/kernel/contract';
import { Cursor } from './cursor';
import { Decimal } from './decimal';
import { LZF_MAX_RATIO } from './lzf';

export enum Form {
  Plain,
  Integer,
  Compressed,
}

/** First bytes of a string that are no length. */
export enum Prefix {
  Int8 = 0xc0,
  Int16,
  Int32,
  Compressed,
}

/** This much of a payload is always in the window: enough for a number, or a compressed header. */
const LOOKAHEAD: usize = 64;

/** The string that was read last. */
export class Str {
  static form: Form = Form.Plain;
  /** In bytes, as the server holds it. */
  static length: u64 = 0;
  /** The address and size of the payload; an integer has none. */
  static start: usize = 0;
  static stored: u64 = 0;
  static integer: i64 = 0;

  /** Reads a string's prefix, passes over its payload however long that is, and commits. */
  @inline static pass(): bool {
    Str.open();
    return Str.passPayload();
  }

  @inline static passPayload(): bool {
    if (Str.stored + Str.start > Cursor.end) return Str.passBeyondWindow();
    Cursor.moveTo(Str.start + usize(Str.stored));
    return true;
  }

  /** Goes back to the start of the payload. */
  static rewind(): void {
    Cursor.moveTo(Str.start);
    Cursor.owed = 0;
  }

  /** Reads the prefix alone. */
  @inline static open(): void {
    const prefix = Cursor.byte();
    if (prefix < u32(Prefix.Int8)) {
      const length = Cursor.countAfter(prefix);
      Str.form = Form.Plain;
      Str.length = length;
      Str.stored = length;
    } else if (prefix === Prefix.Compressed) Str.openCompressed();
    else Str.openInteger(prefix);
    Str.start = Cursor.at;
  }

  /** Whether a server would hold it as an integer, which is then in `integer`. */
  @inline static isInteger(): bool {
    if (Str.form !== Form.Plain) return Str.form === Form.Integer;
    if (!Decimal.parse(Str.start, Str.length)) return false;
    Str.integer = Decimal.value;
    return true;
  }

  private static openInteger(prefix: u32): void {
    if (prefix > u32(Prefix.Int32)) Cursor.fail(RdbFault.BadLengthPrefix, prefix);
    const width = 1 << (prefix & 3);
    const spareBits = 32 - 8 * width;
    const value = (load<i32>(Cursor.take(width)) << spareBits) >> spareBits;
    Str.form = Form.Integer;
    Str.integer = value;
    Str.length = Decimal.lengthOf(value);
    Str.stored = 0;
  }

  @inline private static openCompressed(): void {
    Str.form = Form.Compressed;
    Str.stored = Cursor.count();
    Str.length = Cursor.count();
    if (Str.length > Str.stored * LZF_MAX_RATIO) Cursor.fail(RdbFault.ImpossibleLength, Str.length);
  }

  private static passBeyondWindow(): bool {
    if (Str.start + LOOKAHEAD > Cursor.end) return false;
    Cursor.owed = Str.stored - (Cursor.end - Str.start);
    Cursor.moveTo(Cursor.end);
    return true;
  }
}
