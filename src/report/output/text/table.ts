// Borderless tables that give way, step by step, until they fit the terminal.
import { counted } from '../../../model/quantities.ts';
import type { BarCell, Block, Column } from '../../document.ts';
import { isBar, plainText, runsOf } from '../../document.ts';
import { drawBar } from './graphics.ts';
import type { Line, Measure } from './lines.ts';
import { shorten, spaces, widthOf, wordsOf, wrap } from './lines.ts';

const GAP = 2;
// A table gives way in stages. Headings wrap in the third, before an IPv4 address would be cut in the last.
const BAR_WIDTHS = [24, 12, 6, 6];
const NAME_WIDTHS = [Infinity, 28, 21, 10];
const WRAPS_HEADINGS = 2;
/** Where to cut a name: in the middle, at the start or at the end. */
const TAIL_SHARES = [1 / 3, 1, 0];

interface Track extends Column {
  heading: Line;
  cells: (Line | BarCell)[];
  /** The least it takes at each stage. */
  widths: number[];
}

function trackOf(column: Column, cells: Track['cells'], measure: Measure): Track {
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

/** Takes a column at a time from whichever track has the most to spare. */
function fit(tracks: Track[], width: number): number[] {
  const widths = tracks.map((track) => Math.min(track.widths[0], Math.max(width, track.widths[1])));
  let excess = widths.reduce((sum, each) => sum + each + GAP, -GAP) - width;
  for (let stage = 1; stage < NAME_WIDTHS.length; stage++) {
    for (; excess > 0; excess--) {
      const spare = tracks.map((track, index) => widths[index] - track.widths[stage]);
      const most = Math.max(...spare);
      if (most <= 0) break;
      widths[spare.indexOf(most)]--;
    }
  }
  return widths;
}

/** The lines of each cell, cut wherever that keeps the most of them distinct. */
function drawCells(cells: Track['cells'], width: number, measure: Measure): Line[][] {
  const stacks = cells.map((cell) => {
    if (!Array.isArray(cell)) return [drawBar(cell, width)];
    return widthOf(cell, measure) <= width ? [cell] : wrap(cell, width, measure);
  });
  if (stacks.flat().every((line) => widthOf(line, measure) <= width)) return stacks;
  const variety = (cut: Line[][]): number => new Set(cut.map((stack) => plainText(stack.flat()))).size;
  return TAIL_SHARES.map((share) =>
    stacks.map((stack) => stack.map((line) => shorten(line, width, share, measure))),
  ).reduce((best, cut) => (variety(cut) > variety(best) ? cut : best));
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
  const drawRow = (stacks: Line[][], alignBottom = false): Line[] => {
    const height = Math.max(...stacks.map((stack) => stack.length));
    return Array.from({ length: height }, (_, line) =>
      stacks.flatMap((stack, index) =>
        pad(stack[alignBottom ? line - height + stack.length : line] ?? [], index),
      ),
    );
  };

  const headings = tracks.map(({ heading }, index) => wrap(heading, widths[index], measure));
  const body = tracks.map(({ cells }, index) => drawCells(cells, widths[index], measure));
  const hidden = rows.length - shown.length;
  return [
    ...(columns.some(({ title }) => title !== '') ? drawRow(headings, true) : []),
    ...shown.flatMap((_, row) => drawRow(body.map((stacks) => stacks[row]))),
    ...(hidden > 0
      ? [runsOf({ text: `… ${counted(hidden, 'more row')} with --verbose`, tone: 'muted' })]
      : []),
  ];
}
