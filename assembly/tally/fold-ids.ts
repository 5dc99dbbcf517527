// Turns a key into its pattern: `user:1042:profile` becomes `user:*:profile`.
import { KEPT_NAME_BYTES } from '../../src/kernel/contract';
import { Bytes, DOT, MINUS, STAR } from '../bytes';
import { PADDING } from './batch';

export const PATTERN: usize = memory.data(KEPT_NAME_BYTES + 3 * PADDING, 64) + PADDING;

const UNDERSCORE: u8 = 0x5f;
const AT_SIGN: u8 = 0x40;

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

let delimiter: u32;
let depth: u32;

export function setPatternShape(segmentDelimiter: u8, segments: u32): void {
  delimiter = segmentDelimiter;
  depth = segments;
  for (let byte: u32 = 0; byte < 256; byte++) store<u8>(byte, byte === delimiter ? 0 : kindOf(byte), KINDS);
}

function kindOf(byte: u32): u32 {
  if (Bytes.isDigit(byte)) return DIGIT;
  if (byte >= 0x80) return OTHER_LETTER;
  const letter = (byte | 0x20) - 0x61;
  if (letter >= 26) return 0;
  return (letter < 6 ? HEX_LETTER : OTHER_LETTER) | (byte & 0x20 ? LOWER : UPPER);
}

/** Writes the pattern of the key's first segments at PATTERN, and returns its length. */
export function foldIds(start: usize, keyEnd: usize): u32 {
  const end = min(keyEnd, start + KEPT_NAME_BYTES);
  let out = PATTERN;
  let segment = out;
  let segments: u32 = 1;
  let at = start;
  while (at < end) {
    const byte = <u32>load<u8>(at);
    if (load<u8>(byte, KINDS) !== 0) {
      const word = at;
      let kinds: u32 = 0;
      for (let kind: u32; at < end && (kind = load<u8>(load<u8>(at), KINDS)) !== 0; at++) kinds |= kind;
      out = inline.always(foldWord(word, at, kinds, out, segment));
    } else if (byte === delimiter) {
      if (segments++ === depth) break;
      store<u8>(out++, byte);
      segment = out;
      at++;
    } else if (byte === AT_SIGN && out > segment) {
      // An address is one id, whatever its parts.
      store<u8>(segment, STAR);
      out = segment + 1;
      at = Bytes.find(at, end, <u8>delimiter);
    } else {
      store<u8>(out++, byte);
      at++;
    }
  }
  return <u32>(out - PATTERN);
}

function foldWord(start: usize, end: usize, kinds: u32, out: usize, segment: usize): usize {
  const length = <u32>(end - start);
  const joiner = load<u8>(out - 1);
  // The parts of a UUID, a date or an IP address make one id.
  const continuesId =
    out >= segment + 2 &&
    load<u8>(out - 2) === STAR &&
    (joiner === MINUS || joiner === DOT || joiner === UNDERSCORE);
  let stemLength: u32 = 0;
  if (kinds & OTHER_LETTER) stemLength = stemOf(start, end, kinds);
  else if (!(kinds & DIGIT) && length < HEX_ID_LENGTH && !(continuesId && length === 4)) stemLength = length;
  if (stemLength === 0 && continuesId) return out - 1;
  Bytes.copy(out, start, stemLength);
  store<u8>(out + stemLength, STAR);
  return out + stemLength + <usize>(stemLength < length);
}

/** The letters in front of a trailing number, as in `tenant42`; none if the word looks like a random token. */
function stemOf(start: usize, end: usize, kinds: u32): u32 {
  let stemEnd = end;
  while (Bytes.isDigit(load<u8>(stemEnd - 1))) stemEnd--;
  const length = <u32>(stemEnd - start);
  if (!(kinds & (DIGIT | UPPER))) return length < TOKEN_LENGTH ? length : 0;
  let capitals: u32 = 0;
  for (let at = start; at < stemEnd; at++) {
    const kind = load<u8>(load<u8>(at), KINDS);
    // A short word may have a number inside: i18n, b2b.
    if (kind & DIGIT && end - start > 4) return 0;
    capitals += <u32>((kind & UPPER) !== 0);
  }
  const mixesCaseAtRandom = (kinds & LOWER) !== 0 && capitals > 2 && capitals * 3 > length;
  return mixesCaseAtRandom || length >= TOKEN_LENGTH ? 0 : length;
}
