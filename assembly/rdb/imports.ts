// A node that is importing slots holds copies of keys that their source still owns.
import { SLOT_COUNT } from '../limits';
import { slotOfKey } from '../slot';

const IMPORTED = memory.data(SLOT_COUNT, 16);

export class Imports {
  static any: bool = false;
  static keysLeftOut: u64 = 0;

  static reset(): void {
    if (Imports.any) memory.fill(IMPORTED, 0, SLOT_COUNT);
    Imports.any = false;
    Imports.keysLeftOut = 0;
  }

  static leavesOut(keyStart: usize, keyEnd: usize): bool {
    const imported = load<bool>(IMPORTED + (keyStart === keyEnd ? 0 : slotOfKey(keyStart, keyEnd)));
    Imports.keysLeftOut += u64(imported);
    return imported;
  }
}

/** Returns whether these are slots at all. */
export function markImportedSlots(first: u32, last: u32): bool {
  if (first > last || last >= SLOT_COUNT) return false;
  memory.fill(IMPORTED + first, 1, last - first + 1);
  Imports.any = true;
  return true;
}

export function importedKeys(): f64 {
  return f64(Imports.keysLeftOut);
}
