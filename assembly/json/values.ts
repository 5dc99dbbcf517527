// Each of these passes over a JSON value and returns its end, or DECLINED.
import {
  Bytes,
  CLOSE_BRACE,
  DOT,
  LINE_FEED,
  LOWER_CASE,
  MINUS,
  OPEN_BRACE,
  QUOTE,
  RETURN,
  SPACE,
  TAB,
  ZERO,
} from '../bytes';
import { skipDigits } from '../cells/digits';
import { skipString } from './strings';
import { DECLINED } from './text';

// As 32-bit numbers.
const NULL: u32 = 0x6c6c756e;
const TRUE: u32 = 0x65757274;
const FALS: u32 = 0x736c6166;
const E: u8 = 0x65;
/** What a stack of one bit for each bracket holds. */
const MAX_DEPTH: u32 = 64;

export class Json {
  @inline static skipSpace(at: usize): usize {
    while (load<u8>(at) <= SPACE && isSpace(load<u8>(at))) at++;
    return at;
  }

  @inline static isNull(at: usize): bool {
    return load<u32>(at) === NULL;
  }

  /** Digits alone, without a zero in front. */
  @inline static skipWhole(at: usize): usize {
    const end = inline.always(skipDigits(at));
    return end === at || (load<u8>(at) === ZERO && end > at + 1) ? DECLINED : end;
  }
}

function isSpace(byte: u8): bool {
  return byte === SPACE || byte === LINE_FEED || byte === RETURN || byte === TAB;
}

export function skipValue(at: usize): usize {
  const first = load<u8>(at);
  if (first === QUOTE) return skipString(at);
  if ((first | LOWER_CASE) === OPEN_BRACE) return skipNested(at);
  if (Json.isNull(at) || load<u32>(at) === TRUE) return at + 4;
  if (load<u32>(at) === FALS && load<u8>(at, 4) === E) return at + 5;
  const end = Json.skipWhole(at + <usize>(first === MINUS));
  return end !== DECLINED && load<u8>(end) === DOT && Bytes.isDigit(load<u8>(end, 1))
    ? skipDigits(end + 1)
    : end;
}

/** Checks only brackets and strings, as the host does. `[` and `]` differ from `{` and `}` by the LOWER_CASE bit. */
function skipNested(at: usize): usize {
  let areBraces: u64 = 0;
  let depth: u32 = 0;
  do {
    const byte = load<u8>(at);
    const isBrace = <u64>((byte & LOWER_CASE) !== 0);
    if (byte === QUOTE) {
      at = skipString(at);
      if (at === DECLINED) return DECLINED;
      continue;
    }
    if ((byte | LOWER_CASE) === OPEN_BRACE) {
      if (++depth > MAX_DEPTH) return DECLINED;
      areBraces = (areBraces << 1) | isBrace;
    } else if ((byte | LOWER_CASE) === CLOSE_BRACE) {
      if ((areBraces & 1) !== isBrace) return DECLINED;
      areBraces >>= 1;
      depth--;
    } else if (byte === 0) return DECLINED;
    at++;
  } while (depth > 0);
  return at;
}
