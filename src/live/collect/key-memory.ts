// What a node's own figures say that the sizes of its keys should add up to.
import type { Info } from '../info.ts';
import { keyspaceOf, serverStateOf } from '../info.ts';

/** The most that the node's tables take for a key, and for its expiry, beyond what MEMORY USAGE counts. */
const TABLE_BYTES = { key: 32, expiry: 56 };
/** A gap must pass both of these to mean anything. */
const NOISE = { bytes: 3 << 20, share: 0.05 };

/** What to add to `bytes` for them to fit the node's memory. It is 0 if they fit, or if the node does not say. */
export function memoryGap(info: Info | undefined, bytes: number): number {
  const { usedMemory, other } = serverStateOf('', info ?? {});
  if (!info || usedMemory === undefined || !other) return 0;
  const besides = Object.values<number>({ ...other }).reduce(
    (sum, part) => sum + part,
    Number(info.used_memory_startup),
  );
  const most = usedMemory - besides;
  const tables = keyspaceOf(info)
    .entries()
    .reduce((sum, [database, keys]) => {
      const expiring = Number(/expires=(\d+)/.exec(info[`db${database}`]!)?.[1] ?? 0);
      return sum + keys * TABLE_BYTES.key + expiring * TABLE_BYTES.expiry;
    }, 0);
  const least = Math.min(most, Math.max(most - tables, Number(info.used_memory_dataset)));
  const gap = Math.max(least, Math.min(most, bytes)) - bytes;
  return Math.abs(gap) > Math.max(NOISE.bytes, NOISE.share * most) ? gap : 0;
}
