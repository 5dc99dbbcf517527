// Borderless tables that are narrowed, step by step, until they fit the terminal.
import { counted } from '../../../model/quantities.ts';
import type { BarCell, Block, Column } from '../../document.ts';
import { isBar, plainText, runsOf } from '../../document.ts';
import { drawBar } from './graphics.ts';
import type { Line, MeasureWidth } from './lines.ts';
import { shorten, spaces, widthOf, wordsOf, wrap } from './lines.ts';

const GAP = 2;
// The least widths of bars and names at each of four stages of narrowing. Headings wrap from the third
// stage on, so that an IPv4 address is cut only in the last.
const BAR_WIDTHS = [24, 12, 6, 6];
const NAME_WIDTHS = [Infinity, 28, 21, 10];
const WRAPS_HEADINGS = 2;
/** Where to cut a name: in the middle, at the start or at the end. */
const TAIL_SHARES = [1 / 3, 1, 0];

interface MeasuredColumn extends Column {
  heading: Line;
  cells: (Line | BarCell)[];
  /** Its least width at each stage. */
  widths: number[];
}

function measureColumn(
  column: Column,
  cells: MeasuredColumn['cells'],
  measure: MeasureWidth,
): MeasuredColumn {
  const widest = (lines: Line[]): number =>
    lines.reduce((width, line) => Math.max(width, widthOf(line, measure)), 0);
  const heading = runsOf({ text: column.title, tone: 'muted' });
  const texts = cells.filter((cell) => Array.isArray(cell));
  const [content, title, word] = [texts, [heading], wordsOf(heading)].map(widest);
  const widths = NAME_WIDTHS.map((nameWidth, stage) =>
    Math.max(
      column.shrink ? Math.min(content, nameWidth) : content,
      texts.length < cells.length ? BAR_WIDTHS[stage] : 0,
      stage < WRAPS_HEADINGS ? title : word,
    ),
  );
  return { ...column, heading, cells, widths };
}

/** The columns' widths. Takes one character at a time from whichever column has the most to spare. */
function fit(measured: MeasuredColumn[], width: number): number[] {
  const widths = measured.map((column) => Math.min(column.widths[0], Math.max(width, column.widths[1])));
  let excess = widths.reduce((sum, each) => sum + each + GAP, -GAP) - width;
  for (let stage = 1; stage < NAME_WIDTHS.length; stage++) {
    for (; excess > 0; excess--) {
      const spare = measured.map((column, index) => widths[index] - column.widths[stage]);
      const most = Math.max(...spare);
      if (most <= 0) break;
      widths[spare.indexOf(most)]--;
    }
  }
  return widths;
}

/** The lines of each cell, cut wherever that keeps the most of them distinct. */
function drawCells(cells: MeasuredColumn['cells'], width: number, measure: MeasureWidth): Line[][] {
  const cellLines = cells.map((cell) => {
    if (!Array.isArray(cell)) return [drawBar(cell, width)];
    return widthOf(cell, measure) <= width ? [cell] : wrap(cell, width, measure);
  });
  if (cellLines.flat().every((line) => widthOf(line, measure) <= width)) return cellLines;
  const variety = (cut: Line[][]): number => new Set(cut.map((lines) => plainText(lines.flat()))).size;
  return TAIL_SHARES.map((share) =>
    cellLines.map((lines) => lines.map((line) => shorten(line, width, share, measure))),
  ).reduce((best, cut) => (variety(cut) > variety(best) ? cut : best));
}

export function drawTable(
  { columns, rows, brief }: Extract<Block, { kind: 'table' }>,
  { width, verbose, measure }: { width: number; verbose: boolean; measure: MeasureWidth },
): Line[] {
  // A note about one hidden row would take the room of that row.
  const shown = verbose || brief === undefined || rows.length <= brief + 1 ? rows : rows.slice(0, brief);
  const measured = columns.map((column, index) => {
    const cells = shown.map((row) => row[index] ?? '').map((cell) => (isBar(cell) ? cell : runsOf(cell)));
    return measureColumn(column, cells, measure);
  });
  const widths = fit(measured, width);

  const pad = (line: Line, index: number): Line => {
    const filler = spaces(widths[index] - widthOf(line, measure));
    return [...(measured[index].align === 'right' ? [filler, ...line] : [...line, filler]), spaces(GAP)];
  };
  const drawRow = (cellLines: Line[][], alignBottom = false): Line[] => {
    const height = Math.max(...cellLines.map((lines) => lines.length));
    return Array.from({ length: height }, (_, line) =>
      cellLines.flatMap((lines, index) =>
        pad(lines[alignBottom ? line - height + lines.length : line] ?? [], index),
      ),
    );
  };

  const headings = measured.map(({ heading }, index) => wrap(heading, widths[index], measure));
  const body = measured.map(({ cells }, index) => drawCells(cells, widths[index], measure));
  const hidden = rows.length - shown.length;
  return [
    ...(columns.some(({ title }) => title !== '') ? drawRow(headings, true) : []),
    ...shown.flatMap((_, row) => drawRow(body.map((cellLines) => cellLines[row]))),
    ...(hidden > 0
      ? [runsOf({ text: `… ${counted(hidden, 'more row')} with --verbose`, tone: 'muted' })]
      : []),
  ];
}
