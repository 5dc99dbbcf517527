// What the slots of a source hold: estimated from a few keys of each, or measured key by key.
import { keySlot } from '../../model/key-slot.ts';
import type { Command, Connection } from '../connection.ts';
import { accepted, ErrorReply } from '../connection.ts';
import { keyspaceOf } from '../info.ts';
import { countKeys } from '../slot-counts.ts';
import { groupBySize } from './groups.ts';
import type { NodeState } from './survey.ts';
import { stopIfInterrupted } from './waiting.ts';

export interface SizedKey {
  key: Buffer;
  slot: number;
  database: number;
  /** The memory that it takes, or 0 if it has gone. */
  size: number;
}

export interface SlotLoad {
  slot: number;
  keys: number;
  memory: number;
  /** The largest key that was looked at. */
  largest?: SizedKey;
}

export interface Estimate {
  loads: SlotLoad[];
  /** Memory that the samples may have missed. All of it could be one key in these slots. */
  unseen: number;
  /** Whether the samples of all the source's slots add up to the memory that its keys take. */
  addsUp: boolean;
}

const SAMPLED_KEYS = 4;
const KEYS_AT_ONCE = 4000;
/** GETKEYSINSLOT has no cursor, so the keys of a fuller slot are found with SCAN. */
const LISTED_KEYS = 20_000;
/** A key's share of the key and expiry tables, which MEMORY USAGE leaves out. */
const TABLE_BYTES = 32;
/** A key up to this size has too few elements for the first look to have skipped any. */
const FIRST_LOOK = { elements: 128, bytes: 2048 };
/** Keeps the second look at even the largest key to a fraction of a second. */
const SECOND_LOOK = { elements: 1_000_000, bytesAtOnce: 2 << 20 };
const SAMPLING_ERROR = 0.1;
/** Servers use this much for things that INFO does not list. */
const UNLISTED_BYTES = 4 << 20;
const NOT_KEYS = [
  'used_memory_startup',
  'mem_clients_normal',
  'mem_clients_slaves',
  'mem_replication_backlog',
  'mem_aof_buffer',
  'mem_cluster_links',
];

export function total<Field extends string>(items: readonly Record<Field, number>[], field: Field): number {
  return items.reduce((sum, item) => sum + item[field], 0);
}

/** Up to `limit` keys of each slot in one database, with their sizes. */
export async function listKeys(
  source: Connection,
  slots: number[],
  database: number,
  limit: number,
): Promise<SizedKey[]> {
  await source.select(database);
  const lists = (await source.all(
    slots.map((slot) => ['CLUSTER', 'GETKEYSINSLOT', slot, limit]),
  )) as Buffer[][];
  const keys = lists.flatMap((names, at) =>
    names.map((key) => ({ key, slot: slots[at], database, size: 0 })),
  );
  return fillSizes(source, keys);
}

/** MEMORY USAGE samples five elements by default, and so misses the few huge fields of a hash. */
async function fillSizes(source: Connection, keys: SizedKey[]): Promise<SizedKey[]> {
  const look = async (some: SizedKey[], elements: number): Promise<void> => {
    const replies = await source.attempt(
      some.map(({ key }): Command => ['MEMORY', 'USAGE', key, 'SAMPLES', elements]),
    );
    replies.forEach((reply, at) => {
      const gone = reply === null || (reply instanceof ErrorReply && reply.redirected);
      some[at].size = gone ? 0 : (accepted(reply) as number) + TABLE_BYTES;
    });
  };
  await look(keys, FIRST_LOOK.elements);
  const large = keys.filter(({ size }) => size > FIRST_LOOK.bytes);
  for (const group of groupBySize(large, ({ size }) => size, SECOND_LOOK.bytesAtOnce, KEYS_AT_ONCE))
    await look(group, SECOND_LOOK.elements);
  return keys;
}

/** Samples the slots that stay too, since only all of them together can be held against the source's memory. */
export async function estimateSlots(source: NodeState, slots: number[]): Promise<Estimate> {
  const { connection, info } = source;
  const loads = emptyLoads(source.owned.union(new Set(slots)));
  const partial = new Set<number>();
  for (const database of keyspaceOf(info).keys()) {
    const counts = await countSlots(connection, [...loads.keys()], database);
    for (const group of groupBySize([...counts.keys()], () => SAMPLED_KEYS, KEYS_AT_ONCE, Infinity)) {
      const samples = Map.groupBy(
        await listKeys(connection, group, database, SAMPLED_KEYS),
        ({ slot }) => slot,
      );
      for (const [slot, keys] of samples) {
        for (const key of keys) addKey(loads, key, counts.get(slot)! / keys.length);
        if (counts.get(slot)! > keys.length) partial.add(slot);
      }
    }
  }
  for (const load of loads.values())
    [load.keys, load.memory] = [Math.round(load.keys), Math.round(load.memory)];

  const inKeys = NOT_KEYS.reduce((rest, name) => rest - Number(info[name] ?? 0), Number(info.used_memory));
  const gap = Math.abs(inKeys - total([...loads.values()], 'memory'));
  const whole = !slots.some((slot) => partial.has(slot));
  return {
    loads: slots.map((slot) => loads.get(slot)!),
    unseen: whole ? 0 : gap + SAMPLING_ERROR * inKeys,
    addsUp: whole || gap <= UNLISTED_BYTES + 2 * SAMPLING_ERROR * inKeys,
  };
}

export async function measureSlots(
  { connection, info }: NodeState,
  slots: number[],
  signal?: AbortSignal,
): Promise<SlotLoad[]> {
  const loads = emptyLoads(slots);
  const add = (keys: SizedKey[]): void => {
    stopIfInterrupted(signal);
    for (const key of keys) addKey(loads, key);
  };
  for (const database of keyspaceOf(info).keys()) {
    const counts = await countSlots(connection, slots, database);
    const { listed = [], scanned = [] } = Object.groupBy(counts.keys(), (slot) =>
      counts.get(slot)! > LISTED_KEYS ? 'scanned' : 'listed',
    );
    for (const group of groupBySize(listed, (slot) => counts.get(slot)!, KEYS_AT_ONCE, Infinity))
      add(await listKeys(connection, group, database, 2 * LISTED_KEYS));
    if (scanned.length > 0)
      for await (const keys of scanSlots(connection, new Set(scanned), database)) add(keys);
  }
  return [...loads.values()];
}

async function* scanSlots(
  source: Connection,
  slots: Set<number>,
  database: number,
): AsyncGenerator<SizedKey[]> {
  let cursor = '0';
  do {
    const [next, names] = (await source.call('SCAN', cursor, 'COUNT', 1000)) as [Buffer, Buffer[]];
    const keys = names.map((key) => ({ key, slot: keySlot(key), database, size: 0 }));
    yield await fillSizes(
      source,
      keys.filter(({ slot }) => slots.has(slot)),
    );
    cursor = next.toString();
  } while (cursor !== '0');
}

/** The number of keys in each of the slots that have any. */
async function countSlots(
  source: Connection,
  slots: number[],
  database: number,
): Promise<Map<number, number>> {
  const counts = await countKeys(source, slots, [database]);
  return new Map(slots.map((slot, at) => [slot, counts[at]] as const).filter(([, count]) => count > 0));
}

export function emptyLoads(slots: Iterable<number>): Map<number, SlotLoad> {
  return new Map([...slots].map((slot) => [slot, { slot, keys: 0, memory: 0 }]));
}

/** A sampled key stands for `weight` keys. */
export function addKey(loads: Map<number, SlotLoad>, key: SizedKey, weight = 1): void {
  const load = loads.get(key.slot)!;
  load.keys += weight;
  load.memory += weight * key.size;
  // A copy, since the name is a view that would keep a whole reply in memory.
  if (key.size > (load.largest?.size ?? 0)) load.largest = { ...key, key: Buffer.from(key.key) };
}
