// A comparison, with the figures and phrases that its sections share.
import type { Amount, Measure } from '../../../analysis/result.ts';
import type { Diff, Difference, KeyDifference } from '../../../diff/result.ts';
import { counted, formatBytes, formatCount, formatPercent } from '../../../model/quantities.ts';

export interface View extends Diff {
  /** An amount in the measure. */
  load: (amount: Amount) => number;
  /** Negative for a loss. */
  gain: (difference: Difference, by?: Measure) => number;
  /** `12.0 MiB` or `300`. */
  figure: (load: number) => string;
  /** `12.0 MiB` or `300 keys`. */
  formatLoad: (load: number) => string;
}

export function createView(diff: Diff): View {
  const { measure } = diff;
  return {
    ...diff,
    load: (amount) => amount[measure] ?? 0,
    gain: ({ before, after }, by = measure) => (after[by] ?? 0) - (before[by] ?? 0),
    figure: measure === 'bytes' ? formatBytes : formatCount,
    formatLoad: (load) => (measure === 'bytes' ? formatBytes(load) : counted(load, 'key')),
  };
}

export function signed(change: number, format: (size: number) => string): string {
  return change === 0 ? '0' : `${change > 0 ? '+' : '-'}${format(Math.abs(change))}`;
}

/** `+12.0%`, or from ten times on, `14x`. */
export function formatGrowth(before: number, after: number): string {
  if (before === 0) return after === 0 ? '0' : 'new';
  if (after >= 10 * before) return `${formatCount(after / before)}x`;
  return signed(after / before - 1, formatPercent);
}

/** The least by which a key's size changed. Negative for a loss. */
export function keyGain({ before, after, atMost }: KeyDifference): number {
  return (after?.bytes ?? atMost!) - (before?.bytes ?? atMost!);
}
