// Keys that the host has parsed itself: JSON records and live scans.
import { Batch, KeyType, NO_EXPIRY, UNKNOWN_EXPIRY } from './batch';
import { setFacts } from './index';

/** `expiresAt` is Infinity for a key that does not expire, and NaN if it could not be read. */
export function setRow(
  row: u32,
  start: usize,
  end: usize,
  bytes: f64,
  serializedBytes: f64,
  type: KeyType,
  elements: f64,
  expiresAt: f64,
  database: u32,
): void {
  Batch.setKey(row, start, end);
  const instant = isFinite(expiresAt) ? <i64>expiresAt : isNaN(expiresAt) ? UNKNOWN_EXPIRY : NO_EXPIRY;
  setFacts(row, <i64>bytes, <i64>serializedBytes, type, <i64>elements, instant, database);
}
