// Which failures are worth waiting out. The run meets them by surveying the cluster anew.
import { ClusterError } from '../../model/errors.ts';
import { ErrorReply } from '../connection.ts';
import { pollUntil } from '../poll.ts';

/** A state that may pass by itself. Its message is shown if it does not. */
export class NotReady extends ClusterError {}

/** How servers answer while they fail over, load data, run a script or have yet to hear some news. */
const TEMPORARY_REPLY =
  /^(?:ERR Target instance replied with error: )?(?:MOVED|ASK|TRYAGAIN|CLUSTERDOWN|MASTERDOWN|READONLY|LOADING|NOREPLICAS|UNBLOCKED|BUSY) |only with (?:masters|primaries)|not a (?:master|primary)|not the owner|know about node|Unknown node|trim job|on replica|on primary nodes/;

export function isTemporary(error: unknown): error is ClusterError {
  if (error instanceof ErrorReply) return TEMPORARY_REPLY.test(error.reply);
  // In a failover, Redis 6.2 can list a replica that owns slots, which is no valid topology.
  return (
    error instanceof NotReady ||
    (error instanceof ClusterError && ['unreachable', 'bad-reply'].includes(error.code))
  );
}

/** Undefined if the answer takes longer than `ms`. The request itself goes on. */
export async function within<Value>(ms: number, answer: Promise<Value>): Promise<Value | undefined> {
  const late = Promise.withResolvers<undefined>();
  // An answer that came while this process was held up is read before the immediate runs.
  using _timer = setTimeout(() => setImmediate(late.resolve, undefined), ms);
  return await Promise.race([answer, late.promise]);
}

export function stopIfInterrupted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new ClusterError('interrupted', 'Interrupted.');
}

export interface Patience {
  timeoutMs: number;
  signal?: AbortSignal;
}

/** Asks until there is no complaint. If the time runs out, the last one is the error. */
export async function waitFor(
  { timeoutMs, signal }: Patience,
  code: string,
  complain: () => Promise<string | undefined>,
): Promise<void> {
  let complaint: string | undefined;
  await pollUntil(async () => {
    stopIfInterrupted(signal);
    complaint = await complain();
    return complaint === undefined;
  }, timeoutMs);
  if (complaint !== undefined) throw new ClusterError(code, complaint);
}
