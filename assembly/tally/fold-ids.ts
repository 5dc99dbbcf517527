// Replaces what looks like an id in a segment of a key: `1042` becomes `*`, and `tenant42` becomes `tenant*`.
import { Bytes, CLOSE_BRACE, DOT, MINUS, OPEN_BRACE, SPACE, STAR, ZERO } from '../bytes';
import { ANY_DIGIT, ANY_HEX_DIGIT, IdSpans, SAME_BYTE } from './shapes';

export const UNDERSCORE: u8 = 0x5f;
export const LOWER_A: u8 = 0x61;
const AT_SIGN: u8 = 0x40;
const DELETE: u8 = 0x7f;

// What a byte is, as bits that can be ORed over a word. Punctuation has none, and ends a word.
const DIGIT: u32 = 1;
const HEX_LETTER: u32 = 2;
const OTHER_LETTER: u32 = 4;
const UPPER: u32 = 8;
const LOWER: u32 = 16;
const KINDS = memory.data(256, 64);

/** Words of these lengths or more are ids even without a digit. */
const HEX_ID_LENGTH: u32 = 8;
const TOKEN_LENGTH: u32 = 32;
/** A word up to this long may have a number inside: i18n, k8s. */
const SHORT_WORD: u32 = 4;

/** Returns whether it is a hex digit. */
export function setDelimiter(delimiter: u8): bool {
  for (let byte: u32 = 0; byte < 256; byte++) store<u8>(byte, kindOf(byte), KINDS);
  return (kindOf(delimiter) & (DIGIT | HEX_LETTER)) !== 0;
}

function kindOf(byte: u32): u32 {
  if (Bytes.isDigit(byte)) return DIGIT;
  if (byte >= 0x80) return OTHER_LETTER;
  const letter = (byte | 0x20) - LOWER_A;
  if (letter >= 26) return 0;
  return (letter < 6 ? HEX_LETTER : OTHER_LETTER) | (byte & 0x20 ? LOWER : UPPER);
}

/** Writes the folded segment at `text`, and returns where it ends. That is never longer than the segment. */
export function foldIds(start: usize, end: usize, text: usize): usize {
  // Most segments are a short number, or a short word that is not hex. The loop would do the same with them.
  const length = <u32>(end - start);
  const bytes = v128.load(start);
  if (length - 1 < Bytes.runOf(bytes, ZERO, 10)) {
    store<u8>(text, STAR);
    return text + 1;
  }
  if (length <= Bytes.runOf(bytes, LOWER_A, 26) && length > Bytes.runOf(bytes, LOWER_A, 6)) {
    v128.store(text, bytes);
    return text + length;
  }

  let out = text;
  let at = start;
  while (at < end) {
    const byte = <u32>load<u8>(at);
    if (load<u8>(byte, KINDS) !== 0) {
      const word = at;
      let kinds: u32 = 0;
      for (let kind: u32; at < end && (kind = load<u8>(load<u8>(at), KINDS)) !== 0; at++) kinds |= kind;
      out = inline.always(foldWord(word, at, kinds, out, text));
      continue;
    }
    // An e-mail address is one id, whatever its parts, and so is binary data.
    if ((byte === AT_SIGN && out > text) || byte < SPACE || byte === DELETE) {
      const opensTag = load<u8>(start) === OPEN_BRACE && byte === AT_SIGN;
      out = text + <usize>opensTag;
      store<u8>(out++, STAR);
      if (load<u8>(end - 1) === CLOSE_BRACE && byte === AT_SIGN) store<u8>(out++, CLOSE_BRACE);
      break;
    }
    store<u8>(out++, byte);
    at++;
  }
  return out;
}

function foldWord(start: usize, end: usize, kinds: u32, out: usize, text: usize): usize {
  const length = <u32>(end - start);
  const joiner = load<u8>(out - 1);
  // The parts of a UUID, a date or an IP address make one id.
  const continuesId =
    out >= text + 2 &&
    load<u8>(out - 2) === STAR &&
    (joiner === MINUS || joiner === DOT || joiner === UNDERSCORE);
  let kept: u32 = 0;
  if (kinds & OTHER_LETTER) kept = lettersKept(start, end, kinds);
  else if (length >= HEX_ID_LENGTH || (continuesId && length === 4))
    IdSpans.add(start, length, ANY_HEX_DIGIT);
  else if (!(kinds & DIGIT)) kept = length;
  else if (kinds & HEX_LETTER) {
    // One digit is what makes it an id.
    let digit = start;
    while (!Bytes.isDigit(load<u8>(digit))) digit++;
    IdSpans.add(start, length, ANY_HEX_DIGIT);
    IdSpans.add(digit, 1, ANY_DIGIT);
  }
  if (kept === 0 && continuesId) return out - 1;
  Bytes.copy(out, start, kept);
  store<u8>(out + kept, STAR);
  return out + kept + <usize>(kept < length);
}

/** The letters in front of a trailing number, as in `tenant42`; none if the word looks like a random token. */
function lettersKept(start: usize, end: usize, kinds: u32): u32 {
  let keptEnd = end;
  while (Bytes.isDigit(load<u8>(keptEnd - 1))) keptEnd--;
  const length = <u32>(keptEnd - start);
  if (!(kinds & (DIGIT | UPPER))) return length < TOKEN_LENGTH ? length : 0;
  let capitals: u32 = 0;
  for (let at = start; at < keptEnd; at++) {
    const kind = load<u8>(load<u8>(at), KINDS);
    if (kind & DIGIT) {
      if (end - start > SHORT_WORD) return 0;
      IdSpans.add(at, 1, SAME_BYTE);
    }
    capitals += <u32>((kind & UPPER) !== 0);
  }
  const mixesCaseAtRandom = (kinds & LOWER) !== 0 && capitals > 2 && capitals * 3 > length;
  return mixesCaseAtRandom || length >= TOKEN_LENGTH ? 0 : length;
}
