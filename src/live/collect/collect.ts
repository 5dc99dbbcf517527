// Reads a running cluster into a profile, and changes nothing in it.
//
// This file checks the owners of the slots before and after (ownership.ts), and adds up the shards. shard.ts
// chooses each shard's node (reader.ts) and reads it in one of three ways:
//
// - A scan (scan.ts) takes the keys in batches (batch.ts), asks about each (questions.ts) as fast as pacer.ts
//   allows, and is corrected to the server's counts (reconcile.ts) and memory (large-collections.ts).
// - `quick` does the same for a random sample, which estimate.ts scales up.
// - A snapshot (snapshot.ts) goes to the same reader as an RDB file.
import { createKernel } from '../../kernel/kernel.ts';
import type { Warning } from '../../model/errors.ts';
import { InputError } from '../../model/errors.ts';
import { counted, formatCount } from '../../model/quantities.ts';
import { countSlots, sumOver } from '../../model/slots.ts';
import { ProfileSum } from '../../profile/merge.ts';
import type { Profile, Source } from '../../profile/profile.ts';
import { knows } from '../../profile/profile.ts';
import { scopeOf, type ScopeOptions } from '../../profile/scope.ts';
import { slotsOfOwners } from '../../topology/owners.ts';
import type { Primary, Topology } from '../../topology/topology.ts';
import { Cluster } from '../cluster.ts';
import type { ConnectOptions } from '../endpoint.ts';
import { readAccess } from '../endpoint.ts';
import { optionalInfo, totalKeys } from '../info.ts';
import type { CollectProgress, ReadOptions, ReadSettings } from './options.ts';
import { readSettings } from './options.ts';
import { checkOwners, requireKeysStayed } from './ownership.ts';
import type { CollectedShard, Collection } from './result.ts';
import type { Shard, ShardSettings } from './shard.ts';
import { collectShard } from './shard.ts';
import { Snapshots } from './snapshot.ts';

export type { CollectProgress };

export interface CollectOptions extends ConnectOptions, ReadOptions, ScopeOptions {
  /** Rank at least this many keys. */
  top?: number;
  /** Count only the keys in the slots of these primaries. */
  owners?: string[];
  onProgress?: (progress: CollectProgress) => void;
}

export interface Collected {
  profile: Profile;
  topology: Topology;
  summary: Collection;
}

/** `quick` shares this many keys among the shards, within these bounds for each. */
const SAMPLE_KEYS = { all: 200_000, least: 1000, most: 20_000 };
/** About what a paced scan reads on a replica and on a primary. Only for advice. */
const KEYS_PER_SECOND = { replica: 200_000, primary: 50_000 };
const LONG_SCAN_MINUTES = 2;

/** Reads every shard of the cluster, or the standalone server, at `url`. */
export async function collect(url: string, options: CollectOptions = {}): Promise<Collected> {
  const settings = readSettings(options);
  using cluster = await Cluster.open(readAccess(url, options));
  const scope = scopeOf({ ...options, slots: slotsOfOwners(cluster.topology, options) });
  return await readCluster(cluster, settings, { scope, top: options.top }, options.onProgress);
}

export async function readCluster(
  cluster: Cluster,
  settings: ReadSettings,
  tally: ShardSettings['tally'],
  onProgress?: (progress: CollectProgress) => void,
): Promise<Collected> {
  refuseUnfit(settings, tally, cluster.topology);
  // By first slot, so that the result does not depend on which node was the seed.
  const primaries = cluster.topology.primaries
    .filter(({ failed, slots }) => !failed || slots.length > 0)
    .sort((a, b) => (a.slots[0]?.[0] ?? Infinity) - (b.slots[0]?.[0] ?? Infinity) || (a.id < b.id ? -1 : 1));
  const openSlots = await checkOwners(cluster, primaries);
  const infos = await Promise.all(primaries.map(async (node) => optionalInfo(await cluster.connect(node))));
  const sizes = infos.map((info = {}) => totalKeys(info));
  adviseOnLength(primaries, sizes, settings);
  const sampleKeys = Math.min(
    SAMPLE_KEYS.most,
    Math.max(SAMPLE_KEYS.least, SAMPLE_KEYS.all / primaries.length),
  );
  const toRead = sizes.reduce((sum, keys) => sum + (settings.quick ? Math.min(keys, sampleKeys) : keys), 0);
  const progress = { keysRead: 0, bytesRead: 0, totalKeys: Math.round(toRead) };
  const { merged, shards, drift } = await readShards(cluster, primaries, {
    ...settings,
    tally: { ...tally, inputs: primaries.length },
    openSlots,
    sampleKeys,
    snapshots: new Snapshots(cluster),
    onRead: ({ keysRead = 0, bytesRead = 0 }) => {
      progress.keysRead += keysRead;
      progress.bytesRead += bytesRead;
      onProgress?.({ ...progress });
      return tally.sink?.ready?.();
    },
  });
  await requireKeysStayed(cluster, primaries, openSlots);

  const all = [...sampleWarnings(merged, settings), ...merged.warnings, ...driftWarnings(drift, merged)];
  const profile: Profile = {
    ...merged,
    ...(tally.skip?.length && { skipped: [...tally.skip] }),
    wholeCluster: true,
    warnings: [...new Map(all.map((warning) => [warning.message, warning])).values()],
  };
  const migrating = [...new Map(openSlots.map(({ slot, from, to }) => [slot, { slot, from, to }])).values()];
  return {
    profile,
    topology: { ...(await cluster.withZones()), migrating: migrating.sort((a, b) => a.slot - b.slot) },
    summary: summarize(profile, shards, cluster.standalone, settings),
  };
}

function refuseUnfit(
  { via, quick, primaries }: ReadSettings,
  { scope, sink }: ShardSettings['tally'],
  topology: Topology,
): void {
  if (quick && sink)
    throw new InputError('bad-option', 'This needs every key, and --quick reads a sample. Leave it out.');
  if (quick && scope.dropTags)
    throw new InputError(
      'bad-option',
      '--drop-tag needs every key, and --quick reads a sample. Give one of them.',
    );
  const hasReplicas = topology.primaries.some(({ replicas }) => replicas.length > 0);
  if (via === 'snapshot' && scope.idle !== undefined && hasReplicas && !primaries) {
    throw new InputError(
      'bad-option',
      'Only a primary knows how long a key has been idle. Leave out --via snapshot, or give --from-primaries to let the primaries fork.',
    );
  }
}

function adviseOnLength(primaries: Primary[], sizes: number[], settings: ReadSettings): void {
  if (settings.via === 'snapshot' || settings.quick) return;
  const seconds = primaries.map(({ replicas }, index) => {
    const isFast = settings.rate !== undefined || (replicas.length > 0 && !settings.primaries);
    return (
      sizes[index] /
      Math.min(settings.rate || Infinity, isFast ? KEYS_PER_SECOND.replica : KEYS_PER_SECOND.primary)
    );
  });
  const minutes = Math.max(...seconds, seconds.reduce((sum, each) => sum + each, 0) / settings.parallel) / 60;
  if (minutes < LONG_SCAN_MINUTES) return;
  settings.onAdvice?.(
    `This scan may take ${formatCount(minutes)} minutes. --quick gives an estimate in seconds, and --via snapshot reads every key faster, but makes a node of each shard fork.`,
  );
}

/** Each reading holds a kernel of several MB, so only `parallel` run at once. */
async function readShards(
  cluster: Cluster,
  primaries: Primary[],
  settings: ShardSettings,
): Promise<{ merged: Profile; shards: CollectedShard[]; drift: number }> {
  // Shards share no keys, except for copies outside their slots, and those take memory too.
  const sum = new ProfileSum({ allowOverlap: true });
  const [shards, sources]: [CollectedShard[], Source[]] = [[], []];
  let drift = 0;
  const queue = primaries.entries();
  const work = async (): Promise<void> => {
    const kernel = createKernel();
    for (const [index, primary] of queue) {
      const shard = await collectShard(cluster, primary, settings, kernel);
      sum.add(shard.profile);
      [shards[index], sources[index]] = [describeShard(shard), shard.profile.sources[0]];
      drift += shard.drift;
    }
  };
  await Promise.all(primaries.slice(0, settings.parallel).map(work));
  return { merged: { ...sum.result(), sources }, shards, drift };
}

function sampleWarnings({ sources }: Profile, { quick }: ReadSettings): Warning[] {
  if (!quick) return [];
  const keys = counted(
    sources.reduce((sum, { sampledKeys = 0 }) => sum + sampledKeys, 0),
    'key',
  );
  const exact = sources.every(({ clusterMode }) => clusterMode)
    ? 'the number of keys in each slot'
    : 'the number of keys';
  const message = `--quick measured ${keys}. Only ${exact} is exact, before any filter. The other figures are estimates, and the largest keys may be missing.`;
  return [{ code: 'estimated', message }];
}

function driftWarnings(drift: number, profile: Profile): Warning[] {
  const sizes = knows(profile, 'bytes') ? ", and such keys are taken to be of their slot's typical size" : '';
  const message = `At least ${counted(drift, 'key')} came or went during the scan. Each slot's count is the server's own at the end of it${sizes}.`;
  return drift > 0 ? [{ code: 'keys-changed', message }] : [];
}

function describeShard({ primary, replica, profile }: Shard): CollectedShard {
  const [{ server, keys, bytes, node }] = profile.sources;
  return {
    id: primary.id,
    address: primary.address,
    replica: replica?.address ?? null,
    server: server ?? null,
    slots: countSlots(primary.slots),
    keys,
    bytes: knows(profile, 'bytes') ? bytes : null,
    usedMemory: node?.usedMemory ?? null,
    maxmemory: node?.maxmemory ?? null,
  };
}

function summarize(
  profile: Profile,
  shards: CollectedShard[],
  standalone: boolean,
  { via, quick = false }: ReadSettings,
): Collection {
  const { slots, warnings } = profile;
  const totals = { keys: sumOver(slots.keys), bytes: knows(profile, 'bytes') ? sumOver(slots.bytes) : null };
  return { kind: 'collect', standalone, via, estimated: quick, totals, shards, warnings };
}
