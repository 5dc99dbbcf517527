// Which running node each `new-N` of a plan stands for.
import { ClusterError, InputError } from '../../model/errors.ts';
import { counted } from '../../model/quantities.ts';
import { slotsIn } from '../../model/slots.ts';
import type { StoredPlan } from '../../plan/result.ts';
import type { Topology } from '../../topology/topology.ts';
import { findPrimary } from '../../topology/topology.ts';
import type { Member } from './survey.ts';

/** The running node's id for each added node that receives slots. `chosen` holds the user's own choices. */
export function matchNewNodes(
  plan: StoredPlan,
  members: Member[],
  topology: Topology,
  chosen: Record<string, string>,
): Map<string, string> {
  const names = plan.nodes
    .filter(({ id, added }) => added && plan.moves.some(({ to }) => to === id))
    .map(({ id }) => id);
  const matches = readChoices(plan, names, topology, chosen);
  const strangers = (): Member[] =>
    members.filter(
      ({ node, isPrimary }) =>
        isPrimary && !plan.nodes.some(({ id }) => id === node.id) && ![...matches.values()].includes(node.id),
    );

  for (const name of names.filter((name) => !matches.has(name))) {
    const slots = new Set(plan.moves.flatMap((move) => (move.to === name ? slotsIn(move.slots) : [])));
    const begun = strangers().find((member) => slotsHeldBy(member, members).some((slot) => slots.has(slot)));
    if (begun) matches.set(name, begun.node.id);
  }

  const unmatched = names.filter((name) => !matches.has(name));
  if (unmatched.length === 0) return matches;
  const empty = strangers()
    .filter((member) => slotsHeldBy(member, members).length === 0)
    .map(({ node }) => node)
    .sort((a, b) => (a.address < b.address ? -1 : 1));
  if (empty.length !== unmatched.length) {
    const found = empty.length > 0 ? ` (${empty.map(({ address }) => address).join(', ')})` : '';
    const join =
      empty.length < unmatched.length ? 'Join more with redis-cli --cluster add-node, or choose' : 'Choose';
    throw new ClusterError(
      'unmatched-nodes',
      `The plan needs a node for ${unmatched.join(', ')}, and the cluster has gained ${counted(empty.length, 'empty primary', 'empty primaries')}${found}. ${join} with --node ${unmatched[0]}=ADDRESS.`,
    );
  }
  unmatched.forEach((name, index) => matches.set(name, empty[index].id));
  return matches;
}

/** What a node owns or is being sent. A task may be known to its source alone. */
function slotsHeldBy({ node, owned }: Member, members: Member[]): number[] {
  const incoming = members.flatMap(({ open, tasks }) => [
    ...open.filter(({ to }) => to === node.id).map(({ slot }) => slot),
    ...tasks.filter(({ to }) => to === node.id).flatMap(({ slots }) => slotsIn(slots)),
  ]);
  return [...owned, ...incoming];
}

function readChoices(
  plan: StoredPlan,
  names: string[],
  topology: Topology,
  chosen: Record<string, string>,
): Map<string, string> {
  const matches = new Map<string, string>();
  const busy = new Set([
    ...plan.nodes.filter(({ slots }) => slots.length > 0).map(({ id }) => id),
    ...plan.moves.map(({ to }) => to),
  ]);
  for (const [name, reference] of Object.entries(chosen)) {
    if (!names.includes(name)) {
      throw new InputError(
        'unknown-node',
        `The plan adds no node "${name}". It adds: ${names.join(', ') || 'none'}.`,
      );
    }
    const { id, address } = findPrimary(topology, reference);
    if (busy.has(id)) {
      throw new InputError(
        'node-in-use',
        `${address} has another part in the plan. Choose an empty primary for ${name}.`,
      );
    }
    busy.add(id);
    matches.set(name, id);
  }
  return matches;
}
