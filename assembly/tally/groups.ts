// Counts each key under the group that the first matching pattern gives it.
import { GroupField, GROUPS_CAPACITY, MAX_NAME_BYTES, ScopeFault } from '../../src/kernel/contract';
import { drainGroups, refuseScope } from '../host';
import { Batch, PADDING } from './batch';
import { capturedEnd, capturedStart, matchesGlob, NO_CAPTURE } from './glob';
import { GROUPS, ROW_NAMES } from './usage';

/** The host writes the patterns here, as `GroupField` says. The last matches every key. */
export const GROUP_PATTERNS: usize = memory.data(GROUPS_CAPACITY + 2 * PADDING, 64) + PADDING;

export function restartGroups(): void {
  GROUPS.clear();
}

export function countGroups(rows: u32): void {
  for (let row: u32 = 0; row < rows; row++) {
    store<u32>(row << 2, groupOf(Batch.keyStart(row), Batch.keyEnd(row)), ROW_NAMES);
  }
  GROUPS.count(rows);
  if (GROUPS.isFull()) drainGroups();
}

function groupOf(key: usize, keyEnd: usize): u32 {
  let pattern = GROUP_PATTERNS;
  while (true) {
    const glob = pattern + GroupField.SIZE;
    const name = glob + load<u32>(pattern, GroupField.GlobLength);
    const nameLength = load<u32>(pattern, GroupField.NameLength);
    const capture = nameLength > 0 ? NO_CAPTURE : glob + load<u32>(pattern, GroupField.Capture);
    if (inline.always(matchesGlob(glob, name, key, keyEnd, capture))) {
      if (nameLength > 0) return GROUPS.names().numberOf(name, nameLength);
      if (capturedEnd - capturedStart > MAX_NAME_BYTES) refuseScope(ScopeFault.GroupNameTooLong);
      return GROUPS.names().numberOf(capturedStart, <u32>(capturedEnd - capturedStart));
    }
    pattern = name + nameLength;
  }
}
