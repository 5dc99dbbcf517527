// A profile is whole only if every slot stayed on one reachable primary for the length of the scan.
import { ClusterError } from '../../model/errors.ts';
import { formatRanges } from '../../model/slots.ts';
import type { Primary } from '../../topology/topology.ts';
import type { Cluster } from '../cluster.ts';
import { ownEntry } from '../cluster.ts';

/** Asks each primary itself, since only it shows its open slots. */
export async function requireSteadyOwners(cluster: Cluster, primaries: Primary[]): Promise<void> {
  if (cluster.standalone) return;
  await Promise.all(
    primaries.map(async (primary) => {
      if (primary.failed) {
        throw new ClusterError(
          'unreachable',
          `${primary.address} owns slots and has failed, so its keys cannot be counted. Bring it back, or fail over to a replica.`,
        );
      }
      const view = await cluster.viewFrom(primary);
      if (view.migrating.length > 0) {
        throw new ClusterError(
          'slot-migrating',
          `${primary.address} is migrating slot ${view.migrating[0].slot}, so keys could be missed or counted twice. Let that finish, or close it with redis-cli --cluster fix.`,
        );
      }
      if (formatRanges(ownEntry(view)?.slots ?? []) !== formatRanges(primary.slots)) {
        throw ownershipChanged(primary.address);
      }
    }),
  );
}

export function ownershipChanged(address: string): ClusterError {
  return new ClusterError(
    'ownership-changed',
    `The slots or the role of ${address} changed during the scan, so keys may have been missed. Collect again once the cluster is at rest.`,
  );
}
