import { InputError } from '../../model/errors.ts';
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
  },
  valkey: { 80: '9.0' },
};
const NEWEST = { redis: 14, valkey: 80 };

export function parseHeader(text: string, name: string): Header {
  const [, redis, valkey] = /^(?:REDIS(\d{4})|VALKEY(\d{3}))$/.exec(text) ?? [];
  const header: Header = { family: valkey ? 'valkey' : 'redis', version: Number(redis ?? valkey) };
  if (header.version in WRITERS[header.family] || isNewer(header)) return header;
  throw new InputError(
    'bad-snapshot',
    `${name}, offset 0: this is not the header of an RDB snapshot, such as REDIS0012 or VALKEY080. Check the file.`,
  );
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
