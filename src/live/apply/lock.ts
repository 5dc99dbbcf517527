// One run at a time. A run gives its connections to the primaries a name, and then looks for others of the kind.
// Of two runs, at least one sees the other. Nothing is written, and the name ends with the connection.
import { randomBytes, randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ClusterError } from '../../model/errors.ts';
import type { Connection } from '../connection.ts';
import type { Survey } from './survey.ts';

const PREFIX = 'slotscope-apply-';
const ATTEMPTS = 8;

export class Lock {
  readonly #name = PREFIX + randomBytes(6).toString('hex');
  readonly #held = new WeakSet<Connection>();

  /** Extends the lock to any primary or connection that is new. */
  async take({ primaries }: Survey): Promise<void> {
    const fresh = primaries.map(({ connection }) => connection).filter((one) => !this.#held.has(one));
    const rename = (name: string): Promise<unknown> =>
      Promise.all(fresh.map((connection) => connection.call('CLIENT', 'SETNAME', name)));
    for (let attempt = 1; ; attempt++) {
      await rename(this.#name);
      const other = await findOtherRun(fresh, this.#name);
      if (!other) break;
      // Two runs that start together both step back, and one of them is the first to return.
      await rename('');
      if (attempt === ATTEMPTS) throw new ClusterError('another-run', other);
      await sleep(randomInt(10, 200));
    }
    for (const connection of fresh) this.#held.add(connection);
  }
}

/** A message about the run that holds the lock, if one does. */
export async function findOtherRun(connections: Connection[], ownName?: string): Promise<string | undefined> {
  const lists = await Promise.all(connections.map(listClients));
  for (const [index, clients] of lists.entries()) {
    const other = clients.find(({ name }) => name.startsWith(PREFIX) && name !== ownName);
    if (!other) continue;
    return `Another slotscope apply is running on this cluster, from ${other.addr}. Wait for it to end. If its machine has died, run CLIENT KILL ID ${other.id} on ${connections[index].address}.`;
  }
  return undefined;
}

export async function listClients(connection: Connection): Promise<Record<string, string>[]> {
  const lines = (await connection.text('CLIENT', 'LIST', 'TYPE', 'normal')).trim().split('\n');
  return lines.map((line) => Object.fromEntries(line.split(' ').map((field) => field.split('=', 2))));
}
