// What every layout reads from a Document's texts and cells.
import type { BarCell, Cell, NumberCell, Span, Text } from './document.ts';
import { printableLine } from './escape.ts';

export type Run = Exclude<Span, string>;

/** A text as styled runs, with hidden characters already spelled out. */
export function runsOf(text: Text): Run[] {
  return (Array.isArray(text) ? text : [text]).map((span) =>
    typeof span === 'string' ? { text: printableLine(span) } : { ...span, text: printableLine(span.text) },
  );
}

export function plainText(runs: Run[]): string {
  return runs.map((run) => run.text).join('');
}

export function isBar(cell: Cell): cell is BarCell {
  return typeof cell === 'object' && 'bar' in cell;
}

export function isNumber(cell: Cell): cell is NumberCell {
  return typeof cell === 'object' && 'value' in cell;
}

/** Keeps a bar's length or mark on its scale. */
export function clampFraction(fraction: number): number {
  return fraction > 0 ? Math.min(fraction, 1) : 0;
}

/** A section's title, and the remark in brackets that may end it. */
export function splitTitle(title: string): [heading: string, remark: string] {
  const at = title.endsWith(')') ? title.indexOf(' (') : -1;
  return at < 0 ? [title, ''] : [title.slice(0, at), title.slice(at)];
}
