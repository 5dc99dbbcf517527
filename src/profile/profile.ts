// A Profile is all that one pass over the keys yields. Every later question is a function of it and a topology.
//
// It consists of `Counts` (counts.ts), which the kernel yields for any run of keys, and a description of where the
// keys came from. Counts of parts are added up by sum-counts.ts, and whole profiles by merge.ts, for which
// overlap.ts finds keys that would count twice. strays.ts notes the keys that a node holds without owning their slots.
// encode.ts and decode.ts save and open a profile, and redact.ts hides its names.
// Prefixes and groups are each a `Usage` (usage.ts), which prefixes.ts and groups.ts add up.
import type { Counts, Load } from './counts.ts';
import type { Warning } from '../model/errors.ts';
import type { Fact } from '../model/key-facts.ts';
import { counted, formatBytes } from '../model/quantities.ts';
import { sumOver } from '../model/slots.ts';
import type { ServerVersion } from '../servers/version.ts';
import type { SlotRange } from '../model/slots.ts';
import type { Scope } from './scope.ts';
import type { ServerState } from './server-state.ts';
import type { Sketch } from './sketch.ts';
import { InputError } from '../model/errors.ts';

export type { Scope };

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
  /** The names of the module types among its keys, such as `ReJSON-RL`. */
  moduleTypes?: string[];
  /** The part of `bytes` that is only a rough estimate. */
  roughBytes?: number;
  /** What the allocator holds for the keys beyond `bytes`, where the server reports sizes unrounded. */
  slackBytes?: number;
  /** Equal for equal contents, so that a copy is noticed even where there is no sketch. */
  fingerprint?: string;
  /** Of the names of the keys that were counted. A redacted profile has none, nor has one of version 1. */
  sketch?: Sketch;
  server?: ServerVersion;
  /** The server's own `used_memory` when it wrote the snapshot. */
  usedMemory?: number;
  /** Shared by a primary and its replicas. */
  replicationId?: string;
  /** The bytes that had gone through the replication backlog when the snapshot was written. */
  replicationOffset?: number;
  /** Unix milliseconds at which the keys were read. */
  takenAt?: number;
  /** Whether the server ran in cluster mode, where the source shows it. */
  clusterMode?: boolean;
  /** The primary of the shard, where that is known. Only a live scan gives more of its state than the id. */
  node?: ServerState & Ownership;
  /** Set if only this many keys were measured, as with `--quick`. All figures but key counts are then estimates. */
  sampledKeys?: number;
}

/** What a node holds of a slot that it does not own. */
export interface StraySlot extends Load {
  slot: number;
  serializedBytes: number;
  expiringKeys: number;
  largestBytes: number;
}

export interface Ownership {
  /** What the node owned when its keys were read. */
  slots?: SlotRange[];
  strays?: StraySlot[];
}

/** The counters of `CLUSTER SLOT-STATS`, which release 0.1 saved. They span a server's whole life, so nothing uses them. */
export interface Traffic {
  cpuMicroseconds: Float64Array;
  /** In and out together. */
  networkBytes: Float64Array;
}

/**
 * What a scan can leave out, to save time. `largestKeys` are those of each slot, and `keyDetails` are a
 * table's columns of expiries, lengths and serialized sizes.
 */
export type OptionalCount = 'prefixes' | 'tags' | 'largestKeys' | 'sketch' | 'keyDetails';

export interface Profile extends Omit<Counts, 'sketch'> {
  sources: Source[];
  scope: Scope;
  /** Known to hold every shard, as after `collect` or from a backup folder. */
  wholeCluster: boolean;
  /** Names have been replaced by numbers, which mean nothing in another profile. */
  redacted?: true;
  /** Sets of slots that the loads of prefixes and groups do not tell apart: those of each primary, say. */
  slotSets?: SlotRange[][];
  /** What the scan was told not to count. Such a profile can be neither saved nor merged. */
  skipped?: OptionalCount[];
  traffic?: Traffic;
  warnings: Warning[];
}

/** Whether a fact is known for every key. Totals of one that is not would mislead. */
export function knows({ sources }: Pick<Profile, 'sources'>, fact: Fact): boolean {
  const filled = sources.filter((source) => source.keys > 0);
  return (filled.length > 0 ? filled : sources).every((source) => source.facts.includes(fact));
}

export function isSampled({ sources }: Pick<Profile, 'sources'>): boolean {
  return sources.some(({ sampledKeys }) => sampledKeys !== undefined);
}

/** Such as `1,200 keys (3.40 MiB) from 2 sources`. */
export function summarizeProfile(profile: Profile): string {
  const size = knows(profile, 'bytes') ? ` (${formatBytes(sumOver(profile.slots.bytes))})` : '';
  return `${counted(sumOver(profile.slots.keys), 'key')}${size} from ${counted(profile.sources.length, 'source')}`;
}

/** What was skipped would pass for being empty once the profile has left its maker. */
export function requireComplete({ skipped }: Profile, action: string): void {
  if (!skipped) return;
  throw new InputError(
    'incomplete-profile',
    `A profile that was scanned with "skip" cannot be ${action}. Scan without that option.`,
  );
}
