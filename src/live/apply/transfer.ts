import type { Cluster } from '../cluster.js';
import type { Member } from './survey.js';

/** The two ends of a move, as they were just before it. */
export interface Transfer {
  cluster: Cluster;
  source: Member;
  target: Member;
  /** Whether the source's keys may overwrite the target's. */
  replace: boolean;
  /** How long the source waits for the target during a MIGRATE. */
  timeoutMs: number;
}
