// A node that has just been added reports a failed cluster until it has heard from all the others.
import { ClusterError } from '../../model/errors.ts';
import type { Cluster } from '../cluster.ts';
import { pollUntil } from '../poll.ts';
import type { Member } from './survey.ts';
import { survey } from './survey.ts';

const JOINING_MS = 20_000;

/** Gives such nodes some time. Whether that was enough is for the health check to say. */
export async function awaitNewcomers(
  cluster: Cluster,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<void> {
  const haveJoined = async (): Promise<boolean> => {
    if (!mayBeJoining(await survey(cluster))) return true;
    if (signal?.aborted) throw new ClusterError('interrupted', 'Interrupted.');
    return false;
  };
  await pollUntil(haveJoined, Math.min(timeoutMs, JOINING_MS));
  // The seed may be one of them, and have known only part of the cluster.
  await cluster.refreshTopology();
}

function mayBeJoining(members: Member[]): boolean {
  const idle = members.filter(({ serving }) => !serving);
  return idle.length > 0 && idle.every(({ owned }) => owned.size === 0);
}
