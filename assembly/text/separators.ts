// Finds the delimiters and line feeds of a table that lie outside quotes, 64 bytes at a time.
import { Bytes, LINE_FEED, QUOTE, RETURN } from '../bytes';
import { Cell } from './cells';
import { Fault, refuse } from './outcome';
import { MAX_POSITIONS, Positions, POSITIONS, SLICE_BYTES } from './positions';

/** For each row, the address in POSITIONS of its line feed. */
export const ROW_ENDS: usize = memory.data(SLICE_BYTES * 4 + 1024, 64) + 64;

/** About the slice that was indexed last. */
export let sliceHasQuotes: bool;
export let sliceHasQuotedLineFeed: bool;
export let sliceOverflowed: bool;
/** Where a closing quote is followed by text, or 0. */
let textAfterQuote: usize;
/** All ones if the last block ended inside quotes. */
let quoteCarry: u64;
/** 1 if it ended with a closing quote. */
let closerCarry: u64;

/** Indexes a slice that begins with a row, and returns the end of the list in ROW_ENDS. */
export function indexRows(start: usize, end: usize, delimiter: u8, honourQuotes: bool): usize {
  const sliceEnd = min(start + SLICE_BYTES, end);
  const full = POSITIONS + MAX_POSITIONS * 4;
  const delimiters = i8x16.splat(delimiter);
  const lineFeeds = i8x16.splat(LINE_FEED);
  const quotes = i8x16.splat(QUOTE);
  let list = POSITIONS;
  let rowEnds = ROW_ENDS;
  let quoting = false;
  let seenQuotes = i64x2.splat(0);
  sliceHasQuotedLineFeed = false;
  textAfterQuote = 0;
  quoteCarry = closerCarry = 0;
  for (
    let block = start;
    block < sliceEnd || (rowEnds === ROW_ENDS && block < end && list < full);
    block += 64
  ) {
    const first = v128.load(block);
    const second = v128.load(block, 16);
    const third = v128.load(block, 32);
    const fourth = v128.load(block, 48);
    let lines = Bytes.matches64(first, second, third, fourth, lineFeeds);
    let separators = lines | Bytes.matches64(first, second, third, fourth, delimiters);
    const anyQuote = v128.or(
      v128.or(i8x16.eq(first, quotes), i8x16.eq(second, quotes)),
      v128.or(i8x16.eq(third, quotes), i8x16.eq(fourth, quotes)),
    );
    seenQuotes = v128.or(seenQuotes, anyQuote);
    if (honourQuotes && (quoting || v128.any_true(anyQuote))) {
      const atCellStart = block === start || (list > POSITIONS && load<usize>(list - 4) === block - 1);
      const inside = inline.always(
        insideQuotes(
          block,
          end,
          Bytes.matches64(first, second, third, fourth, quotes),
          separators,
          atCellStart,
        ),
      );
      if (lines & inside) sliceHasQuotedLineFeed = true;
      lines &= ~inside;
      separators &= ~inside;
      quoting = (quoteCarry | closerCarry) !== 0;
    }
    rowEnds = inline.always(appendRowEnds(rowEnds, list, separators, lines));
    list = Positions.appendMany(list, block, separators);
  }
  sliceHasQuotes = v128.any_true(seenQuotes);
  sliceOverflowed = rowEnds === ROW_ENDS && list >= full;
  return rowEnds;
}

/** Refuses a misplaced quote before `end`, from the start of its row: a quote left open there is the likely cause. */
export function checkQuotes(rowEnds: usize, end: usize): void {
  if (textAfterQuote === 0 || textAfterQuote >= end) return;
  while (Cell.start(load<u32>(rowEnds - 4)) > textAfterQuote) rowEnds -= 4;
  refuse(Fault.TextAfterQuote, Cell.start(load<u32>(rowEnds - 4)), textAfterQuote + 1);
}

function appendRowEnds(rowEnds: usize, list: usize, separators: u64, lines: u64): usize {
  const end = rowEnds + ((<usize>popcnt(lines)) << 2);
  do {
    store<u32>(rowEnds, list + ((<usize>popcnt(separators & (lines - 1) & ~lines)) << 2));
    lines &= lines - 1;
    store<u32>(rowEnds, list + ((<usize>popcnt(separators & (lines - 1) & ~lines)) << 2), 4);
    lines &= lines - 1;
    rowEnds += 8;
  } while (lines !== 0);
  return end;
}

/** A bit for each byte from an opening quote up to its closing one. */
function insideQuotes(block: usize, end: usize, quotes: u64, separators: u64, atCellStart: bool): u64 {
  let inside: u64;
  let afterClosers: u64;
  for (;;) {
    inside = inline.always(runningParity(quotes)) ^ quoteCarry;
    afterClosers = ((quotes & ~inside) << 1) | closerCarry;
    // A quote opens only at the start of a cell, or as the second of a pair. Anywhere else it is part of a
    // key, and the parity from there on has to be taken again without it.
    const strays = quotes & inside & ~((separators << 1) | <u64>atCellStart | afterClosers);
    if (strays === 0) break;
    quotes ^= strays & -strays;
  }
  for (let suspects = afterClosers & ~(separators | quotes); suspects !== 0; suspects &= suspects - 1) {
    const at = block + <usize>ctz(suspects);
    const endsLine = load<u8>(at) === RETURN && (at + 1 === end || load<u8>(at, 1) === LINE_FEED);
    if (!endsLine && at < end && textAfterQuote === 0) textAfterQuote = at;
  }
  quoteCarry = <i64>inside >> 63;
  closerCarry = (quotes & ~inside) >> 63;
  return inside;
}

function runningParity(bits: u64): u64 {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ (bits << 32);
}
