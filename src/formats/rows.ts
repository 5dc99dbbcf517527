// What the first rows of a table or of JSON records show about the whole: what its sizes measure, and whether a
// row stands for one key at all.
import type { Head } from './head.ts';
import { plainName, roughSizeKind } from './names.ts';
import type { FormatOptions } from './options.ts';

/** The names of the columns, and for each row its cells in that order. */
export interface Rows {
  names: string[];
  rows: unknown[][];
}

interface Columns {
  key: number;
  bytes?: number;
  database?: number;
}

const GROUP_COLUMN = /prefix|pattern|namespace/;
const KEY_COUNT_COLUMN = /^(keycount|keyscount|numkeys|numberofkeys|totalkeys)$/;
const ELEMENT_COLUMN = /^(field|fieldname|hashfield|hashkey|subkey|member|element|index|score)$/;
const VAGUE_SIZE = /^(key|total)?size(in)?(bytes?|b)?$/;
/** SCAN may give the odd key twice. */
const MOST_REPEATS = 0.05;

export function refusePrefixReport(head: Head, names: string[], hasKeyColumn: boolean): void {
  const telling = hasKeyColumn ? KEY_COUNT_COLUMN : GROUP_COLUMN;
  if (!names.some((name) => telling.test(plainName(name)))) return;
  throw head.error(
    'not-a-dump',
    'this report lists prefixes, and a prefix has no slot. Export a row for each key, or name the key column with --key-column.',
  );
}

export function refuseElementRows(
  head: Head,
  { names, rows }: Rows,
  columns: Columns,
  options: FormatOptions,
): void {
  const isElement = (name: string): boolean =>
    ELEMENT_COLUMN.test(name) || (name === 'value' && columns.bytes === undefined);
  if (options.inputFormat || !names.map(plainName).some(isElement)) return;
  const keys = new Set(rows.map((row) => JSON.stringify([row[columns.database ?? -1], row[columns.key]])));
  if (rows.length - keys.size <= MOST_REPEATS * rows.length) return;
  throw head.error(
    'not-a-dump',
    'this has a row for each element of a value, so a key would count many times. Export one row for each key. ' +
      'To count every row anyway, name the format with --input-format.',
  );
}

/** What the sizes are, if they cannot be MEMORY USAGE: that always covers the key and its value. */
export function roughSizes({ names, rows }: Rows, { key, bytes }: Columns): string | undefined {
  const name = names[bytes ?? -1] ?? '';
  if (bytes === undefined || !VAGUE_SIZE.test(plainName(name))) return roughSizeKind(name);
  const value = names.findIndex((other) => /^values?$/.test(plainName(other)));
  const sized = rows.filter((row) => /^[1-9]\d*$/.test(String(row[bytes])));
  // Numbers take less room in a server than as text, so a few rows prove nothing.
  const short = sized.filter((row) => Number(row[bytes]) < textLength([row[key], row[value]]));
  return value >= 0 && short.length > sized.length / 2 ? 'the lengths of the values' : undefined;
}

function textLength(value: unknown): number {
  if (typeof value === 'string') return Buffer.byteLength(value);
  if (typeof value !== 'object' || value === null) return 0;
  const parts: unknown[] = Array.isArray(value) ? value : Object.entries(value);
  return parts.reduce((sum: number, part) => sum + textLength(part), 0);
}
