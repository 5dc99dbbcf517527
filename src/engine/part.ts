import type { Warning } from '../model/errors.js';
import type { Source } from '../model/profile.js';
import type { PackedCounts } from './tally/packed.js';

/** What a reader makes of one input. */
export interface Part<Tallied = PackedCounts> {
  counts: Tallied;
  /** What only reading could tell. The name, format, totals and a fingerprint are filled in where it has none. */
  source: Pick<Source, 'facts'> & Partial<Source>;
  warnings: Warning[];
}
