// Keys that a target holds in a slot that it does not own, as after a migration that was abandoned.
// A legacy migration would bring them back to life, and an atomic one would delete them.
import { ClusterError } from '../../model/errors.ts';
import { counted } from '../../model/quantities.ts';
import type { Command, Connection } from '../connection.ts';
import { keyspaceOf, readInfo } from '../info.ts';
import { countKeys } from '../slot-counts.ts';
import type { Member } from './survey.ts';

export async function findStrays(target: Connection, slots: number[]): Promise<ClusterError | undefined> {
  const counts = await countKeys(target, slots, keyspaceOf(await readInfo(target, 'keyspace')).keys());
  const at = counts.findIndex((count) => count > 0);
  if (at < 0) return undefined;
  return new ClusterError(
    'stray-keys',
    `${target.address} already holds ${counted(counts[at], 'key')} of slot ${slots[at]}, which it does not own. Give --replace to keep them, with the source's copy winning where both have one.`,
  );
}

/** Redis 8.4 and later count such keys in DBSIZE, but in no slot until it is opened. */
export async function hidesStrays({ connection, owned, open }: Member): Promise<boolean> {
  const slots = new Set([...owned, ...open.map(({ slot }) => slot)]);
  const counting = [...slots].map((slot): Command => ['CLUSTER', 'COUNTKEYSINSLOT', slot]);
  const replies = await connection.all([['MULTI'], ['DBSIZE'], ...counting, ['EXEC']]);
  const [all, ...visible] = replies.at(-1) as number[];
  return all > visible.reduce((sum, count) => sum + count, 0);
}
