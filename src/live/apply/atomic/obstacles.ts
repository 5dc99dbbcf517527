// Why atomic migration would not work for a move, though legacy migration may.
import type { Command, Reply } from '../../connection.ts';
import { fieldsOf } from '../../connection.ts';
import { modulesOf } from '../compatibility.ts';
import { findForbidden } from '../permissions.ts';
import type { Transfer } from '../steps.ts';
import type { NodeState, Survey } from '../survey.ts';

/** The commands in which a source sends its keys, whether or not its own clients may use them. */
const SNAPSHOT_COMMANDS = [
  'restore',
  'select',
  'set',
  'rpush',
  'sadd',
  'zadd',
  'hmset',
  'xadd',
  'pexpireat',
  'del',
  'unlink',
];

export function findNodeWithoutAtomic({ nodes, primaries }: Survey): string | undefined {
  const [{ protocol }] = primaries;
  const lacking = nodes.values().find((state) => !state.protocol || state.protocol !== protocol);
  return (
    lacking &&
    `${lacking.node.address} does not offer atomic migration, which takes Redis 8.4 or Valkey 9 and a user who may run it`
  );
}

export async function findObstacle(transfer: Transfer): Promise<string | undefined> {
  const { source, target } = transfer;
  const protocol = target.protocol!;
  const driver = transfer[protocol.driver];
  if (
    await findForbidden(driver.connection, [protocol.start([[0, 0]], target.node.id), protocol.cancel('0')])
  )
    return `this user may not start and cancel atomic migrations on ${driver.node.address}`;
  if (protocol.family === 'redis') return findMissingCommand(source, target);

  for (const end of [source, target]) {
    const module = (await modulesOf(end)).find(
      ({ options }) => !options.includes('handle-atomic-slot-migration'),
    );
    if (module) return `the module ${module.name} on ${end.node.address} does not support atomic migration`;
  }
  return (await findLoginFault(source, target)) ?? findMissingCommand(source, target);
}

/** The source sends its keys, and then its clients' writes, as commands. Redis skips any that the target lacks. */
async function findMissingCommand(source: NodeState, target: NodeState): Promise<string | undefined> {
  const writes = (await source.connection.optional('COMMAND', 'LIST', 'FILTERBY', 'ACLCAT', 'write')) as
    | Buffer[]
    | undefined;
  const names = [...new Set([...SNAPSHOT_COMMANDS, ...(writes ?? []).map(String)])].filter(
    (name) => !name.includes('|'),
  );
  const asking: Command = ['COMMAND', 'INFO', ...names];
  const [onSource, onTarget] = (await Promise.all(
    [source, target].map(({ connection }) => connection.optional(...asking)),
  )) as (Reply[] | undefined)[];
  if (!writes || !onSource || !onTarget)
    return `COMMAND is not allowed, so there is no telling whether ${target.node.address} can apply all that its source would send`;
  const missing = names.find(
    (name, at) => !onTarget[at] && (onSource[at] || SNAPSHOT_COMMANDS.includes(name)),
  );
  return (
    missing &&
    `${target.node.address} lacks the command ${missing.toUpperCase()}, which an atomic import may need`
  );
}

/** Valkey's source logs in to the target as a replica would. */
async function findLoginFault(source: NodeState, target: NodeState): Promise<string | undefined> {
  const hasPassword = Boolean(
    fieldsOf(await source.connection.call('CONFIG', 'GET', 'primaryauth')).primaryauth,
  );
  if (!hasPassword && target.connection.credentials.length > 0)
    return `${source.node.address} has no primaryauth with which to log in to its target`;
  const user = source.config.masteruser;
  if (!user || !hasPassword) return undefined;
  const verdict = await target.connection.optional('ACL', 'DRYRUN', user, 'CLUSTER', 'SYNCSLOTS', 'ACK');
  if (Buffer.isBuffer(verdict) && verdict.toString() === 'OK') return undefined;
  return verdict
    ? `${target.node.address} does not grant +cluster|syncslots to ${user}, the source's primaryuser`
    : `ACL DRYRUN on ${target.node.address} does not confirm that ${user}, the source's primaryuser, may send slots`;
}
