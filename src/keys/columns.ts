// The columns of a row, and the punctuation that each format puts between them.
import { meaningOf } from '../formats/names.ts';
import type { KeyBatch } from '../kernel/tally/sink.ts';
import { KeyColumn, RowFormat } from '../kernel/writer-contract.ts';
import type { Fact } from '../model/key-facts.ts';

export const KEY_FORMATS = ['text', 'csv', 'jsonl'] as const;
export type KeyFormat = (typeof KEY_FORMATS)[number];

/** Each by its name in JSON, in the order in which they follow the key. */
const COLUMNS = {
  slot: KeyColumn.Slot,
  node: KeyColumn.Node,
  type: KeyColumn.Type,
  bytes: KeyColumn.Bytes,
  serializedBytes: KeyColumn.SerializedBytes,
  elements: KeyColumn.Elements,
  expiresAt: KeyColumn.ExpiresAt,
  ttlMs: KeyColumn.TimeLeft,
  database: KeyColumn.Database,
  idleSeconds: KeyColumn.IdleSeconds,
  frequency: KeyColumn.Frequency,
};
export type Column = keyof typeof COLUMNS;

const ALL_COLUMNS = Object.keys(COLUMNS) as Column[];
/** These are null where the input does not know them. */
const ALWAYS_IN_JSON: Column[] = ['type', 'bytes'];

/** The text that comes before a column's value, and whether the kernel is to write that value. */
export type Field = [column: number, label: string, hasValue?: boolean];

interface Layout {
  rowFormat: number;
  /** `known` are the columns that this input can fill, and `headed` those of the first input. */
  fields(known: Column[], headed: Column[]): Field[];
  header?(columns: Column[]): string;
  /** Changes the rows that begin the output. */
  opening?(rows: Buffer): Buffer;
  /** How a value is written that needs no escapes. */
  word(text: string | null): string;
}

export const LAYOUTS: Record<KeyFormat, Layout> = {
  text: {
    rowFormat: RowFormat.Text,
    fields: () => [[KeyColumn.End, '\n']],
    opening: unlikeHeader,
    word: () => '',
  },
  csv: {
    rowFormat: RowFormat.Csv,
    fields: (known, headed) => [
      ...headed.map((name): Field => [COLUMNS[name], ',', known.includes(name)]),
      [KeyColumn.KeyHex, ','],
      [KeyColumn.End, '\n'],
    ],
    header: (columns) => `key,${columns.map(csvName).join()},key_hex\n`,
    word: (text) => text ?? '',
  },
  jsonl: {
    rowFormat: RowFormat.Json,
    fields: (known) => [
      [KeyColumn.Key, '{"key":'],
      [KeyColumn.KeyHex, ',"keyHex":'],
      ...known.map((name): Field => [COLUMNS[name], `,"${name}":`, true]),
      ...ALWAYS_IN_JSON.filter((name) => !known.includes(name)).map((name): Field => [
        COLUMNS[name],
        `,"${name}":null`,
      ]),
      [KeyColumn.End, '}\n'],
    ],
    word: (text) => JSON.stringify(text),
  },
};

/** A first key such as `key` would be read back as the name of a column, but not with an escape in it. */
function unlikeHeader(rows: Buffer): Buffer {
  if (meaningOf(rows.toString('latin1', 1, rows.indexOf('"\n')))?.role !== 'key') return rows;
  return Buffer.concat([Buffer.from(`"\\x${rows.toString('hex', 1, 2)}`), rows.subarray(2)]);
}

export function csvName(column: Column): string {
  return column.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** Those that an input can fill. With a batch of its keys at hand, more can be told than from its facts alone. */
export function knownColumns(facts: readonly Fact[], hasTopology: boolean, batch?: KeyBatch): Column[] {
  const access = batch?.kernel.accessColumn();
  const expiry = batch?.hasTimeLeft ? 'ttlMs' : 'expiresAt';
  const known: (Column | false)[] = [
    'slot',
    hasTopology && 'node',
    ...facts.map((fact) => (fact === 'expiry' ? expiry : fact)),
    access === KeyColumn.IdleSeconds && 'idleSeconds',
    access === KeyColumn.Frequency && 'frequency',
  ];
  return ALL_COLUMNS.filter((name) => known.includes(name));
}
