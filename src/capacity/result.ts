// The result of `capacity`, which is also its JSON output. Memory is in bytes, and shares are fractions.
import type { Load } from '../profile/counts.ts';
import type { Warning } from '../model/errors.ts';
import type { NameFields } from '../model/name.ts';
import type { Filters } from '../profile/scope.ts';
import type { ServerVersion } from '../servers/version.ts';
import type { GrowthModel } from './trend.ts';
import type { Measure, SlotFiller, Strays } from '../analysis/result.ts';

/** The parts of `used_memory`. */
export interface MemoryParts {
  /** Keys and values, with the allocator's rounding. */
  data: number;
  keyTables: number;
  expiryTables: number;
  /** The empty server, and the replication backlog of one that has replicas. */
  base: number;
  /** How far the server's own figure lay above the other parts, where that was taken in; may be negative. */
  correction: number;
  /** Buffers, scripts and whatever else the server reported beyond its keys. */
  other: number;
}

/** `unlimited`: no maxmemory is known. `tight`: past the headroom. `filling`: past it by the horizon. */
export type NodeStatus = 'unlimited' | 'ok' | 'filling' | 'tight' | 'full';

export interface NodeCapacity extends Load {
  id: string;
  address: string;
  failed: boolean;
  slotCount: number;
  usedMemory: number;
  parts: MemoryParts;
  /** The server's own `used_memory`, where `collect` or its snapshot recorded it. */
  reportedMemory: number | null;
  maxmemory: number | null;
  /** `usedMemory` over `maxmemory`. */
  utilisation: number | null;
  status: NodeStatus;
  /** Its `maxmemory-policy`, where that is known. */
  policy: string | null;
  /** Whether it evicts keys at its limit, instead of refusing writes. */
  evicts: boolean;
  /** The coming month's growth, as a share of what its keys take now; null if none was given or measured. */
  growth: number | null;
  model: GrowthModel | null;
  /** What it would have used at each earlier date with the slots that it owns now. Days are negative. */
  history: { day: number; usedMemory: number }[];
  /** `usedMemory` for each month from 0 (now) to the horizon; only month 0 without growth. */
  forecast: number[];
  /** The least and the most that the history allows for each of those months. */
  forecastRange: { low: number[]; high: number[] } | null;
  /** From the input's date until it passes the headroom: 0 if it has, null if not within a century. */
  daysToHeadroom: number | null;
  /** The same for `maxmemory` itself. */
  daysToFull: number | null;
  /** What the history allows for `daysToFull`. */
  daysToFullRange: { earliest: number | null; latest: number | null } | null;
  /** The UTC dates of those two days, where the input has a date. */
  headroomOn: string | null;
  fullOn: string | null;
  /** The months in which those two days fall. */
  headroomMonth: number | null;
  fullMonth: number | null;
}

/** The fewest primaries of one size that hold every slot whole and keep their headroom. */
export interface Need {
  primaries: number;
  /** What memory alone asks for, which may be fewer than a cluster takes. */
  forMemory: number;
  /** Primaries and replicas. */
  nodes: number;
  /** The `maxmemory` of all those nodes together. */
  memory: number;
}

export interface SizingRow {
  maxmemory: number;
  /** Whether this is the size of the cluster's nodes, the smallest if they differ. */
  current: boolean;
  /** Null if some slot is too big for a node of this size. */
  now: Need | null;
  /** The same at the horizon; equal to `now` without growth. */
  atHorizon: Need | null;
}

export interface LargestSlot {
  slot: number;
  memory: number;
  filler: SlotFiller | null;
  /** The least `maxmemory` that holds this slot and keeps the headroom. */
  leastMaxmemory: number;
}

export interface Sizing {
  replicasPerPrimary: number;
  /** What each node takes before its first key. */
  base: number;
  /** Smallest size first. */
  rows: SizingRow[];
  largestSlot: { now: LargestSlot; atHorizon: LargestSlot };
}

/** In the measure of the `MeasuredGrowth` that holds it. */
export interface Trend {
  before: number;
  now: number;
  /** The compound growth in a month that leads from `before` to `now`, at most 10; null from nothing. */
  monthly: number | null;
  /** What the fitted curve gains in the coming day. */
  perDay: number;
}

/** The gain may be off by `margin`, where counts were bounded or sampled. */
export type PrefixTrend = Trend & NameFields<'prefix'> & { margin: number };

export interface MeasuredGrowth {
  /** From the oldest input to the present one. */
  days: number;
  measure: Measure;
  /** That of the whole cluster. A node may have its own. */
  model: GrowthModel;
  /** The whole cluster at each date, oldest first. The present is day 0. */
  points: { day: number; date: string | null; load: number }[];
  /** A change between two dates that is unlike the rest, and is left out of the rate. */
  step: { fromDay: number; toDay: number; size: number } | null;
  /** From four points on: what the earlier ones predict for the last, and its error as a share. */
  check: { predicted: number; actual: number; error: number } | null;
  total: Trend;
  /** Each primary's present slots, then and now. */
  nodes: (Trend & { id: string })[];
  /** Fastest first. Null if an input was saved with its names hidden. */
  prefixes: PrefixTrend[] | null;
}

export interface Outage extends Load {
  slots: number;
}

/** What happens when all nodes of a host or a zone stop. */
export interface Loss {
  primaries: number;
  replicas: number;
  /** Whether most primaries that own slots remain. If not, none fails over and the cluster stops. */
  majority: boolean;
  /** What has no copy elsewhere. */
  lost: Outage;
  /** What stays down after failover: `lost`, or everything without a majority. */
  unavailable: Outage;
}

export type HostLoss = Loss & { host: string };
export type ZoneLoss = Loss & { name: string };

/** `move` makes an existing replica follow the primary, `add` starts a new one, and `failover` promotes one. */
export interface ReplicaChange {
  kind: 'move' | 'add' | 'failover';
  /** The id of the shard's primary. */
  primary: string;
  /** Null for a new one. */
  replica: { id: string; address: string } | null;
  /** The replica's zone or host; null if there is no other yet. */
  place: string | null;
}

export interface Resilience {
  /** Costliest first, like `zones`. */
  hosts: HostLoss[];
  /** Whether the hosts are the machines of a placement, and not the nodes' addresses. */
  hostsAreMachines: boolean;
  /** Empty unless every node has a zone. */
  zones: ZoneLoss[];
  /** Ids of the nodes that announce no zone, while others do. */
  withoutZone: string[];
  /** Ids of primaries that own slots and have no working replica. */
  withoutReplica: string[];
  /** Ids of those whose working replicas are all on their own host. */
  replicasOnSameHost: string[];
  /** Zones, if the cluster has several. */
  spreadOver: 'zone' | 'host';
  /** In order, what it takes to survive the loss of any one of those. */
  changes: ReplicaChange[];
}

export interface Capacity {
  kind: 'capacity';
  server: ServerVersion;
  /** The UTC date of day 0, where the input has one. */
  takenOn: string | null;
  /** The same in Unix milliseconds. */
  takenAt: number | null;
  /** The dumps or shards. */
  inputs: { name: string; takenAt?: number }[];
  /** Null if every key was counted. */
  filter: Filters | null;
  headroom: number;
  /** The horizon. */
  months: number;
  /** The whole cluster's growth in the coming month, as given or else as measured. */
  growth: number | null;
  /** Memory is summed over the primaries; `primaries` counts those that own slots. */
  totals: Load & { usedMemory: number; parts: MemoryParts; primaries: number; nodes: number };
  /** In the order of the topology. */
  nodes: NodeCapacity[];
  /** Unreachable keys, which count for the node that holds them. */
  strays: Strays[];
  sizing: Sizing;
  measuredGrowth: MeasuredGrowth | null;
  /** Null for a cluster that does not exist yet. */
  resilience: Resilience | null;
  assumptions: string[];
  warnings: Warning[];
}
