// The start of a text dump, and how csv-parse reads it: the baseline for the end-to-end comparison.
import type { Options } from 'csv-parse/sync';
import { parse } from 'csv-parse/sync';
import { sourceReader } from '../io/reader.ts';
import type { AnyInput } from '../formats/index.ts';
import type { TableDialect } from '../formats/table/dialect.ts';
import { keySlot } from '../model/key-slot.ts';
import { SLOT_COUNT } from '../model/slots.ts';

/** csv-parse takes about a second over this much. */
const SAMPLE_BYTES = 16 << 20;

export interface Sample {
  text: Buffer;
  dialect: TableDialect;
  keys: Buffer[];
}

export interface Histograms {
  keys: Float64Array;
  bytes?: Float64Array;
}

/** Undefined for a format that csv-parse cannot read. A list becomes a table of one column. */
export async function takeSample(input: AnyInput): Promise<Sample | undefined> {
  const { dialect } = input;
  if (dialect.kind !== 'table' && !(dialect.kind === 'list' && dialect.style === 'bare')) return undefined;
  await using reader = sourceReader(input);
  reader.skip(dialect.start.offset);
  const buffer = Buffer.alloc(SAMPLE_BYTES);
  const head = buffer.subarray(0, await reader.read(buffer));

  const table: TableDialect = {
    ...(dialect.kind === 'table' ? dialect : ONE_COLUMN),
    start: { offset: 0, line: 1 },
    header: undefined,
    unescape: false,
    sizes: { scale: 1 },
  };
  const [rows, keys]: Buffer[][] = [[], []];
  let start = 0;
  parse(head, {
    ...parseOptionsOf(table),
    relax_column_count: true,
    skip_records_with_error: true,
    on_record: (record, { bytes: end }) => {
      const cells = record as unknown as Buffer[];
      const row = head.subarray(start, (start = end));
      if (row.at(-1) === 0x0a && isPlain(cells, table)) {
        rows.push(row);
        keys.push(cells[table.columns.key]);
      }
      return null;
    },
  });
  return keys.length > 0 ? { text: Buffer.concat(rows), dialect: table, keys } : undefined;
}

const ONE_COLUMN = {
  kind: 'table',
  delimiter: '\x01',
  columnCount: 1,
  columns: { key: 0 },
  quoting: 'rdb-tools',
  timeLeftUnit: 0,
} as const;

function parseOptionsOf({ delimiter, quoting }: TableDialect): Options {
  return {
    delimiter,
    quote: quoting === 'rfc4180' && '"',
    record_delimiter: ['\r\n', '\n'],
    relax_quotes: true,
    encoding: null,
  };
}

/** Whether a row needs no rule beyond CSV itself, such as a unit in its size or commas in a bare key. */
function isPlain(cells: Buffer[], { columnCount, columns, quoting }: TableDialect): boolean {
  if (cells.length !== columnCount || cells[columns.key].length === 0) return false;
  if (quoting !== 'rfc4180' && cells[columns.key][0] === 0x22) return false;
  return columns.bytes === undefined || /^\d{1,15}$/.test(Buffer.from(cells[columns.bytes]).toString());
}

export function histogramsByCsvParse({ text, dialect }: Sample): Histograms {
  const [keys, bytes] = [new Float64Array(SLOT_COUNT), new Float64Array(SLOT_COUNT)];
  const { columns } = dialect;
  parse(text, {
    ...parseOptionsOf(dialect),
    on_record: (record) => {
      const cells = record as unknown as Buffer[];
      const slot = keySlot(cells[columns.key]);
      keys[slot]++;
      if (columns.bytes !== undefined) bytes[slot] += Number(String.fromCharCode(...cells[columns.bytes]));
      return null;
    },
  });
  return { keys, bytes };
}
