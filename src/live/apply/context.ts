import type { Journal } from './journal.ts';
import type { SlotSetter } from './legacy/setslot.ts';
import type { TargetWatch } from './memory.ts';
import type { Progress } from './progress.ts';
import type { Surveyor } from './survey.ts';

/** What all parts of one run share. */
export interface Context {
  surveyor: Surveyor;
  journal: Journal;
  progress: Progress;
  slots: SlotSetter;
  targets: TargetWatch;
  /** Whether the run's own connections use TLS. */
  tls: boolean;
  /** The user's `--timeout`. */
  timeoutMs: number;
  /** Whether the source's keys may overwrite the target's. */
  replace: boolean;
  signal?: AbortSignal;
}
