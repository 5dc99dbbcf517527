// Key lists: a key on each line, bare or in redis-cli's quotes.
import { BATCH_CAPACITY, TextFault } from '../../src/kernel/contract';
import { MAX_KEY_BYTES } from '../limits';
import { Bytes, RETURN } from '../bytes';
import { BLOCK, Crc16 } from '../slot/crc16';
import { Batch, PADDING } from '../tally/batch';
import { WINDOW } from '../window';
import { Cell } from './cells';
import { beginKeys, isListing, takeKeys } from './keys';
import { countRepeatedKey, fault, resetOutcome, setScannedLines } from './outcome';
import { indexLines, POSITIONS, sealText } from './positions';
import { mayBeCursor, unquoteLines } from './redis-cli';

/** The last line that was not empty. The host sets it at the start of a range, and reads it at the end. */
export const PREVIOUS_LINE: usize = memory.data(MAX_KEY_BYTES + 2 * PADDING, 64) + PADDING;
export let previousLineLength: u32;

let quoted: bool;

export function beginList(isQuoted: bool, unescape: bool, previousLength: u32): void {
  quoted = isQuoted;
  previousLineLength = previousLength;
  beginKeys(unescape);
  resetOutcome();
}

/** Scans the window's whole lines that start before `stop`, and returns how many bytes those were. */
export function scanList(length: u32, stop: u32, isFinal: bool): u32 {
  const end = WINDOW + length;
  const limit = WINDOW + min(stop, length);
  sealText(end);
  let start = WINDOW;
  let lines: u32 = 0;
  while (start < limit && fault === TextFault.None) {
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
  takeKeys(rows, start, load<u32>(listEnd - 4));
}

/** Leaves out empty lines. A tally also leaves out a repeat of the line before, as `rdb -c justkeys` writes. */
function takeBareLines(list: usize, listEnd: usize): u32 {
  if (!takePlainLines(list, listEnd)) return takeEachLine(list, listEnd);
  const rows = <u32>(listEnd - list) >> 2;
  rememberLine(Batch.keyStart(rows - 1), Batch.keyEnd(rows - 1));
  return rows;
}

/** Takes every line as a key, and returns whether that was right. */
function takePlainLines(list: usize, listEnd: usize): bool {
  let previousFirst = Crc16.firstHalf(PREVIOUS_LINE + previousLineLength, min(previousLineLength, BLOCK));
  let previousSecond = Crc16.secondHalf(PREVIOUS_LINE + previousLineLength, min(previousLineLength, BLOCK));
  let start = load<usize>(list - 4) + 1;
  for (let row: u32 = 0; list < listEnd; list += 4, row++) {
    const lineFeed = load<usize>(list);
    const end = lineFeed - <usize>(load<u8>(lineFeed - 1) === RETURN);
    const length = min(<u32>(end - start), BLOCK);
    const first = Crc16.firstHalf(end, length);
    const second = Crc16.secondHalf(end, length);
    if (length === 0) return false;
    if (!v128.any_true(v128.or(v128.xor(first, previousFirst), v128.xor(second, previousSecond))))
      return false;
    Batch.setKey(row, start, end);
    previousFirst = first;
    previousSecond = second;
    start = lineFeed + 1;
  }
  return true;
}

function takeEachLine(list: usize, listEnd: usize): u32 {
  let previous = PREVIOUS_LINE;
  let previousLength = previousLineLength;
  let rows: u32 = 0;
  for (; list < listEnd; list += 4) {
    const start = Cell.start(list - 4);
    const length = <u32>(Cell.end(list - 4) - start);
    if (length === 0) continue;
    if (!isListing && length === previousLength && Bytes.equal(start, previous, length)) {
      countRepeatedKey();
      continue;
    }
    Batch.setKey(rows++, start, start + length);
    previous = start;
    previousLength = length;
  }
  rememberLine(previous, previous + previousLength);
  return rows;
}

function rememberLine(start: usize, end: usize): void {
  previousLineLength = min(<u32>(end - start), MAX_KEY_BYTES);
  Bytes.copy(PREVIOUS_LINE, start, previousLineLength);
}
