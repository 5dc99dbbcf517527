// How a dump is laid out: decided once from its first bytes, then followed by the readers.
import type { Fact } from '../model/key-facts.ts';
import type { FormatOptions } from './options.ts';

/** Where the first record lies in the decompressed, decoded bytes: past any BOM, title and header. */
export interface TextStart {
  offset: number;
  /** Counted from 1. */
  line: number;
}

export interface ListLayout {
  kind: 'list';
  start: TextStart;
  /**
   * - `bare`: a line is a key, and equal adjacent lines count once.
   * - `quoted`: a line is `"key"`, perhaps indented and after numbers such as `2) 1) `.
   * - `row`: `"a","b"` on lines of any length, as `redis-cli --csv` writes them.
   */
  style: 'bare' | 'quoted' | 'row';
  /** Whether redis-cli's backslash escapes stand for bytes. */
  unescape: boolean;
  /** Whether a line that spells one of redis-cli's errors is one, and no key. */
  mayHoldErrors?: boolean;
}

export interface TableLayout {
  kind: 'table';
  start: TextStart;
  /** One ASCII character. */
  delimiter: string;
  columnCount: number;
  /** Counted from 0. */
  columns: { key: number } & Partial<Record<Fact, number>>;
  /** In the reports of redis-rdb-tools and redis-rdb-cli, the key takes in every delimiter beyond `columnCount`. */
  quoting: 'rfc4180' | 'rdb-tools' | 'rdb-cli';
  /** The header line without its line end; a row that repeats it is skipped. */
  header?: Uint8Array;
  unescape: boolean;
  sizes: SizeNotation;
  /** What the expiry column holds: a date or epoch number, or the time left. */
  expiry: 'instant' | 'seconds-left' | 'milliseconds-left';
}

export interface SizeNotation {
  /** The worth of `K` and `KB`. Absent, they follow redis.conf: 1000 and 1024. `KiB` is always 1024. */
  unitBase?: 1000 | 1024;
  /** Absent, a size that reads two ways, such as `1.234`, is refused. */
  decimalMark?: '.' | ',';
  /** Bytes for each 1 of a size with no unit: 1024 under a header such as `Size (KiB)`. */
  scale: number;
}

export interface JsonLayout {
  kind: 'json';
  start: TextStart;
  /** What stands for a key: a string, an object with a key field, or a member's name. */
  items: 'strings' | 'records' | 'names';
  /** The brackets around the items, outermost first. None for JSON Lines. */
  nesting: string;
  /** What completes the text from `start`, where brackets were left out or passed over. */
  missing?: { before: string; after: string };
  options: Pick<FormatOptions, 'keyColumn' | 'sizeColumn' | 'escape' | 'sizeUnits' | 'decimalMark'>;
}

export type Layout = ListLayout | TableLayout | JsonLayout | { kind: 'snapshot' } | { kind: 'profile' };
