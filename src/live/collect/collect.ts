import { scopeOf } from '../../profile/scope.ts';
import type { Warning } from '../../model/errors.ts';
import { InputError } from '../../model/errors.ts';
import { ProfileSum } from '../../profile/merge.ts';
import type { Profile, Source } from '../../profile/profile.ts';
import type { Scope } from '../../profile/scope.ts';
import { knows } from '../../profile/profile.ts';
import { counted } from '../../model/quantities.ts';
import { countSlots, sumOver } from '../../model/slots.ts';
import type { Primary, Topology } from '../../topology/topology.ts';
import { Cluster } from '../cluster.ts';
import type { ConnectOptions } from '../endpoint.ts';
import { readAccess } from '../endpoint.ts';
import { keyspaceOf } from '../info.ts';
import { requireSteadyOwners } from './ownership.ts';
import type { CollectedShard, Collection } from './result.ts';
import type { Shard, ShardSettings } from './shard.ts';
import { collectShard, optionalInfo } from './shard.ts';
import { readTraffic } from './traffic.ts';

export interface CollectProgress {
  keysRead: number;
  /** As the servers counted at the start; 0 if they do not say. */
  totalKeys: number;
}

export interface CollectOptions extends ConnectOptions, Pick<Scope, 'prefixDelimiter' | 'prefixDepth'> {
  /** Keys a second on each shard; 10,000 by default, and 0 for no limit. */
  rate?: number;
  /** Elements of a collection that MEMORY USAGE looks at; 1,000 by default, and 0 for all. */
  samples?: number;
  /** Shards to scan at once; 8 by default. */
  parallel?: number;
  /** Scans the primaries even where a replica is in sync. */
  primaries?: boolean;
  onProgress?: (progress: CollectProgress) => void;
}

export interface Collected {
  profile: Profile;
  topology: Topology;
  summary: Collection;
}

const DEFAULTS = { rate: 10_000, samples: 1000, parallel: 8 };

/** Scans every shard of the cluster, or the standalone server, at `url`. It only reads. */
export async function collect(url: string, options: CollectOptions = {}): Promise<Collected> {
  const { prefixDelimiter, prefixDepth } = options;
  const parallel = wholeOption(options, 'parallel', 1);
  const settings = {
    rate: wholeOption(options, 'rate', 0) || Infinity,
    samples: wholeOption(options, 'samples', 0),
    useReplicas: !options.primaries,
    scope: scopeOf({ prefixDelimiter, prefixDepth }),
  };
  using cluster = await Cluster.open(readAccess(url, options));
  const { topology, standalone } = cluster;
  const primaries = topology.primaries.filter(({ failed, slots }) => !failed || slots.length > 0);
  await requireSteadyOwners(cluster, primaries);
  const progress = { keysRead: 0, totalKeys: await expectedKeys(cluster, primaries) };
  const onKeys = (keys: number): void => {
    progress.keysRead += keys;
    options.onProgress?.({ ...progress });
  };
  const { merged, shards, drift } = await scanShards(cluster, primaries, parallel, { ...settings, onKeys });
  const owners = primaries.filter(({ slots }) => slots.length > 0 && !standalone);
  const { traffic, warnings } = await readTraffic(
    await Promise.all(owners.map((node) => cluster.connect(node))),
  );
  await requireSteadyOwners(cluster, primaries);

  const all = [...merged.warnings, ...warnings, ...driftWarnings(drift, merged)];
  const profile: Profile = {
    ...merged,
    ...(traffic && !standalone && { traffic }),
    wholeCluster: true,
    warnings: [...new Map(all.map((warning) => [warning.message, warning])).values()],
  };
  return { profile, topology, summary: summarize(profile, shards, standalone) };
}

function wholeOption(options: CollectOptions, name: keyof typeof DEFAULTS, least: number): number {
  const value = options[name] ?? DEFAULTS[name];
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw new InputError('bad-option', `The option "${name}" must be a whole number of ${least} or more.`);
}

async function expectedKeys(cluster: Cluster, primaries: Primary[]): Promise<number> {
  const infos = await Promise.all(primaries.map(async (node) => optionalInfo(await cluster.connect(node))));
  return infos.flatMap((info = {}) => [...keyspaceOf(info).values()]).reduce((sum, keys) => sum + keys, 0);
}

/** Each scan holds a tally of several MB, so only `parallel` run at once. */
async function scanShards(
  cluster: Cluster,
  primaries: Primary[],
  parallel: number,
  settings: ShardSettings,
): Promise<{ merged: Profile; shards: CollectedShard[]; drift: number }> {
  // By first slot, so that the result does not depend on which node was the seed.
  const ordered = primaries.toSorted(
    (a, b) => (a.slots[0]?.[0] ?? Infinity) - (b.slots[0]?.[0] ?? Infinity) || (a.id < b.id ? -1 : 1),
  );
  const sum = new ProfileSum();
  const [shards, sources]: [CollectedShard[], Source[]] = [[], []];
  let drift = 0;
  const queue = ordered.entries();
  const work = async (): Promise<void> => {
    for (const [index, primary] of queue) {
      const shard = await collectShard(cluster, primary, settings);
      sum.add(shard.profile);
      [shards[index], sources[index]] = [describeShard(shard), shard.profile.sources[0]];
      drift += shard.drift;
    }
  };
  await Promise.all(ordered.slice(0, parallel).map(work));
  return { merged: { ...sum.result(), sources }, shards, drift };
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
    replica: replica ?? null,
    server: server ?? null,
    slots: countSlots(primary.slots),
    keys,
    bytes: knows(profile, 'bytes') ? bytes : null,
    usedMemory: node?.usedMemory ?? null,
    maxmemory: node?.maxmemory ?? null,
  };
}

function summarize(profile: Profile, shards: CollectedShard[], standalone: boolean): Collection {
  const { slots, traffic, warnings } = profile;
  const totals = { keys: sumOver(slots.keys), bytes: knows(profile, 'bytes') ? sumOver(slots.bytes) : null };
  return { kind: 'collect', standalone, totals, shards, traffic: traffic !== undefined, warnings };
}
