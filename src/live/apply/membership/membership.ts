// What comes before and after the moves: new shards join (newcomers.ts, join.ts), the plan that undoes this one is
// handed over (undo.ts), and drained shards leave (leave.ts). All of it is checked before the first change, and all of
// it reads its progress from the nodes, so the same command resumes it.
import { ClusterError } from '../../../model/errors.ts';
import type { StoredPlan } from '../../../plan/result.ts';
import type { ClusterNode } from '../../../topology/topology.ts';
import type { Cluster } from '../../cluster.ts';
import type { ApplyOptions } from '../options.ts';
import { Lock } from '../lock.ts';
import type { Applied, Moved } from '../result.ts';
import { Run } from '../run.ts';
import type { Shards } from '../shards.ts';
import type { Survey } from '../survey.ts';
import { Surveyor } from '../survey.ts';
import { checkJoin, join, JoinPreview, unjoined } from './join.ts';
import {
  awaitNewsOfResets,
  canFollow,
  checkForget,
  checkKeepingApart,
  findLeavers,
  forget,
  keepApart,
} from './leave.ts';
import { findNewShards } from './newcomers.ts';
import { undoPlan } from './undo.ts';

export async function runWithMembership(
  cluster: Cluster,
  plan: StoredPlan,
  given: ApplyOptions,
  timeoutMs: number,
): Promise<Applied> {
  const patience = { timeoutMs, signal: given.signal };
  if (given.forget) await awaitNewsOfResets(cluster, patience);
  const newShards = await findNewShards(cluster, plan, given.join ?? [], Object.keys(given.nodes ?? {}));
  const nodes = {
    ...given.nodes,
    ...Object.fromEntries(newShards.map(({ name, primary }) => [name, primary.id])),
  };
  const options = { ...given, nodes };
  const joining = await unjoined(cluster, newShards);
  const keepsApart = options.forget === true || options.onUndoPlan !== undefined;

  let leavers: ClusterNode[] = [];
  let isUndoSaved = false;
  const check = async (survey: Survey, shards: Shards): Promise<void> => {
    const drained = findLeavers(plan, shards, survey);
    if (!keepsApart && canFollow(drained, plan, shards, survey)) return;
    leavers = drained;
    await checkKeepingApart(leavers, survey);
    if (options.forget) await checkForget(leavers, survey, options.allowUnreplicated === true);
    if (!options.execute || isUndoSaved) return;
    await options.onUndoPlan?.(undoPlan(plan, shards, cluster.topology));
    isUndoSaved = true;
  };
  const resultOf = (moved: Moved): Applied => ({
    ...moved,
    joined: joining.map(({ name, primary, replicas }) => ({
      name,
      ...addressed(primary),
      replicas: replicas.map(addressed),
    })),
    // An earlier run has forgotten those that no node lists.
    emptied: options.forget
      ? moved.emptied.filter(({ id }) => leavers.some((node) => node.id === id))
      : moved.emptied,
    forgotten: options.forget ? leavers.map(addressed) : [],
  });

  if (joining.length > 0) {
    const preview = await previewMoves();
    if (!options.execute) return resultOf(preview);
    await resumable('No slot has moved.', async () => {
      await new Lock().take(await new Surveyor(cluster).all());
      await join(cluster, joining, patience);
    });
  }

  await using cleanUp = new AsyncDisposableStack();
  const onChecked = async (survey: Survey, shards: Shards): Promise<void> => {
    await check(survey, shards);
    if (options.execute) await keepApart(leavers, survey, cleanUp);
  };
  const moved = await new Run(cluster, plan, options, timeoutMs, { onChecked }).complete();
  if (!options.execute || !options.forget || leavers.length === 0) return resultOf(moved);
  await resumable('Every slot has moved.', () => forget(cluster, leavers, patience));
  return resultOf(moved);

  async function previewMoves(): Promise<Moved> {
    using surveyor = new JoinPreview(cluster, joining);
    await surveyor.all();
    const onChecked = async (survey: Survey, shards: Shards): Promise<void> => {
      await checkJoin(joining, survey);
      await check(survey, shards);
    };
    return await new Run(cluster, plan, { ...options, execute: false }, timeoutMs, {
      surveyor,
      onChecked,
    }).complete();
  }
}

function addressed({ id, address }: ClusterNode): { id: string; address: string } {
  return { id, address };
}

async function resumable(state: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    throw new ClusterError(error.code, `${error.message} ${state} The same command resumes from here.`);
  }
}
