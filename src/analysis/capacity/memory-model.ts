import type { Profile, ServerVersion } from '../../model/profile.js';
import { knows } from '../../model/profile.js';
import type { TableCost } from './tables.js';
import { layoutOf, parseServer } from './servers.js';

export interface MemoryOptions {
  /** Such as `redis-7.4` or `valkey-9.1`; by default the server that the keys came from. */
  server?: string;
  /** Mean `MEMORY USAGE` of a key in bytes, for input without sizes. */
  keySize?: number;
}

/** A primary's `used_memory` is `base` plus `perSlot` over its slots. */
export interface MemoryModel {
  base: number;
  /** Where tables are node-wide (Redis up to 7.2), they are priced at their emptiest, which errs high. */
  perSlot: Float64Array;
  server: ServerVersion;
  assumptions: string[];
}

/** Undefined if the input has no sizes and `keySize` is not given. */
export function memoryModel(profile: Profile, options: MemoryOptions = {}): MemoryModel | undefined {
  const sized = knows(profile, 'bytes');
  if (!sized && options.keySize === undefined) return undefined;
  const server: ServerVersion = options.server
    ? parseServer(options.server)
    : (profile.sources.find((source) => source.server)?.server ?? { family: 'redis', version: '7.4' });
  const layout = layoutOf(server);
  const table = (cost: TableCost, keys: number): number => {
    if (keys === 0) return 0;
    return layout.slotHeader === undefined ? (keys * cost(1025)) / 1025 : layout.slotHeader + cost(keys);
  };
  const { keys, bytes, expiringKeys } = profile.slots;
  const perSlot = keys.map((count, slot) =>
    Math.round(
      (sized ? bytes[slot] : count * (options.keySize ?? 0)) -
        count * layout.entryInSize +
        table(layout.keyTable, count) +
        table(layout.expiryTable, expiringKeys[slot]),
    ),
  );
  return { base: layout.base, perSlot, server, assumptions: [] };
}
