// Keys that differ from their text are decoded aside, so that the window stays as it was read.
import { WINDOW_CAPACITY } from '../../src/kernel/contract';
import { BACKSLASH, Bytes, QUOTE } from '../bytes';
import { hexValue } from '../cells/digits';
import { Batch, PADDING } from '../tally/batch';

export const ESCAPE_LETTERS = '\\"nrtab';
export const ESCAPED_BYTES = '\\"\n\r\t\x07\b';

const DECODED: usize = memory.data(WINDOW_CAPACITY + 2 * PADDING, 64) + PADDING;
let next: usize = DECODED;

/** Call once the keys decoded so far have been tallied. */
export function releaseDecoded(): void {
  next = DECODED;
}

/** Halves doubled quotes in the row's key. Returns false, and changes nothing, if a quote stands alone. */
export function undoubleQuotes(row: u32): bool {
  const end = Batch.keyEnd(row);
  let out = next;
  for (let at = Batch.keyStart(row); at < end;) {
    const quote = Bytes.find(at, end, QUOTE);
    if (quote < end && (quote + 1 === end || load<u8>(quote, 1) !== QUOTE)) return false;
    const length = <u32>(min(quote + 1, end) - at);
    Bytes.copy(out, at, length);
    out += length;
    at = quote + 2;
  }
  Batch.setKey(row, next, out);
  next = out;
  return true;
}

/** Replaces redis-cli's escapes in the row's key. */
export function unescapeKey(row: u32): void {
  const end = Batch.keyEnd(row);
  const at = Batch.keyStart(row);
  if (Bytes.find(at, end, BACKSLASH) === end) return;
  // A key that was unquoted is already aside, and can only shrink.
  const start = at - DECODED < next - DECODED ? at : next;
  const out = unescapeText(at, end, start);
  Batch.setKey(row, start, out);
  next = max(next, out);
}

/** Writes the text to `out`, which may be `at` itself, and returns where it ends there. Unknown escapes stay. */
export function unescapeText(at: usize, end: usize, out: usize): usize {
  while (at < end) {
    let byte = <i32>load<u8>(at++);
    if (byte === BACKSLASH && at < end) {
      const letter = load<u8>(at);
      const hex = letter === 0x78 && at + 3 <= end ? hexValue(at + 1) : -1;
      const escaped = hex >= 0 ? hex : Bytes.translate(letter, ESCAPE_LETTERS, ESCAPED_BYTES);
      if (escaped >= 0) {
        byte = escaped;
        at += hex >= 0 ? 3 : 1;
      }
    }
    store<u8>(out++, byte);
  }
  return out;
}
