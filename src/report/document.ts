// A report as plain data. Its sentences and tables are written once, and each output format only lays them out.
import type { Chart, NameLengths } from './charts.ts';
import { printableLine } from './escape.ts';

export type Tone = 'good' | 'warning' | 'bad' | 'muted';

/** Any of this may hold users' text: every format escapes all of it. */
export type Span = string | { text: string; tone?: Tone; strong?: boolean; code?: boolean };
export type Text = Span | Span[];

export interface NumberCell {
  /** What the column sorts by. */
  value: number;
  text: string;
  tone?: Tone;
}

export interface BarCell {
  /** Length from 0 to 1. */
  bar: number;
  /** A reference mark, such as the fair share or the limit, on the same scale. */
  mark?: number;
  tone?: Tone;
}

export type Cell = Text | NumberCell | BarCell;

export interface Column {
  title: string;
  align?: 'right';
  /** May be shortened when the table is wider than the terminal. */
  shrink?: boolean;
}

export interface Table {
  kind: 'table';
  columns: Column[];
  rows: Cell[][];
  /** Rows to show in a terminal. */
  brief?: number;
  /** Its rows make sense only in this order, so a page does not offer to sort them. */
  fixedOrder?: boolean;
}

export type Block =
  | { kind: 'paragraph'; text: Text }
  | { kind: 'list'; items: Text[]; ordered?: boolean }
  | Table
  | {
      kind: 'histogram';
      values: number[];
      firstLabel: string;
      lastLabel: string;
      format: (value: number) => string;
    }
  | { kind: 'commands'; lines: string[] };

export interface Section {
  /** Its anchor in the HTML page: stable, and in kebab-case. */
  id: string;
  /** Empty for a section that continues the verdict. */
  title: string;
  /** A section without blocks appears only in the HTML page, for its charts. */
  blocks: Block[];
  /** Called only for the HTML page, so that the other formats do not pay for it. */
  charts?: (lengths: NameLengths) => Chart[];
  /** Keeps its tables whole even where a large HTML page shortens the others. */
  keepAllRows?: boolean;
  /** Left out of the terminal report unless `--verbose` is given. */
  detail?: boolean;
}

/** A key figure, shown large under the verdict of the HTML page. */
export interface Stat {
  label: string;
  text: string;
  tone?: Tone;
  note?: string;
}

export interface Document {
  title: string;
  verdict: { tone: Tone; text: Text };
  /** The recommended action, in plain sentences. */
  advice: Text[];
  warnings: string[];
  stats?: Stat[];
  sections: Section[];
}

/** The flat table behind `--format csv`. */
export interface Sheet {
  header: string[];
  rows: (string | number | null)[][];
}

export type Run = Exclude<Span, string>;

/** A text as styled runs, with hidden characters already escaped. */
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

/** A sheet with a row for each item. `columns` maps each heading to what an item has under it. */
export function sheetOf<Item>(
  items: readonly Item[],
  columns: Record<string, (item: Item, index: number) => Sheet['rows'][number][number]>,
): Sheet {
  const values = Object.values(columns);
  return {
    header: Object.keys(columns),
    rows: items.map((item, index) => values.map((value) => value(item, index))),
  };
}

export type Labels = Record<string, string>;

/** A gauge behind `--format prometheus`. Its name follows Prometheus's rules, in base units, without `slotscope_`. */
export interface Metric {
  name: string;
  help: string;
  /** A sample whose value is null is left out. */
  samples: { labels: Labels; value: number | null }[];
}

/** Metrics with a sample for each item. `gauges` maps each name to its help and to what an item has for it. */
export function metricsOf<Item>(
  items: readonly Item[],
  labelsOf: (item: Item) => Labels,
  gauges: Record<string, [help: string, value: (item: Item) => number | null | undefined]>,
): Metric[] {
  return Object.entries(gauges).map(([name, [help, value]]) => ({
    name,
    help,
    samples: items.map((item) => ({ labels: labelsOf(item), value: value(item) ?? null })),
  }));
}
