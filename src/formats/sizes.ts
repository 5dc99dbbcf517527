// How the sizes of a table are written.
import type { Warning } from '../model/errors.ts';
import type { SizeNotation } from './layout.ts';
import type { FormatOptions } from './options.ts';
import { plainName } from './names.ts';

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
export function scaleOf(name: string, unitBase: number | undefined): { scale: number; isAssumed: boolean } {
  const unit = /([kmgt])(i?)b$|(k)ilobytes$|(m)egabytes$|(g)igabytes$/.exec(plainName(name));
  if (!unit) return { scale: 1, isAssumed: false };
  const power = 'kmgt'.indexOf(unit[0][0]) + 1;
  const isBinary = unit[2] === 'i';
  return { scale: (isBinary ? 1024 : (unitBase ?? 1024)) ** power, isAssumed: !isBinary && !unitBase };
}

export function assumedUnits(name: string): Warning {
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
