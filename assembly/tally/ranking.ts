// The keys with the most of something, in a heap with the weakest on top.
import { KeyType, RANKED_NAME_BYTES, RankedField } from '../../src/kernel/contract';
import { MAX_TOP } from '../limits';
import { Bytes } from '../bytes';
import { LISTED_BYTES, ROW_LIST, Rows } from '../rows';
import { Slots } from '../slot';
import { Batch, ELEMENTS, TYPE } from './batch';
import { Names } from './names';

/** Laid out as `RankedField` says. */
@unmanaged
class RankedKey {
  @inline get(field: u32): f64 {
    return load<f64>(changetype<usize>(this) + (field << 3));
  }

  @inline set(field: u32, value: f64): void {
    store<f64>(changetype<usize>(this) + (field << 3), value);
  }

  @inline name(): usize {
    return changetype<usize>(this) + RankedField.LENGTH * 8;
  }

  @inline nameLength(): u32 {
    return <i32>this.get(RankedField.NameLength);
  }

  @inline isWeakerThan(weight: f64, name: usize, nameLength: u32, database: f64): bool {
    if (this.get(RankedField.Weight) !== weight) return this.get(RankedField.Weight) < weight;
    const order = Names.compare(name, nameLength, this.name(), this.nameLength(), RANKED_NAME_BYTES);
    return order !== 0 ? order < 0 : database < this.get(RankedField.Database);
  }

  @inline isWeakerThanKey(other: RankedKey): bool {
    return this.isWeakerThan(
      other.get(RankedField.Weight),
      other.name(),
      other.nameLength(),
      other.get(RankedField.Database),
    );
  }
}

const KEY_STRIDE: u32 = RankedField.LENGTH * 8 + RANKED_NAME_BYTES;
const HEAP_BYTES: u32 = MAX_TOP * 4;

@unmanaged
class Ranking {
  /** A key with less than this cannot enter. */
  private bar: i64;
  count: u32;
  private capacity: u32;

  reset(capacity: u32): void {
    this.bar = 0;
    this.count = 0;
    this.capacity = min(capacity, MAX_TOP);
  }

  /** In no useful order. */
  @inline at(index: u32): RankedKey {
    return changetype<RankedKey>(load<u32>(changetype<usize>(this) + (index << 2), offsetof<Ranking>()));
  }

  /** Offers each row, by its figure in a column of the batch. */
  rank(column: usize, rows: u32): void {
    // Some exporters give a string's length as its number of elements.
    const collectionsOnly = column === ELEMENTS;
    if (collectionsOnly && areAllStrings(rows)) return;
    const bar = max<i64>(this.bar, <i64>collectionsOnly);
    const weakest =
      this.count === this.capacity ? Names.lead(this.at(0).name(), this.at(0).nameLength()) : i8x16.splat(-1);
    let list = Rows.seldomAbove(column, rows, bar - 1);
    if (collectionsOnly) list = withoutStrings(list);
    // Backwards, so that a dump sorted by size does not put every key at the top.
    while (list > ROW_LIST) {
      const row = Rows.at((list -= LISTED_BYTES));
      const amount = load<i64>(column + (row << 3));
      if (amount === bar && Names.leadsLater(Names.leadOf(row), weakest)) continue;
      this.offer(row, <f64>amount);
    }
  }

  private offer(row: u32, weight: f64): void {
    const name = Batch.keyStart(row);
    const length = <u32>(Batch.keyEnd(row) - name);
    if (this.count < this.capacity || this.at(0).isWeakerThan(weight, name, length, Batch.database(row))) {
      this.admit(row, weight);
    }
  }

  private admit(row: u32, weight: f64): void {
    const full = this.count === this.capacity;
    const keys = changetype<usize>(this) + offsetof<Ranking>() + HEAP_BYTES;
    const key = full ? this.at(0) : changetype<RankedKey>(keys + this.count * KEY_STRIDE);
    const length = <u32>(Batch.keyEnd(row) - Batch.keyStart(row));
    key.set(RankedField.Weight, weight);
    key.set(RankedField.Bytes, <f64>(<i64>Batch.bytes(row)));
    key.set(RankedField.SerializedBytes, <f64>(<i64>Batch.serializedBytes(row)));
    key.set(RankedField.Elements, <f64>(<i64>Batch.elements(row)));
    key.set(RankedField.Slot, Slots.of(row));
    key.set(RankedField.Type, Batch.type(row));
    key.set(RankedField.Database, Batch.database(row));
    key.set(RankedField.NameLength, length);
    Bytes.copy(key.name(), Batch.keyStart(row), min(length, RANKED_NAME_BYTES));
    this.place(full ? this.sink(key) : this.rise(key, this.count++), key);
    if (this.count === this.capacity) this.bar = <i64>this.at(0).get(RankedField.Weight);
  }

  @inline private place(index: u32, key: RankedKey): void {
    store<u32>(changetype<usize>(this) + (index << 2), changetype<usize>(key), offsetof<Ranking>());
  }

  private rise(key: RankedKey, index: u32): u32 {
    for (; index > 0 && key.isWeakerThanKey(this.at((index - 1) >> 1)); index = (index - 1) >> 1) {
      this.place(index, this.at((index - 1) >> 1));
    }
    return index;
  }

  private sink(key: RankedKey): u32 {
    let index: u32 = 0;
    for (let child: u32 = 1; child < this.count; child = 2 * index + 1) {
      if (child + 1 < this.count) child += <u32>this.at(child + 1).isWeakerThanKey(this.at(child));
      if (!this.at(child).isWeakerThanKey(key)) break;
      this.place(index, this.at(child));
      index = child;
    }
    return index;
  }
}

function areAllStrings(rows: u32): bool {
  const strings = Bytes.splat(<u8>KeyType.String);
  let row: u32 = 0;
  while (row < rows && Bytes.matches16(TYPE + row, strings) === 0xffff) row += 16;
  return row + ctz(~Bytes.matches16(TYPE + row, strings)) >= rows;
}

function withoutStrings(listEnd: usize): usize {
  let keptEnd = ROW_LIST;
  for (let list = ROW_LIST; list < listEnd; list += LISTED_BYTES) {
    const row = Rows.at(list);
    keptEnd = Rows.appendIf(keptEnd, row, <u32>(Batch.type(row) !== KeyType.String));
  }
  return keptEnd;
}

const RANKING_BYTES: u32 = offsetof<Ranking>() + HEAP_BYTES + MAX_TOP * KEY_STRIDE + 64;

export const TOP_KEYS = changetype<Ranking>(memory.data(RANKING_BYTES, 64));
export const LONGEST_KEYS = changetype<Ranking>(memory.data(RANKING_BYTES, 64));

export function rankedCount(ranking: Ranking): u32 {
  return ranking.count;
}

export function rankedKey(ranking: Ranking, index: u32): usize {
  return changetype<usize>(ranking.at(index));
}
