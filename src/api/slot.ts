import { runningLookup, type KeyLookup } from '../analysis/slot-lookup.js';
import type { RenderOptions } from '../report/render.js';
import type { Topology } from '../topology/topology.js';

export { findTags, lookUpKeys } from '../analysis/slot-lookup.js';
export type {
  KeyLookup,
  KeyPlacement,
  Placement,
  SlotLookup,
  TagLookup,
  TagTargets,
} from '../analysis/slot-lookup.js';
export { openKeyList, type KeyList, type KeyListOptions } from '../input/lookup/key-list.js';
export { keyFromArgument, keysFromLine } from '../input/lookup/spelling.js';

/** The report of `lookUpKeys` on any number of keys, a piece at a time and in bounded memory. */
export async function* renderKeyLookups(
  batches: AsyncIterable<Uint8Array[]>,
  topology: Topology | undefined,
  options: RenderOptions,
): AsyncGenerator<string> {
  const { renderBatches } = await import('../report/slot-stream.js');
  const lookUp = runningLookup(topology);
  async function* lookups(): AsyncGenerator<KeyLookup> {
    for await (const keys of batches) yield lookUp(keys);
  }
  yield* renderBatches(lookups(), options);
}
