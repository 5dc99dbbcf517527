// Profiles and topologies with round figures.
import { emptyCounts } from '../../src/profile/counts.ts';
import { evenTopology } from '../../src/index.ts';

export const MIB = 2 ** 20;
export const GIB = 2 ** 30;

/** `bytesOf(slot)` bytes in each slot, in `keysPerSlot` keys. */
export function profileOf(bytesOf, { keysPerSlot = 1, source = {} } = {}) {
  const counts = emptyCounts();
  const totals = { keys: 0, bytes: 0 };
  for (let slot = 0; slot < 16384; slot++) {
    totals.bytes += counts.slots.bytes[slot] = bytesOf(slot);
    totals.keys += counts.slots.keys[slot] = counts.slots.bytes[slot] > 0 ? keysPerSlot : 0;
  }
  const sources = [{ name: 'dump', format: 'test', facts: ['bytes', 'expiry'], ...totals, ...source }];
  return { ...counts, sources, scope: {}, wholeCluster: false, warnings: [] };
}

/** A shard for each list of hosts: the primary's first. A host that ends in `!` has failed. */
export function clusterOn(...shards) {
  let port = 7000;
  const node = (host) => ({
    id: `id-${++port}`,
    address: `${host.replace('!', '')}:${port}`,
    failed: host.endsWith('!'),
  });
  const primaries = evenTopology(shards.length).primaries.map(({ slots }, index) => {
    const [primary, ...replicas] = shards[index].map(node);
    return { ...primary, slots, replicas };
  });
  return { primaries, migrating: [] };
}
