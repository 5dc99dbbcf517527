// What a source knows as a whole, handed on to the primary that it came from.
import type { Load } from '../../model/counts.js';
import type { Profile, Source } from '../../model/profile.js';
import { SLOT_COUNT } from '../../model/slots.js';
import type { Topology } from '../../topology/topology.js';
import { primaryLoads } from '../loads.js';

/** For each primary, the source that names it, or else the only one that has exactly its keys and bytes. */
function sourcesOf({ sources, slots }: Profile, topology: Topology): (Source | undefined)[] {
  const signature = ({ keys, bytes }: Load): string => `${keys} ${bytes}`;
  const byId = new Map(sources.map((source) => [source.node?.id, source]));
  const byLoad = new Map<string, Source | undefined>();
  for (const source of sources.filter(({ keys }) => keys > 0)) {
    byLoad.set(signature(source), byLoad.has(signature(source)) ? undefined : source);
  }
  return primaryLoads(slots, topology).map(
    (load, index) => byId.get(topology.primaries[index].id) ?? byLoad.get(signature(load)),
  );
}

/** Each primary's `used_memory` as its own server stated it. */
export function reportedMemory(profile: Profile, topology: Topology): (number | null)[] {
  return sourcesOf(profile, topology).map((source) => source?.node?.usedMemory ?? source?.usedMemory ?? null);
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
