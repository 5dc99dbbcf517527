// The one tally. Every reader hands it batches of keys, and it goes through each in a few tight passes.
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
let explaining: bool;

export function beginTally(
  knownFacts: u32,
  explain: bool,
  ranked: u32,
  exactPrefixKeys: f64,
  seed: u32,
): void {
  facts = knownFacts;
  explaining = explain;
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
  if (!explaining) return;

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
