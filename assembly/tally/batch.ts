// The one way into the tally: every reader fills these columns, and the tally goes through them in passes.
import { BATCH_CAPACITY, HostRow, KeyType } from '../../src/kernel/contract';

/** Vector loads may reach this far before and after a key, so every buffer of keys is padded by as much. */
export const PADDING: u32 = 64;

export const NO_EXPIRY: i64 = i64.MAX_VALUE;
export const UNKNOWN_EXPIRY: i64 = i64.MIN_VALUE;

// A key's access is its idle time in seconds, under an LRU policy, or one of these.
export const NO_ACCESS: i32 = -1;
/** Under an LFU policy it is this less the key's counter. */
export const FIRST_FREQUENCY: i32 = -2;

export const KEY_START = memory.data(BATCH_CAPACITY * 4, 64);
export const KEY_END = memory.data(BATCH_CAPACITY * 4, 64);
export const BYTES = memory.data(BATCH_CAPACITY * 8, 64);
export const SERIALIZED_BYTES = memory.data(BATCH_CAPACITY * 8, 64);
export const TYPE = memory.data(BATCH_CAPACITY, 64);
export const ELEMENTS = memory.data(BATCH_CAPACITY * 8, 64);
export const EXPIRES_AT = memory.data(BATCH_CAPACITY * 8, 64);
export const DATABASE = memory.data(BATCH_CAPACITY * 8, 64);
// Only the snapshot reader sets these.
export const ACCESS = memory.data(BATCH_CAPACITY * 4, 64);
/** The offsets at which the key's record starts and ends. */
const RECORD = memory.data(BATCH_CAPACITY * 16, 64);

/** A key's bytes must stay where they are until its batch has been tallied. */
export class Batch {
  @inline static keyStart(row: u32): usize {
    return load<u32>(row << 2, KEY_START);
  }
  @inline static keyEnd(row: u32): usize {
    return load<u32>(row << 2, KEY_END);
  }
  @inline static bytes(row: u32): u64 {
    return load<u64>(row << 3, BYTES);
  }
  @inline static serializedBytes(row: u32): u64 {
    return load<u64>(row << 3, SERIALIZED_BYTES);
  }
  @inline static type(row: u32): i32 {
    return load<u8>(row, TYPE);
  }
  @inline static elements(row: u32): u64 {
    return load<u64>(row << 3, ELEMENTS);
  }
  @inline static expiresAt(row: u32): i64 {
    return load<i64>(row << 3, EXPIRES_AT);
  }
  @inline static database(row: u32): u32 {
    return load<u32>(row << 3, DATABASE);
  }
  @inline static access(row: u32): i32 {
    return load<i32>(row << 2, ACCESS);
  }
  @inline static recordStart(row: u32): u64 {
    return load<u64>(row << 4, RECORD);
  }
  @inline static recordEnd(row: u32): u64 {
    return load<u64>(row << 4, RECORD + 8);
  }

  @inline static setKey(row: u32, start: usize, end: usize): void {
    store<u32>(row << 2, start, KEY_START);
    store<u32>(row << 2, end, KEY_END);
  }
  @inline static setBytes(row: u32, bytes: u64): void {
    store<u64>(row << 3, bytes, BYTES);
  }
  @inline static setSerializedBytes(row: u32, bytes: u64): void {
    store<u64>(row << 3, bytes, SERIALIZED_BYTES);
  }
  @inline static setType(row: u32, type: i32): void {
    store<u8>(row, type, TYPE);
  }
  @inline static setElements(row: u32, elements: u64): void {
    store<u64>(row << 3, elements, ELEMENTS);
  }
  @inline static setExpiresAt(row: u32, milliseconds: i64): void {
    store<i64>(row << 3, milliseconds, EXPIRES_AT);
  }
  @inline static setDatabase(row: u32, database: u32): void {
    store<u64>(row << 3, database, DATABASE);
  }
  @inline static setAccess(row: u32, access: i32): void {
    store<i32>(row << 2, access, ACCESS);
  }
  @inline static setRecord(row: u32, start: u64, end: u64): void {
    store<u64>(row << 4, start, RECORD);
    store<u64>(row << 4, end, RECORD + 8);
  }
}

export function setFacts(
  row: u32,
  bytes: u64,
  serializedBytes: u64,
  type: i32,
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

export function clearFacts(row: u32): void {
  inline.always(setFacts(row, 0, 0, KeyType.Unknown, 0, NO_EXPIRY, 0));
}

/** Where the host writes a key that it has parsed itself, from a JSON record or a live scan. */
export const HOST_ROW = memory.data(HostRow.LENGTH * 8, 64);

export function takeHostRow(row: u32): void {
  Batch.setKey(row, <usize>hostField(HostRow.KeyStart), <usize>hostField(HostRow.KeyEnd));
  Batch.setBytes(row, <i64>hostField(HostRow.Bytes));
  Batch.setSerializedBytes(row, <i64>hostField(HostRow.SerializedBytes));
  Batch.setType(row, <i32>hostField(HostRow.Type));
  Batch.setElements(row, <i64>hostField(HostRow.Elements));
  const expiresAt = hostField(HostRow.ExpiresAt);
  Batch.setExpiresAt(
    row,
    isFinite(expiresAt) ? <i64>expiresAt : isNaN(expiresAt) ? UNKNOWN_EXPIRY : NO_EXPIRY,
  );
  Batch.setDatabase(row, <u32>(<i64>hostField(HostRow.Database)));
}

function hostField(field: u32): f64 {
  return load<f64>(field << 3, HOST_ROW);
}
