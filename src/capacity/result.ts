// The result of `capacity`, which is also its JSON output. Memory is in bytes, and shares are fractions.
import type { Load } from '../profile/counts.ts';
import type { Warning } from '../model/errors.ts';
import type { NameFields } from '../model/name.ts';
import type { ServerVersion } from '../servers/version.ts';
import type { Measure, SlotFiller } from '../analysis/result.ts';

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
  /** Growth in a month; null if none was given or measured. */
  growth: number | null;
  /** `usedMemory` for each month from 0 (now) to the horizon; only month 0 without growth. */
  forecast: number[];
  /** The month in which it passes the headroom: 0 if it has, null if not within a century. */
  headroomMonth: number | null;
  /** The same for `maxmemory` itself. */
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
  /** Compound growth in a month, at most 10; null from nothing. */
  monthly: number | null;
}

/** The gain may be off by `margin`, where counts were bounded or sampled. */
export type PrefixTrend = Trend & NameFields<'prefix'> & { margin: number };

export interface MeasuredGrowth {
  days: number;
  measure: Measure;
  total: Trend;
  /** Each primary's present slots, then and now. */
  nodes: (Trend & { id: string })[];
  /** Largest gain first. Null if an input was saved with its names hidden. */
  prefixes: PrefixTrend[] | null;
}

export interface Outage extends Load {
  slots: number;
}

export interface HostLoss {
  host: string;
  primaries: number;
  replicas: number;
  /** Whether most primaries that own slots remain. If not, none fails over and the cluster stops. */
  majority: boolean;
  /** What has no copy on another host. */
  lost: Outage;
  /** What stays down after failover: `lost`, or everything without a majority. */
  unavailable: Outage;
}

export interface Resilience {
  /** Costliest first. */
  hosts: HostLoss[];
  /** Ids of primaries that own slots and have no working replica. */
  withoutReplica: string[];
  /** Ids of those whose working replicas are all on their own host. */
  replicasOnSameHost: string[];
}

export interface Capacity {
  kind: 'capacity';
  server: ServerVersion;
  /** The UTC date of month 0, where the input has one. */
  takenOn: string | null;
  headroom: number;
  /** The horizon. */
  months: number;
  /** The whole cluster's growth in a month, as given or else as measured. */
  growth: number | null;
  /** Memory is summed over the primaries; `primaries` counts those that own slots. */
  totals: Load & { usedMemory: number; parts: MemoryParts; primaries: number; nodes: number };
  /** In the order of the topology. */
  nodes: NodeCapacity[];
  sizing: Sizing;
  measuredGrowth: MeasuredGrowth | null;
  /** Null for a cluster that does not exist yet. */
  resilience: Resilience | null;
  assumptions: string[];
  warnings: Warning[];
}
