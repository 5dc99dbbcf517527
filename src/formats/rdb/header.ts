// What a snapshot says about itself: in its first nine bytes, and in aux fields that may stand anywhere.
import { InputError } from '../../model/errors.ts';
import type { Source } from '../../profile/profile.ts';
import type { ServerVersion } from '../../servers/version.ts';

export const HEADER_BYTES = 9;

export interface Header {
  /** Whose format it is. Valkey wrote Redis's until 9.0, and still does for older replicas. */
  family: ServerVersion['family'];
  version: number;
}

/** For each version of the format, the first release that wrote it. */
const WRITERS: Record<Header['family'], Record<number, string>> = {
  redis: {
    1: '1.0',
    2: '2.4',
    3: '2.5',
    4: '2.5',
    5: '2.5',
    6: '2.6',
    7: '3.2',
    8: '4.0',
    9: '5.0',
    10: '7.0',
    11: '7.2',
    12: '7.4',
    13: '8.6',
    14: '8.8',
    15: '8.10',
  },
  valkey: { 80: '9.0' },
};
const NEWEST = { redis: 15, valkey: 80 };

export function parseHeader(text: string, name: string): Header {
  const [, redis, valkey] = /^(?:REDIS(\d{4})|VALKEY(\d{3}))$/.exec(text) ?? [];
  const header: Header = { family: valkey ? 'valkey' : 'redis', version: Number(redis ?? valkey) };
  if (header.version in WRITERS[header.family] || isNewer(header)) return header;
  throw new InputError(
    'bad-snapshot',
    `${name}, offset 0: this is not the header of an RDB snapshot, such as REDIS0012 or VALKEY080. Check the file.`,
  );
}

export function headerText({ family, version }: Header): string {
  return family.toUpperCase() + String(version).padStart(HEADER_BYTES - family.length, '0');
}

export function isNewer({ family, version }: Header): boolean {
  return version > NEWEST[family];
}

export function checksumBytes({ version }: Header): number {
  return version >= 5 ? 8 : 0;
}

export function formatName({ family, version }: Header): string {
  return family === 'valkey' ? `Valkey RDB ${version}` : `RDB ${version}`;
}

/** The best guess for a snapshot that does not name its server. */
export function likelyWriter({ family, version }: Header): ServerVersion {
  return { family, version: WRITERS[family][Math.min(version, NEWEST[family])] };
}

export interface AuxFields extends Pick<
  Source,
  'server' | 'replicationId' | 'replicationOffset' | 'takenAt' | 'clusterMode' | 'usedMemory'
> {
  is32Bit?: boolean;
  /** Dragonfly writes Redis's format, and gives a version of Redis as its own. */
  isDragonfly?: boolean;
  /** The file begins an append-only file. */
  isAofBase?: boolean;
}

/** What development builds of either server call themselves. */
const UNRELEASED = '255.255.255';
const LATEST_DATE = 8.64e15;

/** Returns what the field adds to those that are known. One that makes no sense adds nothing. */
export function readAuxField(name: string, value: string, known: AuxFields): AuxFields {
  const number = /^\d{1,15}$/.test(value) ? Number(value) : NaN;
  switch (name) {
    case 'redis-ver':
      return isVersion(value) && !known.server ? { server: { family: 'redis', version: value } } : {};
    case 'valkey-ver':
      // It overrides the Redis version that Valkey may give for tools that expect one.
      return isVersion(value) && known.server?.family !== 'valkey'
        ? { server: { family: 'valkey', version: value } }
        : {};
    case 'df-ver':
      return { isDragonfly: true };
    case 'redis-bits':
      return { is32Bit: number === 32 };
    case 'ctime':
      return number * 1000 <= LATEST_DATE ? { takenAt: number * 1000 } : {};
    case 'used-mem':
      return number > 0 ? { usedMemory: number } : {};
    case 'repl-id':
      return /^(?!0+$)[0-9a-f]{40}$/.test(value) ? { replicationId: value } : {};
    case 'repl-offset':
      return number > 0 ? { replicationOffset: number } : {};
    case 'aof-base':
    case 'aof-preamble':
      return { isAofBase: number === 1 };
    case 'slot-info':
    case 'cluster-asm-task':
      return { clusterMode: true };
    default:
      return {};
  }
}

/** Redis notes an atomic migration as `id:source:target:import:state:0-99 200-299`. */
export function importedRanges(name: string, value: string): [number, number][] {
  if (name !== 'cluster-asm-task') return [];
  const [operation, , ranges] = value.split(':').slice(-3);
  if (operation !== 'import' || ranges === undefined) return [];
  return [...ranges.matchAll(/\b(\d{1,5})-(\d{1,5})\b/g)].map(([, first, last]) => [
    Number(first),
    Number(last),
  ]);
}

function isVersion(text: string): boolean {
  return /^\d{1,3}\.\d{1,3}\.[\w.-]{1,24}$/.test(text) && text !== UNRELEASED;
}
