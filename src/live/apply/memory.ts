// Whether a target has room. The servers do not see to it: Redis imports past maxmemory, and a cache evicts.
import { ClusterError } from '../../model/errors.ts';
import { formatBytes } from '../../model/quantities.ts';
import { countSlots } from '../../model/slots.ts';
import type { Connection } from '../connection.ts';
import { accepted, ErrorReply } from '../connection.ts';
import { keyspaceOf, readInfo } from '../info.ts';
import { countKeys } from '../slot-counts.ts';
import type { Step } from './remaining.ts';

export interface Room {
  used: number;
  /** Infinity if none is known. */
  limit: number;
}

export interface SlotLoad {
  slot: number;
  keys: number;
  memory: number;
}

const SAMPLED_KEYS = 8;
const SLOTS_AT_ONCE = 64;
/** A key's share of the key and expiry tables, which MEMORY USAGE leaves out. */
const TABLE_BYTES = 32;

export async function readRoom(connection: Connection): Promise<Room> {
  const info = await readInfo(connection, 'memory');
  return {
    used: Number(info.used_memory) - Number(info.mem_not_counted_for_evict ?? 0),
    limit: Number(info.maxmemory) || Number(info.total_system_memory) || Infinity,
  };
}

export function requireRoom(address: string, { used, limit }: Room, needed: number): void {
  if (used + needed <= limit) return;
  const more = needed > 0 ? ` and needs about ${formatBytes(needed)} more` : '';
  throw new ClusterError(
    'target-full',
    `${address} lacks memory: it uses ${formatBytes(used)} of its ${formatBytes(limit)}${more}. Raise its maxmemory, or plan again.`,
  );
}

export function total(loads: SlotLoad[], figure: 'keys' | 'memory'): number {
  return loads.reduce((sum, load) => sum + load[figure], 0);
}

/** The memory that each key takes, or 0 for one that has gone. */
export async function sizesOf(source: Connection, keys: Buffer[]): Promise<number[]> {
  const replies = await source.attempt(keys.map((key) => ['MEMORY', 'USAGE', key]));
  return replies.map((reply) =>
    reply === null || (reply instanceof ErrorReply && reply.redirected)
      ? 0
      : (accepted(reply) as number) + TABLE_BYTES,
  );
}

/** What the remaining slots of a step hold now: exact counts, and sizes from a few keys of each slot. */
export async function weigh(source: Connection, { move, remaining, open }: Step): Promise<SlotLoad[]> {
  const loads = remaining.map((slot) => ({ slot, keys: 0, memory: 0 }));
  for (const database of keyspaceOf(await readInfo(source, 'keyspace')).keys()) {
    const counts = await countKeys(source, remaining, [database]);
    const filled = loads
      .map((load, index) => ({ load, count: counts[index] }))
      .filter(({ count }) => count > 0);
    for (let start = 0; start < filled.length; start += SLOTS_AT_ONCE) {
      await addSamples(source, filled.slice(start, start + SLOTS_AT_ONCE));
    }
  }

  // A sample can miss a huge key that the plan saw. Once a move has begun, that key may have left.
  const untouched = remaining.length === countSlots(move.slots) && open.length === 0;
  const sampled = loads.filter(({ keys }) => keys > SAMPLED_KEYS);
  const planned = (move.memory ?? 0) * Math.min(1, total(loads, 'keys') / Math.max(1, move.keys));
  const unseenPerKey = untouched ? Math.max(0, planned - total(loads, 'memory')) / total(sampled, 'keys') : 0;
  for (const load of sampled) load.memory += Math.round(unseenPerKey * load.keys);
  return loads;
}

async function addSamples(source: Connection, slots: { load: SlotLoad; count: number }[]): Promise<void> {
  const samples = (await source.all(
    slots.map(({ load }) => ['CLUSTER', 'GETKEYSINSLOT', load.slot, SAMPLED_KEYS]),
  )) as Buffer[][];
  const sizes = await sizesOf(source, samples.flat());
  slots.forEach(({ load, count }, index) => {
    const own = sizes.splice(0, samples[index].length).sort((a, b) => b - a);
    // The largest stands only for itself, or one huge key would be counted many times over.
    const [largest = 0, ...others] = own;
    const typical = others.length > 0 ? others.reduce((sum, size) => sum + size) / others.length : largest;
    load.keys += count;
    load.memory += Math.round(largest + typical * (count - 1));
  });
}
