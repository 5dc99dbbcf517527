// JSON strings and their escapes.
import { JSON_TEXT_CAPACITY } from '../../src/kernel/contract';
import { BACKSLASH, Bytes, QUOTE, SPACE } from '../bytes';
import { hexValue } from '../cells/digits';
import { Batch, PADDING } from '../tally/batch';
import { DECLINED, JSON_TEXT } from './text';

const U: u8 = 0x75;
const ESCAPE_LETTERS = '"\\/bfnrt';
const ESCAPED_BYTES = '"\\/\b\f\n\r\t';

const HIGH_SURROGATES = 0xd800;
const LOW_SURROGATES = 0xdc00;
const SURROGATE_BITS = 10;
/** The host warns of keys that hold it. */
const REPLACEMENT = 0xfffd;
/** How that begins in UTF-8. */
const REPLACEMENT_LEAD: u8 = 0xef;

/** A key is never longer than its text, so it is decoded to the same place here as the text has in JSON_TEXT. */
const DECODED: usize = memory.data(JSON_TEXT_CAPACITY + 3 * PADDING, 64) + PADDING;

export class Strings {
  /** The first quote, backslash or control character from `at` on. */
  @inline static endOfPlainText(at: usize): usize {
    while (true) {
      const bytes = v128.load(at);
      const marks = v128.or(i8x16.eq(bytes, Bytes.splat(QUOTE)), i8x16.eq(bytes, Bytes.splat(BACKSLASH)));
      const found = i8x16.bitmask(v128.or(marks, i8x16.lt_u(bytes, Bytes.splat(SPACE))));
      if (found !== 0) return at + ctz(found);
      at += 16;
    }
  }

  /** Declines a string with an escape. */
  @inline static skipPlain(opener: usize): usize {
    const end = Strings.endOfPlainText(opener + 1);
    return load<u8>(end) === QUOTE ? end + 1 : DECLINED;
  }

  /** Makes the string the row's key, and returns its end. */
  @inline static readKey(opener: usize, row: u32): usize {
    const start = opener + 1;
    let end = Strings.endOfPlainText(start);
    if (load<u8>(end) === QUOTE) Batch.setKey(row, start, end);
    else if ((end = decodeKey(start, end, row)) === DECLINED) return DECLINED;
    return Bytes.find(start, end, REPLACEMENT_LEAD) === end ? end + 1 : DECLINED;
  }
}

export function skipString(opener: usize): usize {
  let at = Strings.endOfPlainText(opener + 1);
  while (load<u8>(at) === BACKSLASH) {
    if (escapedUnit(at) < 0) return DECLINED;
    at = Strings.endOfPlainText(afterEscape(at));
  }
  return load<u8>(at) === QUOTE ? at + 1 : DECLINED;
}

/** Returns the place of the closing quote. */
function decodeKey(start: usize, plainEnd: usize, row: u32): usize {
  const key = DECODED + (start - JSON_TEXT);
  let out = key;
  while (true) {
    Bytes.copy(out, start, <u32>(plainEnd - start));
    out += plainEnd - start;
    if (load<u8>(plainEnd) !== BACKSLASH) break;
    let code = escapedUnit(plainEnd);
    start = afterEscape(plainEnd);
    if (isAmong(code, HIGH_SURROGATES) && load<u8>(start) === BACKSLASH) {
      const low = escapedUnit(start);
      if (!isAmong(low, LOW_SURROGATES)) return DECLINED;
      code = 0x10000 + ((code - HIGH_SURROGATES) << SURROGATE_BITS) + low - LOW_SURROGATES;
      start = afterEscape(start);
    }
    if (isAmong(code, HIGH_SURROGATES) || isAmong(code, LOW_SURROGATES)) return DECLINED;
    // A backslash may begin one of redis-cli's escapes, which the host undoes if it was told to.
    if (code < 0 || code === REPLACEMENT || code === BACKSLASH) return DECLINED;
    out = writeUtf8(out, code);
    plainEnd = Strings.endOfPlainText(start);
  }
  Batch.setKey(row, key, out);
  return load<u8>(plainEnd) === QUOTE ? plainEnd : DECLINED;
}

/** The UTF-16 unit that the escape stands for; negative if it is no escape. */
function escapedUnit(backslash: usize): i32 {
  const letter = load<u8>(backslash, 1);
  if (letter !== U) return Bytes.translate(letter, ESCAPE_LETTERS, ESCAPED_BYTES);
  return (hexValue(backslash + 2) << 8) | hexValue(backslash + 4);
}

function afterEscape(backslash: usize): usize {
  return backslash + (load<u8>(backslash, 1) === U ? 6 : 2);
}

function isAmong(code: i32, surrogates: i32): bool {
  return code >> SURROGATE_BITS === surrogates >> SURROGATE_BITS;
}

function writeUtf8(out: usize, code: u32): usize {
  const trailing = <u32>(code >= 0x80) + <u32>(code >= 0x800) + <u32>(code >= 0x10000);
  for (let at = out + trailing; at > out; at--, code >>= 6) store<u8>(at, 0x80 | (code & 0x3f));
  store<u8>(out, trailing === 0 ? code : code | (0xff80 >> trailing));
  return out + trailing + 1;
}
