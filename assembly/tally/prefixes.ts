// Counts every key under its pattern: its first segments, with `*` for each id.
//
// Working out a pattern (fold-ids.ts) costs more than all the rest of a key's tally, so most keys get theirs from
// a cache (shapes.ts). Ids that do not look like ids are found by the host, which sees that a segment has too many
// values (src/profile/prefixes.ts). It hands those folds back, and they are applied here to keep the table small.
import { KEPT_NAME_BYTES, MAX_NAME_BYTES } from '../../src/kernel/contract';
import { Segment, SegmentForm } from '../../src/model/encodings';
import { Bytes, CLOSE_BRACE, DOT, MINUS, OPEN_BRACE, STAR } from '../bytes';
import { drainPrefixes } from '../host';
import { LISTED_BYTES, ROW_LIST, Rows } from '../rows';
import { Batch, PADDING } from './batch';
import { foldIds, LOWER_A, setDelimiter, UNDERSCORE } from './fold-ids';
import { NAME_TABLE_BYTES, NameTable, NOT_FOUND } from './name-table';
import { clearShapes, findShape, IdSpans, lookUpShapes, rememberShape } from './shapes';
import { PREFIXES, ROW_NAMES } from './usage';

const SLASH: u8 = 0x2f;
const LEAST_STEM_LETTERS: u32 = 3;
const JAVA_HEADER_BYTES: usize = 7;

/** The pattern being made, in the form that `Segment` describes. The host writes a fold here too. */
export const PATTERN: usize = memory.data(MAX_NAME_BYTES + 2 * PADDING, 64) + PADDING;

/** Each is the start of a pattern, up to a segment that the host has folded. */
const FOLDS = changetype<NameTable>(memory.data(NAME_TABLE_BYTES, 64));
/** A bit for each position, modulo 32, at which there is a fold. */
let foldedPositions: u32;

let delimiter: u8;
let depth: u32;
let usesShapes: bool;
/** The host wants to look for new folds once there are this many patterns. */
let mostPatterns: u32;

export function setPatternShape(segmentDelimiter: u8, segments: u32): void {
  delimiter = segmentDelimiter;
  depth = segments;
  // A shape lets any hex digit stand for another.
  usesShapes = !setDelimiter(delimiter);
}

/** Empties the table, and forgets the folds. */
export function restartPrefixes(patterns: u32): void {
  PREFIXES.clear();
  FOLDS.clear();
  clearShapes();
  foldedPositions = 0;
  mostPatterns = patterns;
}

/** Takes `length` bytes at PATTERN, whose last segment is at `position`, counted from 0. */
export function addFold(length: u32, position: u32): void {
  if (FOLDS.isFull()) return;
  FOLDS.numberOf(PATTERN, length);
  foldedPositions |= 1 << position;
}

export function countPrefixes(rows: u32): void {
  const listEnd = lookUpShapes(rows);
  for (let list = ROW_LIST; list < listEnd; list += LISTED_BYTES) {
    const row = Rows.at(list);
    let name = findShape(row);
    if (name === NOT_FOUND) {
      name = PREFIXES.names().numberOf(PATTERN, writePattern(Batch.keyStart(row), Batch.keyEnd(row)));
      if (usesShapes) rememberShape(row, name);
    }
    store<u32>(row << 2, name, ROW_NAMES);
  }
  PREFIXES.count(rows);
  if (PREFIXES.isFull() || PREFIXES.names().count >= mostPatterns) drainPrefixes();
}

/** Returns its length. */
export function writePattern(start: usize, keyEnd: usize): u32 {
  const end = min(keyEnd, start + KEPT_NAME_BYTES);
  let out = PATTERN;
  IdSpans.clear();
  const isJava = isJavaString(start, end);
  if (isJava) start += JAVA_HEADER_BYTES;
  for (let position: u32 = 0; position < depth && start <= end; position++) {
    const segment = out;
    const text = segment + Segment.Text;
    const segmentEnd = Bytes.find(start, end, delimiter);
    out = inline.always(foldIds(start, segmentEnd, text));
    if (isJava && position === 0) out = startWithStar(text, out);
    // The rest of a very long key is not looked at.
    if (segmentEnd === end && end < keyEnd && load<u8>(out - 1) !== STAR) store<u8>(out++, STAR);
    const stem = inline.always(stemLength(text, out));
    const form = stem > 0 ? SegmentForm.HasStem : Bytes.find(text, out, STAR) < out ? SegmentForm.HasId : 0;
    const closes = out > text && load<u8>(out - 1) === CLOSE_BRACE;
    store<u8>(
      segment,
      form | (closes ? SegmentForm.ClosesTag : 0) | (segmentEnd < end ? SegmentForm.Continues : 0),
    );
    if (foldedPositions & (1 << position)) out = applyFolds(segment, stem, out);
    else store<u8>(segment, Segment.NO_STEM + stem, Segment.Stem);
    start = segmentEnd + 1;
  }
  return <u32>(out - PATTERN);
}

/** Spring's RedisTemplate serializes keys as Java objects by default: AC ED 00 05 74, two bytes of length, the text. */
function isJavaString(start: usize, end: usize): bool {
  return end - start > JAVA_HEADER_BYTES && load<u32>(start) === 0x0500edac && load<u8>(start, 4) === 0x74;
}

/** Returns the new end. */
function startWithStar(text: usize, end: usize): usize {
  if (end > text && load<u8>(text) === STAR) return end;
  memory.copy(text + 1, text, end - text);
  store<u8>(text, STAR);
  return end + 1;
}

/** A stem is `{`, or a word in lower case with the punctuation after it, as in `user_`. */
function stemLength(text: usize, end: usize): u32 {
  if (text < end && load<u8>(text) === OPEN_BRACE) return 1;
  const letters = Bytes.runOf(v128.load(text), LOWER_A, 26);
  if (text + letters + 1 >= end || letters < LEAST_STEM_LETTERS || letters >= Segment.LONGEST_STEM) return 0;
  const next = load<u8>(text + letters);
  return next === UNDERSCORE || next === MINUS || next === DOT || next === SLASH ? letters + 1 : 0;
}

/** Sets the segment's stem, and returns its end. */
function applyFolds(segment: usize, stem: u32, end: usize): usize {
  if (inline.always(tryFold(segment, 0))) return segment + Segment.Text + 1;
  return stem > 0 && tryFold(segment, stem) ? segment + Segment.Text + stem + 1 : end;
}

function tryFold(segment: usize, stem: u32): bool {
  const mark = segment + Segment.Text + stem;
  const replaced = load<u8>(mark);
  store<u8>(segment, Segment.NO_STEM + stem, Segment.Stem);
  store<u8>(mark, Segment.FOLDED);
  if (FOLDS.find(PATTERN, <u32>(mark + 1 - PATTERN)) !== NOT_FOUND) return true;
  store<u8>(mark, replaced);
  return false;
}
