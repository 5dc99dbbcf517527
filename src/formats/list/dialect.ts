import type { TextStart } from '../head.ts';

export interface ListDialect {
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
  /** Whether a line that spells a known notice or error is one, and no key. */
  mayHoldStrayLines?: boolean;
}
