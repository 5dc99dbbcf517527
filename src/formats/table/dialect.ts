import type { Fact } from '../../model/key-facts.ts';
import type { SizeNotation } from '../cells.ts';
import type { ExpiryNotation } from '../expiry.ts';
import type { TextStart } from '../head.ts';

export interface TableDialect extends ExpiryNotation {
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
}
