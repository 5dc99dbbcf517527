// The one tally. Every reader hands it batches of keys, and it goes through each in a few tight passes: the filters
// take rows out, the slots are computed, and then each kind of count has a loop of its own. Short loops without
// branches are what makes it fast, so a pass that concerns only some rows first makes a list of them (../rows.ts).
import { BATCH_CAPACITY, Fact } from '../../src/kernel/contract';
import { LISTED_BYTES, ROW_LIST, Rows } from '../rows';
import { assignSlots } from '../slot';
import { Batch, clearFacts, BYTES, DATABASE, ELEMENTS } from './batch';
import { countWithoutTags, droppedTagsLength } from './drop-tags';
import { countExpiry, resetExpiry } from './expiry';
import { applyFilter, filtering } from './filter';
import { TAGS } from './heavy-hitters';
import { countKeys, countLoads, resetHistograms } from './histograms';
import { findLargest, resetLargest } from './largest';
import { Load } from './load';
import { countPrefixes, resetPrefixes } from './prefixes';
import { LONGEST_KEYS, TOP_KEYS } from './ranking';
import { SlotCell } from './slot-cells';
import { countTags } from './tags';

export const OUTSIDE_DATABASE_0 = memory.data(Load.SIZE, 16);

let facts: u32;
/** Off, only the slot histogram is kept: that is what the benchmark compares with TypeScript. */
let countsDetails: bool;

export function beginTally(
  knownFacts: u32,
  withDetails: bool,
  ranked: u32,
  exactPrefixKeys: f64,
  seed: u32,
): void {
  facts = knownFacts;
  countsDetails = withDetails;
  resetHistograms();
  memory.fill(OUTSIDE_DATABASE_0, 0, Load.SIZE);
  resetLargest();
  resetExpiry();
  resetPrefixes(exactPrefixKeys, seed);
  TAGS.reset();
  TOP_KEYS.reset(ranked);
  LONGEST_KEYS.reset(ranked);
  for (let row: u32 = 0; row < BATCH_CAPACITY; row++) clearFacts(row);
}

export function tallyBatch(rowCount: u32): void {
  const rows = filtering ? applyFilter(rowCount) : rowCount;
  const tagCount = assignSlots(rows);
  if (facts & Fact.Bytes) findLargest(countLoads(rows));
  else if (facts & Fact.Type) countLoads(rows);
  else countKeys(rows);
  if (!countsDetails) return;

  countTags(tagCount);
  countPrefixes(rows);
  if (facts & Fact.Bytes) TOP_KEYS.rank(BYTES, rows);
  if (facts & Fact.Elements) LONGEST_KEYS.rank(ELEMENTS, rows);
  if (facts & Fact.SerializedBytes) countSerializedBytes(rows);
  if (facts & Fact.Expiry) countExpiry(rows);
  if (facts & Fact.Database) countOutsideDatabase0(rows);
  if (droppedTagsLength > 0) countWithoutTags(tagCount);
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
