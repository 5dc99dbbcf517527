import { KeyType, RdbFault } from '../../../src/kernel/contract';
import { Allocation } from '../memory/allocation';
import { Cursor } from '../wire/cursor';
import { Str } from '../wire/string';
import { Value } from './value';

// Rough: the true size depends on how the indexes are spread.
const ARRAY_BYTES: u64 = 128;
const SLOT_BYTES: u64 = 10;

enum Step {
  Start,
  Cursor,
  Item,
  Text,
}

enum Tag {
  Text,
  Integer,
  Float,
  /** Short enough to lie in its slot. */
  ShortText,
}

export function readArray(): bool {
  if (Value.step === Step.Start && !Value.open(KeyType.Array, Step.Cursor)) return false;
  if (Value.step === Step.Cursor) {
    if (Cursor.number() === 1) Cursor.number();
    if (!Value.advance(Step.Item)) return false;
    Value.bytes = ARRAY_BYTES + SLOT_BYTES * Value.elements;
  }
  for (; Value.left > 0; Value.left--) {
    if (Value.step === Step.Item && !readItem()) return false;
    if (Value.step !== Step.Text) continue;
    if (!Str.pass()) return false;
    if (Str.length >= 8) Value.bytes += Allocation.sizeClass(Str.length + 2);
    Value.step = Step.Item;
  }
  return true;
}

function readItem(): bool {
  Cursor.number();
  const tag = Cursor.number();
  if (tag === Tag.Text || tag === Tag.ShortText) return Value.advance(Step.Text);
  if (tag !== Tag.Integer && tag !== Tag.Float) return Cursor.fail(RdbFault.BadValue);
  Cursor.take(8);
  return Cursor.commit();
}
