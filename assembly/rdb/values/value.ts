import { KeyType } from '../../../src/kernel/contract';
import { Cursor } from '../wire/cursor';

/** Every reader of a value starts at this step. */
export const FIRST_STEP = 0;

/** The value under way. Its reader returns false when input runs short, and is called again to go on. */
export class Value {
  static step: i32 = FIRST_STEP;
  static type: i32 = KeyType.Unknown;
  static elements: u64 = 0;
  /** Items still to be read. */
  static left: u64 = 0;
  /** Memory, apart from that of the key. */
  static bytes: u64 = 0;

  /** Commits the step, and makes `next` the one to take. */
  @inline static advance(next: i32): bool {
    if (!Cursor.commit()) return false;
    Value.step = next;
    return true;
  }

  /** Reads the number of items that follow, and advances. */
  @inline static open(type: i32, next: i32): bool {
    Value.type = type;
    Value.left = Value.elements = Cursor.count();
    return Value.advance(next);
  }
}
