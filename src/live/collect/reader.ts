// Which node of a shard is scanned, and what it lets us ask.
import type { Warning } from '../../model/errors.ts';
import { ClusterError } from '../../model/errors.ts';
import type { Fact, KeyType } from '../../model/key-facts.ts';
import type { ClusterNode, Primary } from '../../topology/topology.ts';
import type { Cluster } from '../cluster.ts';
import type { Command, Connection } from '../connection.ts';
import { commandName, ErrorReply } from '../connection.ts';
import type { Info } from '../info.ts';
import { readInfo } from '../info.ts';
import { pollUntil } from '../poll.ts';

export interface Reader {
  connection: Connection;
  isReplica: boolean;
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
const PROBE_KEY = 'slotscope:probe';
const PROBES: [Fact, string, Command[]][] = [
  ['bytes', 'sizes', [['MEMORY', 'USAGE', PROBE_KEY]]],
  ['type', 'types', [['TYPE', PROBE_KEY]]],
  ['expiry', 'expiry times', [['PTTL', PROBE_KEY]]],
  ['elements', 'element counts', Object.values(LENGTH_COMMANDS).map((name) => [name, PROBE_KEY])],
];

/** `info` is the primary's. Without it, no replica can be shown to be in sync. */
export async function chooseReader(
  cluster: Cluster,
  primary: Primary,
  info: Info | undefined,
  useReplicas: boolean,
): Promise<Reader> {
  const candidates = useReplicas ? primary.replicas : [];
  for (const replica of candidates.filter(({ failed }) => !failed)) {
    const connection = info && (await openReplica(cluster, replica, info));
    if (connection) return probe(connection, true);
  }
  const reader = await probe(await cluster.connect(primary), false);
  if (candidates.length > 0) {
    const message = `No replica of ${primary.address} was readable and in sync, so the primary was scanned.`;
    reader.warnings.push({ code: 'scanned-primary', message });
  }
  return reader;
}

async function openReplica(
  cluster: Cluster,
  replica: ClusterNode,
  primary: Info,
): Promise<Connection | undefined> {
  try {
    const connection = await cluster.connect(replica);
    if (!(await catchesUp(connection, primary))) return undefined;
    await connection.call('READONLY');
    return connection;
  } catch (error) {
    if (error instanceof ClusterError) return undefined;
    throw error;
  }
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

async function probe(connection: Connection, isReplica: boolean): Promise<Reader> {
  const reader: Reader = { connection, isReplica, facts: ['database'], warnings: [] };
  // Asking a collection's length counts as using it, which would upset a primary's choice of what to evict.
  const mayCount = (await connection.optional('CLIENT', 'NO-TOUCH', 'ON')) !== undefined || isReplica;
  for (const [fact, figures, commands] of PROBES) {
    if (fact === 'elements' && !(mayCount && reader.facts.includes('type'))) continue;
    const replies = await connection.attempt(commands);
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
