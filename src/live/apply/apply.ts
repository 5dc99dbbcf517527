import { ClusterError, InputError } from '../../model/errors.ts';
import { parsePlan } from '../../plan/parse-plan.ts';
import type { StoredPlan } from '../../plan/result.ts';
import { Cluster } from '../cluster.ts';
import type { ConnectOptions } from '../endpoint.ts';
import { readAccess } from '../endpoint.ts';
import { awaitAgreement } from './agreement.ts';
import type { Controls } from './execute.ts';
import { awaitEarlierTasks, Execution } from './execute.ts';
import { awaitNewcomers } from './newcomers.ts';
import type { Choices } from './preflight.ts';
import { locate, preflight } from './preflight.ts';
import { emptiedNodes } from './remaining.ts';
import type { Applied } from './result.ts';

export interface ApplyOptions extends ConnectOptions, Choices, Controls {
  /** Without this, nothing is changed. */
  execute?: boolean;
}

/** Checks a plan against the cluster at `url` and, with `execute`, carries out what is left of it. */
export async function apply(given: StoredPlan, url: string, options: ApplyOptions = {}): Promise<Applied> {
  // A plan that a program has built or edited gets the same checks as one from a file.
  const plan = await parsePlan(JSON.stringify(given), 'plan');
  const access = readAccess(url, options);
  // A source must have the time to report that its MIGRATE timed out before we give up on it.
  using cluster = await Cluster.open({ ...access, timeoutMs: 2 * access.timeoutMs });
  return await applyTo(cluster, plan, options, access.timeoutMs);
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
