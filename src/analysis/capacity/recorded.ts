import type { Load } from '../../model/counts.js';
import type { Source } from '../../model/profile.js';

/**
 * Makes a function that gives a primary's `used_memory` as its own server stated it. A snapshot does not
 * name its node, so it counts only for a primary that has exactly its keys and bytes.
 */
export function recordedMemory(sources: readonly Source[]): (id: string, load: Load) => number | null {
  const signature = ({ keys, bytes }: Load): string => `${keys} ${bytes}`;
  const byId = new Map(sources.map(({ node }) => [node?.id, node?.usedMemory]));
  const byLoad = new Map<string, number | undefined>();
  for (const source of sources.filter(({ keys }) => keys > 0)) {
    byLoad.set(signature(source), byLoad.has(signature(source)) ? undefined : source.node?.usedMemory);
  }
  return (id, load) => byId.get(id) ?? byLoad.get(signature(load)) ?? null;
}
