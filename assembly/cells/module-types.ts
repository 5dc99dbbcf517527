// The names of the module types that an input holds, such as `ReJSON-RL`. The tally counts them all as one type.
import { MODULE_NAME_LENGTH } from '../../src/kernel/contract';
import { Bytes } from '../bytes';

const MAX_MODULE_TYPES: u32 = 64;

/** The names, one straight after another. */
export const MODULE_TYPES = memory.data(MAX_MODULE_TYPES * MODULE_NAME_LENGTH + 64, 16);
export let moduleTypesEnd: usize = MODULE_TYPES;

export function clearModuleTypes(): void {
  moduleTypesEnd = MODULE_TYPES;
}

export function noteModuleType(name: usize): void {
  for (let known = MODULE_TYPES; known < moduleTypesEnd; known += MODULE_NAME_LENGTH) {
    if (Bytes.equal(known, name, MODULE_NAME_LENGTH)) return;
  }
  if (moduleTypesEnd === MODULE_TYPES + MAX_MODULE_TYPES * MODULE_NAME_LENGTH) return;
  memory.copy(moduleTypesEnd, name, MODULE_NAME_LENGTH);
  moduleTypesEnd += MODULE_NAME_LENGTH;
}
