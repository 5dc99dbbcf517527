// The slot of every key in a batch. Long keys and keys with a brace are set aside without a branch and
// handled in loops of their own, because the processor cannot predict which key is which.
import { Bytes, CLOSE_BRACE, OPEN_BRACE } from '../bytes';
import { Batch, BATCH_CAPACITY } from '../tally/batch';
import { BLOCK, Crc16 } from './crc16';

export const SLOT_COUNT: u32 = 16384;

const RESIDUES = memory.data(BATCH_CAPACITY * 16, 64);
const SLOTS = memory.data(BATCH_CAPACITY * 2, 64);
const LONG_ROWS = memory.data(BATCH_CAPACITY * 4, 64);
const HAS_BRACE = memory.data(BATCH_CAPACITY, 64);
const TAGS = memory.data(BATCH_CAPACITY * 16, 64);
const LONE_RESIDUE = memory.data(8 * 16, 64);

/** What `assignSlots` found. Tags are numbered in the order of their rows. */
export class Slots {
  @inline static of(row: u32): u32 {
    return load<u16>(row << 1, SLOTS);
  }
  @inline static taggedRow(tag: u32): u32 {
    return load<u32>(tag << 4, TAGS);
  }
  @inline static tagStart(tag: u32): usize {
    return load<u32>(tag << 4, TAGS + 4);
  }
  @inline static tagEnd(tag: u32): usize {
    return load<u32>(tag << 4, TAGS + 8);
  }
}

/** Returns how many of the keys have a hash tag. */
export function assignSlots(rows: u32): u32 {
  foldLongKeys(foldShortKeys(rows));
  const tagCount = foldTags(rows);
  const slotMask = i16x8.splat(<i16>(SLOT_COUNT - 1));
  for (let row: u32 = 0; row < rows; row += 8) {
    v128.store(row << 1, v128.and(Crc16.finishEight(RESIDUES + (row << 4)), slotMask), SLOTS);
  }
  return tagCount;
}

/** For a key of at least one byte that is in no batch. */
export function slotOfKey(start: usize, end: usize): u32 {
  const tagStart = Bytes.find(start, end, OPEN_BRACE) + 1;
  const tagEnd = Bytes.find(tagStart, end, CLOSE_BRACE);
  const tagged = isTag(tagStart, tagEnd, end);
  v128.store(LONE_RESIDUE, Crc16.residue(tagged ? tagStart : start, tagged ? tagEnd : end));
  return i16x8.extract_lane_u(Crc16.finishEight(LONE_RESIDUE), 0) % SLOT_COUNT;
}

function isTag(tagStart: usize, tagEnd: usize, keyEnd: usize): bool {
  return tagStart < tagEnd && tagEnd < keyEnd;
}

/** Folds the last block of every key, and returns how many keys are longer than that. */
function foldShortKeys(rows: u32): u32 {
  const brace = i8x16.splat(OPEN_BRACE);
  let longCount: u32 = 0;
  for (let row: u32 = 0; row < rows; row++) {
    const end = Batch.keyEnd(row);
    const length = <u32>(end - Batch.keyStart(row));
    const kept = min(length, BLOCK);
    const first = Crc16.firstHalf(end, kept);
    const second = Crc16.secondHalf(end, kept);
    v128.store(row << 4, Crc16.append(first, second), RESIDUES);
    store<u8>(row, v128.any_true(v128.or(i8x16.eq(first, brace), i8x16.eq(second, brace))), HAS_BRACE);
    store<u32>(longCount << 2, row, LONG_ROWS);
    longCount += <u32>(length > BLOCK);
  }
  return longCount;
}

function foldLongKeys(longCount: u32): void {
  for (let index: u32 = 0; index < longCount; index++) {
    const row = load<u32>(index << 2, LONG_ROWS);
    const start = Batch.keyStart(row);
    const end = Batch.keyEnd(row);
    v128.store(row << 4, Crc16.residue(start, end), RESIDUES);
    const lastBlock = end - BLOCK;
    store<u8>(
      row,
      load<u8>(row, HAS_BRACE) | <u8>(Bytes.find(start, lastBlock, OPEN_BRACE) < lastBlock),
      HAS_BRACE,
    );
  }
}

/** Replaces the residue of each key that has a hash tag by that of the tag. */
function foldTags(rows: u32): u32 {
  let bracedCount: u32 = 0;
  for (let row: u32 = 0; row < rows; row++) {
    store<u32>(bracedCount << 4, row, TAGS);
    bracedCount += load<u8>(row, HAS_BRACE);
  }
  let tagCount: u32 = 0;
  for (let index: u32 = 0; index < bracedCount; index++) {
    const row = Slots.taggedRow(index);
    const end = Batch.keyEnd(row);
    const tagStart = Bytes.find(Batch.keyStart(row), end, OPEN_BRACE) + 1;
    const tagEnd = Bytes.find(tagStart, end, CLOSE_BRACE);
    if (!inline.always(isTag(tagStart, tagEnd, end))) continue;
    v128.store(row << 4, Crc16.residue(tagStart, tagEnd), RESIDUES);
    store<u32>(tagCount << 4, row, TAGS);
    store<u32>(tagCount << 4, tagStart, TAGS + 4);
    store<u32>(tagCount << 4, tagEnd, TAGS + 8);
    tagCount++;
  }
  return tagCount;
}
