// Gives each distinct name a number, from 0 up.
import { BATCH_CAPACITY, MAX_NAME_BYTES } from '../../src/kernel/contract';
import { Bytes } from '../bytes';
import { MAX_GROUPS } from '../limits';
import { Hash } from './hash';

export const NOT_FOUND = -1;

/** All the groups, that of the other keys, and the one too many for which the host refuses them. */
const NAME_CAPACITY: u32 = MAX_GROUPS + 2;
/** A table is emptied between batches, so it has room for one more after it is full. */
export const MOST_NAMES: u32 = NAME_CAPACITY + BATCH_CAPACITY;
const TEXT_CAPACITY: u32 = 4 << 20;

const INDEX_BITS: u32 = 17;
const INDEX_OFFSET: u32 = 64;
const BOUNDS_OFFSET: u32 = INDEX_OFFSET + (4 << INDEX_BITS);
const TEXT_OFFSET: u32 = BOUNDS_OFFSET + (MOST_NAMES + 1) * 4;
export const NAME_TABLE_BYTES: u32 = TEXT_OFFSET + TEXT_CAPACITY + BATCH_CAPACITY * MAX_NAME_BYTES + 64;

@unmanaged
export class NameTable {
  count: u32;

  clear(): void {
    if (this.count > 0) memory.fill(changetype<usize>(this) + INDEX_OFFSET, 0, 4 << INDEX_BITS);
    this.count = 0;
  }

  @inline isFull(): bool {
    return this.count >= NAME_CAPACITY || this.bound(this.count) >= TEXT_CAPACITY;
  }

  /** The names lie end to end, so each ends where the next starts. */
  @inline start(name: u32): usize {
    return changetype<usize>(this) + TEXT_OFFSET + this.bound(name);
  }

  @inline find(start: usize, length: u32): i32 {
    return load<i32>(this.cellFor(start, length)) - 1;
  }

  /** Adds the name if it is new. */
  @inline numberOf(start: usize, length: u32): u32 {
    const cell = this.cellFor(start, length);
    if (load<u32>(cell) === 0) {
      const name = this.count;
      Bytes.copy(this.start(name), start, length);
      store<u32>(changetype<usize>(this) + (name << 2), this.bound(name) + length, BOUNDS_OFFSET + 4);
      store<u32>(cell, (this.count = name + 1));
    }
    return load<u32>(cell) - 1;
  }

  @inline private bound(name: u32): u32 {
    return load<u32>(changetype<usize>(this) + (name << 2), BOUNDS_OFFSET);
  }

  /** The cell of the index that holds the name's number plus 1, or else the empty one where that belongs. */
  private cellFor(start: usize, length: u32): usize {
    let index = <u32>(Hash.ofBytes(start, length) >> (64 - INDEX_BITS));
    while (true) {
      const cell = changetype<usize>(this) + INDEX_OFFSET + (index << 2);
      const next = load<u32>(cell);
      if (next === 0) return cell;
      const held = this.start(next - 1);
      if (this.start(next) - held === length && Bytes.equal(held, start, length)) return cell;
      index = (index + 1) & ((1 << INDEX_BITS) - 1);
    }
  }
}
