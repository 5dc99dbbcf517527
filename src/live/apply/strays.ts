// Keys that a target holds in a slot that it does not own, as after a migration that was abandoned.
// A legacy migration would bring them back to life, and an atomic one would delete them.
import { ClusterError } from '../../model/errors.ts';
import { counted } from '../../model/quantities.ts';
import type { Command, Connection } from '../connection.ts';
import { keyspaceOf, readInfo } from '../info.ts';
import { countKeys } from '../slot-counts.ts';
import type { NodeState } from './survey.ts';

const REMEDY = "Give --replace to keep them, with the source's copy winning where both have one.";

/** The keys in each of the slots, over all databases. */
export async function countAllKeys(connection: Connection, slots: number[]): Promise<number[]> {
  return countKeys(connection, slots, keyspaceOf(await readInfo(connection, 'keyspace')).keys());
}

export async function findStrays(target: Connection, slots: number[]): Promise<ClusterError | undefined> {
  const counts = await countAllKeys(target, slots);
  const at = counts.findIndex((count) => count > 0);
  if (at < 0) return undefined;
  return new ClusterError(
    'stray-keys',
    `${target.address} already holds ${counted(counts[at], 'key')} of slot ${slots[at]}, which it does not own. ${REMEDY}`,
  );
}

/** Redis 8.4 and later count such keys in DBSIZE, but in no slot until it is opened. */
export async function findHiddenStrays(state: NodeState): Promise<ClusterError | undefined> {
  const { connection, info } = state;
  // The field came with that behaviour.
  if (info.cluster_slot_migration_active_trim_running === undefined) return undefined;
  const hidden = await countUnowned(state);
  if (hidden <= 0) return undefined;
  return new ClusterError(
    'stray-keys',
    `${connection.address} holds ${counted(hidden, 'key')} of slots that it does not own, and does not tell which. ${REMEDY}`,
  );
}

/** The keys that a node holds outside its own and its open slots. */
export async function countUnowned({ connection, owned, open, info }: NodeState): Promise<number> {
  // While this is above 0, the node is deleting slots that it has sent away.
  if (Number(info.cluster_slot_migration_active_trim_running) > 0) return 0;
  const slots = new Set([...owned, ...open.map(({ slot }) => slot)]);
  const counting = [...slots].map((slot): Command => ['CLUSTER', 'COUNTKEYSINSLOT', slot]);
  const replies = await connection.all([['MULTI'], ['DBSIZE'], ...counting, ['EXEC']]);
  const [all, ...visible] = replies.at(-1) as number[];
  return visible.reduce((rest, count) => rest - count, all);
}
