// The names of the fields that the host has met, and what each holds.
import { JSON_FIELD_BYTES, JSON_FIELDS_CAPACITY } from '../../src/kernel/contract';
import { Bytes } from '../bytes';

/** The host writes for each field a byte for its role, one for the length of its name in quotes, and that name. */
export const JSON_FIELDS = memory.data(JSON_FIELDS_CAPACITY * JSON_FIELD_BYTES + 64, 64);

export const UNKNOWN_FIELD: usize = 0;

let fieldsEnd = JSON_FIELDS;

export function setJsonFieldCount(count: u32): void {
  fieldsEnd = JSON_FIELDS + count * JSON_FIELD_BYTES;
}

export class Field {
  /** The field whose name is at `at`. Records keep their order, so the search starts after the one before. */
  @inline static find(at: usize, previous: usize): usize {
    let field = previous;
    for (let tried = JSON_FIELDS; tried < fieldsEnd; tried += JSON_FIELD_BYTES) {
      field += JSON_FIELD_BYTES;
      if (field - JSON_FIELDS >= fieldsEnd - JSON_FIELDS) field = JSON_FIELDS;
      if (Bytes.equal(at, field + 2, Field.nameLength(field))) return field;
    }
    return UNKNOWN_FIELD;
  }

  @inline static role(field: usize): i32 {
    return load<u8>(field);
  }

  @inline static nameLength(field: usize): u32 {
    return load<u8>(field, 1);
  }
}
