// Carries out a plan on a running cluster. run.ts is the loop: it surveys the nodes (survey.ts), finds the primary of
// each shard (shards.ts), and works out what is left of each move (steps.ts). checks.ts proves the rest of the plan
// before anything changes. Slots then move by legacy/ or atomic/, under a lock (lock.ts), with an eye on the target's
// memory and replicas. A passing failure leads to a new survey (waiting.ts). Harm to keys that the servers cause is
// noted in the journal, and ends the run with an error as soon as no slot is open. Around that run,
// membership/ joins new shards and removes drained ones.
import { InputError } from '../../model/errors.ts';
import { parsePlan } from '../../plan/parse-plan.ts';
import type { StoredPlan } from '../../plan/result.ts';
import { Cluster } from '../cluster.ts';
import { readAccess } from '../endpoint.ts';
import type { ApplyOptions } from './options.ts';
import { runWithMembership } from './membership/membership.ts';
import type { Applied } from './result.ts';

/** Checks a plan against the cluster at `url` and, with `execute`, carries out what is left of it. */
export async function apply(given: StoredPlan, url: string, options: ApplyOptions = {}): Promise<Applied> {
  // A plan that a program has built or edited gets the same checks as one from a file.
  const plan = await parsePlan(JSON.stringify(given), 'plan');
  const access = readAccess(url, options);
  // A source must have the time to report that its MIGRATE timed out before we give up on it.
  using cluster = await Cluster.open({ ...access, timeoutMs: 2 * access.timeoutMs });
  if (cluster.standalone) {
    const [{ address }] = cluster.topology.primaries;
    throw new InputError('not-a-cluster', `${address} is a standalone server. Name a node of the cluster.`);
  }
  return await runWithMembership(cluster, plan, options, access.timeoutMs);
}
