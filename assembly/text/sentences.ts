// Narrows the host's search for notices and errors in a list to the lines that read like one, as few keys do.
import { Bytes, LINE_FEED, MINUS, OPEN_PARENTHESIS, SPACE } from '../bytes';

const CAPITAL_A: u8 = 0x41;
const SMALL_C: u8 = 0x63;
const SMALL_P: u8 = 0x70;

/** The first line that has a space and opens with a capital, a dash, a parenthesis or perhaps `pod` or `command`; or `end`. */
export function findSentence(start: usize, end: usize): usize {
  const lineFeed = Bytes.splat(LINE_FEED);
  const firstCapital = Bytes.splat(CAPITAL_A);
  const lastLetter = Bytes.splat(25);
  const dash = Bytes.splat(MINUS);
  const parenthesis = Bytes.splat(OPEN_PARENTHESIS);
  const space = Bytes.splat(SPACE);
  const smallC = Bytes.splat(SMALL_C);
  const smallP = Bytes.splat(SMALL_P);
  for (let block = start, isFirst: u32 = 1; block < end; block += 16, isFirst = 0) {
    const bytes = v128.load(block);
    const marks = v128.or(i8x16.eq(bytes, dash), i8x16.eq(bytes, parenthesis));
    const openers = i8x16.bitmask(v128.or(marks, i8x16.le_u(i8x16.sub(bytes, firstCapital), lastLetter)));
    // kubectl begins some with `pod` or `command`.
    const words =
      (Bytes.matches16(block, smallP) & Bytes.matches16(block + 3, space)) |
      (Bytes.matches16(block, smallC) & Bytes.matches16(block + 7, space));
    let lines = (openers | words) & (Bytes.matches16(block - 1, lineFeed) | isFirst);
    for (; lines !== 0; lines &= lines - 1) {
      const line = block + ctz(lines);
      const lineEnd = Bytes.find(line, end, LINE_FEED);
      if (Bytes.find(line, lineEnd, SPACE) < lineEnd) return line;
    }
  }
  return end;
}
