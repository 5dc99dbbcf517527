// Narrows the host's search for notices and errors in a list to the lines that read like one, as few keys do.
import { Bytes, LINE_FEED, MINUS, OPEN_PARENTHESIS, SPACE } from '../bytes';

const CAPITAL_A: u8 = 0x41;
const SMALL_C: u8 = 0x63;
const SMALL_P: u8 = 0x70;

/** The first line that has a space and opens with a capital, a dash, a parenthesis or perhaps `pod` or `command`; or `end`. */
export function findSentence(start: usize, end: usize): usize {
  for (let at = start; (at = Bytes.find(at, end, SPACE)) < end; at = Bytes.find(at, end, LINE_FEED)) {
    const line = inline.always(lineStart(start, at));
    const opener = load<u8>(line);
    if (<u32>(opener - CAPITAL_A) < 26 || opener === MINUS || opener === OPEN_PARENTHESIS) return line;
    // kubectl begins some with `pod` or `command`.
    if (opener === SMALL_P && load<u8>(line, 3) === SPACE) return line;
    if (opener === SMALL_C && load<u8>(line, 7) === SPACE) return line;
  }
  return end;
}

function lineStart(start: usize, at: usize): usize {
  for (; at > start; at -= 32) {
    const lineFeeds = Bytes.matches32(at - 32, Bytes.splat(LINE_FEED));
    if (lineFeeds !== 0) return max(at - clz(lineFeeds), start);
  }
  return start;
}
