// Each function loads its code, and the client library, only when it is called.
import type { ApplyOptions } from '../live/apply/apply.js';
import type { Applied } from '../live/apply/result.js';
import type { Collected, CollectOptions } from '../live/collect/collect.js';
import type { ConnectOptions } from '../live/endpoint.js';
import { InputError } from '../model/errors.js';
import { parsePlan } from '../plan/parse-plan.js';
import type { StoredPlan } from '../plan/result.js';
import { readSavedOutput } from '../topology/read.js';
import type { Topology } from '../topology/topology.js';

export type { ApplyOptions } from '../live/apply/apply.js';
export type { ApplyProgress } from '../live/apply/execute.js';
export type { Applied, AppliedMove, AppliedNode, Method, TargetMemory } from '../live/apply/result.js';
export type { Collected, CollectOptions, CollectProgress } from '../live/collect/collect.js';
export type { CollectedShard, Collection } from '../live/collect/result.js';
export type { ConnectOptions, TlsFiles } from '../live/endpoint.js';

/** The topology as the node at `url` sees it. A standalone server is one primary with every slot. */
export async function fetchTopology(url: string, options: ConnectOptions = {}): Promise<Topology> {
  const [{ withCluster }, { readAccess }] = [
    await import('../live/cluster.js'),
    await import('../live/endpoint.js'),
  ];
  return withCluster(readAccess(url, options), ({ topology }) => topology);
}

/** Scans every shard of the cluster, or the standalone server, at `url`. It only reads. */
export async function collect(url: string, options: CollectOptions = {}): Promise<Collected> {
  return (await import('../live/collect/collect.js')).collectFrom(url, options);
}

/** Reads the JSON of `plan` or `impact` from a file, or from standard input for `-`. */
export async function readPlan(path: string): Promise<StoredPlan> {
  const { text, name } = await readSavedOutput(path).catch((error: unknown) => {
    // The reader's one complaint about a file's contents is its size, in words that are about topologies.
    if (!(error instanceof InputError && error.code === 'bad-topology')) throw error;
    throw new InputError(
      'bad-plan',
      `${path}: this is too large for a plan. Give the JSON of plan or impact.`,
    );
  });
  return parsePlan(text, name);
}

/** Checks a plan against the cluster at `url` and, with `execute`, carries out what is left of it. */
export async function apply(plan: StoredPlan, url: string, options: ApplyOptions = {}): Promise<Applied> {
  // A plan that a program has built or edited gets the same checks as one from a file.
  const checked = await parsePlan(JSON.stringify(plan), 'plan');
  return (await import('../live/apply/apply.js')).applyPlan(checked, url, options);
}
