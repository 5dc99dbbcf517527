// Hash templates (RDB 15). Hashes with the same fields share one list of names, saved once before the keys, and
// each saves only the template's id and its own values.
import { KeyType, RdbFault } from '../../../src/kernel/contract';
import { Allocation } from '../memory/allocation';
import { Cursor } from '../wire/cursor';
import { Packing } from '../wire/entry-counter';
import { Str } from '../wire/string';
import { PackedValue } from './packed';
import { Value } from './value';

/** A server numbers its templates from 0. */
const MAX_TEMPLATES: u32 = 1 << 21;
const POINTER_BYTES: u64 = 8;

enum Step {
  Start,
  Items,
}

/** By id, the number of fields in 32 bits; 0 where no template has that id. */
export const TEMPLATE_FIELDS = memory.data(MAX_TEMPLATES << 2, 16);
/** One more than the highest id. */
export let templateCount: u32 = 0;

/** Forgets all but the first `count` ids, which the host may then fill in. */
export function setTemplateCount(count: u32): void {
  if (count < templateCount) memory.fill(TEMPLATE_FIELDS + (count << 2), 0, (templateCount - count) << 2);
  templateCount = count;
}

export function readTemplate(): bool {
  if (Value.step === Step.Start) {
    const id = Cursor.number();
    if (id >= MAX_TEMPLATES) return Cursor.fail(RdbFault.BadTemplate, id);
    if (!Value.open(KeyType.Hash, Step.Items)) return false;
    store<u32>(u32(id) << 2, u32(Value.elements), TEMPLATE_FIELDS);
    templateCount = max(templateCount, u32(id) + 1);
  }
  for (; Value.left > 0; Value.left--) if (!Str.pass()) return false;
  return true;
}

/** One listpack: the id, then the values. */
export function readPackedTemplateHash(): bool {
  if (!PackedValue.read(KeyType.Hash, Packing.Listpack, 1)) return false;
  Value.elements = max<u64>(Value.elements, 1) - 1;
  return true;
}

/** The id, then as many strings as its template has fields. */
export function readTemplateHash(): bool {
  if (Value.step === Step.Start) {
    const id = Cursor.number();
    const fields: u64 = id < templateCount ? load<u32>(u32(id) << 2, TEMPLATE_FIELDS) : 0;
    if (fields === 0) return Cursor.fail(RdbFault.BadTemplate, id);
    if (!Value.advance(Step.Items)) return false;
    Value.type = KeyType.Hash;
    Value.left = Value.elements = fields;
    Value.bytes = Allocation.sizeClass((fields + 1) * POINTER_BYTES);
  }
  for (; Value.left > 0; Value.left--) {
    if (!Str.pass()) return false;
    Value.bytes += Allocation.string(Str.length);
  }
  return true;
}
