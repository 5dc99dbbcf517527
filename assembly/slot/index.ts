// The slot of every key in a batch. Long keys and keys with a brace are set aside without a branch and
// handled in loops of their own, because the processor cannot predict which key is which.
import { BATCH_CAPACITY } from '../../src/kernel/contract';
import { SLOT_COUNT } from '../limits';
import { Bytes, CLOSE_BRACE, OPEN_BRACE } from '../bytes';
import { LISTED_BYTES, ROW_LIST, Rows } from '../rows';
import { Batch, KEY_END, KEY_START } from '../tally/batch';
import { BLOCK, Crc16, LONG } from './crc16';

const RESIDUES = memory.data(BATCH_CAPACITY * 16, 64);
const SLOTS = memory.data(BATCH_CAPACITY * 2, 64);
const HAS_BRACE = memory.data(BATCH_CAPACITY * 2, 64);
const TAGS = memory.data(BATCH_CAPACITY * 16, 64);
const LONE_RESIDUE = memory.data(8 * 16, 64);

/** What `assignSlots` found. Tags are numbered in the order of their rows. */
export class Slots {
  @inline static of(row: u32): u32 {
    return load<u16>(row << 1, SLOTS);
  }
  /** All that was hashed of the key, folded to 128 bits. */
  @inline static residue(row: u32): v128 {
    return v128.load(row << 4, RESIDUES);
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

/** Gives each key the residue of all its bytes. */
export function foldKeys(rows: u32): void {
  foldLastBlocks(rows);
  foldLongKeys(rows);
}

/** Call it after `foldKeys`. Returns how many of the keys have a hash tag. */
export function assignSlots(rows: u32): u32 {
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

/** Folds the last 32 bytes of each key, which for most keys is all of it. */
function foldLastBlocks(rows: u32): void {
  const brace = Bytes.splat(OPEN_BRACE);
  for (let row: u32 = 0; row < rows; row++) {
    const end = Batch.keyEnd(row);
    const length = min(<u32>(end - Batch.keyStart(row)), BLOCK);
    const first = Crc16.firstHalf(end, length);
    const second = Crc16.secondHalf(end, length);
    v128.store(row << 4, Crc16.append(first, second), RESIDUES);
    store<u16>(row << 1, i8x16.bitmask(v128.or(i8x16.eq(first, brace), i8x16.eq(second, brace))), HAS_BRACE);
  }
}

function foldLongKeys(rows: u32): void {
  const listEnd = Rows.longerThan(KEY_START, KEY_END, rows, BLOCK);
  for (let list = ROW_LIST; list < listEnd; list += LISTED_BYTES) {
    const row = Rows.at(list);
    const start = Batch.keyStart(row);
    const end = Batch.keyEnd(row);
    v128.store(
      row << 4,
      end - start < LONG ? Crc16.residue(start, end) : Crc16.residueOfLong(start, end),
      RESIDUES,
    );
    const hasBrace = <u32>(Bytes.find(start, end - BLOCK, OPEN_BRACE) < end - BLOCK);
    store<u16>(row << 1, load<u16>(row << 1, HAS_BRACE) | hasBrace, HAS_BRACE);
  }
}

/** Replaces the residue of each key that has a hash tag by that of the tag. */
function foldTags(rows: u32): u32 {
  let listEnd = ROW_LIST;
  for (let row: u32 = 0; row < rows; row += 8) {
    listEnd = Rows.appendEight(listEnd, row, i16x8.ne(v128.load(row << 1, HAS_BRACE), i16x8.splat(0)));
  }
  listEnd = Rows.trim(listEnd, rows);
  const openBrace = Bytes.splat(OPEN_BRACE);
  const closeBrace = Bytes.splat(CLOSE_BRACE);
  let tags = TAGS;
  for (let list = ROW_LIST; list < listEnd; list += LISTED_BYTES) {
    const row = Rows.at(list);
    const start = Batch.keyStart(row);
    const end = Batch.keyEnd(row);
    // Most tags lie in the first 32 bytes and are under 16 long.
    let tagStart = start + ctz(Bytes.matches32(start, openBrace)) + 1;
    let tagEnd = tagStart + ctz(Bytes.matches16(tagStart, closeBrace));
    if (tagStart - start <= 32 && tagEnd - tagStart - 1 < 15 && tagEnd < end) {
      v128.store(row << 4, Crc16.secondHalf(tagEnd, <u32>(tagEnd - tagStart)), RESIDUES);
    } else {
      tagStart = Bytes.find(start, end, OPEN_BRACE) + 1;
      tagEnd = Bytes.find(tagStart, end, CLOSE_BRACE);
      if (!inline.always(isTag(tagStart, tagEnd, end))) continue;
      v128.store(row << 4, Crc16.residue(tagStart, tagEnd), RESIDUES);
    }
    store<u32>(tags, row);
    store<u32>(tags, tagStart, 4);
    store<u32>(tags, tagEnd, 8);
    tags += 16;
  }
  return <u32>(tags - TAGS) >> 4;
}
