// What a module saves is a run of tagged items. Only the module knows its memory, so their sizes stand in for it.
import { KeyType, MODULE_NAME_LENGTH, RdbFault } from '../../../src/kernel/contract';
import { noteModuleType } from '../../cells/module-types';
import { Allocation } from '../memory/allocation';
import { Cursor } from '../wire/cursor';
import { Str } from '../wire/string';
import { Value } from './value';

/** `vectorset`, at 6 bits a letter. A module's ID is its name, then a version. */
const VECTOR_SET: u64 = 0x2f79cb68aec7ad;
const VERSION_BITS: u64 = 10;
/** A vector set saves its dimension, then its number of elements. */
const VECTOR_COUNT_ITEM: u64 = 2;

enum Step {
  Start,
  Item,
  Text,
}

enum Tag {
  End,
  Signed,
  Unsigned,
  Float,
  Double,
  Text,
}

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';
const NAME = memory.data(32, 16);

let moduleName: u64 = 0;
let items: u64 = 0;

export function readModuleValue(): bool {
  if (!readModuleData(true)) return false;
  for (let at: u32 = 0; at < MODULE_NAME_LENGTH; at++) {
    store<u8>(NAME + at, LETTERS.charCodeAt(i32(moduleName >> (6 * (MODULE_NAME_LENGTH - 1 - at))) & 63));
  }
  noteModuleType(NAME);
  return true;
}

/** Its heading is a module ID, or before metadata a class of 4 bytes. */
export function readModuleData(hasModuleId: bool): bool {
  if (Value.step === Step.Start) {
    moduleName = hasModuleId ? Cursor.number() >> VERSION_BITS : 0;
    if (!hasModuleId) Cursor.take(4);
    if (!Value.advance(Step.Item)) return false;
    Value.type = KeyType.Module;
    Value.elements = items = 0;
  }
  while (true) {
    if (Value.step === Step.Text) {
      if (!Str.pass()) return false;
      Value.bytes += Allocation.sizeClass(Str.length + 1);
      Value.step = Step.Item;
    }
    const tag = Cursor.number();
    if (tag === Tag.End) return Value.advance(Step.Start);
    if (!readItem(tag)) return false;
  }
}

function readItem(tag: u64): bool {
  if (tag > u64(Tag.Text)) return Cursor.fail(RdbFault.BadValue);
  if (tag === Tag.Text) return Value.advance(Step.Text);
  let number: u64 = 0;
  if (tag >= u64(Tag.Float)) Cursor.take(tag === Tag.Float ? 4 : 8);
  else number = Cursor.number();
  if (!Cursor.commit()) return false;
  if (++items === VECTOR_COUNT_ITEM && moduleName === VECTOR_SET)
    Value.elements = min<u64>(number, u32.MAX_VALUE);
  Value.bytes += 8;
  return true;
}
