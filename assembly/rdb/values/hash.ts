// Hashes that are saved field by field.
import { KeyType } from '../../../src/kernel/contract';
import {
  hashTableExtraBytes,
  hasZiplists,
  mapsInlineFirstEntries,
  packedExpiriesBytes,
  reservesWholeHash,
} from '../memory/model';
import { MAX_PACKED_FIELDS, Repacking } from '../memory/repacking';
import { TableMemory } from '../memory/tables';
import { Cursor } from '../wire/cursor';
import { Str } from '../wire/string';
import { Value } from './value';

export enum FieldExpiries {
  None,
  /** A number before each field, 0 for none. */
  Leading,
  /** The same, counted from a time that precedes the hash. */
  LeadingRelative,
  /** A time after each value, -1 for none. */
  Trailing,
}

/** Any time in milliseconds takes as much room in a listpack as this one. */
const SOME_TIME: i64 = 1 << 40;

enum Step {
  Start,
  Field,
  Value,
  Expiry,
}

let fieldLength: u64 = 0;
let expires = false;
/** Followed only for Valkey, which indexes these fields and never packs them. */
let expiringFields: u64 = 0;
let earliestExpiry: u64 = 0;
let latestExpiry: u64 = 0;
/** Fields that a loading server has packed when it meets one too long for that. */
let packedFields: u64 = 0;

export function readHash(expiries: FieldExpiries): bool {
  const leading = expiries === FieldExpiries.Leading || expiries === FieldExpiries.LeadingRelative;
  if (Value.step === Step.Start) {
    if (expiries === FieldExpiries.LeadingRelative) Cursor.milliseconds();
    if (!Value.open(KeyType.Hash, Step.Field)) return false;
    Repacking.begin(Value.elements <= MAX_PACKED_FIELDS);
    expiringFields = packedFields = latestExpiry = 0;
    earliestExpiry = u64.MAX_VALUE;
  }
  for (; Value.left > 0; Value.left--) {
    if (Value.step === Step.Field) {
      expires = leading && Cursor.number() !== 0;
      if (!inline.always(passItem(Step.Value))) return false;
      fieldLength = Str.length;
    }
    if (Value.step === Step.Value && !inline.always(passItem(Step.Expiry))) return false;
    if (expiries === FieldExpiries.Trailing && !readTrailingExpiry()) return false;
    Value.step = Step.Field;
    if (Repacking.possible && leading) Repacking.addInteger(expires ? SOME_TIME : 0);
    packedFields += u64(Repacking.possible);
    Value.bytes += TableMemory.ofHashEntry(fieldLength, Str.length, expires);
  }
  priceHash(leading);
  return true;
}

function passItem(next: Step): bool {
  if (!Str.pass()) return false;
  Repacking.addItem();
  Value.step = next;
  return true;
}

function readTrailingExpiry(): bool {
  const expiry = Cursor.milliseconds();
  if (!Cursor.commit()) return false;
  expires = expiry !== -1;
  if (!expires) return true;
  expiringFields++;
  earliestExpiry = min<u64>(earliestExpiry, expiry);
  latestExpiry = max<u64>(latestExpiry, expiry);
  return true;
}

function priceHash(leading: bool): void {
  const fields = Value.elements;
  if (Repacking.possible && expiringFields === 0) {
    Value.bytes = Repacking.packedBytes() + (leading ? packedExpiriesBytes : 0);
    return;
  }
  const unread = fields > MAX_PACKED_FIELDS ? (leading ? 0 : fields) : fields - packedFields - 1;
  // Servers with ziplists do not size the table for the fields that they had packed.
  const held = hasZiplists ? 0 : packedFields;
  Value.bytes += hashTableExtraBytes + TableMemory.ofTable(fields, mapsInlineFirstEntries);
  Value.bytes += TableMemory.ofOutgrownTable(fields, held, reservesWholeHash && !leading ? fields : unread);
  Value.bytes += TableMemory.ofExpiryIndex(expiringFields, latestExpiry - earliestExpiry);
}
