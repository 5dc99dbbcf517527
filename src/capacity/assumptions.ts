// What a prediction of memory assumes: which server it is for, whose `MEMORY USAGE` the sizes are, and what
// they leave out. First as figures for the model, then as sentences for the report.
import { InputError } from '../model/errors.ts';
import { counted, formatBytes, formatPercent } from '../model/quantities.ts';
import { sumOver } from '../model/slots.ts';
import type { Profile, Source } from '../profile/profile.ts';
import { knows } from '../profile/profile.ts';
import { layoutOf } from '../servers/keyspace.ts';
import type { ServerVersion } from '../servers/version.ts';
import { parseServer, serverName } from '../servers/version.ts';

export interface Assumptions {
  /** The server to predict for. */
  server: ServerVersion;
  /** The server that the sizes were measured on. */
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
/** What the allocator's rounding adds to a collection: its size classes are about 20% apart, but only part
 * of a collection is reported unrounded. */
const COLLECTION_ROUNDING = 0.06;

function isSnapshot({ server, node }: Source): boolean {
  return server !== undefined && node === undefined;
}

/** Undefined if there are no sizes to go on. */
export function assumptionsFor(
  profile: Profile,
  options: { server?: string; keySize?: number },
): Assumptions | undefined {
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

export function listAssumptions(
  profile: Profile,
  assumed: Assumptions,
  corrections: readonly number[],
): string[] {
  const lines = [
    ...aboutServer(profile, assumed),
    ...aboutSizes(profile, assumed),
    aboutCorrections(corrections),
  ];
  return lines.filter((line) => line !== false);
}

function aboutCorrections(corrections: readonly number[]): string | false {
  const count = corrections.filter((bytes) => bytes !== 0).length;
  const total = corrections.reduce((sum, bytes) => sum + bytes, 0);
  return (
    count > 0 &&
    `${counted(count, 'primary', 'primaries')} reported ${formatBytes(Math.abs(total))} ${total < 0 ? 'less' : 'more'} used_memory ` +
      'than the model gives. The prediction follows that, and takes the difference to move with the keys.'
  );
}

function aboutServer({ sources }: Profile, { server, origin, guessed }: Assumptions): (string | false)[] {
  const name = serverName(server);
  const { caveat } = layoutOf(server);
  const layouts = new Set(sources.flatMap((source) => (source.server ? [layoutOf(source.server)] : [])));
  return [
    guessed
      ? `The input names no server, so ${name} in cluster mode is assumed. Name yours with --server.`
      : `The server is ${name} in cluster mode, on 64 bits with its bundled allocator and default settings.`,
    caveat !== undefined && `${name} ${caveat}`,
    layouts.size > 1 && `The inputs come from different versions. All nodes get the tables of ${name}.`,
    layoutOf(origin) !== layoutOf(server) &&
      `Values keep the sizes that they have on ${serverName(origin)}; only the tables around them change.`,
  ];
}

function aboutSizes(profile: Profile, { keySize, origin, roundingShare }: Assumptions): (string | false)[] {
  const { sources, slots } = profile;
  const sized = keySize === undefined;
  const roughBytes = sources.reduce((sum, source) => sum + (source.roughBytes ?? 0), 0);
  return [
    !sized &&
      `The input has no sizes, so every key is taken to have a MEMORY USAGE of ${formatBytes(keySize)}.`,
    sized &&
      sources.some(({ server }) => !server) &&
      `The dump's sizes are taken to be MEMORY USAGE on ${serverName(origin)}. If they are value lengths or serialized sizes, the real memory is higher.`,
    sized &&
      sources.some(isSnapshot) &&
      'A snapshot gives sizes as after a restart. Values that grew in place take more.',
    sized &&
      roughBytes > 0 &&
      `${formatPercent(roughBytes / sumOver(slots.bytes))} of the bytes are only roughly estimated.`,
    roundingShare > 0 &&
      `${formatPercent(roundingShare)} is added for allocator rounding that this version does not report.`,
    !knows(profile, 'expiry') &&
      sumOver(slots.expiringKeys) === 0 &&
      'The input does not say which keys expire, so none is taken to. Each that does takes about 35 bytes more.',
  ];
}
