import { ClusterError } from '../../model/errors.js';
import { slotOwners } from '../../topology/topology.js';
import type { Cluster } from '../cluster.js';
import { pollUntil } from '../poll.js';
import type { Course } from './remaining.js';
import type { Member } from './survey.js';
import { survey } from './survey.js';

/** Waits until every node gives each slot its final owner, and returns how many nodes that is. */
export async function verifyOwnership(cluster: Cluster, { finalOwners }: Course): Promise<number> {
  let members: Member[] = [];
  let dissent: string | undefined;
  await pollUntil(async () => {
    members = await survey(cluster);
    dissent = members.map((member) => dissentOf(member, finalOwners)).find(Boolean);
    return dissent === undefined;
  }, cluster.access.timeoutMs);
  if (dissent === undefined) return members.length;
  throw new ClusterError(
    'unverified',
    `The nodes do not confirm the plan: ${dissent}. Check the cluster bus.`,
  );
}

function dissentOf(
  { node, view, open, serving }: Member,
  finalOwners: Course['finalOwners'],
): string | undefined {
  if (!serving) return `${node.address} reports cluster_state:fail`;
  if (open.length > 0) return `${node.address} has slot ${open[0].slot} open`;
  const slot = slotOwners(view).findIndex((owner, slot) => view.primaries[owner]?.id !== finalOwners[slot]);
  return slot < 0 ? undefined : `${node.address} gives slot ${slot} to another node`;
}
