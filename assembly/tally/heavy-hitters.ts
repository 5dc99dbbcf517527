// The heaviest of any number of names, by lossy counting. Names are counted exactly until the table fills;
// then the light ones are dropped. A name that enters later may have been dropped before, so it records the
// most that any dropped name had: that is its error bound.
import { HitterField, HittersHeader, KEPT_NAME_BYTES } from '../../src/kernel/contract';
import { SLOT_COUNT } from '../limits';
import { Bytes } from '../bytes';
import { Hash } from './hash';
import { Load } from './load';

const CAPACITY: u32 = 16384;
/** How many stay when the table fills, for each of keys and bytes. */
const SURVIVORS: u32 = 512;
/** A sample of this many entries sets the bar for staying. */
const SAMPLE: u32 = 1024;

// An index cell is 0, or an entry's number from 1 under the top bits of its hash, which rule out most
// mismatches without a look at the entry. The index is kept sparse, so that the first probe usually settles it.
const INDEX_CELLS: u32 = 4 * CAPACITY;
const NUMBER_MASK: u32 = 2 * CAPACITY - 1;

/** Set beside the number of a slot's first entry if it has more, or a long name. */
export const NEEDS_LOOK_UP: u32 = NUMBER_MASK + 1;

@unmanaged
class Entry {
  load: v128;
  missed: v128;
  nameLength: u32;
  slot: u32;
  name: u32;
  /** How many of its additions the caller marked, as it does the writes among the uses of a key. */
  marked: u32;
  /** Of a name up to 16 bytes long, it is the name itself, after zeros. */
  residue: v128;

  @inline isNamed(name: usize, length: u32, residue: v128): bool {
    if (v128.any_true(v128.xor(this.residue, residue)) || this.nameLength !== length) return false;
    return length <= SHORT_NAME_BYTES || Bytes.equal(this.name, name, min(length, KEPT_NAME_BYTES));
  }

  /** 1 or 0, without a branch. It is 0 for any name that its residue alone cannot vouch for. */
  @inline hasShortName(length: u32, residue: v128): u32 {
    const differs = <u32>v128.any_true(v128.xor(this.residue, residue)) | (this.nameLength ^ length);
    return <u32>((differs | ((length - 1) / SHORT_NAME_BYTES)) === 0);
  }

  @inline most(): v128 {
    return f64x2.add(this.load, this.missed);
  }
}

const ENTRY_BYTES: u32 = offsetof<Entry>();
const SHORT_NAME_BYTES: u32 = 16;
const HEADER_BYTES: u32 = 64;
/** For each slot, the 16-bit number of its first entry, or 0. A hot tag is found there without hashing. */
const SLOTS_OFFSET: u32 = HEADER_BYTES + INDEX_CELLS * 4;
const ENTRIES_OFFSET: u32 = SLOTS_OFFSET + SLOT_COUNT * 2 + ENTRY_BYTES;
const NAMES_OFFSET: u32 = ENTRIES_OFFSET + CAPACITY * ENTRY_BYTES;
export const HEAVY_HITTERS_BYTES: u32 = NAMES_OFFSET + CAPACITY * KEPT_NAME_BYTES + 64;

const CANDIDATES = memory.data(CAPACITY * 8, 64);

@unmanaged
export class HeavyHitters {
  /** No name outside the table has had more than this. */
  missed: v128;
  count: u32;
  private nextName: usize;

  reset(): void {
    this.missed = f64x2.splat(0);
    this.clear();
  }

  @inline at(index: u32): Entry {
    return changetype<Entry>(changetype<usize>(this) + ENTRIES_OFFSET + index * ENTRY_BYTES);
  }

  /** 0 if the slot has no entry. NEEDS_LOOK_UP is set if `hasShortName` on its first would not find them all. */
  @inline hintFor(slot: u32): u32 {
    return load<u16>(changetype<usize>(this) + (slot << 1), SLOTS_OFFSET);
  }

  /** The first entry of a slot, or a blank one in front of them all. */
  @inline firstEntry(hint: u32): Entry {
    return this.at((hint & NUMBER_MASK) - 1);
  }

  add(name: usize, length: u32, residue: v128, slot: u32, added: v128, marked: u32 = 0): void {
    const hash = hashOf(residue);
    let cell = this.firstCell(hash);
    for (let held = load<u32>(cell); held !== 0; held = load<u32>((cell = this.nextCell(cell)))) {
      if ((held ^ hash) > NUMBER_MASK) continue;
      const entry = this.at((held & NUMBER_MASK) - 1);
      if (!entry.isNamed(name, length, residue)) continue;
      entry.load = f64x2.add(entry.load, added);
      entry.marked += marked;
      return;
    }
    this.append(cell, name, length, residue, slot, added, this.missed, marked);
    if (this.count === CAPACITY) this.keepHeaviest(SURVIVORS, SAMPLE, 0);
  }

  /** Keeps about `kept` by keys and as many by bytes, and up to `ties` more that are right on a bar. */
  keepHeaviest(kept: u32, sampleSize: u32, ties: u32): void {
    const count = this.count;
    if (count <= kept) return;
    const bars = f64x2(this.bar(0, kept, sampleSize), this.bar(8, kept, sampleSize));
    let missed = this.missed;
    this.clear();
    for (let index: u32 = 0; index < count; index++) {
      const entry = this.at(index);
      const most = entry.most();
      let stays = v128.any_true(f64x2.gt(most, bars));
      if (
        ties > 0 &&
        !stays &&
        (Load.bytes(bars) > 0 ? Load.bytes(most) === Load.bytes(bars) : Load.keys(most) === Load.keys(bars))
      ) {
        stays = true;
        ties--;
      }
      // A misleading sample must not leave the table full.
      if (stays && this.count < CAPACITY - SURVIVORS) this.reenter(entry);
      else missed = f64x2.pmax(missed, most);
    }
    this.missed = missed;
  }

  /** What the entry at rank `kept` may have of the figure at `offset` in a load. */
  private bar(offset: u32, kept: u32, sampleSize: u32): f64 {
    const step = max<u32>(1, this.count / sampleSize);
    let sampled: u32 = 0;
    for (let index: u32 = 0; index < this.count; index += step) {
      const most = this.at(index).most();
      store<f64>(sampled++ << 3, offset === 0 ? Load.keys(most) : Load.bytes(most), CANDIDATES);
    }
    return nthLargest(CANDIDATES, sampled, kept / step);
  }

  private reenter(entry: Entry): void {
    let cell = this.firstCell(hashOf(entry.residue));
    while (load<u32>(cell) !== 0) cell = this.nextCell(cell);
    this.append(
      cell,
      entry.name,
      entry.nameLength,
      entry.residue,
      entry.slot,
      entry.load,
      entry.missed,
      entry.marked,
    );
  }

  @inline private append(
    cell: usize,
    name: usize,
    length: u32,
    residue: v128,
    slot: u32,
    counted: v128,
    missed: v128,
    marked: u32,
  ): void {
    const entry = this.at(this.count);
    store<u32>(cell, (hashOf(residue) & ~NUMBER_MASK) | ++this.count);
    if (length <= SHORT_NAME_BYTES) {
      entry.name = changetype<u32>(entry) + ENTRY_BYTES - length;
    } else {
      const kept = min(length, KEPT_NAME_BYTES);
      Bytes.copy(this.nextName, name, kept);
      entry.name = <u32>this.nextName;
      this.nextName += (kept + 15) & ~15;
    }
    entry.load = counted;
    entry.missed = missed;
    entry.marked = marked;
    entry.nameLength = length;
    entry.slot = slot;
    const first = this.hintFor(slot);
    store<u16>(
      changetype<usize>(this) + (slot << 1),
      first === 0 ? this.count | (length > SHORT_NAME_BYTES ? NEEDS_LOOK_UP : 0) : first | NEEDS_LOOK_UP,
      SLOTS_OFFSET,
    );
    entry.residue = residue;
  }

  private clear(): void {
    memory.fill(changetype<usize>(this) + HEADER_BYTES, 0, ENTRIES_OFFSET - HEADER_BYTES);
    this.count = 0;
    this.nextName = changetype<usize>(this) + NAMES_OFFSET;
  }

  @inline private firstCell(hash: u32): usize {
    return changetype<usize>(this) + HEADER_BYTES + ((hash % INDEX_CELLS) << 2);
  }

  @inline private nextCell(cell: usize): usize {
    return this.firstCell(<u32>((cell - changetype<usize>(this) - HEADER_BYTES) >> 2) + 1);
  }
}

function hashOf(residue: v128): u32 {
  return <u32>(Hash.of(residue) >> 32);
}

export const TAGS = changetype<HeavyHitters>(memory.data(HEAVY_HITTERS_BYTES, 64));

/**
 * Writes the heaviest entries at `to`, as `HittersHeader` says, and returns the length of it all.
 * A table that never filled is exact and worth handing over whole; after that, only its top stands out.
 */
export function packHeavyHitters(table: HeavyHitters, least: u32, most: u32, to: usize): u32 {
  const kept = v128.any_true(table.missed) ? least : most;
  table.keepHeaviest(kept, CAPACITY, least);
  v128.store(to, table.missed, HittersHeader.Missed);
  store<u32>(to, table.count, HittersHeader.Count);
  let at = to + HittersHeader.SIZE + table.count * HitterField.SIZE;
  for (let index: u32 = 0; index < table.count; index++) {
    const entry = table.at(index);
    const fields = to + HittersHeader.SIZE + index * HitterField.SIZE;
    v128.store(fields, entry.load, HitterField.Load);
    v128.store(fields, entry.missed, HitterField.Missed);
    store<u32>(fields, entry.nameLength, HitterField.NameLength);
    store<u32>(fields, entry.slot, HitterField.Slot);
    store<u32>(fields, entry.marked, HitterField.Marked);
    const length = min(entry.nameLength, KEPT_NAME_BYTES);
    Bytes.copy(at, entry.name, length);
    at += length;
  }
  return <u32>(at - to);
}

/** The value that would be at `rank` if the doubles were sorted from largest to smallest. Reorders them. */
function nthLargest(values: usize, count: i32, rank: i32): f64 {
  let low = 0;
  let high = count - 1;
  while (low < high) {
    const pivot = load<f64>(values + (((low + high) >> 1) << 3));
    let left = low;
    let right = high;
    while (left <= right) {
      while (load<f64>(values + (left << 3)) > pivot) left++;
      while (load<f64>(values + (right << 3)) < pivot) right--;
      if (left > right) break;
      const swapped = load<f64>(values + (left << 3));
      store<f64>(values + (left++ << 3), load<f64>(values + (right << 3)));
      store<f64>(values + (right-- << 3), swapped);
    }
    if (rank <= right) high = right;
    else if (rank >= left) low = left;
    else break;
  }
  return load<f64>(values + (rank << 3));
}
