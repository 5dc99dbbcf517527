// One shard, from choosing the node to read to a profile with exact key counts.
import type { ReadResult } from '../../formats/format.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { TallySettings } from '../../kernel/tally/index.ts';
import type { Warning } from '../../model/errors.ts';
import { ClusterError } from '../../model/errors.ts';
import { keySlot } from '../../model/key-slot.ts';
import { counted, formatBytes, formatPercent } from '../../model/quantities.ts';
import { SLOT_COUNT, slotsIn, sumOver } from '../../model/slots.ts';
import { type Counts, totalLoad } from '../../profile/counts.ts';
import type { Profile, Source } from '../../profile/profile.ts';
import { isFiltered, type Scope } from '../../profile/scope.ts';
import { tieToNode } from '../../profile/strays.ts';
import type { ClusterNode, Primary } from '../../topology/topology.ts';
import type { Cluster } from '../cluster.ts';
import type { Connection } from '../connection.ts';
import { ErrorReply } from '../connection.ts';
import type { Info } from '../info.ts';
import { keyspaceOf, optionalInfo, readInfo, serverOf, serverStateOf, totalKeys } from '../info.ts';
import { countKeys } from '../slot-counts.ts';
import { extrapolate, spreadOverSlots } from './estimate.ts';
import { memoryGap } from './key-memory.ts';
import type { CollectProgress, ReadSettings } from './options.ts';
import type { OpenSlot } from './ownership.ts';
import { catchesUp, prepareReader, replicaInSync, unavailable } from './reader.ts';
import { reconcile } from './reconcile.ts';
import { Scan } from './scan.ts';
import type { Snapshots } from './snapshot.ts';

export interface ShardSettings extends ReadSettings {
  tally: Omit<TallySettings, 'name'> & { scope: Scope };
  /** Those of every node. */
  openSlots: OpenSlot[];
  /** How many keys `quick` measures, at most. */
  sampleKeys: number;
  snapshots: Snapshots;
  /** Told of what has been read since the last call. The reading waits for it. */
  onRead: (read: Partial<CollectProgress>) => Promise<void> | void;
}

export interface Shard {
  primary: Primary;
  /** The one that was read, if one was. */
  replica?: ClusterNode;
  profile: Profile;
  /** Keys by which the scan differed from the server's counts. */
  drift: number;
}

type Reading = ReadResult<Counts> & { drift?: number };

/** A sample that is this far from the node's memory has missed, or hit, something that matters. */
const NOTABLE_MISS = 0.25;
/** Keys come and go between INFO and the counts, so fewer than this unaccounted for mean nothing. */
const UNCOUNTED_NOISE = { keys: 10, share: 0.001 };

export async function collectShard(
  cluster: Cluster,
  primary: Primary,
  settings: ShardSettings,
  kernel: Kernel,
): Promise<Shard> {
  return new ShardReader(cluster, primary, settings, kernel).read();
}

class ShardReader {
  readonly #cluster: Cluster;
  readonly #primary: Primary;
  readonly #settings: ShardSettings;
  readonly #kernel: Kernel;
  readonly #tally: TallySettings;
  readonly #imported: number[];
  /** Those in which clients can reach this shard's keys. */
  readonly #slots: number[];
  readonly #warnings: Warning[] = [];

  constructor(cluster: Cluster, primary: Primary, settings: ShardSettings, kernel: Kernel) {
    [this.#cluster, this.#primary, this.#settings, this.#kernel] = [cluster, primary, settings, kernel];
    this.#tally = { ...settings.tally, name: primary.address };
    this.#imported = settings.openSlots
      .filter(({ node, to }) => node === primary && to === primary.id)
      .map(({ slot }) => slot);
    this.#slots = [...new Set([...slotsIn(primary.slots), ...this.#imported])];
  }

  async read(): Promise<Shard> {
    const [primary, { standalone }] = [this.#primary, this.#cluster];
    const { via, quick, tally } = this.#settings;
    const connection = await this.#cluster.connect(primary);
    const info = quick ? await readInfo(connection, 'default') : await optionalInfo(connection);
    if (!info) this.#warnings.push(unavailable(['INFO'], 'the profile has no versions or memory limits'));
    const replica = await this.#chooseReplica(info);
    const reading =
      via === 'snapshot' ? await this.#readSnapshot(replica, info) : await this.#scan(replica, info);

    const { sketch, ...counts } = reading.counts;
    // A snapshot changes the figures of the node that makes it, so it goes with those from before.
    const state = (via === 'snapshot' ? info : await this.#primaryInfo()) ?? {};
    const source: Source = {
      name: primary.address,
      format: quick ? 'live sample' : `live ${via}`,
      server: serverOf(state),
      ...reading.source,
      ...(via === 'snapshot' && { format: `live snapshot, ${reading.source.format}` }),
      keys: sumOver(counts.slots.keys),
      bytes: sumOver(counts.slots.bytes),
      ...(reading.moduleTypes?.size && { moduleTypes: [...reading.moduleTypes].sort() }),
      ...(sketch && !quick && { sketch }),
      replicationId: state.master_replid,
      clusterMode: !standalone,
      node: serverStateOf(standalone ? primary.address : primary.id, state),
    };
    const warnings = [...reading.warnings, ...this.#warnings];
    const profile = {
      ...counts,
      sources: [source],
      scope: tally.scope,
      slotSets: tally.slotSets,
      wholeCluster: false,
      warnings,
    };
    const holder = { id: primary.id, slots: primary.slots, openSlots: this.#imported };
    return {
      primary,
      replica,
      profile: standalone ? profile : tieToNode(profile, holder),
      drift: reading.drift ?? 0,
    };
  }

  async #chooseReplica(info: Info | undefined): Promise<ClusterNode | undefined> {
    const { address, replicas, slots } = this.#primary;
    const { via, primaries, tally } = this.#settings;
    // A replica does not answer for an imported slot, and does not see the reads that keep a key from being idle.
    const needsPrimary = via === 'scan' && (this.#imported.length > 0 || tally.scope.idle !== undefined);
    if (primaries || needsPrimary || (slots.length === 0 && via === 'scan')) return undefined;
    const replica = info && (await replicaInSync(this.#cluster, this.#primary, info));
    if (replica || replicas.length === 0) return replica;
    const cause = `No replica of ${address} was reachable and in sync`;
    if (via === 'snapshot') {
      throw new ClusterError(
        'replica-out-of-sync',
        `${cause}. Check them and any --map, or give --from-primaries to let the primary fork.`,
      );
    }
    this.#warnings.push({ code: 'scanned-primary', message: `${cause}, so the primary was scanned.` });
    return undefined;
  }

  async #readSnapshot(replica: ClusterNode | undefined, info: Info = {}): Promise<Reading> {
    const { snapshots, onRead } = this.#settings;
    if (replica && /lru|lfu/.test(info.maxmemory_policy ?? '')) {
      const message =
        'A replica does not see the reads on its primary, so keys may be less cold than they seem. Give --from-primaries to judge that.';
      this.#warnings.push({ code: 'replica-access-times', message });
    }
    const thread = { kernel: this.#kernel, afterRead: (bytesRead: number) => onRead({ bytesRead }) };
    return snapshots.read(replica ?? this.#primary, this.#tally, thread);
  }

  async #scan(replica: ClusterNode | undefined, info: Info | undefined): Promise<Reading> {
    const { quick, sampleKeys, onRead } = this.#settings;
    const connection = await this.#cluster.connect(replica ?? this.#primary);
    const reader = await prepareReader(connection, replica !== undefined);
    const now = serverClock(info);
    const takenAt = now();
    const databases = info ? keyspaceOf(info) : await selectableDatabases(connection);
    const scan = new Scan(reader, {
      ...this.#settings,
      tally: this.#tally,
      kernel: this.#kernel,
      slots: new Set(this.#slots),
      isImporting: this.#imported.length > 0,
      now,
      onKeys: (keysRead) => onRead({ keysRead }),
    });
    const weight = quick ? Math.ceil(totalKeys(info!) / sampleKeys) : 1;
    const { counts, drift } =
      weight > 1
        ? await this.#sample(scan, connection, databases, weight)
        : await this.#scanAll(scan, connection, databases);
    if (replica && !(await catchesUp(connection, (await this.#primaryInfo()) ?? {}))) {
      throw new ClusterError(
        'replica-out-of-sync',
        `Replica ${replica.address} fell out of sync during the scan. Run again, or give --from-primaries.`,
      );
    }
    const roughBytes =
      weight > 1 ? sumOver(counts.slots.bytes) : Math.min(scan.roughBytes, totalLoad(counts).bytes);
    return {
      counts,
      drift,
      source: {
        facts: reader.facts,
        takenAt,
        ...(roughBytes > 0 && { roughBytes }),
        ...(quick && { sampledKeys: scan.measured.keys }),
      },
      moduleTypes: scan.questions.moduleTypes,
      warnings: [...reader.warnings, ...scan.warnings],
    };
  }

  async #scanAll(
    scan: Scan,
    connection: Connection,
    databases: Map<number, number>,
  ): Promise<Pick<Reading, 'counts' | 'drift'>> {
    for (const database of databases.keys()) await scan.readAll(database);
    const counts = await scan.finish(await optionalInfo(connection));
    if (scan.strayKeys > 0) {
      const message = `${this.#primary.address} answers no question about keys outside its slots, so their sizes are estimates. --via snapshot measures them.`;
      this.#warnings.push({ code: 'stray-sizes', message });
    }
    const { scope } = this.#settings.tally;
    // The server's counts say nothing of which keys pass a filter, or where they would go without their tags.
    if (this.#cluster.standalone || isFiltered(scope) || scope.dropTags) return { counts };
    try {
      return {
        counts,
        drift: reconcile(counts, this.#slots, await this.#countKeys(databases, scan.strayKeys)),
      };
    } catch (error) {
      if (!(error instanceof ErrorReply && error.unavailable)) throw error;
      this.#warnings.push(unavailable(['CLUSTER COUNTKEYSINSLOT'], 'key counts are those of the scan alone'));
      return { counts };
    }
  }

  async #sample(
    scan: Scan,
    connection: Connection,
    databases: Map<number, number>,
    keyWeight: number,
  ): Promise<Pick<Reading, 'counts' | 'drift'>> {
    const exact = new Float64Array(SLOT_COUNT);
    if (!this.#cluster.standalone)
      (await this.#countKeys(databases, 0)).forEach((keys, index) => (exact[this.#slots[index]] = keys));
    const all = databases.values().reduce((sum, keys) => sum + keys, 0);
    const reachable = this.#cluster.standalone ? 1 : sumOver(exact) / all;
    const drawn = new Float64Array(SLOT_COUNT);
    for (const [database, keys] of databases)
      await scan.readSample(
        database,
        Math.floor((keys * Math.min(1, reachable)) / keyWeight),
        (key) => drawn[keySlot(key)]++,
      );
    const counts = await scan.finish();

    const { measured } = scan;
    const sampled = measured.bytes * keyWeight;
    const gap = sampled > 0 ? memoryGap(await optionalInfo(connection), sampled) : 0;
    if (Math.abs(gap) > NOTABLE_MISS * (sampled + gap))
      this.#warnings.push(sampleMissed(this.#primary, sampled, sampled + gap));
    const weight = {
      keys: keyWeight,
      bytes: gap === 0 ? keyWeight : Math.max(1, Math.round((sampled + gap) / measured.bytes)),
    };
    const sample = { drawn, measured, weight };
    extrapolate(
      counts,
      sample,
      this.#cluster.standalone ? spreadOverSlots(sample, all) : exact,
      this.#settings.tally.scope,
    );
    return { counts };
  }

  /** The primary's count for each of the shard's slots. */
  async #countKeys(databases: Map<number, number>, strayKeys: number): Promise<number[]> {
    const before = await this.#primaryInfo();
    const connection = await this.#cluster.connect(this.#primary);
    const counts = await countKeys(connection, this.#slots, (before ? keyspaceOf(before) : databases).keys());
    const [first, last] = [totalKeys(before ?? {}), totalKeys((await this.#primaryInfo()) ?? {})];
    const uncounted = Math.min(first, last) - strayKeys - counts.reduce((sum, keys) => sum + keys, 0);
    if (uncounted > Math.abs(last - first) + Math.max(UNCOUNTED_NOISE.keys, UNCOUNTED_NOISE.share * last)) {
      const message = `${this.#primary.address} holds about ${counted(uncounted, 'more key')} outside its slots, which clients cannot reach and which are not counted. --via snapshot shows them.`;
      this.#warnings.push({ code: 'uncounted-keys', message });
    }
    return counts;
  }

  async #primaryInfo(): Promise<Info | undefined> {
    return optionalInfo(await this.#cluster.connect(this.#primary));
  }
}

function serverClock(info: Info | undefined): () => number {
  const start = Number(info?.server_time_usec) / 1000 || Date.now();
  const offset = start - performance.now();
  return () => Math.round(offset + performance.now());
}

/** For a user without INFO, who cannot tell which of them hold keys. */
async function selectableDatabases(connection: Connection): Promise<Map<number, number>> {
  const databases = new Map([[0, 0]]);
  try {
    for (;;) {
      await connection.select(databases.size);
      databases.set(databases.size, 0);
    }
  } catch (error) {
    if (error instanceof ErrorReply && error.code !== 'forbidden') return databases;
    throw error;
  }
}

function sampleMissed({ address }: Primary, sampled: number, actual: number): Warning {
  const finding =
    sampled < actual
      ? `explains only ${formatPercent(sampled / actual)} of the ${formatBytes(actual)} that its keys take`
      : `suggests ${formatBytes(sampled)}, but its keys take ${formatBytes(actual)}`;
  return {
    code: 'sample-misses-memory',
    message: `The sample of ${address} ${finding}, probably because of a few large keys. Its sizes are scaled to fit. Run without --quick to find those keys.`,
  };
}
