// What a faster reader of plain records is told, and tells. Any record that it passes up is read here.
import { FACTS } from '../../model/key-facts.ts';

/** In the order of `Role` in the kernel. A `declined` field needs more than a plain reading. */
export const JSON_ROLES = ['unread', 'declined', 'key', ...FACTS, 'timeLeft'] as const;

export interface RecordField {
  name: string;
  role: (typeof JSON_ROLES)[number];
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
