// Tables: CSV, TSV and the reports of RDB tools.
//
// header.ts finds the header, columns.ts gives each column its meaning, and detect.ts makes a dialect of them.
// The kernel reads the rows (assembly/text/table.ts).
import { HEADER_CAPACITY, NO_COLUMN, Quoting } from '../../kernel/contract.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { TallySettings } from '../../kernel/tally/index.ts';
import { InputError } from '../../model/errors.ts';
import { FACTS } from '../../model/key-facts.ts';
import { toBytes } from '../../model/name.ts';
import { counted } from '../../model/quantities.ts';
import { type Counts, totalLoad } from '../../profile/counts.ts';
import { setSizeNotation } from '../cells.ts';
import { setExpiryNotation, unreadableExpiry } from '../expiry.ts';
import type { DumpFormat } from '../format.ts';
import { lineReaders } from '../lines/index.ts';
import type { LineFault, LineScanner } from '../lines/scan.ts';
import { detectTable } from './detect.ts';
import type { TableDialect } from './dialect.ts';

const QUOTINGS = { rfc4180: Quoting.Rfc4180, 'rdb-tools': Quoting.RdbTools, 'rdb-cli': Quoting.RdbCli };

export const TABLE_FORMAT: DumpFormat<TableDialect> = {
  inputFormats: ['csv', 'tsv'],
  detectText: detectTable,
  countsInFolder: ({ header }) => header !== undefined,
  ...lineReaders<TableDialect>({
    kind: 'table',
    facts: ({ columns }) => FACTS.filter((fact) => columns[fact] !== undefined),
    expiryNotation: (dialect) => (dialect.columns.expiry === undefined ? undefined : dialect),
    narrow: withoutUnusedColumns,
    begin: beginTable,
    explain,
  }),
  checkCounts: refuseTotalRow,
};

function withoutUnusedColumns(dialect: TableDialect, { skip, scope }: TallySettings): TableDialect {
  if (!skip?.includes('keyDetails')) return dialect;
  const expiry = scope?.withoutTtl || scope?.expired ? dialect.columns.expiry : undefined;
  return {
    ...dialect,
    columns: { ...dialect.columns, serializedBytes: undefined, elements: undefined, expiry },
  };
}

function beginTable(kernel: Kernel, dialect: TableDialect): LineScanner {
  const { delimiter, columnCount, columns, quoting, unescape, sizes } = dialect;
  const header = dialect.header?.subarray(0, HEADER_CAPACITY) ?? [];
  kernel.heap.set(header, kernel.HEADER);
  kernel.beginTable(
    delimiter.charCodeAt(0),
    columnCount,
    columns.key,
    QUOTINGS[quoting],
    header.length,
    unescape,
  );
  kernel.setFactColumns(...FACTS.map((fact) => columns[fact] ?? NO_COLUMN));
  setExpiryNotation(kernel, dialect);
  setSizeNotation(kernel, sizes);
  return { scan: kernel.scanTable };
}

function explain(fault: LineFault, { columnCount }: TableDialect): string | undefined {
  const cells = counted(columnCount, 'cell');
  const problems: Partial<Record<LineFault['cause'], string>> = {
    'text-after-quote':
      'a quote in this row is unclosed, or has text after it. Put the whole cell in quotes, and double the quotes inside it.',
    'too-few-cells': `this row has fewer than the table's ${cells}. If the file was cut short or a key holds a line break, export it again, or use the RDB snapshot.`,
    'too-many-cells': `this row has more than the table's ${cells}. Put quotes around a cell that holds the delimiter.`,
    'bad-size': `the size "${fault.text}" is not a number of bytes. Correct it, or name the column of sizes with --size-column.`,
    'bad-expiry': unreadableExpiry(fault.text).join('. '),
    'ambiguous-size': `the size "${fault.text}" can be read two ways. Say which mark is the decimal one with --decimal-mark . or --decimal-mark ,`,
  };
  return problems[fault.cause];
}

const TOTAL = /^\s*((grand |sub)?totale?s?|sum|summe|gesamt|somme|合计|总计|合計|итого)\s*:?\s*$/i;
/** Sizes with units are rounded, so a sum of them may be a little off. */
const ROUNDING = 0.01;

/** A spreadsheet's total lies far past the head, but shows afterwards as one key that weighs as much as the rest. */
function refuseTotalRow(name: string, counts: Counts): void {
  const { topKeys } = counts;
  if (topKeys.length < 3) return;
  const largest = topKeys.reduce((best, key) => (key.bytes > best.bytes ? key : best));
  const rest = totalLoad(counts).bytes - largest.bytes;
  // The word may stand in another column, which leaves the key empty and the type too.
  const isUnlabelled = largest.nameLength === 0 && largest.type === 'unknown' && largest.bytes === rest;
  const isLabelled =
    TOTAL.test(toBytes(largest.name).toString()) && Math.abs(largest.bytes - rest) <= ROUNDING * rest;
  if (rest === 0 || !(isLabelled || isUnlabelled)) return;
  throw new InputError(
    'total-row',
    `${name}: one row is a total of the others, so every size would count twice. Remove that row.`,
  );
}
