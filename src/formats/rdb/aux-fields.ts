// What a snapshot says about itself, in named fields that may stand anywhere among its keys.
import type { Source } from '../../profile/profile.ts';

export interface AuxFields extends Pick<
  Source,
  'server' | 'replicationId' | 'takenAt' | 'clusterMode' | 'usedMemory'
> {
  is32Bit?: boolean;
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
    case 'redis-bits':
      return { is32Bit: number === 32 };
    case 'ctime':
      return number * 1000 <= LATEST_DATE ? { takenAt: number * 1000 } : {};
    case 'used-mem':
      return number > 0 ? { usedMemory: number } : {};
    case 'repl-id':
      return /^(?!0+$)[0-9a-f]{40}$/.test(value) ? { replicationId: value } : {};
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
