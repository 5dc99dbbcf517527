// Whether a target has room. The servers do not see to it: Redis imports past maxmemory, and a cache evicts.
import type { Warning } from '../../model/errors.ts';
import { ClusterError } from '../../model/errors.ts';
import { counted, formatBytes } from '../../model/quantities.ts';
import type { Info } from '../info.ts';
import type { Journal } from './journal.ts';
import type { SlotLoad } from './key-sizes.ts';
import type { NodeState } from './survey.ts';
import { NotReady } from './waiting.ts';

export interface Room {
  /** With the part of the replication backlog that is still to be filled. */
  used: number;
  /** Infinity if none is known. */
  limit: number;
}

/** While a key arrives, it is also in the connection's buffer and in the command's argument. */
export const COPIES_IN_TRANSIT = 2;

/** A node takes up to about this much to serve a run, for its connection and for statistics on commands that are new to it. */
const SERVING_BYTES = 1 << 20;

export function roomOf(info: Info): Room {
  const backlog = Number(info.repl_backlog_active) * Number(info.repl_backlog_size);
  const unfilled = Math.max(0, backlog - Number(info.mem_replication_backlog));
  return {
    used: Number(info.used_memory) - Number(info.mem_not_counted_for_evict ?? 0) + unfilled,
    limit: Number(info.maxmemory) || Number(info.total_system_memory) || Infinity,
  };
}

/** What the largest key of these slots takes on its way in, beyond its own size. */
export function transitBytes(loads: SlotLoad[]): number {
  return COPIES_IN_TRANSIT * loads.reduce((most, { largest }) => Math.max(most, largest?.size ?? 0), 0);
}

/** `freeing` says that the node has sent slots away, whose memory it gives back in the background. */
export function requireRoom(address: string, info: Info, needed: number, freeing = false): void {
  const { used, limit } = roomOf(info);
  if (used + needed <= limit) return;
  const more = needed > 0 ? ` and needs about ${formatBytes(needed)} more, counting keys in transit` : '';
  throw new (freeing || Number(info.lazyfree_pending_objects) > 0 ? NotReady : ClusterError)(
    'target-full',
    `${address} lacks memory: it uses ${formatBytes(used)} of its ${formatBytes(limit)}${more}. Raise its maxmemory, or plan again.`,
  );
}

/** A cache at its limit is no reason to refuse, since moving slots away is what relieves it. */
export function evictionWarnings({ node, info }: NodeState): Warning[] {
  const used = Number(info.used_memory) - Number(info.mem_not_counted_for_evict ?? 0);
  const limit = Number(info.maxmemory) || Infinity;
  if (info.maxmemory_policy === 'noeviction' || used + SERVING_BYTES <= limit) return [];
  const message = `${node.address} is at its maxmemory, and evicts keys to serve any client, this one included, until slots have left it. To keep every key, raise its maxmemory for the move.`;
  return [{ code: 'source-evicting', message }];
}

/** A node evicts before each command, INFO included, so its used_memory never shows that it was full. */
export class TargetWatch {
  readonly #journal: Journal;
  /** By node id, its INFO when it was first seen as a target. */
  readonly #first = new Map<string, Info>();

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  /** Throws if the target has evicted keys, or restarted, since this run first looked at it. */
  check({ node }: NodeState, info: Info): void {
    const first = this.#first.getOrInsert(node.id, info);
    const evicted = Number(info.evicted_keys) - Number(first.evicted_keys);
    if (info.run_id !== first.run_id) {
      this.#journal.report(
        'target-restarted',
        `${node.address} restarted while it was receiving slots, and has lost any key that it had not saved. Check its keys, and restore what is missing from a backup.`,
      );
    } else if (evicted > 0) {
      this.#journal.report(
        'keys-evicted',
        `${node.address} reached its maxmemory and evicted ${counted(evicted, 'key')}, which may be of any of its slots. Raise its maxmemory before going on.`,
      );
    } else return;
    throw new ClusterError('stopped', '');
  }
}
