import { stringify } from 'csv-stringify/sync';
import type { Sheet } from '../document.ts';
import { printableLine } from '../escape.ts';

/** A negative number is no formula. Options for a cell are slow, so the others go without. */
function number(value: number): string | { value: string; escape_formulas: false } {
  return value < 0 ? { value: String(value), escape_formulas: false } : String(value);
}

export function toCsv({ header, rows }: Sheet): string {
  return stringify([header, ...rows], {
    escape_formulas: true,
    // Where the semicolon separates cells, an unquoted one would start a new cell, and so a formula.
    quoted_match: ';',
    cast: { string: printableLine, number },
  });
}
