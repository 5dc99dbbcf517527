// What `MEMORY USAGE key SAMPLES 0` counts in each server version, on 64-bit builds with jemalloc.
// The formulas that use these are in assembly/rdb/memory/.
import type { ServerVersion } from './version.ts';
import { compareVersions } from './version.ts';

export interface MemoryModel {
  /** A key's entry in the main table, where that is counted. */
  keyEntryBytes: number;
  /** Whether the key and its expiry lie inside the value's object. */
  keyInObject: boolean;
  /** An object that embeds its string takes this, the string, and any key and expiry. */
  embeddedBaseBytes: number;
  /** A string is embedded if that comes to no more than this. */
  embeddingLimit: number;
  /** Whether that counts the key with its true header and its expiry, or as its length and two. */
  embeddingUsesTrueKeySize: boolean;
  /** A shorter string takes as much room as one of this length. */
  embeddedMinimumLength: number;

  /** Whether these are counted by their allocations, or by the sizes that were asked for. */
  roundsEmbeddedStrings: boolean;
  roundsPackedValues: boolean;
  /** Strings under 32 bytes and the entries of hashes. */
  roundsSmallParts: boolean;
  /** Whether a string takes a wider header as soon as its allocation, not its length, needs one. */
  stringHeaderFitsAllocation: boolean;

  hasZiplists: boolean;
  hasListpackListsAndSets: boolean;
  /** Whether a packed score has the fewest digits possible, or 17. */
  hasShortestScores: boolean;
  listBytes: number;
  listNodeBytes: number;

  /** Buckets of seven entries, or chains. */
  hasBucketTables: boolean;
  tableBytes: number;
  /** Whether the first member of each chain needs no entry, although one is counted. */
  setsInlineFirstEntries: boolean;
  /** The same for hashes and sorted sets. */
  mapsInlineFirstEntries: boolean;
  /** Whether the loader sizes a hash's table for all its fields, or for those that it has yet to read. */
  reservesWholeHash: boolean;
  hashTableExtraBytes: number;
  /** A field and its value share an allocation up to this size; 0 for never. */
  hashEmbeddingLimit: number;
  fieldExpiryBytes: number;
  /** What a listpack of fields with expiries takes besides. */
  packedExpiriesBytes: number;
  /** A sorted set without its table and nodes. */
  skiplistBytes: number;
  /** A node without its levels and member. */
  skiplistNodeBytes: number;
  memberInSkiplistNode: boolean;

  streamBytes: number;
  /** Once, for a stream that has groups. */
  streamGroupsBytes: number;
  streamGroupBytes: number;
  streamConsumerBytes: number;
  streamPendingBytes: number;
  /** Once for an entry that is pending, in however many groups. */
  streamReferenceBytes: number;
  /** Whether a radix tree is counted by its allocations, or by a flat rate for each node. */
  measuresRadixTrees: boolean;
}

const REDIS_6_2: MemoryModel = {
  keyEntryBytes: 24,
  keyInObject: false,
  embeddedBaseBytes: 20,
  embeddingLimit: 64,
  embeddingUsesTrueKeySize: false,
  embeddedMinimumLength: 0,
  roundsEmbeddedStrings: false,
  roundsPackedValues: false,
  roundsSmallParts: true,
  stringHeaderFitsAllocation: false,
  hasZiplists: true,
  hasListpackListsAndSets: false,
  hasShortestScores: false,
  listBytes: 40,
  listNodeBytes: 32,
  hasBucketTables: false,
  tableBytes: 96,
  setsInlineFirstEntries: false,
  mapsInlineFirstEntries: false,
  reservesWholeHash: false,
  hashTableExtraBytes: 0,
  hashEmbeddingLimit: 0,
  fieldExpiryBytes: 18,
  packedExpiriesBytes: 32,
  skiplistBytes: 688,
  skiplistNodeBytes: 24,
  memberInSkiplistNode: false,
  streamBytes: 40,
  streamGroupsBytes: 0,
  streamGroupBytes: 32,
  streamConsumerBytes: 24,
  streamPendingBytes: 24,
  streamReferenceBytes: 0,
  measuresRadixTrees: false,
};

const REDIS_7_0: MemoryModel = {
  ...REDIS_6_2,
  roundsEmbeddedStrings: true,
  roundsPackedValues: true,
  hasZiplists: false,
  listNodeBytes: 40,
  tableBytes: 56,
  streamBytes: 80,
  streamGroupBytes: 40,
};

const REDIS_7_2: MemoryModel = {
  ...REDIS_7_0,
  hasListpackListsAndSets: true,
  hasShortestScores: true,
  setsInlineFirstEntries: true,
  streamConsumerBytes: 32,
};

const REDIS_8_6: MemoryModel = {
  ...REDIS_7_2,
  keyEntryBytes: 0,
  keyInObject: true,
  embeddedBaseBytes: 21,
  roundsPackedValues: false,
  roundsSmallParts: false,
  stringHeaderFitsAllocation: true,
  listBytes: 48,
  hashEmbeddingLimit: 128,
  packedExpiriesBytes: 24,
  skiplistBytes: 696,
  skiplistNodeBytes: 16,
  memberInSkiplistNode: true,
  mapsInlineFirstEntries: true,
  reservesWholeHash: true,
  fieldExpiryBytes: 16,
  streamBytes: 192,
  streamGroupsBytes: 40,
  streamGroupBytes: 152,
  streamConsumerBytes: 96,
  streamPendingBytes: 80,
  streamReferenceBytes: 40,
  measuresRadixTrees: true,
};

const REDIS_8_8: MemoryModel = { ...REDIS_8_6, streamGroupBytes: 160 };

const VALKEY_9_0: MemoryModel = {
  ...REDIS_7_2,
  keyEntryBytes: 0,
  keyInObject: true,
  embeddedBaseBytes: 21,
  embeddingUsesTrueKeySize: true,
  stringHeaderFitsAllocation: true,
  hasBucketTables: true,
  tableBytes: 80,
  hashEmbeddingLimit: 128,
  fieldExpiryBytes: 8,
  streamBytes: 112,
  streamGroupBytes: 72,
  streamConsumerBytes: 64,
  measuresRadixTrees: true,
};

const VALKEY_9_1: MemoryModel = {
  ...VALKEY_9_0,
  embeddedBaseBytes: 13,
  embeddingLimit: 128,
  embeddedMinimumLength: 4,
  hashTableExtraBytes: 8,
  skiplistBytes: 552,
  skiplistNodeBytes: 17,
  memberInSkiplistNode: true,
};

interface Release {
  /** Major and minor. */
  version: string;
  model: MemoryModel;
  /** Unmeasured versions from this one on are nearest to this release. */
  nearestFrom: string;
}

/** The releases that were measured, oldest first. */
const RELEASES: Record<ServerVersion['family'], Release[]> = {
  redis: [
    { version: '6.2', model: REDIS_6_2, nearestFrom: '0.0' },
    { version: '7.0', model: REDIS_7_0, nearestFrom: '7.0' },
    { version: '7.2', model: REDIS_7_2, nearestFrom: '7.2' },
    { version: '7.4', model: REDIS_7_2, nearestFrom: '7.4' },
    { version: '8.6', model: REDIS_8_6, nearestFrom: '8.2' },
    { version: '8.8', model: REDIS_8_8, nearestFrom: '8.8' },
  ],
  valkey: [
    { version: '9.0', model: VALKEY_9_0, nearestFrom: '8.1' },
    { version: '9.1', model: VALKEY_9_1, nearestFrom: '9.1' },
  ],
};

export interface ChosenModel {
  model: MemoryModel;
  /** The release that it was measured on. */
  server: ServerVersion;
  /** Whether that is the release that was asked for. */
  measured: boolean;
}

export function chooseModel({ family, version }: ServerVersion): ChosenModel {
  const release = RELEASES[family].findLast(({ nearestFrom }) => compareVersions(version, nearestFrom) >= 0);
  // Valkey forked from this release, and kept its layout until 8.1.
  if (!release) return { ...chooseModel({ family: 'redis', version: '7.2' }), measured: false };
  const measured = compareVersions(version, release.version) === 0;
  return { model: release.model, server: { family, version: release.version }, measured };
}
