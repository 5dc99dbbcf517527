// Keys must be as safe after a move as before it, and a replica that takes over must be noticed at once.
import type { Warning } from '../../model/errors.ts';
import { ClusterError } from '../../model/errors.ts';
import { counted } from '../../model/quantities.ts';
import { ownEntry } from '../cluster.ts';
import { readInfo } from '../info.ts';
import { pollUntil } from '../poll.ts';
import type { NodeState, Survey } from './survey.ts';
import { NotReady, within } from './waiting.ts';

const ANSWER_MS = 2000;
const CATCH_UP_MS = 10_000;
const WATCH_MS = 25;

export function replicasOf(primary: NodeState, { nodes }: Survey): NodeState[] {
  return [...nodes.values()].filter(({ follows }) => follows === primary.node.id);
}

export function replicasInSync(primary: NodeState, survey: Survey): NodeState[] {
  return replicasOf(primary, survey).filter(
    ({ info }) => info.master_link_status === 'up' && info.master_replid === primary.info.master_replid,
  );
}

/** The ids of a primary's replicas that have not failed, whether or not they are in sync or answered. */
export function replicaIds(primary: NodeState, survey: Survey): string[] {
  const silent = ownEntry(primary.view)!.replicas.filter(
    ({ id, failed }) => !failed && !survey.nodes.has(id),
  );
  return [...replicasOf(primary, survey).map(({ node }) => node), ...silent].map(({ id }) => id);
}

/** `wanted` is the number of replicas that the keys had on their source. */
export function checkReplicas(
  target: NodeState,
  survey: Survey,
  wanted: number,
  allowNone: boolean,
): Warning[] {
  const { node, config } = target;
  const inSync = replicasInSync(target, survey).length;
  const Failure = replicaIds(target, survey).length > inSync ? NotReady : ClusterError;
  const remedy = `Join one with redis-cli --cluster add-node REPLICA ${node.address} --cluster-slave --cluster-master-id ${node.id}, or mend the link of one that it has`;
  const needed = Number(config['min-replicas-max-lag']) > 0 ? Number(config['min-replicas-to-write']) : 0;
  if (inSync < needed) {
    throw new Failure(
      'no-replica',
      `${node.address} has ${counted(inSync, 'replica')} in sync, and with min-replicas-to-write ${needed} it refuses every write. ${remedy}.`,
    );
  }
  if (inSync === 0 && wanted > 0 && !allowNone) {
    throw new Failure(
      'no-replica',
      `${node.address} has no replica in sync, so keys that were replicated on their source would be lost with it. ${remedy}. Or accept the risk with --allow-unreplicated.`,
    );
  }
  if (inSync >= wanted) return [];
  const message = `${node.address} has ${counted(inSync, 'replica')} in sync, and takes keys that had ${wanted}.`;
  return [{ code: 'fewer-replicas', message }];
}

/** Waits until the replicas have all that the primary has now. WAIT would count only this connection's writes. */
export async function awaitReplicas(primary: NodeState, survey: Survey): Promise<void> {
  const replicas = replicasInSync(primary, survey);
  if (replicas.length === 0) return;
  const goal = await readInfo(primary.connection, 'replication');
  await Promise.all(
    replicas.map(async ({ node, connection }) => {
      const behind = (): NotReady =>
        new NotReady(
          'replica-behind',
          `${node.address} does not keep up with its primary, ${primary.node.address}. Check its link and its load.`,
        );
      const hasCaughtUp = async (): Promise<boolean> => {
        const info = await within(ANSWER_MS, readInfo(connection, 'replication'));
        if (info?.master_link_status !== 'up' || info.master_replid !== goal.master_replid) throw behind();
        return Number(info.slave_repl_offset) >= Number(goal.master_repl_offset);
      };
      if (!(await pollUntil(hasCaughtUp, CATCH_UP_MS))) throw behind();
    }),
  );
}

/** Whether `successor` provably has all that the old primary ever wrote, as after a planned failover. */
export function tookOverInFull(
  successor: NodeState,
  old: Pick<NodeState, 'node' | 'info'>,
  { nodes }: Survey,
): boolean {
  if (successor.node.id === old.node.id) return true;
  const now = nodes.get(old.node.id)?.info;
  const { master_replid2: history, second_repl_offset: promotedAt } = successor.info;
  if (!now || now.run_id !== old.info.run_id) return false;
  if (now.master_replid === history) return Number(now.master_repl_offset) < Number(promotedAt);
  // It keeps the name of the old history only if it could follow its successor without a full sync.
  return now.master_replid2 === history && Number(now.second_repl_offset) > 0;
}

/** While this is held, a promotion closes the connection to the old primary, which ends any wait for it. */
export function watchForFailover(primaries: NodeState[], survey: Survey): Disposable {
  const timers = new DisposableStack();
  for (const primary of primaries) {
    for (const { connection } of replicasOf(primary, survey)) {
      const look = (): void =>
        void readInfo(connection, 'replication').then(
          ({ role }) => timers.disposed || (role === 'master' ? primary.connection.close() : timer.refresh()),
          // A replica that has gone takes nobody's place.
          () => {},
        );
      const timer = timers.use(setTimeout(look, WATCH_MS));
    }
  }
  return timers;
}
