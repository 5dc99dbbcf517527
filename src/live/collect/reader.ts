// Which node of a shard is read, and what it lets us ask.
import type { Warning } from '../../model/errors.ts';
import { ClusterError } from '../../model/errors.ts';
import type { Fact, KeyType } from '../../model/key-facts.ts';
import type { ClusterNode, Primary } from '../../topology/topology.ts';
import type { Cluster } from '../cluster.ts';
import type { Command, Connection } from '../connection.ts';
import { commandName, ErrorReply } from '../connection.ts';
import type { Info } from '../info.ts';
import { optionalInfo, readInfo } from '../info.ts';
import { pollUntil } from '../poll.ts';

/** A node that is ready to be scanned. */
export interface Reader {
  connection: Connection;
  /** A replica that serves no reads, so that nobody waits while it works for us. */
  isIdle: boolean;
  roundTripMs: number;
  facts: Fact[];
  warnings: Warning[];
}

export const LENGTH_COMMANDS: Partial<Record<KeyType, string>> = {
  list: 'LLEN',
  set: 'SCARD',
  zset: 'ZCARD',
  hash: 'HLEN',
  stream: 'XLEN',
};

const CATCH_UP_MS = 2000;
/** Monitoring, and our own questions so far, stay below this many KiB of replies a second. */
const IDLE_OUTPUT = 50;
const PROBE_KEY = 'slotscope:probe';
const PROBES: [Fact, string, Command[]][] = [
  ['bytes', 'sizes', [['MEMORY', 'USAGE', PROBE_KEY]]],
  ['type', 'types', [['TYPE', PROBE_KEY]]],
  ['expiry', 'expiry times', [['PTTL', PROBE_KEY]]],
  ['elements', 'element counts', Object.values(LENGTH_COMMANDS).map((name) => [name, PROBE_KEY])],
];

/** `info` is the primary's. Without it, no replica can be shown to be in sync. */
export async function replicaInSync(
  cluster: Cluster,
  primary: Primary,
  info: Info,
): Promise<ClusterNode | undefined> {
  for (const replica of primary.replicas.filter(({ failed }) => !failed)) {
    try {
      const connection = await cluster.connect(replica);
      if (!(await catchesUp(connection, info))) continue;
      await connection.call('READONLY');
      return replica;
    } catch (error) {
      // An address that leads to another node is the user's mistake, and reading the primary would hide it.
      if (!(error instanceof ClusterError) || error.code === 'wrong-node') throw error;
    }
  }
  return undefined;
}

/** Whether a replica soon has all that its primary had when `primary` was read. */
export function catchesUp(replica: Connection, primary: Info): Promise<boolean> {
  return pollUntil(async () => {
    const info = await readInfo(replica, 'replication');
    return (
      info.master_link_status === 'up' &&
      info.master_replid === primary.master_replid &&
      Number(info.master_repl_offset) >= Number(primary.master_repl_offset)
    );
  }, CATCH_UP_MS);
}

export async function prepareReader(connection: Connection, isReplica: boolean): Promise<Reader> {
  const output = isReplica ? (await optionalInfo(connection))?.instantaneous_output_kbps : undefined;
  const isIdle = Number(output) < IDLE_OUTPUT;
  const reader: Reader = { connection, isIdle, roundTripMs: Infinity, facts: ['database'], warnings: [] };
  // Asking a collection's length counts as using it, which would upset a primary's choice of what to evict.
  const mayCount = (await connection.optional('CLIENT', 'NO-TOUCH', 'ON')) !== undefined || isReplica;
  for (const [fact, figures, commands] of PROBES) {
    if (fact === 'elements' && !(mayCount && reader.facts.includes('type'))) continue;
    const start = performance.now();
    const replies = await connection.attempt(commands);
    reader.roundTripMs = Math.min(reader.roundTripMs, performance.now() - start);
    const missing = commands.filter((_, at) => replies[at] instanceof ErrorReply && replies[at].unavailable);
    if (missing.length === 0) reader.facts.push(fact);
    else reader.warnings.push(unavailable(missing.map(commandName), `the profile has no ${figures}`));
  }
  return reader;
}

export function unavailable(commands: string[], consequence: string): Warning {
  const rules = commands.map((name) => `+${name.toLowerCase().replace(' ', '|')}`);
  return {
    code: 'command-unavailable',
    message: `This user cannot run ${commands.join(', ')}, so ${consequence}. The ACL needs ${rules.join(' ')}.`,
  };
}
