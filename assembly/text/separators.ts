// Finds the delimiters and line feeds of a table that lie outside quotes, 64 bytes at a time.
import { Bytes, LINE_FEED, QUOTE, RETURN } from '../bytes';
import { Places } from '../places';
import { MAX_POSITIONS, POSITIONS, SLICE_BYTES } from './positions';

// Separators are first marked with a bit for each byte. They are too many to pick out one by one, so lookup
// tables then turn the bits into a list of addresses.

/** A 64-bit mask for each block of a slice. */
const MASKS = memory.data(SLICE_BYTES / 8, 64);
const MASKS_END = MASKS + SLICE_BYTES / 8;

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

/** Indexes a slice that begins with a row, and returns the end of the list in POSITIONS. */
export function indexSeparators(start: usize, end: usize, delimiter: u8, honourQuotes: bool): usize {
  sliceHasDoubledQuotes = sliceHasQuotedLineFeed = false;
  textAfterQuote = 0;
  store<u32>(POSITIONS - 4, start - 1);
  // Most tables have no quotes, or have them throughout.
  if (!(honourQuotes && sliceHasQuotes)) {
    const listEnd = indexPlain(start, min(start + SLICE_BYTES, end), delimiter);
    if (sliceRows > 0 && !(honourQuotes && sliceHasQuotes)) return listEnd;
  }
  return indexQuoted(start, end, delimiter, honourQuotes);
}

/** Takes no account of quotes, beyond noting whether there are any. */
function indexPlain(start: usize, end: usize, delimiterByte: u8): usize {
  const delimiter = Bytes.splat(delimiterByte);
  const lineFeed = Bytes.splat(LINE_FEED);
  const quote = Bytes.splat(QUOTE);
  let mask = MASKS;
  let quotes = i64x2.splat(0);
  let rows = i16x8.splat(0);
  for (let block = start; block < end; block += 64, mask += 8) {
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
    quotes = v128.or(quotes, v128.or(i8x16.eq(first, quote), i8x16.eq(second, quote)));
    quotes = v128.or(quotes, v128.or(i8x16.eq(third, quote), i8x16.eq(fourth, quote)));
    store<u16>(mask, i8x16.bitmask(v128.or(firstLines, i8x16.eq(first, delimiter))));
    store<u16>(mask, i8x16.bitmask(v128.or(secondLines, i8x16.eq(second, delimiter))), 2);
    store<u16>(mask, i8x16.bitmask(v128.or(thirdLines, i8x16.eq(third, delimiter))), 4);
    store<u16>(mask, i8x16.bitmask(v128.or(fourthLines, i8x16.eq(fourth, delimiter))), 6);
  }
  const sums = i64x2.extract_lane(rows, 0) + i64x2.extract_lane(rows, 1);
  sliceRows = <u32>((<u64>sums * 0x0001000100010001) >> 48);
  sliceHasQuotes = v128.any_true(quotes);
  return listMasks(POSITIONS, start, mask);
}

/** Runs on past the usual length of a slice until it has a whole row, or too many separators for one. */
function indexQuoted(start: usize, end: usize, delimiterByte: u8, honourQuotes: bool): usize {
  const delimiter = Bytes.splat(delimiterByte);
  const lineFeed = Bytes.splat(LINE_FEED);
  const quote = Bytes.splat(QUOTE);
  let mask = MASKS;
  let masked = start;
  const sliceEnd = min(start + SLICE_BYTES, end);
  let list = POSITIONS;
  let rows: u32 = 0;
  let seenQuotes: u64 = 0;
  // What the block before ended with: all ones inside quotes, 1 after a separator, 1 after a closing quote.
  let wasInside: u64 = 0;
  let wasSeparator: u64 = 1;
  let wasCloser: u64 = 0;
  for (
    let block = start;
    block < sliceEnd || (rows === 0 && block < end && list < POSITIONS + MAX_POSITIONS * 4);
    block += 64
  ) {
    const lines = Bytes.matches64(block, lineFeed);
    const separators = lines | Bytes.matches64(block, delimiter);
    let quotes = Bytes.matches64(block, quote);
    seenQuotes |= quotes;
    if (!honourQuotes) quotes = 0;

    // A quote opens only at the start of a cell, or as the second of a pair. Anywhere else it is part of a
    // key, and the parity from there on has to be taken again without it.
    let inside: u64;
    let afterClosers: u64;
    let strays: u64 = 0;
    do {
      quotes ^= strays & -strays;
      inside = inline.always(runningParity(quotes)) ^ wasInside;
      afterClosers = ((quotes & ~inside) << 1) | wasCloser;
      strays = quotes & inside & ~((separators << 1) | wasSeparator | afterClosers);
    } while (strays !== 0);
    const unusual = afterClosers & ~separators;
    if (unusual !== 0) {
      if (unusual & quotes) sliceHasDoubledQuotes = true;
      inline.always(findTextAfterQuote(block, end, unusual & ~quotes));
    }

    if (lines & inside) sliceHasQuotedLineFeed = true;
    rows += <u32>popcnt(lines & ~inside);
    store<u64>(mask, separators & ~inside);
    if ((mask += 8) === MASKS_END) {
      list = listMasks(list, masked, mask);
      masked = block + 64;
      mask = MASKS;
    }
    wasInside = <i64>inside >> 63;
    wasSeparator = separators >> 63;
    wasCloser = (quotes & ~inside) >> 63;
  }
  sliceRows = rows;
  sliceHasQuotes = seenQuotes !== 0;
  return listMasks(list, masked, mask);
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
