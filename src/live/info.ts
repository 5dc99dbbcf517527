// The replies of INFO and CLUSTER INFO.
import type { ServerState } from '../profile/server-state.ts';
import type { ServerVersion } from '../servers/version.ts';
import type { Connection, Reply } from './connection.ts';

export type Info = Record<string, string | undefined>;

export function parseInfo(reply: Reply): Info {
  const lines = (reply as Buffer).toString().matchAll(/^(\w+):(.*)$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
}

export async function readInfo(connection: Connection, section: string): Promise<Info> {
  return parseInfo(await connection.call('INFO', section));
}

export function serverOf(info: Info): ServerVersion | undefined {
  // Valkey gives a redis_version too, for old clients.
  if (info.valkey_version) return { family: 'valkey', version: info.valkey_version };
  return info.redis_version ? { family: 'redis', version: info.redis_version } : undefined;
}

/** Undefined if the user may not run INFO. */
export async function optionalInfo(connection: Connection): Promise<Info | undefined> {
  const reply = await connection.optional('INFO');
  return reply === undefined ? undefined : parseInfo(reply);
}

export function serverStateOf(id: string, info: Info): ServerState {
  const figure = (text?: string): number | undefined =>
    /^-?\d+$/.test(text ?? '') ? Math.max(0, Number(text)) : undefined;
  const sum = (...names: string[]): number =>
    names.reduce((total, name) => total + (figure(info[name]) ?? 0), 0);
  const state: ServerState = {
    id,
    maxmemory: figure(info.maxmemory),
    usedMemory: figure(info.used_memory),
    policy: /^[\w-]+$/.exec(info.maxmemory_policy ?? '')?.[0],
    evictedKeys: figure(info.evicted_keys),
    oomErrors: figure(/^count=(\d+)/.exec(info.errorstat_OOM ?? '')?.[1]),
    uptimeSeconds: figure(info.uptime_in_seconds),
    notCounted: figure(info.mem_not_counted_for_evict),
    fragmentation: figure(info.allocator_frag_bytes),
  };
  if (info.mem_clients_normal !== undefined) {
    state.other = {
      clients: sum('mem_clients_normal'),
      replication: sum('mem_replication_backlog', 'mem_clients_slaves', 'mem_aof_buffer'),
      scripts: sum('used_memory_scripts'),
      clusterLinks: sum('mem_cluster_links'),
    };
  }
  return Object.fromEntries(Object.entries(state).filter(([, value]) => value !== undefined)) as ServerState;
}

export function totalKeys(info: Info): number {
  return keyspaceOf(info)
    .values()
    .reduce((sum, keys) => sum + keys, 0);
}

/** The databases that hold keys, with the number in each. */
export function keyspaceOf(info: Info): Map<number, number> {
  return new Map(
    Object.entries(info)
      .filter(([name]) => /^db\d+$/.test(name))
      .map(([name, value]) => [Number(name.slice(2)), Number(/keys=(\d+)/.exec(value!)![1])]),
  );
}
