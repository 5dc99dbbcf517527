// The shards that a plan drains: keeping them apart while they empty, and removing them afterwards.
//
// A node is reset before the others forget it. The server refuses to reset a primary that holds a key, which is the
// last proof that it is empty, and a node that has been reset cannot bring itself back. It gets a new id, so it may
// join again at once. If the run is killed in between, the others list it as having no address, and the next run finds it.
import { setTimeout as sleep } from 'node:timers/promises';
import { ClusterError } from '../../../model/errors.ts';
import { counted } from '../../../model/quantities.ts';
import type { StoredPlan } from '../../../plan/result.ts';
import { readsPayloadsOf } from '../../../servers/version.ts';
import type { ClusterNode } from '../../../topology/topology.ts';
import type { Cluster } from '../../cluster.ts';
import { nodesOf } from '../../cluster.ts';
import type { Command } from '../../connection.ts';
import { ErrorReply } from '../../connection.ts';
import { readInfo, totalKeys } from '../../info.ts';
import { pollUntil } from '../../poll.ts';
import { versionOf } from '../compatibility.ts';
import { requireAllowed } from '../permissions.ts';
import { replicasInSync } from '../replicas.ts';
import type { Shards } from '../shards.ts';
import { countUnowned } from '../strays.ts';
import type { NodeState, Survey } from '../survey.ts';
import { Surveyor } from '../survey.ts';
import type { Patience } from '../waiting.ts';
import { waitFor } from '../waiting.ts';

/** With this on, a primary that loses its last slot follows the receiver, and so do its replicas. */
const FOLLOWS_SLOTS = 'cluster-allow-replica-migration';
/** Clients count as having moved on after this long without a redirection. They get no more than the second figure. */
const QUIET_MS = 500;
const MOST_REDIRECTING_MS = 10_000;

/** The members of the drained shards that some node still lists, replicas first. */
export function findLeavers(plan: StoredPlan, shards: Shards, survey: Survey): ClusterNode[] {
  const listed = new Map(
    survey.nodes
      .values()
      .flatMap(({ view }) => nodesOf(view).map((node): [string, ClusterNode] => [node.id, node])),
  );
  const unused = plan.nodes.filter(
    ({ id, removed, slots }) => removed && slots.length === 0 && !plan.moves.some(({ to }) => to === id),
  );
  const names = [...shards.drained().map(({ name }) => name), ...unused.map(({ id }) => id)];
  const leavers = names.flatMap((name) => {
    const planned = [name, ...(plan.nodes.find(({ id }) => id === name)?.replicas ?? []).map(({ id }) => id)];
    const leader = shards.nodeOf(name).id;
    const receivers = plan.moves.flatMap(({ from, to }) => (from === name ? shards.nodeOf(to).id : []));
    const followers = survey.nodes
      .values()
      .flatMap(({ view }) => view.primaries.find(({ id }) => id === leader)?.replicas ?? []);
    // One of the plan's replicas may have been given to another shard since, or even lead it.
    return [...followers.map(({ id }) => id), ...planned, leader].filter((id) => {
      const { follows, owned } = survey.nodes.get(id) ?? {};
      if (follows !== undefined) return [leader, ...planned, ...receivers].includes(follows);
      return !receivers.includes(id) && (id === leader || !owned?.size);
    });
  });
  const leaders = new Set(names.map((name) => shards.nodeOf(name).id));
  return [...new Set(leavers)]
    .flatMap((id) => listed.get(id) ?? [])
    .sort((a, b) => Number(leaders.has(a.id)) - Number(leaders.has(b.id)));
}

function statesOf(nodes: readonly ClusterNode[], survey: Survey): NodeState[] {
  return nodes.flatMap(({ id }) => survey.nodes.get(id) ?? []);
}

/** Those that would copy the whole of another shard once their last slot has gone. */
function wouldFollow(leavers: readonly ClusterNode[], survey: Survey): NodeState[] {
  const isDraining = (id?: string): boolean =>
    leavers.some((one) => one.id === id) && Boolean(survey.nodes.get(id!)?.owned.size);
  return statesOf(leavers, survey).filter(
    ({ node, follows, config }) => config[FOLLOWS_SLOTS] === 'yes' && isDraining(follows ?? node.id),
  );
}

/** A replica that cannot load its primary's snapshot asks for another at once, which keeps that primary forking. */
export function canFollow(
  leavers: readonly ClusterNode[],
  plan: StoredPlan,
  shards: Shards,
  survey: Survey,
): boolean {
  const drained = new Set(shards.drained().map(({ name }) => name));
  const receivers = plan.moves.flatMap(
    ({ from, to }) => (drained.has(from) && survey.nodes.get(shards.nodeOf(to).id)) || [],
  );
  return statesOf(leavers, survey).every((leaver) =>
    receivers.every((receiver) => readsPayloadsOf(versionOf(leaver), versionOf(receiver))),
  );
}

const followSlots = (value: 'yes' | 'no'): Command => ['CONFIG', 'SET', FOLLOWS_SLOTS, value];

export async function checkKeepingApart(leavers: readonly ClusterNode[], survey: Survey): Promise<void> {
  for (const { connection } of wouldFollow(leavers, survey))
    await requireAllowed(connection, [followSlots('no')]);
}

/** Keeps each drained shard as an empty shard of its own, until `cleanUp` is disposed of. */
export async function keepApart(
  leavers: readonly ClusterNode[],
  survey: Survey,
  cleanUp: AsyncDisposableStack,
): Promise<void> {
  for (const { connection } of wouldFollow(leavers, survey)) {
    await connection.call(...followSlots('no'));
    // A node that has gone meanwhile has the setting of its file when it comes back.
    cleanUp.defer(async () => {
      await connection.call(...followSlots('yes')).catch(() => {});
    });
  }
}

export async function checkForget(
  leavers: readonly ClusterNode[],
  survey: Survey,
  allowUnreplicated: boolean,
): Promise<void> {
  if (leavers.length === 0) return;
  const leaving = statesOf(leavers, survey);
  for (const state of survey.nodes.values()) {
    const { node, connection, isPrimary, open, tasks } = state;
    if (leaving.includes(state)) {
      await requireAllowed(connection, [['CLUSTER', 'RESET', 'HARD']]);
      const isSettled =
        isPrimary && state.owned.size > 0 && open.length === 0 && !tasks.some(({ running }) => running);
      if (isSettled && (await countUnowned(state)) > 0)
        throw notEmpty(node, 'keys of slots that it does not own');
      continue;
    }
    await requireAllowed(connection, [['CLUSTER', 'FORGET', leavers[0].id]]);
    const replicas = replicasInSync(state, survey);
    const wereReplicated = leavers.length > 1 && !allowUnreplicated;
    if (wereReplicated && replicas.length > 0 && replicas.every((replica) => leaving.includes(replica))) {
      throw new ClusterError(
        'no-replica',
        `The only replicas in sync with ${node.address} are the drained nodes. Give it another first, or accept the risk with --allow-unreplicated.`,
      );
    }
  }
}

export async function forget(
  cluster: Cluster,
  leavers: readonly ClusterNode[],
  patience: Patience,
): Promise<void> {
  const surveyor = new Surveyor(cluster);
  const survey = await surveyor.all();
  const leaving = statesOf(leavers, survey);
  const staying = [...survey.nodes.values()].filter((state) => !leaving.includes(state));
  const mute = survey.silent.find(({ node }) => !node.failed);
  if (mute) throw mute.error;

  // A source frees the keys of an atomic migration in the background.
  await waitFor(patience, 'not-empty', async () => {
    for (const { node, connection, owned } of leaving.filter(({ isPrimary }) => isPrimary)) {
      if (owned.size > 0) throw notEmpty(node, counted(owned.size, 'slot'));
      const keys = totalKeys(await readInfo(connection, 'keyspace'));
      if (keys > 0) return notEmpty(node, counted(keys, 'key')).message;
    }
    return undefined;
  });
  await awaitClients(leaving);
  for (const { connection } of leaving) await connection.call('CLUSTER', 'RESET', 'HARD');

  // A node that has yet to forget tells the others again, so all forget one node before any forgets the next.
  for (const { id } of leavers) {
    const replies = await Promise.all(
      staying.map(({ connection }) => connection.attempt([['CLUSTER', 'FORGET', id]])),
    );
    const refusal = replies
      .flat()
      .find((reply) => reply instanceof ErrorReply && !reply.reply.includes('Unknown node'));
    if (refusal instanceof ErrorReply) throw refusal;
  }
  await waitFor(patience, 'not-forgotten', async () => {
    for (const { node, connection } of staying) {
      const listing = await connection.text('CLUSTER', 'NODES');
      const left = leavers.find(({ id }) => listing.includes(id));
      if (left) return `${node.address} still lists ${left.address}.`;
    }
    return undefined;
  });
}

/** The others go on listing a node that an earlier run has reset under its old id, until they next ping it. */
export async function awaitNewsOfResets(cluster: Cluster, patience: Patience): Promise<void> {
  await waitFor(patience, 'wrong-node', async () => {
    try {
      await new Surveyor(cluster).all();
      return undefined;
    } catch (error) {
      if (!(error instanceof ClusterError && error.code === 'wrong-node')) throw error;
      await cluster.refreshTopology();
      return error.message;
    }
  });
}

/** After its reset, a node can no longer send a client with an old slot map to the right place. */
async function awaitClients(leaving: NodeState[]): Promise<void> {
  const redirections = async (): Promise<string> => {
    const stats = await Promise.all(leaving.map(({ connection }) => readInfo(connection, 'errorstats')));
    return stats.map(({ errorstat_MOVED }) => errorstat_MOVED).join();
  };
  await pollUntil(async () => {
    const before = await redirections();
    await sleep(QUIET_MS);
    return before === (await redirections());
  }, MOST_REDIRECTING_MS);
}

function notEmpty({ address }: ClusterNode, what: string): ClusterError {
  return new ClusterError(
    'not-empty',
    `${address} holds ${what}, so it cannot be forgotten. slotscope analyze on the cluster's URL shows such keys, and how to save or delete them.`,
  );
}
