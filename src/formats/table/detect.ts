// Chooses the dialect of a table from its header and first rows.
import type { Warning } from '../../model/errors.ts';
import { MAX_COLUMNS } from '../../model/limits.ts';
import { assumedUnitsWarning, DELIMITERS, mayHoldAmbiguousSizes, sizeNotation, splitRows } from '../cells.ts';
import { expiryNotation } from '../expiry.ts';
import type { Detection } from '../format.ts';
import { excerpt, type Head, readable, type TextStart } from '../head.ts';
import { keyWarnings } from '../key-warnings.ts';
import { findName } from '../names.ts';
import type { FormatOptions } from '../options.ts';
import { refuseServerError } from '../redis-cli.ts';
import { refuseElementRows, roughSizes } from '../rows.ts';
import { chooseColumns, type Sample } from './columns.ts';
import type { TableDialect } from './dialect.ts';
import { findHeader, type Header } from './header.ts';

/** Enough to tell what a column holds. */
const SAMPLE_ROWS = 100;

interface Exporter {
  format: string;
  header: RegExp;
  unitBase: 1000 | 1024;
}

const RDB_TOOLS: Exporter = {
  format: 'redis-rdb-tools memory report',
  header: /^database,type,key,size_in_bytes,encoding,num_elements,len_largest_element(,expiry(,\w+)*)?$/,
  // Others write the same header, or add columns to it. Only rct gives units.
  unitBase: 1000,
};
const RDB_CLI: Exporter = { ...RDB_TOOLS, format: 'redis-rdb-cli memory report' };
/** Its key and size are always in quotes. A spreadsheet quotes a size only for its commas. */
const RDB_CLI_ROW = /^\s*\d+,\w+,".*","(?!\d+(,\d{3})+")[^"]*",\w+,/;
const BIG_KEYS: Exporter = {
  format: 'HDT3213/rdb report',
  header: /^database,key,type,size,size_readable,element_count$/,
  unitBase: 1024,
};
const EXPORTERS: Exporter[] = [
  RDB_TOOLS,
  BIG_KEYS,
  {
    format: 'HDT3213/rdb memory report',
    header: /^database,key,type,size,size_readable,element_count,encoding(,expiration)?$/,
    unitBase: 1024,
  },
];

interface Table extends Sample, Pick<TableDialect, 'start' | 'delimiter' | 'quoting' | 'header'> {
  exporter?: Exporter;
}

/** Text with no header is a table only if a flag says so. */
export function detectTable(
  head: Head,
  start: TextStart,
  options: FormatOptions,
): Detection<TableDialect> | undefined {
  const { inputFormat, keyColumn, sizeColumn = 'none', delimiter } = options;
  const header = options.header === false ? undefined : findHeader(head, start, options);
  if (header) return detectHeadedTable(head, header, options);
  const isAskedFor = (inputFormat ?? keyColumn ?? delimiter) !== undefined || sizeColumn !== 'none';
  return isAskedFor ? detectHeaderlessTable(head, start, options) : undefined;
}

function detectHeadedTable(
  head: Head,
  { line, delimiter, names }: Header,
  options: FormatOptions,
): Detection<TableDialect> {
  const start = head.after(line);
  if (!head.isWhole && !head.text.includes('\n', line.offset)) {
    throw head.error(
      'over-limit',
      `the header does not end within 64 KiB. Export fewer than ${MAX_COLUMNS} columns.`,
      line,
    );
  }
  const body = head.body(start).replaceAll(`\n${line.text}`, '\n');
  const isUnquoted = RDB_TOOLS.header.test(line.text) && [undefined, 3, 'key'].includes(options.keyColumn);
  const isRdbCli = isUnquoted && RDB_CLI_ROW.test(body);
  refuseRowsAbove(head, { line, delimiter, names });
  return describeTable(head, options, {
    start,
    delimiter,
    names,
    width: names.length,
    rows: isUnquoted ? rdbToolsRows(body, names.length) : sampleRows(body, delimiter),
    quoting: isRdbCli ? 'rdb-cli' : isUnquoted ? 'rdb-tools' : 'rfc4180',
    header: Buffer.from(line.text, 'latin1'),
    exporter: isRdbCli ? RDB_CLI : EXPORTERS.find(({ header }) => header.test(names.join())),
  });
}

/** Lines above the header are skipped. That suits a title, or a label with its figure such as `Total keys,1200`. */
function refuseRowsAbove(head: Head, { line, delimiter, names }: Header): void {
  const isRow = (cells: string[]): boolean =>
    cells.length === names.length &&
    !cells.includes('') &&
    cells.some((cell) => /^\d+$/.test(cell)) &&
    !/^(#.*|[A-Z][A-Za-z ]+:?)$/.test(cells[0]);
  if (!splitRows(head.text.slice(head.start.offset, line.offset), delimiter).some(isRow)) return;
  throw head.error(
    'rows-above-header',
    'there are rows above this header, as after sorting the whole file. Move the header to the top.',
    line,
  );
}

function detectHeaderlessTable(
  head: Head,
  start: TextStart,
  options: FormatOptions,
): Detection<TableDialect> {
  refuseServerError(head, head.lines(start, SAMPLE_ROWS));
  const tables = [];
  for (const delimiter of options.delimiter ? [options.delimiter] : DELIMITERS) {
    const rows = sampleRows(head.body(start), delimiter);
    const width =
      rows[0]?.length ?? Math.max(Number(options.keyColumn) || 1, Number(options.sizeColumn) || 1);
    tables.push({ delimiter, rows, width, isEven: rows.every((row) => row.length === width) });
  }
  const split = tables.filter(({ width, rows }) => width > 1 && rows.length > 0);
  const even = split.filter(({ isEven }) => isEven);
  if (even.length > 1) {
    const choices = even.map(({ delimiter }) => JSON.stringify(delimiter)).join(' and ');
    throw head.error('ambiguous-table', `its rows split evenly on ${choices}. Choose with --delimiter.`);
  }
  return describeTable(head, options, {
    ...(even[0] ?? split[0] ?? tables[0]),
    start,
    names: [],
    quoting: 'rfc4180',
  });
}

function sampleRows(body: string, delimiter: string): string[][] {
  return splitRows(body, delimiter, mayHoldAmbiguousSizes(body, delimiter) ? undefined : SAMPLE_ROWS);
}

/** Cells from both ends, with the key as all that lies between. */
function rdbToolsRows(body: string, width: number): string[][] {
  const row = new RegExp(`^(\\d+),(\\w+),(.*?)${',("[^"]*"|[^,"\\r]*)'.repeat(width - 3)}\\r?$`, 's');
  return body
    .split('\n', SAMPLE_ROWS)
    .map((line) => row.exec(line)?.slice(1) ?? [])
    .map((cells) => cells.map((cell) => cell.replace(/^"(.*)"$/s, '$1')));
}

function describeTable(head: Head, given: FormatOptions, table: Table): Detection<TableDialect> {
  const options: FormatOptions = isKeysListing(table.names)
    ? { ...given, escape: given.escape ?? 'redis' }
    : given;
  const { start, delimiter, names, width, quoting, header } = table;
  if (width > MAX_COLUMNS) {
    throw head.error('over-limit', `it has ${width} columns, and the limit is ${MAX_COLUMNS}. Export fewer.`);
  }
  const rows = table.rows.filter((row) => row.length === width);
  const columns = chooseColumns(head, { names, width, rows }, options);
  const nameOf = (column?: number): string => names[column ?? -1] ?? '';
  const cellsOf = (column?: number): string[] => (column === undefined ? [] : rows.map((row) => row[column]));
  const keys = cellsOf(columns.key);
  refusePadding(head, nameOf(columns.key), keys);
  if (keys.length > 1 && keys.every((key) => key === '')) {
    throw head.error('bad-column', 'the key column is empty. Name the right one with --key-column.');
  }
  refuseElementRows(head, { names, rows }, columns, options);
  const sizeCells = cellsOf(columns.bytes);
  const { isAssumed, ...sizes } = sizeNotation(
    { name: nameOf(columns.bytes), cells: sizeCells, delimiter, unitBase: table.exporter?.unitBase },
    options,
  );
  return {
    format: formatName(table),
    roughSizes: roughSizes({ names, rows }, columns),
    columns: Object.fromEntries(
      Object.entries(columns).map(([role, at]) => [role, excerpt(nameOf(at).trim()) || `column ${at + 1}`]),
    ),
    dialect: {
      kind: 'table',
      start,
      delimiter,
      columnCount: width,
      columns,
      quoting,
      header,
      unescape: options.escape === 'redis',
      sizes,
      ...expiryNotation(nameOf(columns.expiry), cellsOf(columns.expiry), options),
    },
    warnings: [
      ...keyWarnings(head, keys.join('\n'), options),
      ...(isAssumed ? [assumedUnitsWarning(head.name)] : []),
      ...topKeysWarnings(head, table, sizeCells),
    ],
  };
}

/** The CSV of `slotscope keys`, whose keys have escapes. Its columns may since have been moved or renamed a little. */
function isKeysListing(names: string[]): boolean {
  return ['key', 'slot', 'key_hex'].every((name) => findName(names, name) >= 0);
}

function formatName({ exporter, delimiter, width, names }: Table): string {
  if (isKeysListing(names)) return 'slotscope keys CSV';
  if (exporter) return exporter.format;
  if (width === 1) return 'one-column table with a header';
  return (
    { ',': 'CSV', ';': 'CSV with semicolons', '\t': 'TSV' }[delimiter] ??
    `table split on "${readable(delimiter)}"`
  );
}

/** A space is part of a key, but one that pads the header and every key alike is more likely layout. */
function refusePadding(head: Head, name: string, keys: string[]): void {
  const isPadded = [/^ /, / $/].some(
    (edge) => edge.test(name) && keys.length > 0 && keys.every((key) => edge.test(key)),
  );
  if (!isPadded) return;
  throw head.error(
    'padded-keys',
    'the key column is padded with spaces, which would change every slot. Remove them; if they are part of the keys, remove them from the header only.',
  );
}

/** Exports of the largest keys are sorted by size, and stop at a round number of rows. */
function topKeysWarnings(head: Head, { exporter, start }: Table, cells: string[]): Warning[] {
  const sizes = cells.map(Number);
  const isSorted =
    sizes.length > 2 &&
    sizes[0] > Number(sizes.at(-1)) &&
    sizes.every((size, at) => at === 0 || size <= sizes[at - 1]);
  if (
    !isSorted ||
    !(exporter === BIG_KEYS || (head.isWhole && [100, 500].includes(head.lines(start).length)))
  )
    return [];
  return [
    head.warning(
      'partial-dump',
      'this looks like a list of the largest keys only, which says little about the whole keyspace. For that, give the RDB file.',
    ),
  ];
}
