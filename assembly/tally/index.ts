// The one tally. Every reader hands it batches of keys, and it goes through each in a few tight passes: the filters
// take rows out, the slots are computed, and then each kind of count has a loop of its own. Short loops without
// branches are what makes it fast, so a pass that concerns only some rows first makes a list of them (../rows.ts).
import { BATCH_CAPACITY, Fact, Work } from '../../src/kernel/contract';
import { takeBatch } from '../host';
import { LISTED_BYTES, ROW_LIST, Rows } from '../rows';
import { assignSlots, foldKeys } from '../slot';
import { Batch, clearFacts, BYTES, DATABASE, ELEMENTS, NO_ACCESS } from './batch';
import { countWithoutTags, droppedTagsLength } from './drop-tags';
import { countExpiry, resetExpiry } from './expiry';
import { applyFilter, filtering } from './filter';
import { TAGS } from './heavy-hitters';
import { countKeys, countLoads, resetHistograms } from './histograms';
import { findLargest, resetLargest } from './largest';
import { Load } from './load';
import { countPrefixes } from './prefixes';
import { LONGEST_KEYS, TOP_KEYS } from './ranking';
import { SlotCell } from './slot-cells';
import { countTags } from './tags';
import { countGroups } from './groups';
import { sketchKeys } from './sketch';
import { clearKinds, findKinds, GROUPS, PREFIXES } from './usage';

export const OUTSIDE_DATABASE_0 = memory.data(Load.SIZE, 16);

let facts: u32;
let work: u32;

/** Takes bits of `Fact` and of `Work`, and how many keys to rank. */
export function beginTally(knownFacts: u32, wantedWork: u32, ranked: u32): void {
  facts = knownFacts;
  work = wantedWork;
  resetHistograms();
  memory.fill(OUTSIDE_DATABASE_0, 0, Load.SIZE);
  resetLargest();
  resetExpiry();
  PREFIXES.reset();
  GROUPS.reset();
  clearKinds();
  TAGS.reset();
  TOP_KEYS.reset(ranked);
  LONGEST_KEYS.reset(ranked);
  for (let row: u32 = 0; row < BATCH_CAPACITY; row++) {
    clearFacts(row);
    Batch.setAccess(row, NO_ACCESS);
  }
}

export function tallyBatch(rowCount: u32): void {
  const rows = filtering ? applyFilter(rowCount) : rowCount;
  foldKeys(rows);
  if (work & Work.Sketch) sketchKeys(rows);
  const tagCount = assignSlots(rows);
  if (facts & (Fact.Bytes | Fact.Type)) {
    const listEnd = countLoads(rows);
    if (facts & Fact.Bytes && work & Work.LargestKeys) findLargest(listEnd);
  } else countKeys(rows);

  if (work & Work.Tags) countTags(tagCount);
  if (work & (Work.Prefixes | Work.Groups) && facts & (Fact.Type | Fact.Expiry)) findKinds(rows);
  if (work & Work.Prefixes) countPrefixes(rows);
  if (work & Work.Groups) countGroups(rows);
  if (!(work & Work.Totals)) return;

  if (facts & Fact.Bytes) TOP_KEYS.rank(BYTES, rows);
  if (facts & Fact.Elements) LONGEST_KEYS.rank(ELEMENTS, rows);
  if (facts & Fact.SerializedBytes) countSerializedBytes(rows);
  if (facts & Fact.Expiry) countExpiry(rows);
  if (facts & Fact.Database) countOutsideDatabase0(rows);
  if (droppedTagsLength > 0) countWithoutTags(tagCount);
  if (work & Work.Sink && rows > 0) takeBatch(rows);
}

function countSerializedBytes(rows: u32): void {
  for (let row: u32 = 0; row < rows; row++)
    SlotCell.addSerializedBytes(SlotCell.ofRow(row), Batch.serializedBytes(row));
}

function countOutsideDatabase0(rows: u32): void {
  const listEnd = Rows.seldomAbove(DATABASE, rows, 0);
  for (let list = ROW_LIST; list < listEnd; list += LISTED_BYTES)
    Load.add(OUTSIDE_DATABASE_0, Load.ofKey(Batch.bytes(Rows.at(list))));
}
