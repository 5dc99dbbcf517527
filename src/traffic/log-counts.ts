// All that one pass over MONITOR logs yields. It knows no topology, and holds no values.
import type { Warning } from '../model/errors.ts';
import type { ByteString, Name } from '../model/name.ts';
import type { HeavyHitters } from '../profile/counts.ts';
import type { PrefixCounts } from '../profile/prefixes.ts';

export interface LogCounts {
  logs: Log[];
  /** A command counts once in each slot in which it has a key. `uses` counts each of its keys. */
  slots: { commands: Float64Array; uses: Float64Array; writes: Float64Array; bytes: Float64Array };
  /** In these three, `keys` counts the uses of keys. A prefix's writes are those of a type other than 0. */
  keys: HeavyHitters;
  tags: HeavyHitters;
  prefixes: PrefixCounts;
  /** By name, in lower case. */
  commands: Map<ByteString, { calls: number; bytes: number }>;
  /** The commands with keys in each database. */
  databases: Map<number, number>;
  findings: Finding[];
  sortsByPattern: number;
  copiesToDatabase: number;
  warnings: Warning[];
}

export interface Log {
  name: string;
  commands: number;
  /** The times of its first and last command, in seconds. Absent if it has none. */
  span?: [from: number, to: number];
  /** Logs that have a slot in common have the same number here. */
  server: number;
}

/** Commands, transactions or scripts that would fail in a cluster in the same way. */
export interface Finding {
  kind: 'cross-slot' | 'undeclared-keys';
  /** `multi` for a transaction. */
  command: ByteString;
  count: number;
  /** The first of them. It has no keys where there were too many patterns to keep apart. */
  example: { log: string; line: number; keys: (Name & { slot: number })[] };
  /** The words of the example's first key that every other key had too, as its positions in that name. */
  sharedWords: [start: number, end: number][];
}
