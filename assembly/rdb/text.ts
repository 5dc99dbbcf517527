// Keys and aux fields are the only strings whose bytes are needed. A plain one stays in the window; one that is
// compressed or an integer is written out in an arena.
import { RdbFault } from '../../src/kernel/contract';
import { MAX_KEY_BYTES } from '../limits';
import { PADDING } from '../tally/batch';
import { Cursor } from './wire/cursor';
import { Decimal } from './wire/decimal';
import { Lzf, LZF_OVERRUN } from './wire/lzf';
import { Form, Str } from './wire/string';

/** Past this much, the arena is crowded. It always has room for one more text. */
const ARENA_TARGET: usize = 64 << 10;
const ARENA = memory.data(i32(ARENA_TARGET + usize(MAX_KEY_BYTES) + LZF_OVERRUN + 2 * PADDING), 64) + PADDING;

let arenaEnd = ARENA;

/** The text that was read last. */
export class Text {
  static start: usize = 0;
  static end: usize = 0;

  /** Reads the payload of the string that has been opened, and commits. */
  @inline static read(): bool {
    if (Str.length > MAX_KEY_BYTES) return Cursor.fail(RdbFault.KeyTooLong, Str.length);
    if (Str.form !== Form.Plain) return Text.decode();
    Text.start = Cursor.take(usize(Str.length));
    Text.end = Cursor.at;
    return Cursor.commit();
  }

  @inline static isArenaCrowded(): bool {
    return arenaEnd > ARENA + ARENA_TARGET;
  }

  @inline static clearArena(): void {
    arenaEnd = ARENA;
  }

  /** Moves the text to the start of the cleared arena, where it outlasts the window. */
  static hold(): void {
    const length = Text.end - Text.start;
    if (Text.start !== ARENA) memory.copy(ARENA, Text.start, length);
    Text.start = ARENA;
    Text.end = arenaEnd = ARENA + length;
  }

  private static decode(): bool {
    // At worst, each byte is a token of its own.
    if (Str.stored > 2 * Str.length) return Cursor.fail(RdbFault.ImpossibleLength, Str.stored);
    Cursor.take(usize(Str.stored));
    if (Cursor.at > Cursor.end) return false;
    const end = arenaEnd + usize(Str.length);
    if (Str.form === Form.Integer) Decimal.write(i32(Str.integer), arenaEnd, end);
    else if (Lzf.inflate(Str.start, Cursor.at, arenaEnd, arenaEnd, end) !== end || Lzf.readUpTo !== Cursor.at)
      return Cursor.fail(RdbFault.BadCompression);
    Text.start = arenaEnd;
    Text.end = arenaEnd = end;
    return Cursor.commit();
  }
}
