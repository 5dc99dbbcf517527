import { stringify } from 'csv-stringify/sync';
import type { Sheet } from './document.js';
import { printableLine } from './escape.js';

export function toCsv({ header, rows }: Sheet): string {
  return stringify([header, ...rows], {
    escape_formulas: true,
    // Where the semicolon separates cells, an unquoted one would start a new cell, and so a formula.
    quoted_match: ';',
    cast: { string: printableLine, number: (value) => ({ value: String(value), escape_formulas: false }) },
  });
}
