// Hash tags, counted exactly until there are too many. From then on the slot histogram serves as a filter:
// a tag can weigh no more than its slot, so one in a slot of ordinary load need not be looked up at all.
import { BATCH_CAPACITY } from '../../src/kernel/contract';
import { SLOT_COUNT } from '../limits';
import { LISTED_BYTES, ROW_LIST, Rows } from '../rows';
import { Slots } from '../slot';
import { Batch } from './batch';
import { NEEDS_LOOK_UP, TAGS } from './heavy-hitters';
import { TOTAL_LOAD } from './histograms';
import { Load } from './load';
import { SlotCell } from './slot-cells';

/** A slot is ordinary up to this many times the mean slot, and this many mean keys more. */
const ORDINARY_SLOTS: f64 = 2;
const ORDINARY_KEYS: f64 = 8;

/** For each tag, what the table knows of its slot, with NEEDS_LOOK_UP set also if the slot stands out. */
const HINTS = memory.data(BATCH_CAPACITY * 2, 64);

/** Call it once the batch is in the slot histogram. */
export function countTags(tagCount: u32): void {
  const tags = TAGS;
  const hasOverflowed = v128.any_true(tags.missed);
  const ordinary = hasOverflowed ? ordinaryLoad() : f64x2.splat(0);
  const listEnd = countFirstEntries(listWatched(tagCount, ordinary));
  // Tags that were passed over weigh no more than this.
  if (tagCount > 0) tags.missed = f64x2.pmax(tags.missed, ordinary);

  for (let list = ROW_LIST; list < listEnd; list += LISTED_BYTES) {
    const tag = Rows.at(list);
    const row = Slots.taggedRow(tag);
    const start = Slots.tagStart(tag);
    const length = <u32>(Slots.tagEnd(tag) - start);
    tags.add(start, length, Slots.residue(row), Slots.of(row), Load.ofKey(Batch.bytes(row)));
  }
}

/** Lists the tags in slots that stand out, or that have an entry already. */
function listWatched(tagCount: u32, ordinary: v128): usize {
  let listEnd = ROW_LIST;
  for (let tag: u32 = 0; tag < tagCount; tag++) {
    const slot = Slots.of(Slots.taggedRow(tag));
    const standsOut = <u32>(i64x2.bitmask(f64x2.gt(SlotCell.load(SlotCell.of(slot)), ordinary)) !== 0);
    const hint = TAGS.hintFor(slot) | (standsOut * NEEDS_LOOK_UP);
    store<u16>(tag << 1, hint, HINTS);
    listEnd = Rows.appendIf(listEnd, tag, <u32>(hint !== 0));
  }
  return listEnd;
}

/** A hot tag is nearly always the first entry of its slot. Counts those, and lists the tags to be looked up. */
function countFirstEntries(listEnd: usize): usize {
  let leftEnd = ROW_LIST;
  for (let list = ROW_LIST; list < listEnd; list += LISTED_BYTES) {
    const tag = Rows.at(list);
    const row = Slots.taggedRow(tag);
    const hint = <u32>load<u16>(tag << 1, HINTS);
    const entry = TAGS.firstEntry(hint);
    const isFirst = entry.hasShortName(<u32>(Slots.tagEnd(tag) - Slots.tagStart(tag)), Slots.residue(row));
    entry.load = f64x2.add(entry.load, v128.and(Load.ofKey(Batch.bytes(row)), i32x4.splat(-isFirst)));
    leftEnd = Rows.appendIf(leftEnd, tag, (hint / NEEDS_LOOK_UP) & ~isFirst);
  }
  return leftEnd;
}

function ordinaryLoad(): v128 {
  const total = v128.load(TOTAL_LOAD);
  const part = ORDINARY_SLOTS / <f64>SLOT_COUNT + ORDINARY_KEYS / Load.keys(total);
  return f64x2.ceil(f64x2.mul(total, f64x2.splat(part)));
}
