import type { Pool } from './pool.ts';
import type { TallySettings } from '../kernel/tally/index.ts';

/** What the scan of one input is given, on the main thread. */
export interface Job {
  pool: Pool;
  settings: TallySettings;
}
