// The replies of INFO and CLUSTER INFO.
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

/** The databases that hold keys, with the number in each. */
export function keyspaceOf(info: Info): Map<number, number> {
  return new Map(
    Object.entries(info)
      .filter(([name]) => /^db\d+$/.test(name))
      .map(([name, value]) => [Number(name.slice(2)), Number(/keys=(\d+)/.exec(value!)![1])]),
  );
}
