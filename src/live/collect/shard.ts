// One shard, from choosing the node to scan to a profile with exact key counts.
import { setTimeout as sleep } from 'node:timers/promises';
import { Tally } from '../../kernel/tally/index.ts';
import type { Counts } from '../../profile/counts.ts';
import type { Warning } from '../../model/errors.ts';
import { ClusterError } from '../../model/errors.ts';
import { keySlot } from '../../model/key-slot.ts';
import type { Profile, Source } from '../../profile/profile.ts';
import type { Scope } from '../../profile/scope.ts';
import { counted } from '../../model/quantities.ts';
import { slotsIn, sumOver } from '../../model/slots.ts';
import type { Primary } from '../../topology/topology.ts';
import type { Cluster } from '../cluster.ts';
import type { Connection } from '../connection.ts';
import { ErrorReply } from '../connection.ts';
import type { Info } from '../info.ts';
import { keyspaceOf, parseInfo, serverOf, serverStateOf } from '../info.ts';
import { countKeys } from '../slot-counts.ts';
import type { Reader } from './reader.ts';
import { catchesUp, chooseReader, unavailable } from './reader.ts';
import { reconcile } from './reconcile.ts';
import { scanDatabase } from './scan.ts';

export interface ShardSettings {
  rate: number;
  samples: number;
  useReplicas: boolean;
  scope: Scope;
  /** Told of each batch of keys. */
  onKeys: (keys: number) => void;
}

export interface Shard {
  primary: Primary;
  /** The replica that was scanned, if one was. */
  replica?: string;
  profile: Profile;
  /** Keys by which the scan differed from the server's counts. */
  drift: number;
}

const BATCH_KEYS = 200;
const BATCHES_PER_SECOND = 10;

export async function collectShard(
  cluster: Cluster,
  primary: Primary,
  settings: ShardSettings,
): Promise<Shard> {
  const info = await optionalInfo(await cluster.connect(primary));
  const reader = await chooseReader(cluster, primary, info, settings.useReplicas && primary.slots.length > 0);
  const clock = serverClock(info);
  const takenAt = clock();
  const databases = await databasesOf(reader.connection, info);
  const tally = Tally.begin(reader.facts, { name: primary.address, scope: settings.scope });
  tally.setClock(takenAt);

  const slots = slotsIn(primary.slots);
  const owned = new Set(slots);
  let strays = 0;
  const owns = (key: Buffer): boolean => {
    if (owned.has(keySlot(key))) return true;
    strays++;
    return false;
  };
  const batchKeys = Math.min(BATCH_KEYS, Math.ceil(settings.rate / BATCHES_PER_SECOND));
  const scan = {
    reader,
    sink: tally,
    batchKeys,
    samples: settings.samples,
    owns,
    now: clock,
    pace: pacer(settings),
  };
  for (const database of databases) await scanDatabase(scan, database);

  const connection = await cluster.connect(primary);
  const latest = await optionalInfo(connection);
  if (reader.isReplica) await requireInSync(reader, latest ?? {});
  const { sketch, ...counts } = tally.finish();
  const warnings = [...reader.warnings, ...shardWarnings(primary, info, strays)];
  const exact = cluster.standalone
    ? undefined
    : await exactCounts(connection, slots, latest ? keyspaceOf(latest).keys() : databases, warnings);
  const drift = exact ? reconcile(counts, slots, exact) : 0;
  const source = {
    ...describeSource(primary, latest, counts),
    facts: reader.facts,
    sketch,
    takenAt,
    clusterMode: !cluster.standalone,
  };
  return {
    primary,
    replica: reader.isReplica ? reader.connection.address : undefined,
    profile: { ...counts, sources: [source], scope: settings.scope, wholeCluster: false, warnings },
    drift,
  };
}

export async function optionalInfo(connection: Connection): Promise<Info | undefined> {
  const reply = await connection.optional('INFO');
  return reply === undefined ? undefined : parseInfo(reply);
}

function serverClock(info: Info | undefined): () => number {
  const start = Number(info?.server_time_usec) / 1000 || Date.now();
  const offset = start - performance.now();
  return () => Math.round(offset + performance.now());
}

/** Without INFO, every database that can be selected. */
async function databasesOf(connection: Connection, info: Info | undefined): Promise<number[]> {
  if (info) return [...keyspaceOf(info).keys()];
  const databases = [0];
  try {
    for (;;) {
      await connection.select(databases.length);
      databases.push(databases.length);
    }
  } catch (error) {
    if (error instanceof ErrorReply && error.code !== 'forbidden') return databases;
    throw error;
  }
}

/** Time lost to a slow server is not made up for with a burst. */
function pacer({ rate, onKeys }: ShardSettings): (keys: number) => Promise<void> {
  let due = performance.now();
  return async (keys) => {
    onKeys(keys);
    due = Math.max(due + (1000 * keys) / rate, performance.now());
    const pause = due - performance.now();
    if (pause >= 1) await sleep(pause);
  };
}

async function requireInSync({ connection }: Reader, primary: Info): Promise<void> {
  if (await catchesUp(connection, primary)) return;
  throw new ClusterError(
    'replica-out-of-sync',
    `Replica ${connection.address} fell out of sync during the scan. Collect again, or give --primaries.`,
  );
}

async function exactCounts(
  primary: Connection,
  slots: number[],
  databases: Iterable<number>,
  warnings: Warning[],
): Promise<number[] | undefined> {
  try {
    return await countKeys(primary, slots, databases);
  } catch (error) {
    if (!(error instanceof ErrorReply && error.unavailable)) throw error;
    warnings.push(unavailable(['CLUSTER COUNTKEYSINSLOT'], 'key counts are those of the scan alone'));
    return undefined;
  }
}

function shardWarnings({ address }: Primary, info: Info | undefined, strays: number): Warning[] {
  const message = `${address} holds ${counted(strays, 'key')} in slots that it does not own. Clients cannot reach such keys, and they are not counted.`;
  return [
    ...(info ? [] : [unavailable(['INFO'], 'the profile has no versions or memory limits')]),
    ...(strays > 0 ? [{ code: 'stray-keys', message }] : []),
  ];
}

function describeSource({ id, address }: Primary, info: Info = {}, { slots }: Counts): Omit<Source, 'facts'> {
  return {
    name: address,
    format: 'live scan',
    keys: sumOver(slots.keys),
    bytes: sumOver(slots.bytes),
    server: serverOf(info),
    replicationId: info.master_replid,
    node: serverStateOf(id, info),
  };
}
