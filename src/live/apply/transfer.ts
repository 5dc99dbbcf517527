import type { Cluster } from '../cluster.ts';
import type { Member } from './survey.ts';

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
