// How far the cluster is through a plan. Nothing is kept on disk: the cluster is the only record.
import { ClusterError } from '../../model/errors.ts';
import { SLOT_COUNT, slotsIn } from '../../model/slots.ts';
import type { Move, StoredPlan } from '../../plan/result.ts';
import type { AppliedNode } from './result.ts';
import type { Member } from './survey.ts';

/** A move between running nodes. */
export interface Step {
  move: Move;
  from: AppliedNode;
  to: AppliedNode;
  /** Slots that are not yet handed over on both ends. */
  remaining: number[];
  /** Those of them that a legacy migration has begun. */
  open: number[];
  /** Those of them that an atomic migration is moving now. */
  running: number[];
}

/** By slot, the id of its owner. */
export type Owners = (string | undefined)[];

export interface Course {
  steps: Step[];
  finalOwners: Owners;
}

/** Throws unless the cluster stands at the start of the plan, at its end, or between. */
export function chartCourse(plan: StoredPlan, members: Member[], matches: Map<string, string>): Course {
  const byId = new Map(members.map((member) => [member.node.id, member]));
  const resolve = (name: string): AppliedNode => {
    const id = matches.get(name) ?? name;
    const address = byId.get(id)?.node.address ?? plan.nodes.find((node) => node.id === name)?.address;
    return { name, id, address: address ?? id };
  };

  const firstOwners = Array<AppliedNode | undefined>(SLOT_COUNT).fill(undefined);
  for (const { id, slots } of plan.nodes)
    for (const [from, to] of slots) firstOwners.fill(resolve(id), from, to + 1);
  const finalOwners = firstOwners.map((owner) => owner?.id);
  for (const { to: name, slots } of plan.moves) {
    for (const [from, to] of slots) finalOwners.fill(resolve(name).id, from, to + 1);
  }

  checkOwners(members, firstOwners, finalOwners);
  checkMigrations(members, firstOwners, finalOwners);
  const steps = plan.moves.map((move) => stepOf(move, resolve(move.from), resolve(move.to), byId));
  return { steps, finalOwners };
}

export function emptiedNodes({ steps, finalOwners }: Course): AppliedNode[] {
  const owners = new Set(finalOwners);
  const sources = new Map(steps.map(({ from }) => [from.id, from]));
  return [...sources.values()].filter(({ id }) => !owners.has(id));
}

function stepOf(move: Move, from: AppliedNode, to: AppliedNode, byId: Map<string, Member>): Step {
  const [source, target] = [byId.get(from.id), byId.get(to.id)];
  if (!target?.isPrimary)
    throw stale(`${to.address} is to receive slots, but is not a working primary of this cluster`);
  const ends = source ? [source, target] : [target];
  const open = new Set(ends.flatMap((end) => end.open.map(({ slot }) => slot)));
  const running = new Set(ends.flatMap(({ tasks }) => tasks.flatMap(({ slots }) => slotsIn(slots))));
  const remaining = slotsIn(move.slots).filter(
    (slot) => !target.owned.has(slot) || open.has(slot) || running.has(slot),
  );
  return {
    move,
    from,
    to,
    remaining,
    open: remaining.filter((slot) => open.has(slot)),
    running: remaining.filter((slot) => running.has(slot)),
  };
}

function checkOwners(members: Member[], first: (AppliedNode | undefined)[], final: Owners): void {
  const claimed = new Set(members.flatMap(({ tasks }) => tasks.flatMap(({ slots }) => slotsIn(slots))));
  for (const { node, owned } of members) {
    for (const slot of owned) {
      claimed.add(slot);
      if (node.id === first[slot]?.id || node.id === final[slot]) continue;
      const expected = first[slot] ? `${first[slot].address} (${first[slot].id.slice(0, 8)})` : 'no node';
      throw stale(
        `slot ${slot} is on ${node.address} (${node.id.slice(0, 8)}), and the plan has it on ${expected}`,
      );
    }
  }
  const lost = first.findIndex((owner, slot) => owner && !claimed.has(slot));
  if (lost >= 0) throw stale(`no node owns slot ${lost}`);
}

function checkMigrations(members: Member[], first: (AppliedNode | undefined)[], final: Owners): void {
  for (const { node, open, tasks } of members) {
    const atomic = tasks.flatMap(({ from, to, slots }) => slotsIn(slots).map((slot) => ({ slot, from, to })));
    const foreign = [...open, ...atomic].find(
      ({ slot, from, to }) => from !== first[slot]?.id || to !== final[slot],
    );
    if (!foreign) continue;
    throw new ClusterError(
      'foreign-migration',
      `${node.address} is migrating slot ${foreign.slot} in a way that is not in this plan. Let that finish, or close it with redis-cli --cluster fix.`,
    );
  }
}

function stale(cause: string): ClusterError {
  return new ClusterError(
    'stale-plan',
    `The plan does not fit the cluster: ${cause}. After a failover, fail back; otherwise collect and plan again.`,
  );
}
