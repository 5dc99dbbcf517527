// Whether this user may run a command, found out without running it. A server checks a command's name and the ACL
// when it queues it in a transaction, which is then discarded. Unlike ACL DRYRUN, that works on Redis 6.2 too.
import { ClusterError } from '../../model/errors.ts';
import type { Command, Connection } from '../connection.ts';
import { commandName, ErrorReply } from '../connection.ts';

/** No ACL but one for all keys is likely to cover these. They are in different slots, so no command could run on both. */
export const ANY_KEYS = ['\0slotscope', 'slotscope\0'];

/** One error for all of the commands that this user cannot run. */
export async function findForbidden(
  connection: Connection,
  wanted: Command[],
): Promise<ClusterError | undefined> {
  // Were DISCARD forbidden, the connection would be left inside the transaction.
  const [discard] = await connection.attempt([['DISCARD']]);
  if (isBarred(discard)) return discard;
  await connection.call('MULTI');
  // WATCH cannot be queued. Outside a transaction, its keys of two slots keep it from running.
  const { watches = [], queued = [] } = Object.groupBy(wanted, ([name]) =>
    name === 'WATCH' ? 'watches' : 'queued',
  );
  const commands: Command[] = [...queued, ['DISCARD'], ...watches];
  const replies = await connection.attempt(commands);
  const barred = replies.filter(isBarred);
  if (barred.length === 0) return undefined;

  const named = commands.filter((_, at) => isBarred(replies[at]) && replies[at].unavailable).map(commandName);
  if (named.length === 0) return barred[0];
  if (barred.every(({ code }) => code === 'forbidden')) {
    const rules = named.map((name) => `+${name.toLowerCase().replace(' ', '|')}`).join(' ');
    return new ClusterError(
      'forbidden',
      `The ACL on ${connection.address} forbids ${named.join(', ')}. Grant ${rules} to this user.`,
    );
  }
  return new ClusterError(
    'missing-command',
    `${connection.address} does not offer ${named.join(', ')}. Undo any rename-command; on a managed service, use the provider's own resharding.`,
  );
}

export async function requireAllowed(connection: Connection, commands: Command[]): Promise<void> {
  const forbidden = await findForbidden(connection, commands);
  if (forbidden) throw forbidden;
}

/** Other errors, such as a redirection, come only after those checks have passed. */
function isBarred(reply: unknown): reply is ErrorReply {
  return reply instanceof ErrorReply && (reply.unavailable || reply.code === 'forbidden');
}
