// A name in each format. No byte of it is lost, and none can act on a terminal or a spreadsheet.
import { RowFormat } from '../../src/kernel/writer-contract';
import { BACKSLASH, Bytes, COMMA, QUOTE, SPACE } from '../bytes';
import { isHidden } from '../host';
import { ESCAPE_LETTERS, ESCAPED_BYTES } from '../text/decode';

const SEMICOLON: u8 = 0x3b;
const DELETE: u8 = 0x7f;
const LETTER_U: u8 = 0x75;
const LETTER_X: u8 = 0x78;
const NOT_UTF8: i32 = -1;
const REPLACEMENT: i32 = 0xfffd;
const REPLACEMENT_BYTES: u32 = 0xbdbfef;

/** A spreadsheet runs a cell that begins with one of these, and may trim a space to find one. */
const FORMULA_STARTS = '=+-@ \uff1d\uff0b\uff0d\uff20';
const STARTS_FORMULA = memory.data(256);
for (let byte = 0; byte < 0x80; byte++) store<bool>(byte, startsFormula(byte), STARTS_FORMULA);

enum Visibility {
  NotAsked,
  Visible,
  Hidden,
}

/** What the host has said of each code point. */
const VISIBILITY = memory.data(0x110000);

export class Name {
  /** Whether the name that was written last reads as other bytes than its own, unless it is given in hex too. */
  static needsHex: bool = false;

  /** Most names are plain ASCII, and are copied while that is being checked. */
  @inline static write(out: usize, start: usize, end: usize, format: i32): usize {
    Name.needsHex = false;
    const isCsv = format === RowFormat.Csv;
    const text = out + <usize>!isCsv;
    store<u8>(out, QUOTE);
    let offset: usize = 0;
    let special: u32;
    do {
      const bytes = v128.load(start + offset);
      v128.store(text + offset, bytes);
      special = Name.specialBytes(bytes, isCsv);
      offset += 16;
    } while (special === 0 && start + offset < end);
    const isPlain = special === 0 || start + offset - 16 + ctz(special) >= end;
    if (!isPlain || (isCsv && (start === end || load<bool>(load<u8>(start), STARTS_FORMULA))))
      return writeQuoted(out, start, end, format);
    store<u8>(text + (end - start), QUOTE);
    return text + (end - start) + <usize>!isCsv;
  }

  /** Where the semicolon separates cells, an unquoted one would start a new cell, and so a formula. */
  @inline private static specialBytes(bytes: v128, isCsv: bool): u32 {
    // Bytes from 0x80 up are negative.
    const unprintable = v128.or(i8x16.lt_s(bytes, Bytes.splat(SPACE)), i8x16.eq(bytes, Bytes.splat(DELETE)));
    const escapes = v128.or(i8x16.eq(bytes, Bytes.splat(QUOTE)), i8x16.eq(bytes, Bytes.splat(BACKSLASH)));
    const delimiters = v128.or(i8x16.eq(bytes, Bytes.splat(COMMA)), i8x16.eq(bytes, Bytes.splat(SEMICOLON)));
    return i8x16.bitmask(v128.or(unprintable, escapes)) | select(i8x16.bitmask(delimiters), 0, isCsv);
  }
}

function writeQuoted(out: usize, start: usize, end: usize, format: i32): usize {
  store<u8>(out++, QUOTE);
  if (format === RowFormat.Text) out = writeAsRedisCli(out, start, end);
  else out = format === RowFormat.Csv ? writeCell(out, start, end) : writeJson(out, start, end);
  store<u8>(out++, QUOTE);
  return out;
}

function writeAsRedisCli(out: usize, at: usize, end: usize): usize {
  for (; at < end; at++) {
    const byte = load<u8>(at);
    if (isPrintable(byte) && byte !== QUOTE && byte !== BACKSLASH) store<u8>(out++, byte);
    else {
      const letter = Bytes.translate(byte, ESCAPED_BYTES, ESCAPE_LETTERS);
      out = letter < 0 ? writeByteEscapes(out, at, at + 1) : writeEscape(out, <u8>letter);
    }
  }
  return out;
}

/** `\xhh` is the only escape, so it also stands for the backslash. */
function writeCell(out: usize, start: usize, end: usize): usize {
  for (let at = start; at < end; at = characterEnd) {
    const character = readCharacter(at, end);
    const isMisleading = character === BACKSLASH || character === REPLACEMENT;
    if (
      character === NOT_UTF8 ||
      isMisleading ||
      hides(character) ||
      (at === start && startsFormula(character))
    ) {
      out = writeByteEscapes(out, at, characterEnd);
      Name.needsHex = true;
      continue;
    }
    if (character === QUOTE) store<u8>(out++, QUOTE);
    out = copyCharacter(out, at);
  }
  return out;
}

function writeJson(out: usize, at: usize, end: usize): usize {
  for (; at < end; at = characterEnd) {
    const character = readCharacter(at, end);
    if (character === NOT_UTF8 || character === REPLACEMENT) {
      store<u32>(out, REPLACEMENT_BYTES);
      out += 3;
      Name.needsHex = true;
    } else if (character === QUOTE || character === BACKSLASH) out = writeEscape(out, <u8>character);
    else if (!hides(character)) out = copyCharacter(out, at);
    else if (character <= 0xffff) out = writeUnitEscape(out, character);
    else
      out = writeUnitEscape(writeUnitEscape(out, 0xd7c0 + (character >> 10)), 0xdc00 + (character & 0x3ff));
  }
  return out;
}

let characterEnd: usize;

/** Returns the code point, and sets `characterEnd`. What is not UTF-8 is cut up as TextDecoder does. */
function readCharacter(at: usize, end: usize): i32 {
  const lead = <i32>load<u8>(at);
  characterEnd = at + 1;
  if (lead < 0x80) return lead;
  if (lead < 0xc2 || lead > 0xf4) return NOT_UTF8;
  let more = 1 + i32(lead >= 0xe0) + i32(lead >= 0xf0);
  let character = lead & (0x3f >> more);
  // The bounds of the second byte rule out overlong forms, surrogates, and all past U+10FFFF.
  let least = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  let most = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  for (; more > 0; more--, characterEnd++, least = 0x80, most = 0xbf) {
    const byte = <i32>load<u8>(characterEnd);
    if (characterEnd === end || byte < least || byte > most) return NOT_UTF8;
    character = (character << 6) | (byte & 0x3f);
  }
  return character;
}

function copyCharacter(out: usize, at: usize): usize {
  store<u32>(out, load<u32>(at));
  return out + (characterEnd - at);
}

function isPrintable(character: i32): bool {
  return character >= <i32>SPACE && character < <i32>DELETE;
}

function hides(character: i32): bool {
  if (character < 0x80) return !isPrintable(character);
  if (load<u8>(character, VISIBILITY) === Visibility.NotAsked)
    store<u8>(character, isHidden(character) ? Visibility.Hidden : Visibility.Visible, VISIBILITY);
  return load<u8>(character, VISIBILITY) === Visibility.Hidden;
}

function startsFormula(character: i32): bool {
  for (let index = 0; index < FORMULA_STARTS.length; index++)
    if (FORMULA_STARTS.charCodeAt(index) === character) return true;
  return false;
}

function writeEscape(out: usize, letter: u8): usize {
  store<u8>(out, BACKSLASH);
  store<u8>(out, letter, 1);
  return out + 2;
}

function writeByteEscapes(out: usize, at: usize, end: usize): usize {
  for (; at < end; at++) out = writeHexByte(writeEscape(out, LETTER_X), load<u8>(at));
  return out;
}

function writeUnitEscape(out: usize, unit: u32): usize {
  return writeHexByte(writeHexByte(writeEscape(out, LETTER_U), unit >> 8), unit & 0xff);
}

export function writeHex(out: usize, at: usize, end: usize): usize {
  for (; at < end; at++) out = writeHexByte(out, load<u8>(at));
  return out;
}

const HEX_DIGITS = '0123456789abcdef';

function writeHexByte(out: usize, byte: u32): usize {
  store<u8>(out, HEX_DIGITS.charCodeAt(byte >> 4));
  store<u8>(out, HEX_DIGITS.charCodeAt(byte & 15), 1);
  return out + 2;
}
