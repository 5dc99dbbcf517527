// Splits a line into its quoted arguments, 64 bytes at a time. Values are measured, but never decoded.
import { MAX_ARGUMENTS } from '../../src/kernel/log-contract';
import { BACKSLASH, Bytes, LINE_FEED, QUOTE } from '../bytes';
import { skipDigits, valueOfDigits } from '../cells/digits';

const LOWER_X: u8 = 0x78;
const EVEN_BITS: u64 = 0x5555555555555555;
/** A space and two quotes lie between one argument's text and the next. */
const GAP_BYTES: u32 = 3;

/** For each quote of the line: its address, and how much shorter the line before it is once decoded. */
const QUOTES = memory.data((2 * MAX_ARGUMENTS + 64) * 8, 64);
const QUOTES_END = QUOTES + 2 * MAX_ARGUMENTS * 8;

let quoteCount: u32;
let shrinkage: u32;
/** From each opening quote to its closing one, in all. */
let quotedBytes: u32;

/** Of the line that was split last. The command's name is argument 0. */
export class Arguments {
  /** With those past MAX_ARGUMENTS, which cannot be looked at. */
  @inline static count(): u32 {
    return quoteCount >> 1;
  }
  /** Whether each is closed, one byte lies between them, and the last ends at `lastQuote`. */
  @inline static areWhole(lastQuote: usize): bool {
    const span = <u32>(lastQuote + 1 - Arguments.start(0));
    return quoteCount > 0 && (quoteCount & 1) === 0 && span === quotedBytes + quoteCount - 2;
  }
  @inline static start(index: u32): usize {
    return load<u32>(index << 4, QUOTES) + 1;
  }
  @inline static end(index: u32): usize {
    return load<u32>(index << 4, QUOTES + 8);
  }
  @inline static hasEscapes(index: u32): bool {
    return load<u32>(index << 4, QUOTES + 4) !== load<u32>(index << 4, QUOTES + 12);
  }
  /** The decoded size of the arguments before this one. */
  @inline static bytesBefore(index: u32): u32 {
    return (
      <u32>(Arguments.start(index) - Arguments.start(0)) -
      load<u32>(index << 4, QUOTES + 4) -
      GAP_BYTES * index
    );
  }
  /** The decoded size of them all. */
  @inline static bytes(lastQuote: usize): u32 {
    return <u32>(lastQuote - Arguments.start(0)) - shrinkage - GAP_BYTES * (Arguments.count() - 1);
  }
  static is(index: u32, word: string): bool {
    return Bytes.equalsIgnoringCase(Arguments.start(index), Arguments.end(index), word);
  }
  /** The number that it starts with, or 0. */
  static number(index: u32): f64 {
    return valueOfDigits(Arguments.start(index), skipDigits(Arguments.start(index)));
  }
}

/** Returns the address of the line feed that ends the line. There must be one. */
export function splitLine(start: usize): usize {
  const lineFeed = Bytes.splat(LINE_FEED);
  const quote = Bytes.splat(QUOTE);
  const backslash = Bytes.splat(BACKSLASH);
  let out = QUOTES;
  let count: u32 = 0;
  let shrunk: u32 = 0;
  let quoted: u32 = 0;
  let startsEscaped: u64 = 0;
  let feeds: u64 = 0;
  let at = start;
  for (; feeds === 0; at += 64) {
    feeds = Bytes.matches64(at, lineFeed);
    const inLine = (feeds - 1) & ~feeds;
    const backslashes = Bytes.matches64(at, backslash) & inLine & ~startsEscaped;
    let quotes = Bytes.matches64(at, quote) & inLine;
    if ((backslashes | startsEscaped) === 0) {
      count += <u32>popcnt(quotes);
      for (; quotes !== 0; quotes &= quotes - 1, out += 8) {
        const place = <u32>at + <u32>ctz(quotes);
        quoted = place - quoted;
        store<u32>(out, place);
        store<u32>(out, shrunk, 4);
      }
    } else {
      const escaping = inline.always(escapingOf(backslashes));
      const escaped = (escaping << 1) | startsEscaped;
      const hex = escaped & Bytes.matches64(at, Bytes.splat(LOWER_X));
      startsEscaped = escaping >> 63;
      quotes &= ~escaped;
      count += <u32>popcnt(quotes);
      for (; quotes !== 0; quotes &= quotes - 1, out += 8) {
        const before = (quotes - 1) & ~quotes;
        const place = <u32>at + <u32>ctz(quotes);
        quoted = place - quoted;
        store<u32>(out, place);
        store<u32>(out, shrunk + <u32>(popcnt(escaped & before) + 2 * popcnt(hex & before)), 4);
      }
      shrunk += <u32>(popcnt(escaped) + 2 * popcnt(hex));
    }
    out = min(out, QUOTES_END);
  }
  quoteCount = count;
  shrinkage = shrunk;
  quotedBytes = quoted;
  return at - 64 + <u32>ctz(feeds);
}

/** In each run of backslashes, the first, third and so on. Adding a run's first bit clears the whole run. */
function escapingOf(backslashes: u64): u64 {
  const evenStarts = backslashes & ~(backslashes << 1) & EVEN_BITS;
  const evenRuns = backslashes & ~(backslashes + evenStarts);
  return (evenRuns & EVEN_BITS) | (backslashes & ~evenRuns & ~EVEN_BITS);
}
