// Text is indexed a slice at a time, before any of it is interpreted. Finding a line's end then costs no
// mispredicted branch, and the slice and its index stay in the first-level cache.
import { Bytes, LINE_FEED } from '../bytes';

export const SLICE_BYTES: u32 = 16384;

/** A slice runs on until it holds a whole record, but never past this many separators. */
export const MAX_POSITIONS: u32 = 2 * SLICE_BYTES;

/** 32-bit addresses of separators. The one before the first stands for the start of the slice. */
export const POSITIONS: usize = memory.data(MAX_POSITIONS * 4 + 1024, 64) + 64;

export class Positions {
  /** Appends the address of each set bit. Writing in fours, needed or not, keeps the loop predictable. */
  @inline static append(list: usize, block: usize, bits: u64): usize {
    const end = list + ((<usize>popcnt(bits)) << 2);
    do {
      bits = Positions.appendFour(list, block, bits);
      list += 16;
    } while (bits !== 0);
    return end;
  }

  /** The same where there are usually more than four. */
  @inline static appendMany(list: usize, block: usize, bits: u64): usize {
    const end = list + ((<usize>popcnt(bits)) << 2);
    do {
      bits = Positions.appendFour(list, block, bits);
      bits = Positions.appendFour(list + 16, block, bits);
      bits = Positions.appendFour(list + 32, block, bits);
      list += 48;
    } while (bits !== 0);
    return end;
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

  @inline static lineFeeds(block: usize): u64 {
    return Bytes.matches64(
      v128.load(block),
      v128.load(block, 16),
      v128.load(block, 32),
      v128.load(block, 48),
      i8x16.splat(LINE_FEED),
    );
  }
}

/** Lists the line feeds of a slice in POSITIONS, and returns the end of the list. */
export function indexLines(start: usize, end: usize): usize {
  const sliceEnd = min(start + SLICE_BYTES, end);
  let list = POSITIONS;
  for (let block = start; block < sliceEnd || (list === POSITIONS && block < end); block += 64) {
    list = Positions.append(list, block, Positions.lineFeeds(block));
  }
  return list;
}

export function countLines(start: usize, end: usize): u32 {
  let lines: u64 = 0;
  for (let block = start; block < end; block += 64) {
    lines += popcnt(Positions.lineFeeds(block) << (<u64>max<isize>(block + 64 - end, 0)));
  }
  return <u32>lines;
}

/** Clears the bytes after the text, so that whole blocks can be indexed without a check for its end. */
export function sealText(end: usize): void {
  memory.fill(end, 0, 64);
}
