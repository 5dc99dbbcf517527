// Borderless tables that give way, step by step, until they fit the terminal.
import { counted } from '../../model/quantities.js';
import type { BarCell, Block, Column } from '../document.js';
import { isBar, runsOf } from '../spans.js';
import { drawBar } from './graphics.js';
import type { Line, Measure } from './lines.js';
import { shorten, spaces, widthOf, wordsOf, wrap } from './lines.js';

const GAP = 2;
const BAR_WIDTHS = { widest: 24, snug: 12, narrowest: 6 };
const NAME_WIDTHS = { snug: 28, narrowest: 10 };

interface Track extends Column {
  heading: Line;
  cells: (Line | BarCell)[];
  /** From the width it would like to the least it can do with. */
  widths: [ideal: number, snug: number, narrowest: number];
}

function trackOf(column: Column, cells: Track['cells'], measure: Measure): Track {
  const widest = (lines: Line[]): number =>
    lines.reduce((width, line) => Math.max(width, widthOf(line, measure)), 0);
  const heading = runsOf({ text: column.title, tone: 'muted' });
  const texts = cells.filter((cell) => Array.isArray(cell));
  const content = widest(texts);
  const shrunk = (width: number): number => (column.shrink ? Math.min(content, width) : content);
  const [ideal, snug, narrowest] =
    texts.length < cells.length
      ? Object.values(BAR_WIDTHS).map((width) => Math.max(width, content))
      : [content, shrunk(NAME_WIDTHS.snug), shrunk(NAME_WIDTHS.narrowest)];
  const [title, word] = [widest([heading]), widest(wordsOf(heading))];
  const widths: Track['widths'] = [Math.max(ideal, title), Math.max(snug, title), Math.max(narrowest, word)];
  return { ...column, heading, cells, widths };
}

/** Takes a column at a time from whichever track has the most to spare. */
function fit(tracks: Track[], width: number): number[] {
  const widths = tracks.map((track) => Math.min(track.widths[0], Math.max(width, track.widths[1])));
  let excess = widths.reduce((sum, each) => sum + each + GAP, -GAP) - width;
  for (const step of [1, 2]) {
    for (; excess > 0; excess--) {
      const spare = tracks.map((track, index) => widths[index] - track.widths[step]);
      const most = Math.max(...spare);
      if (most <= 0) break;
      widths[spare.indexOf(most)]--;
    }
  }
  return widths;
}

function cellLines(cell: Line | BarCell, width: number, measure: Measure): Line[] {
  if (!Array.isArray(cell)) return [drawBar(cell, width)];
  if (widthOf(cell, measure) <= width) return [cell];
  return wrap(cell, width, measure).map((line) => shorten(line, width, measure));
}

export function drawTable(
  { columns, rows, brief }: Extract<Block, { kind: 'table' }>,
  { width, verbose, measure }: { width: number; verbose: boolean; measure: Measure },
): Line[] {
  // A note about one hidden row would take the room of that row.
  const shown = verbose || brief === undefined || rows.length <= brief + 1 ? rows : rows.slice(0, brief);
  const tracks = columns.map((column, index) => {
    const cells = shown.map((row) => row[index] ?? '').map((cell) => (isBar(cell) ? cell : runsOf(cell)));
    return trackOf(column, cells, measure);
  });
  const widths = fit(tracks, width);

  const pad = (line: Line, index: number): Line => {
    const filler = spaces(widths[index] - widthOf(line, measure));
    return [...(tracks[index].align === 'right' ? [filler, ...line] : [...line, filler]), spaces(GAP)];
  };
  const drawRow = (cells: Track['cells'], alignBottom = false): Line[] => {
    const stacks = cells.map((cell, index) => cellLines(cell, widths[index], measure));
    const height = Math.max(...stacks.map((stack) => stack.length));
    return Array.from({ length: height }, (_, line) =>
      stacks.flatMap((stack, index) =>
        pad(stack[alignBottom ? line - height + stack.length : line] ?? [], index),
      ),
    );
  };

  const headings = tracks.map((track) => track.heading);
  const hidden = rows.length - shown.length;
  return [
    ...(columns.some(({ title }) => title !== '') ? drawRow(headings, true) : []),
    ...shown.flatMap((_, row) => drawRow(tracks.map((track) => track.cells[row]))),
    ...(hidden > 0
      ? [runsOf({ text: `… ${counted(hidden, 'more row')} with --verbose`, tone: 'muted' })]
      : []),
  ];
}
