// A report as plain data. Its sentences and tables are written once, and each format only lays them out.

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

export type Block =
  | { kind: 'paragraph'; text: Text }
  | { kind: 'list'; items: Text[]; ordered?: boolean }
  | { kind: 'table'; columns: Column[]; rows: Cell[][]; /** Rows to show in a terminal. */ brief?: number }
  | {
      kind: 'histogram';
      values: number[];
      firstLabel: string;
      lastLabel: string;
      format: (value: number) => string;
    }
  | { kind: 'commands'; lines: string[] };

export interface Section {
  /** Stable and kebab-case: an anchor, and the place where the HTML page adds its charts. */
  id: string;
  title: string;
  blocks: Block[];
  /** Left out of the terminal report unless `--verbose` is given. */
  detail?: boolean;
}

export interface Document {
  title: string;
  verdict: { tone: Tone; text: Text };
  /** The recommended action, in plain sentences. */
  advice: Text[];
  warnings: string[];
  sections: Section[];
}

/** The flat table behind `--format csv`. */
export interface Sheet {
  header: string[];
  rows: (string | number | null)[][];
}
