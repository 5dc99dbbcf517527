// A profile is whole only if no key went from one shard to another while the shards were read.
// A slot that is open for migration does no harm as long as its keys stay where they are.
import { ClusterError } from '../../model/errors.ts';
import { formatRanges } from '../../model/slots.ts';
import type { Migration, Primary } from '../../topology/topology.ts';
import type { Cluster } from '../cluster.ts';
import { ownEntry } from '../cluster.ts';
import { keyspaceOf, optionalInfo } from '../info.ts';
import { countKeys } from '../slot-counts.ts';

/** One node's end of a migration. */
export interface OpenSlot extends Migration {
  node: Primary;
  keys: number;
}

/** Throws unless each primary still has its slots. It is asked itself, since only it shows its open slots. */
export async function checkOwners(cluster: Cluster, primaries: Primary[]): Promise<OpenSlot[]> {
  if (cluster.standalone) return [];
  const open = primaries.map(async (node) => {
    if (node.failed) {
      throw new ClusterError(
        'unreachable',
        `${node.address} owns slots and has failed, so its keys cannot be counted. Bring it back, or fail over to a replica.`,
      );
    }
    const view = await cluster.viewFrom(node);
    if (formatRanges(ownEntry(view)?.slots ?? []) !== formatRanges(node.slots))
      throw ownershipChanged(node.address);
    return withKeys(cluster, node, view.migrating);
  });
  return (await Promise.all(open)).flat();
}

async function withKeys(cluster: Cluster, node: Primary, migrating: Migration[]): Promise<OpenSlot[]> {
  if (migrating.length === 0) return [];
  const connection = await cluster.connect(node);
  const info = await optionalInfo(connection);
  const slots = migrating.map(({ slot }) => slot);
  const keys = await countKeys(connection, slots, info ? keyspaceOf(info).keys() : [0]);
  return migrating.map((migration, index) => ({ ...migration, node, keys: keys[index] }));
}

/** Throws if keys may have moved since `checkOwners` gave `before`. */
export async function requireKeysStayed(
  cluster: Cluster,
  primaries: Primary[],
  before: OpenSlot[],
): Promise<void> {
  const place = ({ node, slot }: OpenSlot): string => `${node.id} ${slot}`;
  const earlier = new Map(before.map((open) => [place(open), open.keys]));
  const after = await checkOwners(cluster, primaries);
  const now = new Map(after.map((open) => [place(open), open.keys]));
  const change = (open: OpenSlot): number => (now.get(place(open)) ?? NaN) - (earlier.get(place(open)) ?? 0);
  for (const [slot, ends] of Map.groupBy([...before, ...after], (open) => open.slot)) {
    // New keys go to the target too, so it is no sign of a move that the target alone has more.
    const sourceKeptAll = ends.some(
      (open) => open.node.id === open.from && earlier.has(place(open)) && change(open) >= 0,
    );
    const target = ends.find((open) => open.node.id === open.to && !(change(open) <= 0));
    if (!target || sourceKeptAll) continue;
    throw new ClusterError(
      'slot-migrating',
      `Keys of slot ${slot} moved to ${target.node.address} during the reading, so some may have been missed or counted twice. Run again once the migration has ended or paused.`,
    );
  }
}

export function ownershipChanged(address: string): ClusterError {
  return new ClusterError(
    'ownership-changed',
    `The slots or the role of ${address} changed during the reading, so keys may have been missed. Run again once the cluster is at rest.`,
  );
}
