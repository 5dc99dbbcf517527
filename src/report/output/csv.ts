import { stringify } from 'csv-stringify/sync';
import type { Sheet } from '../document.ts';
import { printableLine } from '../escape.ts';

/** Keeps a negative number from being escaped as a formula. Per-cell options are slow, so only those get one. */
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
