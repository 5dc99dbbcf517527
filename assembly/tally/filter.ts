// Takes the keys that the user did not ask for out of a batch, before anything else sees them.
import { ANY, FILTER_CAPACITY } from '../../src/kernel/contract';
import { Batch, UNKNOWN_EXPIRY } from './batch';
import { now } from './expiry';
import { matchesGlob } from './glob';
import { Load } from './load';

/** The host writes the glob's bytes and the databases' 32-bit numbers here. */
export const FILTER_GLOB = memory.data(FILTER_CAPACITY, 16);
export const FILTER_DATABASES = memory.data(FILTER_CAPACITY, 16);
export const FILTERED_OUT = memory.data(Load.SIZE, 16);

let globLength: i32;
let databaseCount: i32;
let typeBits: i32;
let wantedExpired: i32;
export let filtering: bool;

/** Each is -1 to let any key through; `types` has a bit for each type, and `expired` is 0 or 1. */
export function setFilter(globBytes: i32, databases: i32, types: i32, expired: i32): void {
  globLength = globBytes;
  databaseCount = databases;
  typeBits = types;
  wantedExpired = expired;
  filtering = (globBytes & databases & types & expired) !== ANY;
  memory.fill(FILTERED_OUT, 0, Load.SIZE);
}

/** Returns how many rows are left. */
export function applyFilter(rows: u32): u32 {
  let kept: u32 = 0;
  for (let row: u32 = 0; row < rows; row++) {
    if (isWanted(row)) moveRow(row, kept++);
    else Load.add(FILTERED_OUT, Load.ofKey(Batch.bytes(row)));
  }
  return kept;
}

function isWanted(row: u32): bool {
  if (!((typeBits >> Batch.type(row)) & 1)) return false;
  if (databaseCount !== ANY && !isWantedDatabase(Batch.database(row))) return false;
  if (
    globLength !== ANY &&
    !matchesGlob(FILTER_GLOB, FILTER_GLOB + globLength, Batch.keyStart(row), Batch.keyEnd(row))
  ) {
    return false;
  }
  // A key that cannot be judged stays, so that it is counted as such and the host can refuse the filter.
  if (wantedExpired === ANY || Batch.expiresAt(row) === UNKNOWN_EXPIRY) return true;
  return <i32>(Batch.expiresAt(row) <= now) === wantedExpired;
}

function isWantedDatabase(database: u32): bool {
  for (let index = 0; index < databaseCount; index++) {
    if (load<u32>(index << 2, FILTER_DATABASES) === database) return true;
  }
  return false;
}

function moveRow(from: u32, to: u32): void {
  Batch.setKey(to, Batch.keyStart(from), Batch.keyEnd(from));
  Batch.setBytes(to, Batch.bytes(from));
  Batch.setSerializedBytes(to, Batch.serializedBytes(from));
  Batch.setType(to, Batch.type(from));
  Batch.setElements(to, Batch.elements(from));
  Batch.setExpiresAt(to, Batch.expiresAt(from));
  Batch.setDatabase(to, Batch.database(from));
}
