// Each primary's maxmemory, from what the user gives and what `collect` recorded.
import { InputError } from '../model/errors.ts';
import { parseSize } from '../model/quantities.ts';
import type { Profile } from '../profile/profile.ts';
import type { ServerState } from '../profile/server-state.ts';
import type { Topology } from '../topology/topology.ts';
import { findPrimary } from '../topology/topology.ts';

/** Bytes, a size such as `8gb`, or a list of sizes and `NODE=SIZE`. As on the server, 0 means no limit. */
export type Maxmemory = number | string | readonly string[];

export interface MemoryLimits {
  /** A primary's limit in bytes, if it has one. An id that is not in the topology gets `newNode`. */
  of(id: string): number | undefined;
  /** The limit of a node yet to be added: the size given for all nodes, else the smallest in the cluster. */
  newNode: number | undefined;
}

const ADDED_NODE = /^new-\d+$/;

/** `NODE=SIZE` comes first, then the size given for all nodes, then what `collect` recorded. */
export function memoryLimits(
  profile: Pick<Profile, 'sources'>,
  topology: Topology,
  maxmemory: Maxmemory = [],
): MemoryLimits {
  const given = readLimits(topology, typeof maxmemory === 'object' ? maxmemory : [String(maxmemory)]);
  const recorded = serverStates(profile, topology);
  const common = given.get(undefined);
  const existing = new Map(
    topology.primaries.map(({ id }, index) => [id, given.get(id) ?? common ?? recorded[index]?.maxmemory]),
  );
  const set = [...existing.values()].filter((limit): limit is number => Boolean(limit));
  const newNode = (common ?? (set.length > 0 ? Math.min(...set) : 0)) || undefined;
  return {
    of: (id) => (existing.has(id) ? existing.get(id) : (given.get(id) ?? newNode)) || undefined,
    newNode,
  };
}

/** What each primary said of its memory, if it was read live. */
export function serverStates(
  { sources }: Pick<Profile, 'sources'>,
  { primaries }: Topology,
): (ServerState | undefined)[] {
  const recorded = new Map(sources.map(({ node }) => [node?.id, node]));
  // After a failover, the node that was read is listed as a replica. A standalone server's id is its address.
  return primaries.map((primary) =>
    [primary, ...primary.replicas]
      .map(({ id, address }) => recorded.get(id) ?? recorded.get(address))
      .find(Boolean),
  );
}

/** By node id; the size for all nodes is under undefined. */
function readLimits(topology: Topology, entries: readonly string[]): Map<string | undefined, number> {
  const limits = new Map<string | undefined, number>();
  for (const entry of entries) {
    const split = entry.lastIndexOf('=');
    const node = split < 0 ? undefined : entry.slice(0, split);
    const id = node === undefined || ADDED_NODE.test(node) ? node : findPrimary(topology, node).id;
    const limit = parseSize(entry.slice(split + 1));
    if ((limits.get(id) ?? limit) !== limit) {
      throw new InputError(
        'conflicting-maxmemory',
        `--maxmemory gives two sizes for ${node ?? 'all nodes'}. Give one, and NODE=SIZE for each node that differs.`,
      );
    }
    limits.set(id, limit);
  }
  return limits;
}
