// What a source knows as a whole, handed on to the primary that it came from.
import type { Load } from '../profile/counts.ts';
import type { Profile, Source } from '../profile/profile.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import type { Topology } from '../topology/topology.ts';
import { primaryLoads } from '../analysis/loads.ts';

/** For each primary, the source that has exactly its keys and bytes: a snapshot does not name its node. */
function sourcesOf({ sources, slots }: Profile, topology: Topology): (Source | undefined)[] {
  const signature = ({ keys, bytes }: Load): string => `${keys} ${bytes}`;
  const byLoad = new Map<string, Source[]>();
  for (const source of sources)
    byLoad.set(signature(source), [...(byLoad.get(signature(source)) ?? []), source]);
  return primaryLoads(slots, topology).map((load, index) => {
    const alike = byLoad.get(signature(load)) ?? [];
    const named = alike.find(({ node }) => node?.id === topology.primaries[index].id);
    return named ?? (alike.length === 1 && load.keys > 0 ? alike[0] : undefined);
  });
}

/** Each primary's `used_memory` as its own server stated it, if that ran in cluster mode. */
export function reportedMemory(profile: Profile, topology: Topology): (number | null)[] {
  // Older snapshots do not show the mode, but a lone node that does not exist yet is no evidence of a cluster.
  const isCluster =
    topology.primaries.length > 1 || topology.primaries.some(({ id, address }) => id !== address);
  return sourcesOf(profile, topology).map((source) =>
    source && (source.clusterMode ?? isCluster)
      ? (source.node?.usedMemory ?? source.usedMemory ?? null)
      : null,
  );
}

/** For each slot, how far the memory that its keys take is above or below their sizes, as a share of those. */
export function slackShares(profile: Profile, topology: Topology): Float64Array {
  const shareOf = (sources: readonly Source[]): number =>
    sources.reduce((sum, { slackBytes = 0 }) => sum + slackBytes, 0) /
    (sources.reduce((sum, { bytes }) => sum + bytes, 0) || 1);
  const own = sourcesOf(profile, topology);
  const placed = new Set(own);
  const shares = new Float64Array(SLOT_COUNT).fill(
    shareOf(profile.sources.filter((source) => !placed.has(source))),
  );
  own.forEach((source, index) => {
    if (!source) return;
    for (const [from, to] of topology.primaries[index].slots) shares.fill(shareOf([source]), from, to + 1);
  });
  return shares;
}
