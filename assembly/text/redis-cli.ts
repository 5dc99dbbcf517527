// What redis-cli prints: `"key"` on each line, perhaps numbered and among prompts; or `"a","b"` with --csv.
import { BATCH_CAPACITY, TextFault } from '../../src/kernel/contract';
import { BACKSLASH, Bytes, COMMA, LINE_FEED, OPEN_PARENTHESIS, QUOTE, RETURN, SPACE } from '../bytes';
import { skipBlanks, skipDigits, trimBlanks } from '../cells/digits';
import { Batch } from '../tally/batch';
import { WINDOW } from '../window';
import { Cell } from './cells';
import { takeKeys } from './keys';
import { fault, refuse, setScannedLines } from './outcome';
import { countLines } from './positions';

const CLOSE_PARENTHESIS: u8 = 0x29;
const PROMPT_END: u8 = 0x3e;

/** Enough of the next line to tell whether it opens a SCAN reply's keys. */
const LOOK_AHEAD: usize = 16;

/** Fills the batch from the lines whose ends are listed, and returns the number of rows. */
export function unquoteLines(list: usize, listEnd: usize, textEnd: usize): u32 {
  let rows: u32 = 0;
  for (; list < listEnd; list += 4) {
    const line: usize = load<u32>(list - 4) + 1;
    const lineFeed: usize = load<u32>(list);
    let start = line;
    let end = lineFeed - <usize>(load<u8>(lineFeed - 1) === RETURN);
    if (!Cell.isQuoted(start, end)) {
      // A reply nests at most two lists deep.
      start = skipBlanks(skipNumber(skipNumber(start, end), end), end);
      end = trimBlanks(start, end);
      if (!Cell.isQuoted(start, end)) {
        if (start < end && !isNoise(start, end)) refuse(TextFault.NotQuoted, line, end);
        continue;
      }
      if (opensReply(line, lineFeed) && opensNestedKeys(lineFeed + 1, textEnd)) continue;
    }
    Batch.setKey(rows++, start + 1, end - 1);
  }
  return rows;
}

/** Whether the line can only be told from a SCAN cursor by text that has not been read yet. */
export function mayBeCursor(line: usize, lineFeed: usize, textEnd: usize): bool {
  return textEnd - lineFeed < LOOK_AHEAD && opensReply(line, lineFeed);
}

function opensReply(line: usize, end: usize): bool {
  return Bytes.startsWithIgnoringCase(skipBlanks(line, end), end, '1) "');
}

function opensNestedKeys(line: usize, textEnd: usize): bool {
  const start = skipBlanks(line, textEnd);
  return (
    Bytes.startsWithIgnoringCase(start, textEnd, '2) ') && load<u8>(skipBlanks(start + 3, textEnd)) !== QUOTE
  );
}

function skipNumber(start: usize, end: usize): usize {
  const number = skipBlanks(start, end);
  const afterNumber = skipDigits(number, end);
  if (afterNumber === number || afterNumber === end || load<u8>(afterNumber) !== CLOSE_PARENTHESIS)
    return number;
  return afterNumber + 1;
}

/** A prompt with its command, `(empty array)`, or the time that a slow command took. */
function isNoise(start: usize, end: usize): bool {
  if (load<u8>(start) === OPEN_PARENTHESIS)
    return (
      Bytes.startsWithIgnoringCase(start, end, '(empty') || Bytes.startsWithIgnoringCase(end - 2, end, 's)')
    );
  return load<u8>(start) !== QUOTE && load<u8>(Bytes.find(start, end, SPACE) - 1) === PROMPT_END;
}

/** Scans the window's whole items of `"a","b"`, and returns how many bytes those were. */
export function scanRow(length: u32): u32 {
  const end = WINDOW + length;
  let start = WINDOW;
  let rows: u32;
  do {
    const batchStart = start;
    for (rows = 0; rows < BATCH_CAPACITY && fault === TextFault.None; rows++) {
      while (start < end && isRowGap(load<u8>(start))) start++;
      if (start < end && load<u8>(start) !== QUOTE)
        refuse(TextFault.NotQuoted, start, Bytes.find(start, end, LINE_FEED));
      const close = closingQuote(start + 1, end);
      if (close >= end) break;
      Batch.setKey(rows, start + 1, close);
      start = close + 1;
    }
    takeKeys(rows, batchStart, start);
  } while (rows === BATCH_CAPACITY);
  setScannedLines(countLines(WINDOW, start));
  return <u32>(start - WINDOW);
}

function isRowGap(byte: u8): bool {
  return byte === COMMA || byte === LINE_FEED || byte === RETURN;
}

function closingQuote(start: usize, end: usize): usize {
  let quote = Bytes.find(start, end, QUOTE);
  for (
    let escape = Bytes.find(start, quote, BACKSLASH);
    escape < quote;
    escape = Bytes.find(escape + 2, quote, BACKSLASH)
  ) {
    if (escape + 1 === quote) quote = Bytes.find(quote + 1, end, QUOTE);
  }
  return quote;
}
