// Finds the busy keys of a hot slot from what a server keeps for eviction, which OBJECT reads without changing.
//
// Under an LFU policy that is a counter, which an earlier bulk load leaves as high as present traffic does. So it
// is watched, and only its rise counts. Under other policies it is the idle time, which says only who is in use.
import { setTimeout as sleep } from 'node:timers/promises';
import { type ByteString, toBytes, toByteString } from '../../model/name.ts';
import type { Evidence } from '../../traffic/result.ts';
import { type ObservedKey, UNKNOWN_ACTIVITY } from '../../traffic/observation.ts';
import { type Connection, fieldsOf } from '../connection.ts';

export interface Probe {
  connection: Connection;
  slot: number;
  /** A rough figure for the slot's commands a second. */
  rate: number;
  /** The node's reads of missing keys, each second. They leave no trace in any key. */
  misses: number;
  /** When the window began, on the clock of `performance.now`, in seconds. */
  windowStart: number;
  signal?: AbortSignal;
}

type Readings = Map<ByteString, number>;

/** Listing more would hold the server up. */
export const MOST_PROBED_KEYS = 50_000;
const PIPELINE_KEYS = 1000;
const KEYS_PER_SECOND = 10_000;

// A counter starts at 5. Each use raises it with a chance that falls as it grows, and it loses 1 each minute.
const FIRST_COUNTER = 5;
const TOP_COUNTER = 255;
const DEFAULT_LOG_FACTOR = 10;
const WATCH_SECONDS = 10;
/** After this many times the uses that its last step takes, any counter below the top would have shown a busy key. */
const TELLING_STEPS = 10;

/** Idle times are whole seconds, on a clock that lags a little. */
const LEAST_IDLE_SECONDS = 3.2;
const CLOCK_LAG_SECONDS = 0.2;
const MOST_CANDIDATES = 10;

const now = (): number => performance.now() / 1000;

export async function probeFrequencies(probe: Probe): Promise<ObservedKey[]> {
  const { connection, slot, rate, signal } = probe;
  const setting = await connection.optional('CONFIG', 'GET', 'lfu-log-factor');
  const factor = Number((setting && fieldsOf(setting)['lfu-log-factor']) ?? DEFAULT_LOG_FACTOR);
  const usesOfStep = (counter: number): number => Math.max(counter - FIRST_COUNTER, 0) * factor + 1;
  const start = now();
  const first = await readSlot(probe, 'FREQ');
  if (first.size === 0) return [];
  // A counter at the top cannot rise. But once a minute has turned, only a key in use gets back there.
  const untilMinute = first.values().some((counter) => counter === TOP_COUNTER)
    ? 60 - ((Date.now() / 1000) % 60)
    : 0;

  for (;;) {
    await sleep(1000 * Math.max(1, first.size / KEYS_PER_SECOND), undefined, { signal });
    const expected = rate * (now() - start);
    const last = await readSlot(probe, 'FREQ');
    const uses: Readings = new Map();
    for (const [name, counter] of last) {
      for (let step = first.get(name) ?? FIRST_COUNTER; step < counter; step++)
        uses.set(name, (uses.get(name) ?? 0) + usesOfStep(step));
    }
    const explained = uses.values().reduce((total, count) => total + count, 0);
    const atTop = [...last.keys()].filter((name) => last.get(name) === TOP_COUNTER);
    const isExplained = explained >= expected / 2;
    const isSingledOut = atTop.length === 1 && expected >= TELLING_STEPS * usesOfStep(TOP_COUNTER);
    const isOver = now() >= start + untilMinute + WATCH_SECONDS;
    if (!isExplained && !isSingledOut && !isOver) continue;

    const unranked = isExplained ? [] : atTop;
    if (unranked.length === 1) uses.set(unranked[0], (uses.get(unranked[0]) ?? 0) + expected - explained);
    const total = unranked.length > 0 ? expected : Math.max(explained, expected / 2);
    return [...new Set([...unranked, ...uses.keys()])].map((name) => {
      const isRanked = unranked.length === 1 || !unranked.includes(name);
      return observedKey(name, slot, isRanked ? uses.get(name)! / total : null, 'lfu');
    });
  }
}

/** Only where one key alone was used in the window is it known to be the busy one. */
export async function probeIdleTimes(probe: Probe): Promise<ObservedKey[]> {
  const { slot, rate, misses, windowStart, signal } = probe;
  await sleep(1000 * Math.max(windowStart + LEAST_IDLE_SECONDS - now(), 0), undefined, { signal });
  const elapsed = Math.floor(now() - windowStart - CLOCK_LAG_SECONDS);
  const used = [...(await readSlot(probe, 'IDLETIME'))].filter(([, idle]) => idle < elapsed);
  const inUse = used.filter(([, idle]) => idle <= 1);
  if (used.length === 1 && inUse.length === 1 && misses < rate / 2)
    return [observedKey(used[0][0], slot, 1, 'idle-time')];
  return inUse.length > MOST_CANDIDATES
    ? []
    : inUse.map(([name]) => observedKey(name, slot, null, 'idle-time'));
}

/** Empty if the slot has too many keys, or the server refuses. A key that has gone meanwhile is left out. */
async function readSlot({ connection, slot }: Probe, reading: 'FREQ' | 'IDLETIME'): Promise<Readings> {
  const readings: Readings = new Map();
  const count = await connection.optional('CLUSTER', 'COUNTKEYSINSLOT', slot);
  if (typeof count !== 'number' || count > MOST_PROBED_KEYS) return readings;
  const listed = await connection.optional('CLUSTER', 'GETKEYSINSLOT', slot, MOST_PROBED_KEYS);
  const names = ((listed ?? []) as Buffer[]).map(toByteString);
  for (let from = 0; from < names.length; from += PIPELINE_KEYS) {
    const batch = names.slice(from, from + PIPELINE_KEYS);
    const replies = await connection.attempt(batch.map((name) => ['OBJECT', reading, toBytes(name)]));
    if (replies.some((reply) => reply instanceof Error && reply.code === 'forbidden')) return new Map();
    replies.forEach((reply, index) => typeof reply === 'number' && readings.set(batch[index], reply));
  }
  return readings;
}

function observedKey(
  name: ByteString,
  slot: number,
  shareOfSlot: number | null,
  evidence: Evidence,
): ObservedKey {
  return { name, nameLength: name.length, slot, ...UNKNOWN_ACTIVITY, shareOfSlot, evidence };
}
