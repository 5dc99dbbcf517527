// The what-if for key design: how the slots' loads would change if some hash tags lost their braces.
import { DROPPED_TAGS_CAPACITY } from '../../src/kernel/contract';
import { MAX_KEY_BYTES, SLOT_COUNT } from '../limits';
import { Bytes } from '../bytes';
import { slotOfKey, Slots } from '../slot';
import { Batch, PADDING } from './batch';
import { Load } from './load';

/** The host writes the tags here, each after its 32-bit length. */
export const DROPPED_TAGS = memory.data(DROPPED_TAGS_CAPACITY + PADDING, 16);
/** To be added to the real loads. */
export const LOAD_CHANGES = memory.data(SLOT_COUNT * Load.SIZE, 64);
const RENAMED_KEY: usize = memory.data(MAX_KEY_BYTES + 2 * PADDING, 64) + PADDING;

export let droppedTagsLength: u32;

export function setDroppedTags(length: u32): void {
  droppedTagsLength = length;
  if (length > 0) memory.fill(LOAD_CHANGES, 0, SLOT_COUNT * Load.SIZE);
}

export function countWithoutTags(tagCount: u32): void {
  for (let tag: u32 = 0; tag < tagCount; tag++) {
    const tagStart = Slots.tagStart(tag);
    const tagEnd = Slots.tagEnd(tag);
    if (!isDropped(tagStart, <u32>(tagEnd - tagStart))) continue;
    const row = Slots.taggedRow(tag);
    let end = append(RENAMED_KEY, Batch.keyStart(row), tagStart - 1);
    end = append(append(end, tagStart, tagEnd), tagEnd + 1, Batch.keyEnd(row));
    const moved = Load.ofKey(Batch.bytes(row));
    Load.add(LOAD_CHANGES + Slots.of(row) * Load.SIZE, f64x2.neg(moved));
    Load.add(LOAD_CHANGES + slotOfKey(RENAMED_KEY, end) * Load.SIZE, moved);
  }
}

function isDropped(tag: usize, length: u32): bool {
  for (let at = DROPPED_TAGS; at < DROPPED_TAGS + droppedTagsLength; at += 4 + load<u32>(at)) {
    if (load<u32>(at) === length && Bytes.equal(at + 4, tag, length)) return true;
  }
  return false;
}

function append(to: usize, start: usize, end: usize): usize {
  Bytes.copy(to, start, <u32>(end - start));
  return to + (end - start);
}
