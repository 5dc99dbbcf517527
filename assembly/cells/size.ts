// Sizes as exporters and spreadsheets write them: 1234, 1,234, 1 234, 1234.00, 1.2E+03, 48.3kB, 2.5 MiB.
import { Bytes, COMMA, DOT, KEEP_FIRST, LOWER_CASE, MINUS, PLUS, SPACE, ZERO } from '../bytes';
import { skipBlanks, skipDigits, trimBlanks, valueOfDigits } from './digits';

/** What `readSize` gives in place of a size. */
const NOT_A_SIZE: f64 = -1;
export const AMBIGUOUS_SIZE: f64 = -2;
export const EMPTY_SIZE: f64 = -3;

const APOSTROPHE: u8 = 0x27;
const UNIT_LETTERS = 'kmgtp';

let unitBase: f64;
let decimalMark: u8;
export let sizeScale: f64;
/** Whether a unit was read by the convention of redis.conf, for want of a stated one. */
export let assumedUnits: bool;

/** A `base` or a `mark` of 0 is not stated. */
export function setSizeNotation(base: f64, mark: u8, scale: f64): void {
  unitBase = base;
  decimalMark = mark;
  sizeScale = scale;
  assumedUnits = false;
}

export function readSize(start: usize, end: usize): f64 {
  return readAmount(start, end, sizeScale, decimalMark);
}

/** A count is whole, so a mark in front of three digits can only group them. */
export function readCount(start: usize, end: usize): f64 {
  const grouped = readAmount(start, end, 1, DOT);
  return grouped >= 0 ? grouped : readAmount(start, end, 1, COMMA);
}

function readAmount(cellStart: usize, cellEnd: usize, scale: f64, mark: u8): f64 {
  const start = skipBlanks(cellStart, cellEnd);
  const end = trimBlanks(start, cellEnd);
  if (start === end) return EMPTY_SIZE;

  let at = skipDigits(start, end);
  if (at === start) return NOT_A_SIZE;
  let digits = valueOfDigits(start, at);
  let exponent = 0;
  const mayGroup = at - start <= 3 && load<u8>(start) !== ZERO;
  let groupMark: u8 = 0;
  let lastGroupLength: usize = 3;
  for (let width: usize; exponent === 0 && (width = markWidth(at, end)) > 0;) {
    const found = load<u8>(at);
    const groupEnd = skipDigits(at + width, end);
    const length = groupEnd - at - width;
    if (length === 0) break;
    const isLast =
      markWidth(groupEnd, end) === 0 ||
      skipDigits(groupEnd + markWidth(groupEnd, end), end) === groupEnd + markWidth(groupEnd, end);
    // Two digits are a group only in the middle, as in the Indian 12,34,567.
    const groups =
      mayGroup &&
      found !== mark &&
      (groupMark === 0 || groupMark === found) &&
      (length === 3 || (length === 2 && !isLast));
    const divides =
      isLast && found !== groupMark && (mark === 0 ? found === DOT || found === COMMA : found === mark);
    if (groups && divides) return AMBIGUOUS_SIZE;
    if (!groups && !divides) return NOT_A_SIZE;
    if (divides) exponent = -(<i32>length);
    else lastGroupLength = length;
    groupMark = found;
    digits = shift(digits, <i32>length) + valueOfDigits(at + width, groupEnd);
    at = groupEnd;
  }
  if (lastGroupLength !== 3) return NOT_A_SIZE;

  if (at < end && (load<u8>(at) | LOWER_CASE) === 0x65) {
    const sign = load<u8>(at + 1);
    const first = at + 1 + <usize>(sign === PLUS || sign === MINUS);
    at = skipDigits(first, end);
    if (at === first || at - first > 2) return NOT_A_SIZE;
    exponent += <i32>valueOfDigits(first, at) * (sign === MINUS ? -1 : 1);
  }

  const unit = at === end ? scale : readUnit(at + spaceWidth(at, end), end);
  const bytes = shift(digits * unit, exponent);
  // A part of a byte is no size: more likely the digits are grouped in a way that is not known here.
  const isWhole = unit > 1 || bytes === floor(bytes);
  return unit > 0 && isWhole && bytes <= f64.MAX_SAFE_INTEGER
    ? floor(bytes + 0.49999999999999994)
    : NOT_A_SIZE;
}

function shift(value: f64, places: i32): f64 {
  let power: f64 = 1;
  for (let place = abs(places); place > 0; place--) power *= 10;
  return places < 0 ? value / power : value * power;
}

/** The bytes taken by a space, a no-break space or a narrow one. */
function spaceWidth(at: usize, end: usize): usize {
  if (at >= end) return 0;
  const bytes = load<u32>(at);
  if (<u8>bytes === SPACE || <u8>bytes === 0xa0) return 1;
  if (<u16>bytes === 0xa0c2) return 2;
  return (bytes & 0xffffff) === 0xaf80e2 || (bytes & 0xffffff) === 0x8980e2 ? 3 : 0;
}

/** The bytes taken by anything that may stand between digits. */
function markWidth(at: usize, end: usize): usize {
  if (at >= end) return 0;
  const byte = load<u8>(at);
  if (byte === DOT || byte === COMMA || byte === APOSTROPHE) return 1;
  return (load<u32>(at) & 0xffffff) === 0x9980e2 ? 3 : spaceWidth(at, end);
}

/** The bytes that a unit stands for, or 0. */
function readUnit(start: usize, end: usize): f64 {
  if (
    Bytes.equalsIgnoringCase(start, end, 'b') ||
    Bytes.equalsIgnoringCase(start, end, 'byte') ||
    Bytes.equalsIgnoringCase(start, end, 'bytes')
  )
    return 1;
  const rest = start + 1;
  let base: f64 = 1024;
  if (rest === end || Bytes.equalsIgnoringCase(rest, end, 'b')) {
    base = unitBase !== 0 ? unitBase : rest === end ? 1000 : 1024;
    if (unitBase === 0) assumedUnits = true;
  } else if (!Bytes.equalsIgnoringCase(rest, end, 'ib') && !Bytes.equalsIgnoringCase(rest, end, 'i'))
    return 0;
  let unit = base;
  for (let power = 0; power < UNIT_LETTERS.length; power++, unit *= base) {
    if ((load<u8>(start) | LOWER_CASE) === UNIT_LETTERS.charCodeAt(power)) return unit;
  }
  return 0;
}

// Sizes such as `1.25 KiB` are slow to read, and a column repeats a few thousand of them.

const MEMO_BITS: u64 = 12;
/** A cell holds the text, its length, and the size. */
const CELL_BYTES: u32 = 32;
const MEMO_BYTES: u32 = CELL_BYTES << u32(MEMO_BITS);
const MEMO = memory.data(MEMO_BYTES, 64);

let isUsed = false;

export class SizeMemo {
  /** As `readSize`. */
  @inline static read(start: usize, end: usize): f64 {
    const length = <u32>(end - start);
    if (length - 1 >= 16) return readSize(start, end);
    const text = v128.and(v128.load(start), v128.load(KEEP_FIRST - length));
    const mixed = <u64>(i64x2.extract_lane(text, 0) + i64x2.extract_lane(text, 1)) * 0x9e3779b97f4a7c15;
    const cell = <u32>(mixed >> (64 - MEMO_BITS)) * CELL_BYTES;
    if (v128.any_true(v128.xor(v128.load(cell, MEMO), text)) || load<u32>(cell, MEMO + 16) !== length) {
      v128.store(cell, text, MEMO);
      store<u32>(cell, length, MEMO + 16);
      store<f64>(cell, readSize(start, end), MEMO + 24);
      isUsed = true;
    }
    return load<f64>(cell, MEMO + 24);
  }

  /** Call it whenever the notation may change. */
  static forget(): void {
    if (isUsed) memory.fill(MEMO, 0, MEMO_BYTES);
    isUsed = false;
  }
}
