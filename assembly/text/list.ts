// Key lists: a key on each line, bare or in redis-cli's quotes.
import { Bytes, RETURN } from '../bytes';
import { Batch, BATCH_CAPACITY, MAX_KEY_BYTES, PADDING } from '../tally/batch';
import { WINDOW } from '../window';
import { tallyKeys, setUnescaping } from './keys';
import { countRepeatedKey, fault, Fault, resetOutcome, setScannedLines } from './outcome';
import { indexLines, POSITIONS, sealText } from './positions';
import { mayBeCursor, unquoteLines } from './redis-cli';

/** The last line that was not empty. The host sets it at the start of a range, and reads it at the end. */
export const PREVIOUS_LINE: usize = memory.data(MAX_KEY_BYTES + 2 * PADDING, 64) + PADDING;
export let previousLineLength: u32;

let quoted: bool;

export function beginList(isQuoted: bool, unescape: bool, previousLength: u32): void {
  quoted = isQuoted;
  previousLineLength = previousLength;
  setUnescaping(unescape);
  resetOutcome();
}

/** Scans the window's whole lines that start before `stop`, and returns how many bytes those were. */
export function scanList(length: u32, stop: u32, isFinal: bool): u32 {
  const end = WINDOW + length;
  const limit = WINDOW + min(stop, length);
  sealText(end);
  let start = WINDOW;
  let lines: u32 = 0;
  while (start < limit && fault === Fault.None) {
    store<u32>(POSITIONS - 4, start - 1);
    let listEnd = indexLines(start, end);
    while (listEnd > POSITIONS && load<usize>(listEnd - 8) + 1 >= limit) listEnd -= 4;
    if (
      quoted &&
      !isFinal &&
      listEnd > POSITIONS &&
      mayBeCursor(load<u32>(listEnd - 8) + 1, load<u32>(listEnd - 4), end)
    ) {
      listEnd -= 4;
    }
    if (listEnd === POSITIONS) break;
    for (let list = POSITIONS; list < listEnd; list += BATCH_CAPACITY * 4) {
      scanLines(list, min(list + BATCH_CAPACITY * 4, listEnd), end);
    }
    lines += <u32>(listEnd - POSITIONS) >> 2;
    start = load<u32>(listEnd - 4) + 1;
  }
  setScannedLines(lines);
  return <u32>(start - WINDOW);
}

function scanLines(list: usize, listEnd: usize, textEnd: usize): void {
  const start: usize = load<u32>(list - 4) + 1;
  const rows = quoted ? unquoteLines(list, listEnd, textEnd) : takeBareLines(list, listEnd);
  tallyKeys(rows, start, load<u32>(listEnd - 4));
}

/** Leaves out empty lines, and lines equal to the one before: `justkeys` repeats a key for each element. */
function takeBareLines(list: usize, listEnd: usize): u32 {
  let previous = PREVIOUS_LINE;
  let previousLength = previousLineLength;
  let start: usize = load<u32>(list - 4) + 1;
  let rows: u32 = 0;
  for (; list < listEnd; list += 4) {
    const lineFeed: usize = load<u32>(list);
    const end = lineFeed - <usize>(load<u8>(lineFeed - 1) === RETURN);
    const length = <u32>(end - start);
    const line = start;
    start = lineFeed + 1;
    if (length === 0) continue;
    if (
      inline.always(mayRepeat(line, length, previous, previousLength)) &&
      Bytes.equal(line, previous, length)
    ) {
      countRepeatedKey();
      continue;
    }
    Batch.setKey(rows++, line, end);
    previous = line;
    previousLength = length;
  }
  previousLineLength = min(previousLength, MAX_KEY_BYTES);
  Bytes.copy(PREVIOUS_LINE, previous, previousLineLength);
  return rows;
}

/** Without a branch, since equal lengths and equal beginnings are both too common to predict. */
function mayRepeat(line: usize, length: u32, previous: usize, previousLength: u32): bool {
  const same =
    Bytes.matches16(line, v128.load(previous)) | (Bytes.matches16(line + 16, v128.load(previous, 16)) << 16);
  return ((length ^ previousLength) | <u32>(ctz(~same) < min<u32>(length, 32))) === 0;
}
