// Watches a running cluster for a window of time. It changes no setting, and never starts MONITOR.
//
// Each node's counters are read at both ends of the window (sample.ts), and HOTKEYS tracks its keys in between
// (hotkeys.ts). Where that is not to be had, the keys of the hot slots are probed afterwards (probe.ts).
import { setTimeout as sleep } from 'node:timers/promises';
import { ClusterError, InputError, type Warning } from '../../model/errors.ts';
import { hashTag } from '../../model/key-slot.ts';
import { toBytes, toByteString } from '../../model/name.ts';
import { SLOT_COUNT, sumOver } from '../../model/slots.ts';
import type { ClusterNode, Primary, Topology } from '../../topology/topology.ts';
import type { Activity, NodeTraffic } from '../../traffic/result.ts';
import type { Observation, ObservedKey, ObservedNode, ObservedTag } from '../../traffic/observation.ts';
import { MOST_OF_SLOT, sumActivities } from '../../traffic/observation.ts';
import { Cluster } from '../cluster.ts';
import { type ConnectOptions, readAccess } from '../endpoint.ts';
import { serverOf } from '../info.ts';
import { Tracking } from './hotkeys.ts';
import { probeFrequencies, probeIdleTimes } from './probe.ts';
import { keylessWarnings, noKeysWarning, noSlotsWarning } from './remedies.ts';
import type { InfoSample, NodeWork, NoSlotFigures, SlotFigures } from './sample.ts';
import { sampleInfo, sampleSlots, slotsBetween, slotsMoved, workBetween } from './sample.ts';

export interface WatchOptions extends ConnectOptions {
  /** In seconds; 10 by default. */
  window?: number;
  /** Ends the watch early, with its reason as the error, once any tracking that it started is cleared away. */
  signal?: AbortSignal;
}

/** One primary over the window. */
interface Shard {
  primary: Primary;
  first: InfoSample;
  seconds: number;
  work: NodeWork;
  slots: SlotFigures | NoSlotFigures;
  tracking: Tracking['state'];
  keys: ObservedKey[];
  replicas: NodeTraffic['replicas'];
}

export const DEFAULT_WINDOW_SECONDS = 10;
const MOST_WINDOW_SECONDS = 86_400;

/** A slot's keys are probed if it has this share of all slots' CPU time, and about this many commands a second. */
const PROBED_SHARE = 0.05;
const PROBED_RATE = 5;

const NO_WORK: Activity = { commands: 0, reads: 0, writes: 0, cpuMicroseconds: 0, bytes: 0 };

export async function watchCluster(
  url: string,
  options: WatchOptions,
): Promise<{ observed: Observation; topology: Topology }> {
  const { window = DEFAULT_WINDOW_SECONDS, signal } = options;
  if (!(window > 0 && window <= MOST_WINDOW_SECONDS))
    throw new InputError('bad-option', '--window takes a time above 0 and up to a day, such as 30s.');
  using cluster = await Cluster.open(readAccess(url, options));
  const { topology } = cluster;
  const warnings: Warning[] = [];
  const shards = await watchShards(cluster, window, warnings, signal);

  const lacking = shards.find(({ slots }) => typeof slots === 'string');
  if (lacking) {
    const cause = cluster.standalone ? 'standalone' : (lacking.slots as NoSlotFigures);
    warnings.push(noSlotsWarning(lacking.primary.address, cause, serverOf(lacking.first.info)));
  }
  warnings.push(
    ...shards.flatMap(({ primary, work, seconds }) => keylessWarnings(primary.address, work, seconds)),
  );
  // From every primary or not at all: slots without figures would count as idle.
  const slots = lacking ? {} : slotFigures(shards);
  const { cpuMicroseconds } = slots;
  const keys = cpuMicroseconds
    ? (
        await Promise.all(shards.map((shard) => findKeys(cluster, shard, cpuMicroseconds, warnings, signal)))
      ).flat()
    : shards.flatMap((shard) => shard.keys);
  const nodes = new Map(shards.map((shard) => [shard.primary.id, observedNode(shard, slots)]));
  const byCommand = Map.groupBy(
    shards.flatMap(({ work }) => work.byCommand),
    ({ command }) => command,
  );
  const observed: Observation = {
    source: 'cluster',
    seconds: Number((shards.reduce((total, { seconds }) => total + seconds, 0) / shards.length).toFixed(3)),
    measure: 'cpuMicroseconds',
    totals: sumActivities([...nodes.values()], NO_WORK),
    slots,
    nodes,
    keys,
    tags: tagsOf(keys),
    commands: [...byCommand].map(([command, rows]) => ({ command, ...sumActivities(rows, rows[0]) })),
    warnings,
  };
  return { observed, topology };
}

async function watchShards(
  cluster: Cluster,
  window: number,
  warnings: Warning[],
  signal?: AbortSignal,
): Promise<Shard[]> {
  const owners = (): Primary[] => cluster.topology.primaries.filter(({ slots }) => slots.length > 0);
  const ownership = (): string =>
    JSON.stringify(
      owners()
        .map(({ id, slots }) => `${id} ${slots.join()}`)
        .sort(),
    );
  const [primaries, before] = [owners(), ownership()];
  if (primaries.length === 0)
    throw new ClusterError('no-slots', 'No primary owns any slots, so there is no traffic to watch.');
  await Promise.all(primaries.map((primary) => cluster.connect(primary)));
  // Replicas come first, so that one which is out of reach does not make the primaries' windows differ.
  const replicas = await Promise.all(
    primaries.map((primary) =>
      Promise.all(primary.replicas.map((replica) => watchReplica(cluster, replica, warnings))),
    ),
  );

  await using sessions = new AsyncDisposableStack();
  const starts = primaries.map(async (primary) => {
    const tracking = sessions.use(await Tracking.begin(() => cluster.connect(primary), window));
    const connection = await cluster.connect(primary);
    // INFO is read inside the two readings of the slots, whose long replies would count as traffic.
    return { tracking, slots: await sampleSlots(connection), first: await sampleInfo(connection) };
  });
  // Every session must be on the stack before a failure unwinds it.
  await Promise.allSettled(starts);
  const started = await Promise.all(starts);
  await sleep(1000 * window, undefined, { signal });

  const shards = await Promise.all(
    primaries.map(async (primary, index): Promise<Shard> => {
      const { tracking, first, slots: firstSlots } = started[index];
      const connection = await cluster.connect(primary);
      const last = await sampleInfo(connection);
      const [lastSlots, keys] = await Promise.all([sampleSlots(connection), tracking.keys()]);
      const lack = [firstSlots, lastSlots].find((slots) => typeof slots === 'string');
      return {
        primary,
        first,
        seconds: last.at - first.at,
        work: workBetween(primary.address, first, last),
        slots: lack ?? slotsBetween(primary.address, firstSlots as SlotFigures, lastSlots as SlotFigures),
        tracking: tracking.state,
        keys,
        replicas: (await Promise.all(replicas[index].map((finish) => finish(last.at - first.at)))).flat(),
      };
    }),
  );
  if (!cluster.standalone) await cluster.refreshTopology();
  if (ownership() !== before) throw slotsMoved();
  return shards;
}

/** Returns the function that ends the watch, and scales it to the primary's. A replica that fails is left out. */
async function watchReplica(
  cluster: Cluster,
  replica: ClusterNode,
  warnings: Warning[],
): Promise<(seconds: number) => Promise<Shard['replicas']>> {
  const { id, address } = replica;
  const leaveOut = (error: unknown): undefined => {
    if (!(error instanceof ClusterError)) throw error;
    warnings.push({ code: 'replica-skipped', message: `A replica was left out. ${error.message}` });
  };
  const sample = async (): Promise<InfoSample> => sampleInfo(await cluster.connect(replica));
  const first = replica.failed ? undefined : await sample().catch(leaveOut);
  const finish = async (seconds: number): Promise<Shard['replicas']> => {
    if (!first) return [];
    const last = await sample();
    const work = workBetween(address, first, last);
    const scaled = (figure: keyof Activity): number =>
      Math.round((work[figure]! * seconds) / (last.at - first.at));
    const [commands, reads, writes, cpuMicroseconds, bytes] = (
      ['commands', 'reads', 'writes', 'cpuMicroseconds', 'bytes'] as const
    ).map(scaled);
    return [{ id, address, commands, reads, writes, cpuMicroseconds, bytes, cpuUse: work.cpuUse }];
  };
  return (seconds) => finish(seconds).catch((error) => leaveOut(error) ?? []);
}

function slotFigures(shards: Shard[]): Observation['slots'] {
  const perSlot = { cpuMicroseconds: new Float64Array(SLOT_COUNT), bytes: new Float64Array(SLOT_COUNT) };
  for (const { slots } of shards) {
    for (const [slot, { cpuMicroseconds, bytes }] of slots as SlotFigures) {
      perSlot.cpuMicroseconds[slot] += cpuMicroseconds;
      perSlot.bytes[slot] += bytes;
    }
  }
  return perSlot;
}

/** Where there are figures for slots, a primary has their sum: that is the part which moves with them. */
function observedNode(
  { primary, work, replicas }: Shard,
  { cpuMicroseconds, bytes }: Observation['slots'],
): ObservedNode {
  const { byCommand: _, misses: __, ...figures } = work;
  const ofSlots = cpuMicroseconds &&
    bytes && {
      cpuMicroseconds: sumOver(cpuMicroseconds, primary.slots),
      bytes: sumOver(bytes, primary.slots),
    };
  return { ...figures, ...ofSlots, replicas };
}

async function findKeys(
  cluster: Cluster,
  shard: Shard,
  cpu: Float64Array,
  warnings: Warning[],
  signal?: AbortSignal,
): Promise<ObservedKey[]> {
  const { primary, first, work, seconds, tracking } = shard;
  const tracked = shard.keys.map((key) => ({
    ...key,
    // HOTKEYS in Redis 8.8 counts a request's bytes twice, which would give a key more than its slot has.
    bytes: key.bytes && Math.min(key.bytes, (shard.slots as SlotFigures).get(key.slot)?.bytes ?? 0),
    shareOfSlot:
      key.cpuMicroseconds === null || cpu[key.slot] === 0
        ? null
        : Math.min(key.cpuMicroseconds / cpu[key.slot], 1),
  }));
  if (tracking === 'own') return tracked;

  const [total, ownTotal] = [sumOver(cpu), sumOver(cpu, primary.slots)];
  const rateOf = (slot: number): number => ((work.commands! / seconds) * cpu[slot]) / ownTotal;
  const isNamed = (slot: number): boolean =>
    tracked.some((key) => key.slot === slot && key.shareOfSlot! > MOST_OF_SLOT);
  const hotSlots = [...(shard.slots as SlotFigures).keys()].filter(
    (slot) => cpu[slot] >= PROBED_SHARE * total && rateOf(slot) >= PROBED_RATE && !isNamed(slot),
  );
  const policy = first.info.maxmemory_policy ?? '';
  const usesLfu = policy.endsWith('lfu');
  const connection = await cluster.connect(primary);
  const probed = await Promise.all(
    hotSlots.map(async (slot) => {
      const probe = {
        connection,
        slot,
        rate: rateOf(slot),
        misses: work.misses / seconds,
        windowStart: first.at,
        signal,
      };
      // Under an LRM policy, reads do not reset the idle time.
      const keys = usesLfu
        ? await probeFrequencies(probe)
        : policy.endsWith('lrm')
          ? []
          : await probeIdleTimes(probe);
      if (keys.every(({ shareOfSlot }) => shareOfSlot === null))
        warnings.push(noKeysWarning(primary.address, slot, tracking, usesLfu));
      return keys;
    }),
  );
  const trackedNames = new Set(tracked.map(({ name }) => name));
  return [...tracked, ...probed.flat().filter(({ name }) => !trackedNames.has(name))];
}

function tagsOf(keys: ObservedKey[]): ObservedTag[] {
  const tags = new Map<string, ObservedTag>();
  for (const key of keys) {
    const tag = hashTag(toBytes(key.name));
    if (!tag) continue;
    const name = toByteString(tag);
    const total = tags.getOrInsert(name, { name, nameLength: name.length, slot: key.slot, shareOfSlot: 0 });
    total.shareOfSlot = Math.min(total.shareOfSlot + (key.shareOfSlot ?? 0), 1);
  }
  return [...tags.values()];
}
