// What the sizes in a profile stand for: whose `MEMORY USAGE` they are, and what that leaves out.
import { InputError } from '../model/errors.ts';
import type { Profile, ServerVersion, Source } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import { sumOver } from '../model/slots.ts';
import { layoutOf, parseServer } from '../servers/servers.ts';

export interface Basis {
  /** The server to predict for. */
  server: ServerVersion;
  /** The server that the sizes are true of. */
  origin: ServerVersion;
  /** Whether neither the input nor the user named a server. */
  guessed: boolean;
  /** Stands in for every key's size, where the input has none. */
  keySize: number | undefined;
  /** The bytes of each key's size that belong to the key table. */
  entryInSize: number;
  /** The allocator's rounding as a share of the sizes, where no snapshot gave it exactly. */
  roundingShare: number;
}

const DEFAULT_SERVER: ServerVersion = { family: 'redis', version: '7.4' };
/** Size classes lie a fifth apart, and only part of a collection's size is reported unrounded. */
const COLLECTION_ROUNDING = 0.06;

export function isSnapshot({ server, node }: Source): boolean {
  return server !== undefined && node === undefined;
}

/** Undefined if there are no sizes to go on. */
export function basisOf(profile: Profile, options: { server?: string; keySize?: number }): Basis | undefined {
  const named = options.server === undefined ? undefined : parseServer(options.server);
  if (options.keySize !== undefined && !(options.keySize > 0)) {
    throw new InputError(
      'bad-key-size',
      'The average size of a key must be above 0. Write it like --key-size 200.',
    );
  }
  const sized = knows(profile, 'bytes');
  if (!sized && options.keySize === undefined) return undefined;

  const recorded = commonestServer(profile.sources);
  const server = named ?? recorded ?? DEFAULT_SERVER;
  const origin = (sized ? recorded : undefined) ?? server;
  return {
    server,
    origin,
    guessed: !named && !recorded,
    keySize: sized ? undefined : options.keySize,
    entryInSize: meanByKey(profile.sources, (source) => {
      const { reported } = layoutOf((sized ? source.server : undefined) ?? origin);
      // A snapshot's keys are sized as on a standalone server.
      const standalone = sized && (isSnapshot(source) || source.clusterMode === false);
      return standalone ? reported.standaloneEntry : reported.clusterEntry;
    }),
    roundingShare: sized && layoutOf(origin).unrounded ? estimateRounding(profile) : 0,
  };
}

function commonestServer(sources: readonly Source[]): ServerVersion | undefined {
  const tallies = new Map<string, { server: ServerVersion; keys: number }>();
  for (const { server, keys } of sources) {
    if (!server) continue;
    const name = `${server.family} ${server.version}`;
    tallies.set(name, { server, keys: keys + (tallies.get(name)?.keys ?? 0) });
  }
  return [...tallies].sort(([a, one], [b, other]) => other.keys - one.keys || (a < b ? 1 : -1))[0]?.[1]
    .server;
}

function meanByKey(sources: readonly Source[], figure: (source: Source) => number): number {
  const keys = sources.reduce((sum, source) => sum + source.keys, 0);
  return keys === 0 ? 0 : sources.reduce((sum, source) => sum + source.keys * figure(source), 0) / keys;
}

function estimateRounding({ sources, byType: { hash, list, set, zset, stream }, slots }: Profile): number {
  const collectionBytes = hash.bytes + list.bytes + set.bytes + zset.bytes + stream.bytes;
  const notExact = meanByKey(sources, (source) => (isSnapshot(source) ? 0 : 1));
  return collectionBytes === 0
    ? 0
    : (COLLECTION_ROUNDING * notExact * collectionBytes) / sumOver(slots.bytes);
}
