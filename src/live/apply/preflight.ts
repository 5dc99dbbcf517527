// Everything that is checked before the first change. It only reads.
import type { Warning } from '../../model/errors.ts';
import { ClusterError } from '../../model/errors.ts';
import { counted } from '../../model/quantities.ts';
import { toRanges } from '../../model/slots.ts';
import type { StoredPlan } from '../../plan/result.ts';
import type { Cluster } from '../cluster.ts';
import { nodesOf } from '../cluster.ts';
import { fieldsOf, ErrorReply } from '../connection.ts';
import { keyspaceOf, readInfo } from '../info.ts';
import { matchNewNodes } from './match-nodes.ts';
import { readRoom, requireRoom, total, weigh } from './memory.ts';
import type { Course, Step } from './remaining.ts';
import { chartCourse } from './remaining.ts';
import type { Applied, AppliedMove, Method, TargetMemory } from './result.ts';
import { findStrays, hidesStrays } from './strays.ts';
import type { Member } from './survey.ts';
import { requireHealthy, survey } from './survey.ts';

export interface Choices {
  /** By default `atomic` where every node has it. */
  method?: Method;
  /** The node that each `new-N` stands for, by id, id prefix or address. Needed only if that is ambiguous. */
  nodes?: Record<string, string>;
  /** Lets the source's keys overwrite those that a target already holds. */
  replace?: boolean;
}

export interface Position extends Course {
  members: Map<string, Member>;
}

export async function locate(cluster: Cluster, plan: StoredPlan, { nodes = {} }: Choices): Promise<Position> {
  const members = await survey(cluster);
  requireHealthy(cluster, members);
  const course = chartCourse(plan, members, matchNewNodes(plan, members, cluster.topology, nodes));
  return { ...course, members: new Map(members.map((member) => [member.node.id, member])) };
}

export async function preflight(
  cluster: Cluster,
  position: Position,
  choices: Choices,
): Promise<Pick<Applied, 'method' | 'moves' | 'targets' | 'warnings'>> {
  await refuseRefilling(position);
  await requireDatabases(position);
  const obstacle = await atomicObstacle(position, await checkStrays(position, choices));
  if (obstacle && choices.method === 'atomic') {
    throw new ClusterError(
      'no-atomic-migration',
      `Atomic migration cannot be used: ${obstacle}. Give --method legacy.`,
    );
  }
  const moves: AppliedMove[] = [];
  for (const step of position.steps) moves.push(await measure(step, position));

  const warnings = situationWarnings(cluster, position);
  if (obstacle && !choices.method && [...position.members.values()].some(({ protocol }) => protocol)) {
    warnings.push({ code: 'legacy-migration', message: `Slots move one at a time, because ${obstacle}.` });
  }
  return {
    method: choices.method ?? (obstacle ? 'legacy' : 'atomic'),
    moves,
    targets: await checkMemory(moves, position),
    warnings,
  };
}

const unfinished = ({ steps }: Position): Step[] => steps.filter(({ remaining }) => remaining.length > 0);

/** A primary that gives up its last slot becomes a replica, and could then receive none. */
async function refuseRefilling(position: Position): Promise<void> {
  const steps = unfinished(position);
  const slots = new Map([...position.members].map(([id, { owned }]) => [id, owned.size]));
  for (const [index, { from, to, remaining }] of steps.entries()) {
    slots
      .set(from.id, slots.get(from.id)! - remaining.length)
      .set(to.id, slots.get(to.id)! + remaining.length);
    if (slots.get(from.id)! > 0 || !steps.slice(index).some((later) => later.to.id === from.id)) continue;
    if ((await setting(position.members.get(from.id)!, 'cluster-allow-replica-migration')) === 'no') continue;
    throw new ClusterError(
      'emptied-target',
      `${from.address} would lose its last slot and become a replica before it receives others. Set its cluster-allow-replica-migration to no.`,
    );
  }
}

/** MIGRATE would leave a copy of each such key in the wrong database. */
async function requireDatabases(position: Position): Promise<void> {
  for (const { from, to } of unfinished(position)) {
    const keyspace = keyspaceOf(await readInfo(position.members.get(from.id)!.connection, 'keyspace'));
    const highest = Math.max(0, ...keyspace.keys());
    try {
      await position.members.get(to.id)!.connection.select(highest);
    } catch (error) {
      if (!(error instanceof ErrorReply && error.code === 'refused')) throw error;
      throw new ClusterError(
        'missing-database',
        `${from.address} has keys in database ${highest}, which ${to.address} lacks. Raise its cluster-databases.`,
      );
    }
  }
}

/** Gives the address of a target that holds stray keys, if that is no reason to stop. */
async function checkStrays(position: Position, { replace }: Choices): Promise<string | undefined> {
  let holder: string | undefined;
  for (const { to, remaining, open, running } of unfinished(position)) {
    const target = position.members.get(to.id)!;
    const begun = new Set([...open, ...running]);
    const strays = await findStrays(
      target.connection,
      remaining.filter((slot) => !begun.has(slot)),
    );
    if (strays && !replace) throw strays;
    const canHide = target.protocol?.family === 'redis' && target.tasks.length === 0;
    if (strays || (canHide && (await hidesStrays(target)))) holder = to.address;
  }
  return holder;
}

async function atomicObstacle(position: Position, strayHolder?: string): Promise<string | undefined> {
  const members = [...position.members.values()];
  const { protocol } = members[0];
  const lacking = members.find((member) => !member.protocol || member.protocol !== protocol);
  if (lacking)
    return `${lacking.node.address} does not offer atomic migration, which takes Redis 8.4 or Valkey 9 and a user who may run it`;
  if (strayHolder)
    return `${strayHolder} holds keys of slots that it does not own, which an atomic import may delete`;
  if (protocol?.family !== 'valkey') return undefined;
  for (const { from, to } of unfinished(position)) {
    const locked = position.members.get(to.id)!.connection.credentials.length > 0;
    if (locked && (await setting(position.members.get(from.id)!, 'primaryauth')) === '') {
      return `${from.address} has no primaryauth with which to log in to its target`;
    }
  }
  return undefined;
}

async function setting({ connection }: Member, name: string): Promise<string | undefined> {
  return fieldsOf((await connection.optional('CONFIG', 'GET', name)) ?? [])[name];
}

async function measure(step: Step, { members }: Position): Promise<AppliedMove> {
  const { move, from, to, remaining } = step;
  const loads = remaining.length > 0 ? await weigh(members.get(from.id)!.connection, step) : [];
  return {
    from,
    to,
    slots: move.slots,
    remaining: toRanges(remaining),
    keys: total(loads, 'keys'),
    memory: total(loads, 'memory'),
  };
}

/** Plays the moves through in order, since a node may have room only after it has sent slots away. */
async function checkMemory(moves: AppliedMove[], { members }: Position): Promise<TargetMemory[]> {
  const targets = new Map<string, TargetMemory>();
  const growth = new Map<string, number>();
  for (const { from, to, memory } of moves.filter(({ remaining }) => remaining.length > 0)) {
    const { connection, tasks } = members.get(to.id)!;
    const room = await readRoom(connection);
    const grown = (growth.get(to.id) ?? 0) + memory;
    growth.set(to.id, grown).set(from.id, (growth.get(from.id) ?? 0) - memory);
    // Part of a running import is in the target's memory already, and would count twice.
    if (tasks.length === 0) requireRoom(to.address, room, grown);
    targets.set(to.id, {
      ...to,
      usedMemory: room.used,
      peakMemory: Math.max(targets.get(to.id)?.peakMemory ?? room.used, room.used + grown),
      limit: room.limit === Infinity ? null : room.limit,
    });
  }
  return [...targets.values()];
}

function situationWarnings({ topology }: Cluster, { steps }: Position): Warning[] {
  const warnings = nodesOf(topology)
    .filter(({ failed }) => failed)
    .map(({ address }) => ({
      code: 'failed-node',
      message: `${address} has failed. It owns no slots and is left out.`,
    }));
  const running = steps.flatMap((step) => step.running).length;
  if (running > 0) {
    const message = `An earlier run's atomic migration of ${counted(running, 'slot')} is still going on.`;
    warnings.push({ code: 'migration-running', message });
  }
  return warnings;
}
