// What differs between servers and their versions. This file reads, names and orders versions, and says
// which of them have a feature. The two beside it hold measured memory constants: memory-models.ts for
// a single key, as `MEMORY USAGE` counts it, and keyspace.ts for the tables in which a node keeps its keys.
import { InputError } from '../model/errors.ts';

export interface ServerVersion {
  family: 'redis' | 'valkey';
  /** As the server gives it, such as `7.4.7`, or as the user does, such as `7.4` or `7`. */
  version: string;
}

/** Reads `redis-7.4`, `valkey 9.1.0` or a bare Redis version. */
export function parseServer(text: string): ServerVersion {
  const match = /^(?:(redis|valkey)[-\s:@]?)?v?(\d{1,2}(?:\.\d+){0,2})$/.exec(text.trim().toLowerCase());
  if (!match) {
    throw new InputError(
      'bad-server',
      `"${text}" is not a server version. Write it like redis-7.4 or valkey-9.1.`,
    );
  }
  return { family: match[1] === 'valkey' ? 'valkey' : 'redis', version: match[2] };
}

export function serverName({ family, version }: ServerVersion): string {
  return `${family === 'valkey' ? 'Valkey' : 'Redis'} ${version}`;
}

/**
 * Orders versions by their major and minor numbers; patch releases are equal. A major number alone
 * stands for its newest release, so `9` comes after `9.1` and before `10.0`.
 */
export function compareVersions(one: string, other: string): number {
  const [[major, minor = Number.MAX_SAFE_INTEGER], [otherMajor, otherMinor = Number.MAX_SAFE_INTEGER]] = [
    one,
    other,
  ].map((version) => version.split('.').map(Number));
  return major - otherMajor || minor - otherMinor;
}

/** The first version of each family that has a feature. A family that is left out never has it. */
const FEATURES = {
  /** Slots can move without MIGRATE. */
  atomicMigration: { redis: '8.4', valkey: '9.0' },
  /** In cluster mode, a snapshot names each slot before that slot's keys. */
  slotMarkersInSnapshots: { redis: '7.4', valkey: '8.0' },
  /** Its command-line client can move one slot more than a reshard or rebalance asks for. */
  cliOvershoots: { valkey: '9.1' },
  /** CLUSTER SETSLOT waits for the replicas, and takes a TIMEOUT. */
  replicatedSetSlot: { valkey: '8.0' },
  /** INFO errorstats counts the IOERR replies of MIGRATE. */
  countsMigrateTimeouts: { redis: '7.0', valkey: '7.2' },
};

export function hasFeature({ family, version }: ServerVersion, feature: keyof typeof FEATURES): boolean {
  const since: Partial<Record<ServerVersion['family'], string>> = FEATURES[feature];
  return since[family] !== undefined && compareVersions(version, since[family]) >= 0;
}

/** The last release of each RDB version, oldest first. Valkey began with 11, and counts its own from 80. */
const RDB_VERSIONS: Record<ServerVersion['family'], [lastRelease: string, rdb: number][]> = {
  redis: [
    ['6.2', 9],
    ['7.0', 10],
    ['7.2', 11],
    ['8.4', 12],
    ['8.6', 13],
    ['8.8', 14],
  ],
  valkey: [
    ['8', 11],
    ['9.1', 80],
  ],
};
const LAST_SHARED_RDB = 11;

/** Whether `reader` can RESTORE what `writer` dumps. A release newer than this table is trusted with its own and older. */
export function readsPayloadsOf(reader: ServerVersion, writer: ServerVersion): boolean {
  const [reads, writes] = [reader, writer].map(
    ({ family, version }) =>
      RDB_VERSIONS[family].find(([last]) => compareVersions(version, last) <= 0)?.[1] ?? Infinity,
  );
  if (reader.family !== writer.family) return writes <= Math.min(reads, LAST_SHARED_RDB);
  return writes === Infinity ? compareVersions(reader.version, writer.version) >= 0 : writes <= reads;
}
