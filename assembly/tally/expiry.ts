// Keys by time to expiry or, where the time of the dump is not known, by day of expiry.
import { EXPIRY_HORIZON_COUNT } from '../../src/kernel/contract';
import { LISTED_BYTES, ROW_LIST, Rows } from '../rows';
import { Batch, EXPIRES_AT, NO_EXPIRY, UNKNOWN_EXPIRY } from './batch';
import { Load } from './load';
import { SlotCell } from './slot-cells';

const DAY_MS: i64 = 86_400_000;
/** Days from 1970 into the year 2106; later ones count as the last. */
const DAY_COUNT: i64 = 50_000;

/** The host writes the upper ends of the classes here, as 64-bit milliseconds from now. */
export const EXPIRY_HORIZONS = memory.data(EXPIRY_HORIZON_COUNT * 8, 64);
export const BY_TIME_LEFT = memory.data((EXPIRY_HORIZON_COUNT + 1) * Load.SIZE, 64);
export const BY_DAY = memory.data(<i32>DAY_COUNT * Load.SIZE, 64);
export const UNKNOWN_EXPIRY_LOAD = memory.data(Load.SIZE, 16);

export let hasClock: bool;
export let now: i64;
/** The days in use, so that the rest of BY_DAY is never touched. */
export let firstDay: i32;
export let endDay: i32;

export function resetExpiry(): void {
  memory.fill(BY_TIME_LEFT, 0, (EXPIRY_HORIZON_COUNT + 1) * Load.SIZE);
  memory.fill(UNKNOWN_EXPIRY_LOAD, 0, Load.SIZE);
  if (firstDay < endDay) memory.fill(BY_DAY + firstDay * Load.SIZE, 0, (endDay - firstDay) * Load.SIZE);
  firstDay = <i32>DAY_COUNT;
  endDay = 0;
  hasClock = false;
  now = 0;
}

export function setClock(milliseconds: f64): void {
  hasClock = true;
  now = <i64>milliseconds;
}

export function countExpiry(rows: u32): void {
  const listEnd = Rows.above(EXPIRES_AT, rows, NO_EXPIRY - 1, true);
  for (let list = ROW_LIST; list < listEnd; list += LISTED_BYTES) {
    const row = Rows.at(list);
    const expiresAt = Batch.expiresAt(row);
    // Whatever stood in the cell, the key had an expiry.
    SlotCell.addExpiringKey(SlotCell.ofRow(row));
    Load.add(inline.always(totalFor(expiresAt)), Load.ofKey(Batch.bytes(row)));
  }
}

function totalFor(expiresAt: i64): usize {
  if (expiresAt === UNKNOWN_EXPIRY) return UNKNOWN_EXPIRY_LOAD;
  const instant = max<i64>(expiresAt, 0);
  if (hasClock) {
    let passed: u32 = 0;
    for (let horizon: u32 = 0; horizon < EXPIRY_HORIZON_COUNT; horizon++) {
      passed += <u32>(instant - now > load<i64>(horizon << 3, EXPIRY_HORIZONS));
    }
    return BY_TIME_LEFT + passed * Load.SIZE;
  }
  // V8 avoids a real division only for 32 bits, and a day is a multiple of 2^10 ms.
  const day = <i32>(<u32>(min(instant, (DAY_COUNT - 1) * DAY_MS) >> 10) / <u32>(DAY_MS >> 10));
  if (day < firstDay) firstDay = day;
  if (day >= endDay) endDay = day + 1;
  return BY_DAY + day * Load.SIZE;
}
