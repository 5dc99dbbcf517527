// Sets of names, held as their 64-bit hashes.
import { MAX_ARGUMENTS } from '../../src/kernel/log-contract';
import { Crc16 } from '../slot/crc16';
import { Hash } from '../tally/hash';

export function residueOf(start: usize, end: usize): v128 {
  return start === end ? i64x2.splat(0) : Crc16.residue(start, end);
}

/** It is never 0. */
export function hashOf(start: usize, end: usize): u64 {
  return (Hash.of(inline.always(residueOf(start, end))) + <u64>(end - start) * 0x9e3779b97f4a7c15) | 1;
}

const CELLS_OFFSET: u32 = 16;
export const KEY_SET_BYTES: u32 = CELLS_OFFSET + 2 * MAX_ARGUMENTS * 8;

/** The keys of one command. Only as much of the table is used as they need, so that it is quick to empty. */
@unmanaged
export class KeySet {
  private mask: u32;

  reset(keys: u32): void {
    const cells = min<u32>(4 << (32 - clz(keys)), 2 * MAX_ARGUMENTS);
    this.mask = cells - 1;
    for (let cell: u32 = 0; cell < cells; cell += 2)
      v128.store(changetype<usize>(this) + (cell << 3), i64x2.splat(0), CELLS_OFFSET);
  }

  @inline has(hash: u64): bool {
    return load<u64>(this.cellFor(hash)) !== 0;
  }

  /** Returns whether it is new. */
  @inline add(hash: u64): bool {
    const cell = this.cellFor(hash);
    const isNew = load<u64>(cell) === 0;
    store<u64>(cell, hash);
    return isNew;
  }

  private cellFor(hash: u64): usize {
    let index = <u32>(hash >> 40);
    let cell: usize;
    do cell = changetype<usize>(this) + CELLS_OFFSET + ((index++ & this.mask) << 3);
    while (load<u64>(cell) !== 0 && load<u64>(cell) !== hash);
    return cell;
  }
}

const BUCKET_BITS: u32 = 13;
const BUCKET_BYTES: u32 = 64;
const BUCKETS = memory.data(BUCKET_BYTES << BUCKET_BITS, 64);

/** The clients that have sent MULTI. One that hangs up is never taken out, so a full bucket gives way. */
export class WaitingClients {
  static count: u32;

  static clear(): void {
    if (WaitingClients.count > 0) memory.fill(BUCKETS, 0, BUCKET_BYTES << BUCKET_BITS);
    WaitingClients.count = 0;
  }

  static has(client: u64): bool {
    return cellWith(client, client) !== 0;
  }

  static add(client: u64): void {
    if (WaitingClients.has(client)) return;
    const free = cellWith(client, 0);
    WaitingClients.count += <u32>(free !== 0);
    store<u64>(free !== 0 ? free : bucketOf(client), client);
  }

  static remove(client: u64): void {
    store<u64>(cellWith(client, client), 0);
    WaitingClients.count--;
  }
}

function bucketOf(client: u64): usize {
  return BUCKETS + <u32>(client >> (64 - BUCKET_BITS)) * BUCKET_BYTES;
}

/** The cell in the client's bucket that holds `value`, or 0. */
function cellWith(client: u64, value: u64): usize {
  const bucket = bucketOf(client);
  for (let cell = bucket; cell < bucket + BUCKET_BYTES; cell += 8) if (load<u64>(cell) === value) return cell;
  return 0;
}
