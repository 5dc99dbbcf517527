// Finds the delimiters and line feeds of a table that lie outside quotes, 64 bytes at a time.
import { Bytes, LINE_FEED, QUOTE, RETURN } from '../bytes';
import { Places } from '../places';
import { MAX_POSITIONS, POSITIONS, SLICE_BYTES } from './positions';

// Separators are first marked with a bit for each byte. They are too many to pick out one by one, so lookup
// tables then turn the bits into a list of addresses.

/** A 64-bit mask for each block of a slice. */
const MASKS = memory.data(SLICE_BYTES / 8, 64);

const OFFSETS = memory.data(SLICE_BYTES * 2 + 64, 64);
const BLOCK_BYTES = memory.data<u16>([64]);

/** Appends the address of each set bit, for masks of the text from `start`, and returns the list's new end. */
function listMasks(list: usize, start: usize, masksEnd: usize): usize {
  const block = v128.load16_splat(BLOCK_BYTES);
  let first = i16x8.splat(0);
  let end = OFFSETS;
  for (let mask = MASKS; mask < masksEnd; mask += 8, first = i16x8.add(first, block)) {
    if (load<u64>(mask) !== 0) end = Places.append64(end, mask, first);
  }
  const starts = i32x4.splat(<i32>start);
  for (let at = OFFSETS, to = list; at < end; at += 32, to += 64) {
    v128.store(to, i32x4.add(v128.load16x4_u(at), starts));
    v128.store(to, i32x4.add(v128.load16x4_u(at, 8), starts), 16);
    v128.store(to, i32x4.add(v128.load16x4_u(at, 16), starts), 32);
    v128.store(to, i32x4.add(v128.load16x4_u(at, 24), starts), 48);
  }
  return list + ((end - OFFSETS) << 1);
}

// About the slice that was indexed last.
export let sliceRows: u32;
export let sliceHasQuotes: bool;
export let sliceHasDoubledQuotes: bool;
export let sliceHasQuotedLineFeed: bool;
/** Where a closing quote is first followed by text, or 0. */
export let textAfterQuote: usize;

/** All ones if the block before ended inside quotes, 1 if it ended with a closing quote, and otherwise 0. */
let quoteBefore: u64;

/**
 * Indexes a slice that begins with a row, and returns the end of the list in POSITIONS. It runs on past the usual
 * length of a slice until it has a whole row, or too many separators for one.
 */
export function indexSeparators(start: usize, end: usize, delimiter: u8, honourQuotes: bool): usize {
  sliceHasQuotes = sliceHasDoubledQuotes = sliceHasQuotedLineFeed = false;
  sliceRows = 0;
  textAfterQuote = 0;
  quoteBefore = 0;
  store<u32>(POSITIONS - 4, start - 1);
  let list = POSITIONS;
  for (let at = start; at < end && sliceRows === 0 && list < POSITIONS + MAX_POSITIONS * 4; at += SLICE_BYTES)
    list = listMasks(list, at, markSeparators(start, at, end, delimiter, honourQuotes));
  return list;
}

/** Fills MASKS for the part of the slice at `from`, and returns their end. Only blocks with quotes cost extra. */
function markSeparators(start: usize, from: usize, end: usize, delimiterByte: u8, honourQuotes: bool): usize {
  const delimiter = Bytes.splat(delimiterByte);
  const lineFeed = Bytes.splat(LINE_FEED);
  const quote = Bytes.splat(QUOTE);
  const stop = min(from + SLICE_BYTES, end);
  let mask = MASKS;
  let rows = i16x8.splat(0);
  let before = quoteBefore;
  let quotedLines: u32 = 0;
  let anyQuotes = i64x2.splat(0);
  const honoured = i8x16.splat(-i8(honourQuotes));
  for (let block = from; block < stop; block += 64, mask += 8) {
    const first = v128.load(block);
    const second = v128.load(block, 16);
    const third = v128.load(block, 32);
    const fourth = v128.load(block, 48);
    const firstLines = i8x16.eq(first, lineFeed);
    const secondLines = i8x16.eq(second, lineFeed);
    const thirdLines = i8x16.eq(third, lineFeed);
    const fourthLines = i8x16.eq(fourth, lineFeed);
    const lines = i8x16.add(i8x16.add(firstLines, secondLines), i8x16.add(thirdLines, fourthLines));
    rows = i16x8.sub(rows, i16x8.extadd_pairwise_i8x16_s(lines));
    const quotes = v128.or(
      v128.or(i8x16.eq(first, quote), i8x16.eq(second, quote)),
      v128.or(i8x16.eq(third, quote), i8x16.eq(fourth, quote)),
    );
    anyQuotes = v128.or(anyQuotes, quotes);
    store<u16>(mask, i8x16.bitmask(v128.or(firstLines, i8x16.eq(first, delimiter))));
    store<u16>(mask, i8x16.bitmask(v128.or(secondLines, i8x16.eq(second, delimiter))), 2);
    store<u16>(mask, i8x16.bitmask(v128.or(thirdLines, i8x16.eq(third, delimiter))), 4);
    store<u16>(mask, i8x16.bitmask(v128.or(fourthLines, i8x16.eq(fourth, delimiter))), 6);
    if (before === 0 && !v128.any_true(v128.and(quotes, honoured))) continue;

    const lineFeeds = Bytes.bits64(firstLines, secondLines, thirdLines, fourthLines);
    const separators = lineFeeds | Bytes.matches64(block, delimiter);
    const previous = load<u8>(block - 1);
    const opensCell =
      <u64>(block === start) | <u64>(previous === delimiterByte) | <u64>(previous === LINE_FEED);
    // A quote opens only at the start of a cell, or as the second of a pair. Anywhere else it is part of a
    // key, and the parity from there on has to be taken again without it.
    let marks = Bytes.matches64(block, quote);
    let inside: u64;
    let afterClosers: u64;
    let strays: u64 = 0;
    do {
      marks ^= strays & -strays;
      inside = inline.always(runningParity(marks)) ^ (<i64>before >> 63);
      afterClosers = ((marks & ~inside) << 1) | <u64>(before === 1);
      strays = marks & inside & ~((separators << 1) | opensCell | afterClosers);
    } while (strays !== 0);
    const unusual = afterClosers & ~separators;
    if (unusual !== 0) {
      if (unusual & marks) sliceHasDoubledQuotes = true;
      inline.always(findTextAfterQuote(block, end, unusual & ~marks));
    }
    quotedLines += <u32>popcnt(lineFeeds & inside);
    store<u64>(mask, separators & ~inside);
    before = (<i64>inside >> 63) | ((marks & ~inside) >> 63);
  }
  quoteBefore = before;
  if (quotedLines > 0) sliceHasQuotedLineFeed = true;
  if (v128.any_true(anyQuotes)) sliceHasQuotes = true;
  const pairs = i32x4.extadd_pairwise_i16x8_u(rows);
  const halves = i32x4.add(pairs, i32x4.shuffle(pairs, pairs, 2, 3, 0, 1));
  sliceRows = i32x4.extract_lane(halves, 0) + i32x4.extract_lane(halves, 1) - quotedLines;
  return mask;
}

/** Each bit becomes the parity of those up to it: set from an opening quote up to its closing one. */
function runningParity(bits: u64): u64 {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ (bits << 32);
}

function findTextAfterQuote(block: usize, end: usize, suspects: u64): void {
  for (; suspects !== 0; suspects &= suspects - 1) {
    const at = block + <usize>ctz(suspects);
    if (load<u8>(at) === RETURN && (load<u8>(at, 1) === LINE_FEED || at + 1 === end)) continue;
    if (at < end && textAfterQuote === 0) textAfterQuote = at;
  }
}
