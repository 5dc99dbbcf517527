// A node packs small collections tightly, up to limits that are its own settings. A target with lower limits unpacks
// them as they arrive, so they take many times the memory that was measured on the source.
import type { Warning } from '../../model/errors.ts';
import { ClusterError } from '../../model/errors.ts';
import { fieldsOf } from '../connection.ts';
import { roomOf } from './memory.ts';
import type { Transfer } from './steps.ts';
import type { NodeState } from './survey.ts';

const PACKING_LIMIT = /^(?:hash|set|zset)-max-(?:listpack|ziplist|intset)-(?:entries|value)$/;
/** A small number takes two bytes in a packed set, and about 50 in a hash table. */
const WORST_GROWTH = 25;

/** `arriving` is all the memory that the plan sends to the target. Refuses if the worst case would not fit. */
export async function checkEncodings({ source, target }: Transfer, arriving: number): Promise<Warning[]> {
  const [theirs, ours] = await Promise.all([source, target].map(packingLimits));
  const lower = [...ours].filter(([kind, { limit }]) => limit < (theirs.get(kind)?.limit ?? 0));
  if (lower.length === 0 || arriving === 0) return [];
  const settings = lower.map(([kind, { name }]) => `${name} to ${theirs.get(kind)!.limit}`).join(' and ');
  const message = `${target.node.address} packs fewer collections than ${source.node.address}, so they may take up to ${WORST_GROWTH} times the memory there. Set its ${settings}, as on the source.`;
  const { used, limit } = roomOf(target.info);
  if (used + WORST_GROWTH * arriving > limit) throw new ClusterError('looser-encodings', message);
  return [{ code: 'looser-encodings', message }];
}

/** By the setting's name since Redis 7, which calls a listpack what was a ziplist. */
async function packingLimits({
  connection,
}: NodeState): Promise<Map<string, { name: string; limit: number }>> {
  const settings = Object.entries(fieldsOf(await connection.call('CONFIG', 'GET', '*-max-*')))
    .filter(([name]) => PACKING_LIMIT.test(name))
    .toSorted(([a], [b]) => b.localeCompare(a));
  return new Map(
    settings.map(([name, limit]) => [name.replace('ziplist', 'listpack'), { name, limit: Number(limit) }]),
  );
}
