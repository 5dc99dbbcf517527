import type { TextStart } from '../head.ts';
import type { FormatOptions } from '../options.ts';

export interface JsonDialect {
  kind: 'json';
  start: TextStart;
  /** What stands for a key: a string, an object with a key field, or a member's name. */
  items: 'strings' | 'records' | 'names';
  /** The brackets around the items, outermost first. None for JSON Lines. */
  nesting: string;
  /** What completes the text from `start`, where brackets were left out or passed over. */
  missing?: { before: string; after: string };
  /** The first records, from which the notation of sizes and times is decided as it is for a table. */
  sample: Record<string, unknown>[];
  options: Pick<
    FormatOptions,
    'keyColumn' | 'sizeColumn' | 'escape' | 'sizeUnits' | 'decimalMark' | 'expiryFormat'
  >;
}
