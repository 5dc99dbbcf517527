import type { Warning } from '../model/errors.ts';
import type { SlotRange } from '../model/slots.ts';

export interface NodeFolder {
  /** As in the topology. */
  id: string;
  address: string;
  /** Relative to `into`. */
  folder: string;
}

export interface SplitNode extends NodeFolder {
  ranges: SlotRange[];
  keys: number;
  /** The estimated memory of the keys. */
  bytes: number;
  /** The size of its dump.rdb. */
  fileBytes: number;
  /** Their folders hold only a nodes.conf, so they are listed only if those were written. */
  replicas: NodeFolder[];
}

export interface Split {
  kind: 'split';
  into: string;
  /** That of every file, such as `RDB 12`. */
  format: string;
  /** The first release that loads this format, such as `Redis 7.4`. */
  needs: string;
  /** When the oldest input was saved, in ISO 8601. */
  takenAt: string | null;
  hasNodesConf: boolean;
  totals: { keys: number; bytes: number; fileBytes: number; functionLibraries: number };
  /** By the filters. */
  leftOut: { keys: number; bytes: number };
  /** The primaries, in the order of the topology. */
  nodes: SplitNode[];
  warnings: Warning[];
}
