import { ClusterError } from '../../model/errors.ts';
import { slotOwners } from '../../topology/topology.ts';
import type { Cluster } from '../cluster.ts';
import { pollUntil } from '../poll.ts';
import type { Owners } from './remaining.ts';
import type { Member } from './survey.ts';
import { survey } from './survey.ts';

/**
 * Waits until every node, replicas included, names these owners and has heard the newest epoch.
 * A move must not start before that: a target claims its slots with an epoch above all that it knows of,
 * and if a node with older news overrules the claim, the target deletes the keys that it was sent.
 */
export async function awaitAgreement(
  cluster: Cluster,
  owners: Owners,
  openSlots: ReadonlySet<number> = new Set(),
): Promise<Map<string, Member>> {
  let members: Member[] = [];
  let dissent: string | undefined;
  await pollUntil(async () => {
    members = await survey(cluster);
    dissent = members
      .map((member) => ownershipDissent(member, owners, openSlots) ?? epochDissent(member, members))
      .find(Boolean);
    return dissent === undefined;
  }, cluster.access.timeoutMs);
  if (dissent === undefined) return new Map(members.map((member) => [member.node.id, member]));
  throw new ClusterError(
    'no-agreement',
    `The nodes do not confirm the expected ownership: ${dissent}. Check for a failover, another reshard or a broken cluster bus.`,
  );
}

function ownershipDissent(
  { node, view, open, serving }: Member,
  owners: Owners,
  openSlots: ReadonlySet<number>,
): string | undefined {
  if (!serving) return `${node.address} reports cluster_state:fail`;
  const unexpected = open.find(({ slot }) => !openSlots.has(slot));
  if (unexpected) return `${node.address} has slot ${unexpected.slot} open`;
  const slot = slotOwners(view).findIndex(
    (owner, slot) => view.primaries[owner]?.id !== owners[slot] && !openSlots.has(slot),
  );
  return slot < 0 ? undefined : `${node.address} gives slot ${slot} to another node`;
}

function epochDissent({ node, view, isPrimary, epochs }: Member, members: Member[]): string | undefined {
  if (!isPrimary) return undefined;
  const known = new Set(view.primaries.map(({ id }) => id));
  // Two primaries with one epoch are about to settle it, by one of them taking a newer one.
  const unheard = members.find(
    (other) =>
      other.isPrimary &&
      other.node !== node &&
      (!known.has(other.node.id) ||
        other.epochs.own > epochs.current ||
        (other.epochs.own === epochs.own && other.owned.size > 0)),
  );
  return unheard && `${node.address} has yet to hear from ${unheard.node.address}`;
}
