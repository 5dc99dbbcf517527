import type { Warning } from '../model/errors.ts';
import type { Source } from '../profile/profile.ts';
import type { PackedCounts } from '../kernel/tally/packed.ts';

/** What a reader makes of one input. */
export interface Part<Tallied = PackedCounts> {
  counts: Tallied;
  /** What only reading could tell. The name, format, totals and a fingerprint are filled in where it has none. */
  source: Pick<Source, 'facts'> & Partial<Source>;
  warnings: Warning[];
}
