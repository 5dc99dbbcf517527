// How a running cluster is read.
import { InputError } from '../../model/errors.ts';

export const WAYS = ['scan', 'snapshot'] as const;

export interface ReadOptions {
  /** `scan` by default. `snapshot` is faster, and makes a node of each shard fork. */
  via?: (typeof WAYS)[number];
  /** Counts the keys of each slot, and estimates all else from a sample. */
  quick?: boolean;
  /** Keys a second on each shard, or 0 for no limit. By default the scan paces itself. */
  rate?: number;
  /** Elements of a collection that MEMORY USAGE looks at; 1,000 by default, and 0 for all. */
  samples?: number;
  /** Shards to read at once; 8 by default. */
  parallel?: number;
  /** Reads the primaries even where a replica is in sync. */
  primaries?: boolean;
  /** Told, before the reading starts, of a quicker way. */
  onAdvice?: (message: string) => void;
}

export type ReadSettings = ReadOptions & Required<Pick<ReadOptions, 'via' | 'samples' | 'parallel'>>;

export interface CollectProgress {
  /** Stays 0 while snapshots are read. */
  keysRead: number;
  /** As the servers counted at the start; 0 if they do not say. */
  totalKeys: number;
  /** Of snapshots. */
  bytesRead: number;
}

export function readSettings(options: ReadOptions): ReadSettings {
  const { via = 'scan', quick, rate, samples = 1000, parallel = 8, primaries, onAdvice } = options;
  if (!WAYS.includes(via)) throw new InputError('bad-option', `--via takes ${WAYS.join(' or ')}.`);
  requireWhole('rate', rate ?? 0, 0);
  requireWhole('samples', samples, 0);
  requireWhole('parallel', parallel, 1);
  const scanOnly = (['quick', 'rate', 'samples'] as const).find((name) => (options[name] ?? false) !== false);
  if (via === 'snapshot' && scanOnly)
    throw new InputError(
      'bad-option',
      `--${scanOnly} is for a scan, not for --via snapshot. Give one of them.`,
    );
  return { via, quick, rate, samples, parallel, primaries, onAdvice };
}

function requireWhole(name: string, value: number, least: number): void {
  if (Number.isSafeInteger(value) && value >= least) return;
  throw new InputError('bad-option', `--${name} takes a whole number of ${least} or more.`);
}
