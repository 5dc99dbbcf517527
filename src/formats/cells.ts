// What a cell means, be it in a table or in a JSON record. How a column writes its sizes is decided
// here, from its name and its first cells. The cells themselves are read by the kernel (assembly/cells/).
import type { parse } from 'csv-parse/sync';
import { CELL_CAPACITY, MODULE_NAME_LENGTH } from '../kernel/contract.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { Warning } from '../model/errors.ts';
import { requireDependency } from '../package.ts';
import { plainName } from './names.ts';
import type { FormatOptions } from './options.ts';

export const DELIMITERS = [',', ';', '\t'];

export interface SizeNotation {
  /** The worth of `K` and `KB`. Absent, they follow redis.conf: 1000 and 1024. `KiB` is always 1024. */
  unitBase?: 1000 | 1024;
  /** Absent, a size that reads two ways, such as `1.234`, is refused. */
  decimalMark?: '.' | ',';
  /** Bytes for each 1 of a size with no unit: 1024 under a header such as `Size (KiB)`. */
  scale: number;
}

interface SizeColumn {
  name: string;
  cells: string[];
  delimiter: string;
  /** Known from the exporter. */
  unitBase?: 1000 | 1024;
}

export function sizeNotation(
  column: SizeColumn,
  options: FormatOptions,
): SizeNotation & { isAssumed: boolean } {
  const unitBase = options.sizeUnits ?? column.unitBase;
  const { scale, isAssumed } = scaleOf(column.name, unitBase);
  const cells = column.cells.filter((cell) => !/^\d*$/.test(cell));
  return {
    unitBase,
    scale,
    decimalMark:
      options.decimalMark ??
      shownMark(cells) ??
      (scale === 1 ? impliedMark(cells, column.delimiter) : undefined),
    isAssumed: isAssumed || (!unitBase && cells.some((cell) => /\d ?[kmgt]b? *$/i.test(cell))),
  };
}

/** Bytes for each 1 in a column with a name such as `Size (KiB)` or `memory_mb`. */
function scaleOf(name: string, unitBase: number | undefined): { scale: number; isAssumed: boolean } {
  const unit = /([kmgt])(i?)b$|(k)ilobytes$|(m)egabytes$|(g)igabytes$/.exec(plainName(name));
  if (!unit) return { scale: 1, isAssumed: false };
  const power = 'kmgt'.indexOf(unit[0][0]) + 1;
  const isBinary = unit[2] === 'i';
  return { scale: (isBinary ? 1024 : (unitBase ?? 1024)) ** power, isAssumed: !isBinary && !unitBase };
}

export function assumedUnitsWarning(name: string): Warning {
  return {
    code: 'assumed-size-units',
    message: `${name}: size units were read as in redis.conf, where 1K is 1000 bytes and 1KB is 1024. Pass --size-units 1000 or 1024 if the exporter meant otherwise.`,
  };
}

/** The mark that a size such as `1,5` or `1.234.567` proves, if the sizes agree on it. */
function shownMark(cells: string[]): '.' | ',' | undefined {
  const point = cells.some((cell) =>
    /\.(\d{1,2}|\d{4,})(?![\d.,])|(^|\s)0\.\d|\d{4}\.\d|,\d{3}[,.]\d/.test(cell),
  );
  const comma = cells.some((cell) =>
    /,(\d{1,2}|\d{4,})(?![\d.,])|(^|\s)0,\d|\d{4},\d|\.\d{3}[,.]\d/.test(cell),
  );
  if (point === comma) return undefined;
  return point ? '.' : ',';
}

/** Bytes are whole, so `1,234` of them is grouped, provided that the delimiter points to the same locale. */
function impliedMark(cells: string[], delimiter: string): '.' | ',' | undefined {
  const [grouped, mark] =
    delimiter === ';'
      ? [/^ *\d{1,3}\.\d{3}( ?b(ytes)?)? *$/i, ',' as const]
      : [/^ *\d{1,3},\d{3}( ?b(ytes)?)? *$/i, '.' as const];
  const isPlain = cells.length === 0 && delimiter === ',';
  return isPlain || cells.some((cell) => grouped.test(cell)) ? mark : undefined;
}

/** Whether the text may hold a size such as `1,234`, which only the other sizes can settle. */
export function mayHoldAmbiguousSizes(text: string, delimiter?: string): boolean {
  const grouped = delimiter === ',' ? /"\d{1,3},\d{3}\D|,\d{1,3}\.\d{3}\D/ : /[\t;"]\d{1,3}[.,]\d{3}\D/;
  return grouped.test(text) || /\d ?[kmgt]b\b/i.test(text);
}

export function setSizeNotation(kernel: Kernel, { unitBase, decimalMark, scale }: SizeNotation): void {
  kernel.setSizeNotation(unitBase ?? 0, decimalMark?.charCodeAt(0) ?? 0, scale);
}

/** The names of the module types that the kernel has met in this input. */
export function moduleTypesSeen(kernel: Kernel): Set<string> {
  const text = kernel.heap.toString('latin1', kernel.MODULE_TYPES, kernel.moduleTypesEnd.value);
  const names = text.match(new RegExp(`.{${MODULE_NAME_LENGTH}}`, 'gs')) ?? [];
  return new Set(names.filter((name) => /^[\w-]+$/.test(name)));
}

/** Copies one cell into the kernel, and returns its place there for `readSize` and the like. */
export function loadCell(kernel: Kernel, text: string | Uint8Array): [start: number, end: number] {
  const { heap, CELL } = kernel;
  if (typeof text === 'string') return [CELL, CELL + heap.write(text, CELL, CELL_CAPACITY)];
  const kept = text.subarray(0, CELL_CAPACITY);
  heap.set(kept, CELL);
  return [CELL, CELL + kept.length];
}

/** Undoes redis-cli's backslash escapes. One that it does not write stays as it is. */
export function unescapeKey(kernel: Kernel, key: string | Uint8Array): Buffer {
  const [start, end] = loadCell(kernel, key);
  return Buffer.from(kernel.heap.subarray(start, kernel.unescapeText(start, end, start)));
}

/** The rows of `text` that hold something, as far as they can be read: faults are the scanner's to report. */
export function splitRows(text: string, delimiter: string, limit?: number): string[][] {
  const lines = text.split(/\r?\n/, limit);
  // Most heads have no quotes, and loading csv-parse takes longer than scanning a small file.
  const rows = lines.some((line) => line.includes('"'))
    ? (requireDependency('csv-parse/sync') as { parse: typeof parse }).parse(lines.join('\n'), {
        delimiter,
        record_delimiter: '\n',
        relax_quotes: true,
        relax_column_count: true,
        skip_records_with_error: true,
      })
    : lines.map((line) => line.split(delimiter));
  return rows.filter((row) => row.some((cell) => cell !== ''));
}
