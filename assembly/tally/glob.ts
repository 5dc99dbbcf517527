// The patterns of KEYS and SCAN MATCH: * ? [a-c] [^a] and backslash escapes.
import { BACKSLASH, Bytes, MINUS, STAR } from '../bytes';

const QUESTION_MARK: u8 = 0x3f;
const OPEN_BRACKET: u8 = 0x5b;
const CLOSE_BRACKET: u8 = 0x5d;
const CARET: u8 = 0x5e;
const MISMATCH: usize = 0;

export const NO_CAPTURE: usize = 0;

/** What the star at `capture` stood for in the latest match. */
export let capturedStart: usize;
export let capturedEnd: usize;

/** Each star, from left to right, stands for as little as it can. */
export function matchesGlob(glob: usize, globEnd: usize, key: usize, keyEnd: usize, capture: usize): bool {
  // Only the latest star ever needs another try, so no pattern takes more than quadratic time.
  let afterStar: usize = 0;
  let retryAt: usize = 0;
  while (key < keyEnd) {
    if (glob < globEnd && load<u8>(glob) === STAR) {
      if (glob === capture) capturedStart = capturedEnd = key;
      afterStar = ++glob;
      if (afterStar === globEnd) {
        if (afterStar === capture + 1) capturedEnd = keyEnd;
        return true;
      }
      retryAt = key;
      continue;
    }
    glob = glob < globEnd ? inline.always(matchOne(glob, globEnd, load<u8>(key++))) : MISMATCH;
    if (glob !== MISMATCH) continue;
    if (afterStar === 0) return false;
    glob = afterStar;
    key = inline.always(nextTry(load<u8>(glob), retryAt + 1, keyEnd));
    retryAt = key;
    if (afterStar === capture + 1) capturedEnd = key;
  }
  for (; glob < globEnd && load<u8>(glob) === STAR; glob++) {
    if (glob === capture) capturedStart = capturedEnd = key;
  }
  return glob === globEnd;
}

/** The first place from `at` on where the item after a star could match. */
function nextTry(item: u8, at: usize, keyEnd: usize): usize {
  return item === QUESTION_MARK || item === OPEN_BRACKET || item === BACKSLASH
    ? at
    : Bytes.find(at, keyEnd, item);
}

/** Returns where the pattern goes on if its next item takes the byte. */
function matchOne(glob: usize, globEnd: usize, byte: u8): usize {
  const item = load<u8>(glob);
  if (item === QUESTION_MARK) return glob + 1;
  if (item === OPEN_BRACKET) return matchSet(glob + 1, globEnd, byte);
  if (item === BACKSLASH && glob + 1 < globEnd) glob++;
  return load<u8>(glob) === byte ? glob + 1 : MISMATCH;
}

function matchSet(glob: usize, globEnd: usize, byte: u8): usize {
  const negated = glob < globEnd && load<u8>(glob) === CARET;
  let found = false;
  for (glob += <usize>negated; glob < globEnd && load<u8>(glob) !== CLOSE_BRACKET; glob++) {
    const escaped = load<u8>(glob) === BACKSLASH && glob + 1 < globEnd;
    const first = load<u8>((glob += <usize>escaped));
    if (!escaped && glob + 2 < globEnd && load<u8>(glob, 1) === MINUS) glob += 2;
    const last = load<u8>(glob);
    if (byte >= min(first, last) && byte <= max(first, last)) found = true;
  }
  return found !== negated ? min(glob + 1, globEnd) : MISMATCH;
}
