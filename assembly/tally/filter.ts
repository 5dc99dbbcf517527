// Takes the keys that the user did not ask for out of a batch, before anything else sees them.
import { ANY, FILTER_CAPACITY, FilterField, ScopeFault } from '../../src/kernel/contract';
import { refuseScope } from '../host';
import { SLOT_COUNT } from '../limits';
import { assignSlots, foldKeys, Slots } from '../slot';
import { Batch, NO_EXPIRY, PADDING, setFacts, UNKNOWN_EXPIRY } from './batch';
import { now } from './expiry';
import { matchesGlob, NO_CAPTURE } from './glob';
import { Load } from './load';

// The host writes these: the settings as `FilterField` says; the globs to match and then those to exclude, each
// after its 32-bit length; the databases' 32-bit numbers; and for each slot a byte, which is 1 if it is wanted.
export const FILTER_SETTINGS = memory.data(FilterField.LENGTH * 8, 16);
export const FILTER_GLOBS = memory.data(2 * FILTER_CAPACITY + PADDING, 16);
export const FILTER_DATABASES = memory.data(FILTER_CAPACITY, 16);
export const FILTER_SLOTS = memory.data(SLOT_COUNT, 16);

export const FILTERED_OUT = memory.data(Load.SIZE, 16);

export let filtering: bool;

/** Call it once the settings are written. */
export function beginFilter(): void {
  filtering = false;
  for (let field: u32 = 0; field < FilterField.LENGTH; field++) if (setting(field) !== ANY) filtering = true;
  memory.fill(FILTERED_OUT, 0, Load.SIZE);
}

/** Moves the wanted rows to the front, in their order, and returns how many there are. */
export function applyFilter(rows: u32): u32 {
  if (setting(FilterField.BySlot) !== ANY) {
    foldKeys(rows);
    assignSlots(rows);
  }
  let kept: u32 = 0;
  for (let row: u32 = 0; row < rows; row++) {
    if (inline.always(hasWantedFacts(row)) && inline.always(hasWantedName(row))) moveRow(row, kept++);
    else Load.add(FILTERED_OUT, Load.ofKey(Batch.bytes(row)));
  }
  return kept;
}

function setting(field: u32): i64 {
  return load<i64>(field << 3, FILTER_SETTINGS);
}

function hasWantedFacts(row: u32): bool {
  if (setting(FilterField.IdleSeconds) !== ANY) {
    if (Batch.access(row) < 0) refuseScope(ScopeFault.NoIdleTime);
    if (Batch.access(row) < setting(FilterField.IdleSeconds)) return false;
  }
  if (!((setting(FilterField.TypeBits) >> Batch.type(row)) & 1)) return false;
  if (<i64>Batch.bytes(row) < setting(FilterField.LeastBytes)) return false;
  if (setting(FilterField.BySlot) !== ANY && !load<bool>(Slots.of(row), FILTER_SLOTS)) return false;
  if (setting(FilterField.DatabaseCount) !== ANY && !isWantedDatabase(Batch.database(row))) return false;
  const expiresAt = Batch.expiresAt(row);
  if (setting(FilterField.WithoutTtl) !== ANY && expiresAt !== NO_EXPIRY) return false;
  // A key that cannot be judged stays, so that it is counted as such and the host can refuse the filter.
  if (setting(FilterField.Expired) === ANY || expiresAt === UNKNOWN_EXPIRY) return true;
  return <i64>(expiresAt <= now) === setting(FilterField.Expired);
}

function isWantedDatabase(database: u32): bool {
  for (let index = 0; index < <i32>setting(FilterField.DatabaseCount); index++) {
    if (load<u32>(index << 2, FILTER_DATABASES) === database) return true;
  }
  return false;
}

function hasWantedName(row: u32): bool {
  const matchBytes = <i32>setting(FilterField.MatchBytes);
  if (matchBytes !== ANY && !matchesAny(FILTER_GLOBS, matchBytes, row)) return false;
  const excludeBytes = <i32>setting(FilterField.ExcludeBytes);
  return excludeBytes === ANY || !matchesAny(FILTER_GLOBS + max(matchBytes, 0), excludeBytes, row);
}

function matchesAny(globs: usize, length: u32, row: u32): bool {
  for (let at = globs; at < globs + length; at += 4 + load<u32>(at)) {
    const end = at + 4 + load<u32>(at);
    if (inline.always(matchesGlob(at + 4, end, Batch.keyStart(row), Batch.keyEnd(row), NO_CAPTURE)))
      return true;
  }
  return false;
}

function moveRow(from: u32, to: u32): void {
  Batch.setKey(to, Batch.keyStart(from), Batch.keyEnd(from));
  inline.always(
    setFacts(
      to,
      Batch.bytes(from),
      Batch.serializedBytes(from),
      Batch.type(from),
      Batch.elements(from),
      Batch.expiresAt(from),
      Batch.database(from),
    ),
  );
  Batch.setAccess(to, Batch.access(from));
  Batch.setRecord(to, Batch.recordStart(from), Batch.recordEnd(from));
}
