// What a faster reader of plain records is told, and tells. Any record that it passes up is read here.
import { JsonRole } from '../../kernel/contract.ts';

/** A `declined` field needs more than a plain reading. */
export const JSON_ROLES = {
  unread: JsonRole.Unread,
  declined: JsonRole.Declined,
  key: JsonRole.Key,
  bytes: JsonRole.Bytes,
  serializedBytes: JsonRole.SerializedBytes,
  type: JsonRole.Type,
  elements: JsonRole.Elements,
  expiry: JsonRole.Expiry,
  database: JsonRole.Database,
  timeLeft: JsonRole.TimeLeft,
};

export interface RecordField {
  name: string;
  role: keyof typeof JSON_ROLES;
}

export interface Passed {
  records: number;
  bytes: number;
  lines: number;
}

export interface RecordShortcut {
  /** All that have been met. Where one gives the size, a record without it is passed up. */
  setFields(fields: RecordField[], needsSize: boolean): void;
  /** Counts some of the records that the text begins with: in an array, each with its comma. */
  take(text: Uint8Array, inArray: boolean): Passed;
}
