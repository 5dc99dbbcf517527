// What a running primary said about its memory when its shard was read.

/** Memory that `used_memory` includes, but that belongs to no key and does not move with a slot. */
export interface OtherMemory {
  /** The buffers of ordinary clients. */
  clients: number;
  /** The backlog, and the buffers of replicas and of the AOF. */
  replication: number;
  /** Cached scripts and functions. */
  scripts: number;
  /** The buffers of the cluster bus. */
  clusterLinks: number;
}

/** A figure is absent if the server withheld it, or if a profile of version 1 did not keep it. */
export interface ServerState {
  id: string;
  /** 0 means no limit. */
  maxmemory?: number;
  usedMemory?: number;
  /** `maxmemory-policy`. */
  policy?: string;
  /** Since the server started or its statistics were reset, like `oomErrors`. */
  evictedKeys?: number;
  /** Commands that were refused for want of memory. */
  oomErrors?: number;
  uptimeSeconds?: number;
  other?: OtherMemory;
  /** The part of `other.replication` that the server does not count against `maxmemory`. */
  notCounted?: number;
  /** What the allocator holds beyond `usedMemory` because of fragmentation. */
  fragmentation?: number;
}

/** The figure that the server compares with `maxmemory`. */
export function countedMemory({ usedMemory, notCounted = 0 }: ServerState): number | undefined {
  return usedMemory === undefined ? undefined : Math.max(0, usedMemory - notCounted);
}

/** The part of `countedMemory` that is neither the keys nor the empty server. */
export function otherMemory({ other, notCounted = 0 }: Omit<ServerState, 'id'>): number | undefined {
  if (!other) return undefined;
  return Math.max(0, other.clients + other.replication + other.scripts + other.clusterLinks - notCounted);
}
