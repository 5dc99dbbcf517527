// A Profile is all that one pass over the keys yields. Every later question is a function of it and a topology.
//
// It consists of `Counts` (counts.ts), which the kernel yields for any run of keys, and a description of where the
// keys came from. Counts of parts are added up by sum-counts.ts, and whole profiles by merge.ts, which also refuses
// to count a shard twice. encode.ts and decode.ts save and open a profile, and redact.ts hides its names.
import type { Counts } from './counts.ts';
import type { Warning } from '../model/errors.ts';
import type { Fact, KeyType } from '../model/key-facts.ts';
import { counted, formatBytes } from '../model/quantities.ts';
import { sumOver } from '../model/slots.ts';
import type { ServerVersion } from '../servers/version.ts';

/** One dump, or one shard of a running cluster. */
export interface Source {
  name: string;
  /** For people: `redis-rdb-tools memory report`, `RDB 12`. */
  format: string;
  /** The column or field that each fact came from. */
  columns?: Partial<Record<'key' | Fact, string>>;
  facts: Fact[];
  keys: number;
  bytes: number;
  /** The part of `bytes` that is only a rough estimate. */
  roughBytes?: number;
  /** What the allocator holds for the keys beyond `bytes`, where the server reports sizes unrounded. */
  slackBytes?: number;
  /** Equal for equal contents, so that a copy is noticed even in a saved profile. */
  fingerprint?: string;
  server?: ServerVersion;
  /** The server's own `used_memory` when it wrote the snapshot. */
  usedMemory?: number;
  /** Shared by a primary and its replicas. */
  replicationId?: string;
  /** Unix milliseconds at which the keys were read. */
  takenAt?: number;
  /** Whether the server ran in cluster mode, where the source shows it. */
  clusterMode?: boolean;
  /** The primary of a shard that was read live. A `maxmemory` of 0 means no limit. */
  node?: { id: string; maxmemory?: number; usedMemory?: number };
}

/** Which keys a scan counts and how it groups them. Profiles merge only if these are equal. */
export interface Scope {
  /** A Redis glob that keys must match. */
  match?: string;
  databases?: number[];
  types?: KeyType[];
  expired?: 'only' | 'exclude';
  /** Unix milliseconds to judge expiry against, in place of each snapshot's own time. */
  asOf?: number;
  /** Hash tags, without braces, for the what-if in `Counts.withoutTags`. */
  dropTags?: string[];
  /** The byte that ends a segment of a prefix; `:` by default. */
  prefixDelimiter?: string;
  /** Segments in a prefix; 3 by default. */
  prefixDepth?: number;
}

/** Per-slot figures from `CLUSTER SLOT-STATS`. */
export interface Traffic {
  cpuMicroseconds: Float64Array;
  /** In and out together. */
  networkBytes: Float64Array;
}

export interface Profile extends Counts {
  sources: Source[];
  scope: Scope;
  /** Known to hold every shard, as after `collect` or from a backup folder. */
  wholeCluster: boolean;
  /** Names have been replaced by numbers, which mean nothing in another profile. */
  redacted?: true;
  traffic?: Traffic;
  warnings: Warning[];
}

/** Whether a fact is known for every key. Totals of one that is not would mislead. */
export function knows({ sources }: Pick<Profile, 'sources'>, fact: Fact): boolean {
  const filled = sources.filter((source) => source.keys > 0);
  return (filled.length > 0 ? filled : sources).every((source) => source.facts.includes(fact));
}

/** Whether a filter may have kept keys out, so that the profile is not the whole data set. */
export function isFiltered({ match, databases, types, expired }: Scope): boolean {
  return [match, databases, types, expired].some((filter) => filter !== undefined);
}

/** Such as `1,200 keys (3.40 MiB) from 2 sources`. */
export function summarizeProfile(profile: Profile): string {
  const size = knows(profile, 'bytes') ? ` (${formatBytes(sumOver(profile.slots.bytes))})` : '';
  return `${counted(sumOver(profile.slots.keys), 'key')}${size} from ${counted(profile.sources.length, 'source')}`;
}
