import { stringify } from 'csv-stringify/sync';
import type { Sheet } from '../document.ts';
import { printableLine } from '../escape.ts';

/** Keeps a negative number from being escaped as a formula. Per-cell options are slow, so only those get one. */
function number(value: number): string | { value: string; escape_formulas: false } {
  return value < 0 ? { value: String(value), escape_formulas: false } : String(value);
}

/** The library builds its text cell by cell, which takes far more memory than the text until that is joined. */
const ROWS_AT_A_TIME = 512;

export function toCsv({ header, rows }: Sheet): string {
  const parts = [linesOf([header])];
  for (let at = 0; at < rows.length; at += ROWS_AT_A_TIME)
    parts.push(linesOf(rows.slice(at, at + ROWS_AT_A_TIME)));
  return parts.join('');
}

function linesOf(rows: Sheet['rows']): string {
  return stringify(rows, {
    escape_formulas: true,
    // Where the semicolon separates cells, an unquoted one would start a new cell, and so a formula.
    quoted_match: ';',
    cast: { string: printableLine, number },
  });
}
