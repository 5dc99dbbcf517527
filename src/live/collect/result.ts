// What `collect` reports of its work, which is also its JSON.
import type { Warning } from '../../model/errors.ts';
import type { ServerVersion } from '../../servers/version.ts';

/** A figure that the server withheld is null. */
export interface CollectedShard {
  id: string;
  address: string;
  /** The address of the replica that was read in place of the primary. */
  replica: string | null;
  server: ServerVersion | null;
  slots: number;
  keys: number;
  bytes: number | null;
  usedMemory: number | null;
  /** 0 means no limit. */
  maxmemory: number | null;
}

export interface Collection {
  kind: 'collect';
  standalone: boolean;
  via: 'scan' | 'snapshot';
  /** Whether the sizes come from the sample of `--quick`. */
  estimated: boolean;
  totals: { keys: number; bytes: number | null };
  shards: CollectedShard[];
  /** Where the profile and the topology have been saved, if they have. */
  files?: { profile: string; topology?: string };
  warnings: Warning[];
}
