// Text is indexed a slice at a time, before any of it is interpreted. Finding a line's end then costs no
// mispredicted branch, and the slice and its index stay in cache.
import { MAX_COLUMNS } from '../limits';
import { Bytes, LINE_FEED } from '../bytes';

export const SLICE_BYTES: u32 = 48 << 10;

/** A slice runs on until it holds a whole record, but not once it has this many separators. */
export const MAX_POSITIONS: u32 = 2 * SLICE_BYTES;

/** With room to read a row past the last. */
const POSITIONS_BYTES: u32 = (MAX_POSITIONS + SLICE_BYTES + MAX_COLUMNS) * 4 + 1024;

/** 32-bit addresses of separators. The one before the first stands for the start of the slice. */
export const POSITIONS: usize = memory.data(POSITIONS_BYTES, 64) + 64;

/** Lists the line feeds of a slice in POSITIONS, and returns the end of the list. */
export function indexLines(start: usize, end: usize): usize {
  const lineFeed = Bytes.splat(LINE_FEED);
  const sliceEnd = sliceEndFrom(start, end);
  let list = POSITIONS;
  for (let block = start; block < sliceEnd; block += 64) {
    let bits = Bytes.matches64(block, lineFeed);
    const listEnd = list + ((<usize>popcnt(bits)) << 2);
    // Four are written whether there are that many or not, which keeps the branch predictable.
    do {
      store<u32>(list, block + <usize>ctz(bits));
      store<u32>(list, block + <usize>ctz((bits &= bits - 1)), 4);
      store<u32>(list, block + <usize>ctz((bits &= bits - 1)), 8);
      store<u32>(list, block + <usize>ctz((bits &= bits - 1)), 12);
      list += 16;
    } while ((bits &= bits - 1) !== 0);
    list = listEnd;
  }
  return list;
}

/** A slice takes in at least one line feed, if there is one. */
function sliceEndFrom(start: usize, end: usize): usize {
  return min(max(start + SLICE_BYTES, Bytes.find(start, end, LINE_FEED) + 1), end);
}

export function countLines(start: usize, end: usize): u32 {
  let lines: u64 = 0;
  for (let block = start; block < end; block += 64) {
    lines += popcnt(Bytes.matches64(block, i8x16.splat(LINE_FEED)) << (<u64>max<isize>(block + 64 - end, 0)));
  }
  return <u32>lines;
}

/** Clears the bytes after the text, so that whole blocks can be indexed without a check for its end. */
export function sealText(end: usize): void {
  memory.fill(end, 0, 64);
}
