// Whether a target, and each of its replicas, can hold the source's data and serve it as the source does.
import { ClusterError } from '../../model/errors.ts';
import type { ServerVersion } from '../../servers/version.ts';
import { readsPayloadsOf, serverName } from '../../servers/version.ts';
import { accepted, ErrorReply, fieldsOf } from '../connection.ts';
import { keyspaceOf, serverOf } from '../info.ts';
import { replicasOf } from './replicas.ts';
import type { Transfer } from './steps.ts';
import type { NodeState, Survey } from './survey.ts';

export interface Module {
  name: string;
  version: number;
  options: string[];
}

export async function requireCompatible({ source, target }: Transfer, survey: Survey): Promise<void> {
  const modules = await modulesOf(source);
  // A replica that cannot apply a RESTORE only logs it.
  for (const holder of [target, ...replicasOf(target, survey)]) {
    requireReadable(source, holder);
    const own = modules.length > 0 ? await modulesOf(holder) : [];
    const lacking = modules.find(
      ({ name, version }) => !own.some((one) => one.name === name && one.version >= version),
    );
    if (!lacking) continue;
    throw new ClusterError(
      'missing-module',
      `${source.node.address} has the module ${lacking.name}, and ${holder.node.address} lacks it or has an older version. Load the same module there.`,
    );
  }
  if (!target.isJoining) await requireFunctions(source, target);
  await requireDatabases(source, target);
}

export function versionOf({ node, info }: NodeState): ServerVersion {
  const server = serverOf(info);
  if (server) return server;
  throw new ClusterError(
    'unknown-version',
    `${node.address} does not give its version, so there is no telling which data it can hold.`,
  );
}

/** Valkey lists its scripting engine as a module, though it holds no data. */
export async function modulesOf({ connection }: NodeState): Promise<Module[]> {
  const lines = (await connection.text('INFO', 'modules')).matchAll(
    /^module:name=([^,]+),ver=(\d+).*options=\[(.*)\]/gm,
  );
  return [...lines]
    .map(([, name, version, options]) => ({ name, version: Number(version), options: options.split('|') }))
    .filter(({ name }) => name !== 'lua');
}

export function requireReadable(source: NodeState, holder: NodeState): void {
  const [from, to] = [versionOf(source), versionOf(holder)];
  if (readsPayloadsOf(to, from)) return;
  throw new ClusterError(
    'incompatible-version',
    `${holder.node.address} runs ${serverName(to)}, which cannot read the RDB version in which ${source.node.address} (${serverName(from)}) sends its keys. Run the source's server and version there.`,
  );
}

/** Functions belong to a node, and do not travel with its slots. */
async function requireFunctions(source: NodeState, target: NodeState): Promise<void> {
  const needed = await librariesOf(source);
  if (needed.size === 0) return;
  const present = await librariesOf(target);
  const lacking = needed.keys().find((name) => present.get(name) !== needed.get(name));
  if (lacking === undefined) return;
  throw new ClusterError(
    'missing-functions',
    `${target.node.address} lacks the function library ${lacking} of ${source.node.address}, or has other code for it, so FCALL would fail on the moved keys. Load it there with FUNCTION LOAD REPLACE.`,
  );
}

/** The code of each library, with a character for each byte, by its name. */
export async function librariesOf({ connection }: NodeState): Promise<Map<string, string>> {
  const [reply] = await connection.attempt([['FUNCTION', 'LIST', 'WITHCODE']]);
  // Redis 6.2 has no functions.
  if (reply instanceof ErrorReply && reply.unavailable && reply.code === 'refused') return new Map();
  return new Map(
    (accepted(reply) as Buffer[][]).map((library) => [
      fieldsOf(library).library_name!,
      library[library.map(String).lastIndexOf('library_code') + 1].toString('latin1'),
    ]),
  );
}

/** MIGRATE would leave a copy of each such key in the wrong database. */
async function requireDatabases(source: NodeState, target: NodeState): Promise<void> {
  const highest = Math.max(0, ...keyspaceOf(source.info).keys());
  try {
    await target.connection.select(highest);
  } catch (error) {
    if (!(error instanceof ErrorReply && error.code === 'refused')) throw error;
    throw new ClusterError(
      'missing-database',
      `${source.node.address} has keys in database ${highest}, which ${target.node.address} lacks. Raise its cluster-databases.`,
    );
  }
}
