// Text is indexed a slice at a time, before any of it is interpreted. Finding a line's end then costs no
// mispredicted branch, and the slice and its index stay in the first-level cache.
import { Bytes, LINE_FEED } from '../bytes';

export const SLICE_BYTES: u32 = 16384;

/** A slice runs on until it holds a whole record, but never past this many separators. */
export const MAX_POSITIONS: u32 = 2 * SLICE_BYTES;

/** 32-bit addresses of separators. The one before the first stands for the start of the slice. */
export const POSITIONS: usize = memory.data(MAX_POSITIONS * 4 + 1024, 64) + 64;

export class Positions {
  /**
   * Appends the address of each set bit, four at a time. The first `usual` are written whether there are that
   * many or not, which keeps the branches predictable.
   */
  @inline static append(list: usize, block: usize, bits: u64, usual: u32): usize {
    const end = list + ((<usize>popcnt(bits)) << 2);
    bits = Positions.appendFour(list, block, bits);
    if (usual > 4) {
      bits = Positions.appendFour((list += 16), block, bits);
      if (usual > 8) bits = Positions.appendFour((list += 16), block, bits);
    }
    while (bits !== 0) bits = Positions.appendFour((list += 16), block, bits);
    return end;
  }

  /** What few blocks exceed, judging by the slice before. */
  @inline static usual(listEnd: usize, bytes: usize): u32 {
    return <u32>(((listEnd - POSITIONS) * 20) / (bytes + 1)) + 1;
  }

  @inline private static appendFour(list: usize, block: usize, bits: u64): u64 {
    store<u32>(list, block + <usize>ctz(bits));
    bits &= bits - 1;
    store<u32>(list, block + <usize>ctz(bits), 4);
    bits &= bits - 1;
    store<u32>(list, block + <usize>ctz(bits), 8);
    bits &= bits - 1;
    store<u32>(list, block + <usize>ctz(bits), 12);
    return bits & (bits - 1);
  }
}

let usualLines: u32;

/** Lists the line feeds of a slice in POSITIONS, and returns the end of the list. */
export function indexLines(start: usize, end: usize): usize {
  const lineFeed = Bytes.splat(LINE_FEED);
  const usual = usualLines;
  const sliceEnd = sliceEndFrom(start, end);
  let list = POSITIONS;
  for (let block = start; block < sliceEnd; block += 64) {
    list = Positions.append(list, block, Bytes.matches64(block, lineFeed), usual);
  }
  usualLines = Positions.usual(list, sliceEnd - start);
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
