import type { Pool } from './pool.js';
import type { TallySettings } from './tally/index.js';

/** What the scan of one input is given, on the main thread. */
export interface Job {
  pool: Pool;
  settings: TallySettings;
}
