// The one tally. Every reader hands it batches of keys, and it goes through each in a few tight passes.
import { ROW_LIST, Rows } from '../rows';
import { assignSlots, SLOT_COUNT, Slots } from '../slot';
import { Batch, BATCH_CAPACITY, BYTES, DATABASE, ELEMENTS, Fact, KeyType, NO_EXPIRY } from './batch';
import { countWithoutTags, droppedTagsLength } from './drop-tags';
import { countExpiry, resetExpiry } from './expiry';
import { applyFilter, filtering } from './filter';
import { HeavyHitters, TAGS } from './heavy-hitters';
import { findLargest, resetLargest } from './largest';
import { Load } from './load';
import { countPrefixes, resetPrefixes } from './prefixes';
import { LONGEST_KEYS, TOP_KEYS } from './ranking';

export const TYPE_STRIDE: u32 = 16;
const CLASS_CELLS: u32 = 65 * TYPE_STRIDE;

export const SLOT_LOADS = memory.data(SLOT_COUNT * Load.SIZE, 64);
export const SLOT_SERIALIZED_BYTES = memory.data(SLOT_COUNT * 8, 64);
/** A row for each size class, and in it a load for each type. */
export const CLASS_LOADS = memory.data(CLASS_CELLS * Load.SIZE, 64);
export const OUTSIDE_DATABASE_0 = memory.data(Load.SIZE, 16);
const TAG_HASHES = memory.data(BATCH_CAPACITY * 4, 64);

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
  memory.fill(SLOT_LOADS, 0, SLOT_COUNT * Load.SIZE);
  memory.fill(SLOT_SERIALIZED_BYTES, 0, SLOT_COUNT * 8);
  memory.fill(CLASS_LOADS, 0, CLASS_CELLS * Load.SIZE);
  memory.fill(OUTSIDE_DATABASE_0, 0, Load.SIZE);
  resetLargest();
  resetExpiry();
  resetPrefixes(exactPrefixKeys, seed);
  TAGS.reset();
  TOP_KEYS.reset(ranked);
  LONGEST_KEYS.reset(ranked);
  for (let row: u32 = 0; row < BATCH_CAPACITY; row++) setFacts(row, 0, 0, KeyType.Unknown, 0, NO_EXPIRY, 0);
}

export function setFacts(
  row: u32,
  bytes: u64,
  serializedBytes: u64,
  type: KeyType,
  elements: u64,
  expiresAt: i64,
  database: u32,
): void {
  Batch.setBytes(row, bytes);
  Batch.setSerializedBytes(row, serializedBytes);
  Batch.setType(row, type);
  Batch.setElements(row, elements);
  Batch.setExpiresAt(row, expiresAt);
  Batch.setDatabase(row, database);
}

export function tallyBatch(rowCount: u32): void {
  const rows = filtering ? applyFilter(rowCount) : rowCount;
  const tagCount = assignSlots(rows);
  if (facts & (Fact.Bytes | Fact.Type)) countLoads(rows);
  else countKeys(rows);
  if (!explaining) return;

  countTags(tagCount);
  countPrefixes(rows);
  if (facts & Fact.Bytes) findLargest(rows);
  if (facts & Fact.Bytes) TOP_KEYS.rank(BYTES, rows);
  if (facts & Fact.Elements) LONGEST_KEYS.rank(ELEMENTS, rows);
  if (facts & Fact.SerializedBytes) countSerializedBytes(rows);
  if (facts & Fact.Expiry) countExpiry(rows);
  if (facts & Fact.Database) countOutsideDatabase0(rows);
  if (droppedTagsLength > 0) countWithoutTags(tagCount);
}

function countKeys(rows: u32): void {
  for (let row: u32 = 0; row < rows; row++) {
    const cell = Slots.of(row) * Load.SIZE;
    store<f64>(cell, load<f64>(cell, SLOT_LOADS) + 1, SLOT_LOADS);
  }
  store<f64>(CLASS_LOADS, load<f64>(CLASS_LOADS) + rows);
}

function countLoads(rows: u32): void {
  for (let row: u32 = 0; row < rows; row++) {
    const bytes = Batch.bytes(row);
    const added = Load.ofKey(bytes);
    const sizeClass = 64 - <u32>clz(bytes);
    Load.add(SLOT_LOADS + Slots.of(row) * Load.SIZE, added);
    Load.add(CLASS_LOADS + (sizeClass * TYPE_STRIDE + Batch.type(row)) * Load.SIZE, added);
  }
}

/** Hashing comes first, so that a mispredicted look-up does not hold up the next hash. */
function countTags(tagCount: u32): void {
  for (let tag: u32 = 0; tag < tagCount; tag++) {
    store<u32>(tag << 2, HeavyHitters.hash(Slots.residue(Slots.taggedRow(tag))), TAG_HASHES);
  }
  const tags = TAGS;
  for (let tag: u32 = 0; tag < tagCount; tag++) {
    const row = Slots.taggedRow(tag);
    const start = Slots.tagStart(tag);
    const length = <u32>(Slots.tagEnd(tag) - start);
    tags.add(start, length, load<u32>(tag << 2, TAG_HASHES), Slots.of(row), Load.ofKey(Batch.bytes(row)));
  }
}

function countSerializedBytes(rows: u32): void {
  for (let row: u32 = 0; row < rows; row++) {
    const cell = Slots.of(row) << 3;
    const total = load<f64>(cell, SLOT_SERIALIZED_BYTES) + <f64>(<i64>Batch.serializedBytes(row));
    store<f64>(cell, total, SLOT_SERIALIZED_BYTES);
  }
}

function countOutsideDatabase0(rows: u32): void {
  const listEnd = Rows.above(DATABASE, rows, 0);
  for (let list = ROW_LIST; list < listEnd; list += 4)
    Load.add(OUTSIDE_DATABASE_0, Load.ofKey(Batch.bytes(load<u32>(list))));
}
