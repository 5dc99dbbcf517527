// Bars and histograms in block characters.
import type { BarCell, Block, Run } from '../../document.ts';
import { printableLine } from '../../escape.ts';
import { clampFraction } from '../../document.ts';

const LEFT_EIGHTHS = ' ▏▎▍▌▋▊▉█';
const LOWER_EIGHTHS = ' ▁▂▃▄▅▆▇█';
const HISTOGRAM_ROWS = 4;
const WIDEST_COLUMN = 4;

/** `graphic` is the fill of a chart; `inverse` lets a mark cross a bar without breaking it. */
export type TerminalRun = Run & { graphic?: boolean; inverse?: boolean };

/** Anything above zero shows, however small. */
function eighths(fraction: number, cells: number): number {
  return fraction > 0 ? Math.max(1, Math.round(clampFraction(fraction) * cells * 8)) : 0;
}

function glyph(glyphs: string, filled: number, cell: number): string {
  return glyphs[Math.max(0, Math.min(8, filled - cell * 8))];
}

export function drawBar({ bar, mark, tone }: BarCell, width: number): TerminalRun[] {
  const filled = eighths(bar, width);
  const cells = Array.from({ length: width }, (_, cell) => glyph(LEFT_EIGHTHS, filled, cell)).join('');
  const fill = (text: string): TerminalRun => ({ text, tone, graphic: true });
  if (mark === undefined) return [fill(cells)];
  const at = Math.min(width - 1, Math.floor(clampFraction(mark) * width));
  const line = cells[at] === '█' ? { ...fill('│'), inverse: true } : { text: '│' };
  return [fill(cells.slice(0, at)), line, fill(cells.slice(at + 1))];
}

/** Where there are more values than columns, a column shows the largest of its values. */
function fitColumns(values: number[], width: number): number[] {
  const group = Math.ceil(values.length / width);
  const repeat = Math.max(1, Math.min(WIDEST_COLUMN, Math.floor(width / values.length)));
  const columns: number[] = [];
  for (let at = 0; at < values.length; at += group) {
    columns.push(...Array<number>(repeat).fill(Math.max(...values.slice(at, at + group))));
  }
  return columns;
}

export function drawHistogram(
  histogram: Extract<Block, { kind: 'histogram' }>,
  width: number,
): TerminalRun[][] {
  const highest = histogram.values.reduce((most, value) => Math.max(most, value), 0);
  const [top, first, last] = [histogram.format(highest), histogram.firstLabel, histogram.lastLabel].map(
    printableLine,
  );
  const columns = fitColumns(histogram.values, Math.max(1, width - top.length - 2));
  const heights = columns.map((value) => eighths(value / highest, HISTOGRAM_ROWS));
  const margin = ' '.repeat(top.length);
  const rows = Array.from({ length: HISTOGRAM_ROWS }, (_, row): TerminalRun[] => {
    const cells = heights.map((height) => glyph(LOWER_EIGHTHS, height, HISTOGRAM_ROWS - 1 - row));
    return [
      { text: row === 0 ? `${top} ┤` : `${margin} │`, tone: 'muted' },
      { text: cells.join('').trimEnd(), graphic: true },
    ];
  });
  const labels = `${first} `.padEnd(columns.length - last.length) + last;
  return [...rows, [{ text: `${margin}  ${labels}`, tone: 'muted' }]];
}
