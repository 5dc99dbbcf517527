import { ClusterError, InputError } from '../../model/errors.js';
import type { StoredPlan } from '../../plan/result.js';
import type { Cluster } from '../cluster.js';
import { withCluster } from '../cluster.js';
import type { ConnectOptions } from '../endpoint.js';
import { readAccess } from '../endpoint.js';
import { awaitAgreement } from './agreement.js';
import type { Controls } from './execute.js';
import { awaitEarlierTasks, Execution } from './execute.js';
import { awaitNewcomers } from './newcomers.js';
import type { Choices } from './preflight.js';
import { locate, preflight } from './preflight.js';
import { emptiedNodes } from './remaining.js';
import type { Applied } from './result.js';

export interface ApplyOptions extends ConnectOptions, Choices, Controls {
  /** Without this, nothing is changed. */
  execute?: boolean;
}

export async function applyPlan(plan: StoredPlan, url: string, options: ApplyOptions): Promise<Applied> {
  const access = readAccess(url, options);
  // A source must have the time to report that its MIGRATE timed out before we give up on it.
  return withCluster({ ...access, timeoutMs: 2 * access.timeoutMs }, (cluster) =>
    applyTo(cluster, plan, options, access.timeoutMs),
  );
}

async function applyTo(
  cluster: Cluster,
  plan: StoredPlan,
  options: ApplyOptions,
  timeoutMs: number,
): Promise<Applied> {
  if (cluster.standalone) {
    const [{ address }] = cluster.topology.primaries;
    throw new InputError('not-a-cluster', `${address} is a standalone server. Name a node of the cluster.`);
  }
  const executed = options.execute === true;
  const { signal, onProgress } = options;
  const settings = { cluster, replace: options.replace === true, timeoutMs, signal, onProgress };

  let execution: Execution | undefined;
  try {
    await awaitNewcomers(cluster, timeoutMs, signal);
    let position = await locate(cluster, plan, options);
    while (executed && position.steps.some(({ running }) => running.length > 0)) {
      await awaitEarlierTasks(position, settings);
      position = await locate(cluster, plan, options);
    }
    const findings = await preflight(cluster, position, options);
    if (executed) {
      execution = new Execution(position, findings.method, settings);
      await execution.run();
    }
    const done = executed || findings.moves.every(({ remaining }) => remaining.length === 0);
    return {
      kind: 'apply',
      executed,
      ...findings,
      emptied: emptiedNodes(position),
      verifiedNodes: done ? (await awaitAgreement(cluster, position.finalOwners)).size : 0,
    };
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    throw new ClusterError(
      error.code,
      `${error.message} ${execution?.state() ?? 'This run has moved nothing.'}`,
    );
  }
}
