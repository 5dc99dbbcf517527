// Each primary's memory against its limit, as the server itself gave it when the cluster was read.
import type { Profile } from '../profile/profile.ts';
import type { OtherMemory } from '../profile/server-state.ts';
import { countedMemory, otherMemory } from '../profile/server-state.ts';

/** A figure that the server withheld is null. */
export interface NodeMemory {
  id: string;
  address: string;
  /** What the server counts against `maxmemory`. */
  usedMemory: number;
  /** Null without a limit. */
  maxmemory: number | null;
  /** `usedMemory` over `maxmemory`. */
  utilisation: number | null;
  policy: string | null;
  /** Since the server started or its statistics were reset, like `oomErrors`. */
  evictedKeys: number | null;
  oomErrors: number | null;
  uptimeSeconds: number | null;
  /** The part of `usedMemory` that belongs to no key. */
  other: (OtherMemory & { total: number }) | null;
  /** Held by the allocator beyond `usedMemory`. */
  fragmentation: number | null;
}

/** The fullest first. Empty unless the keys were read from a running cluster. */
export function nodeMemory({ sources }: Pick<Profile, 'sources'>): NodeMemory[] {
  const nodes = sources.flatMap(({ name, node }): NodeMemory[] => {
    const usedMemory = node && countedMemory(node);
    if (!node || usedMemory === undefined) return [];
    const { id, maxmemory, other, notCounted = 0 } = node;
    return [
      {
        id,
        address: name,
        usedMemory,
        maxmemory: maxmemory || null,
        utilisation: maxmemory ? usedMemory / maxmemory : null,
        policy: node.policy ?? null,
        evictedKeys: node.evictedKeys ?? null,
        oomErrors: node.oomErrors ?? null,
        uptimeSeconds: node.uptimeSeconds ?? null,
        other: other
          ? { ...other, replication: Math.max(0, other.replication - notCounted), total: otherMemory(node)! }
          : null,
        fragmentation: node.fragmentation ?? null,
      },
    ];
  });
  return nodes.sort((a, b) => (b.utilisation ?? 0) - (a.utilisation ?? 0) || b.usedMemory - a.usedMemory);
}
