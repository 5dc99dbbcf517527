import type { Counts, RankedKey } from '../../profile/counts.ts';
import { NO_NAME } from '../../profile/slot-names.ts';
import { sumOver } from '../../model/slots.ts';

/**
 * Makes each slot's key count the server's own. A key that the scan did not see, or that has gone since,
 * is taken to be of typical size. Gives the number of such keys.
 */
export function reconcile(counts: Counts, slots: readonly number[], exact: readonly number[]): number {
  const { keys, bytes, expiringKeys, largestBytes, largestKeys } = counts.slots;
  const shardTypical = typicalSize(sumOver(keys), sumOver(bytes), Math.max(...largestBytes));
  let drift = 0;
  slots.forEach((slot, index) => {
    const [seen, count] = [keys[slot], exact[index]];
    if (seen === count) return;
    drift += Math.abs(count - seen);
    const typical = seen > 1 ? typicalSize(seen, bytes[slot], largestBytes[slot]) : shardTypical;
    if (count === 0) [largestBytes[slot], largestKeys.lengths[slot]] = [0, NO_NAME];
    keys[slot] = count;
    bytes[slot] = count && Math.max(largestBytes[slot], Math.round(bytes[slot] + (count - seen) * typical));
    expiringKeys[slot] = seen && Math.round((expiringKeys[slot] * count) / seen);
  });
  const remains = ({ slot }: RankedKey): boolean => keys[slot] > 0;
  counts.topKeys = counts.topKeys.filter(remains);
  counts.longestKeys = counts.longestKeys.filter(remains);
  return drift;
}

/** The mean without the largest key, which may outweigh all the others. */
function typicalSize(keys: number, bytes: number, largest: number): number {
  return keys > 1 ? (bytes - largest) / (keys - 1) : bytes;
}
