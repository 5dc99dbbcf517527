// How the server that wrote the snapshot accounts for memory. The host sets these by name before the first
// key, from src/servers/memory-models.ts, which says what each means.

export let keyEntryBytes: u32;
export let keyInObject: bool;
export let embeddedBaseBytes: u32;
export let embeddingLimit: u32;
export let embeddingUsesTrueKeySize: bool;
export let embeddedMinimumLength: u32;

export let roundsEmbeddedStrings: bool;
export let roundsPackedValues: bool;
export let roundsSmallParts: bool;
export let stringHeaderFitsAllocation: bool;

export let hasListpackListsAndSets: bool;
export let hasShortestScores: bool;
export let hasZiplists: bool;
export let listBytes: u32;
export let listNodeBytes: u32;

export let hasBucketTables: bool;
export let tableBytes: u32;
export let setsInlineFirstEntries: bool;
export let mapsInlineFirstEntries: bool;
export let reservesWholeHash: bool;
export let hashTableExtraBytes: u32;
export let hashEmbeddingLimit: u32;
export let fieldExpiryBytes: u32;
export let packedExpiriesBytes: u32;
export let skiplistBytes: u32;
export let skiplistNodeBytes: u32;
export let memberInSkiplistNode: bool;

export let streamBytes: u32;
export let streamGroupBytes: u32;
export let streamGroupsBytes: u32;
export let streamConsumerBytes: u32;
export let streamPendingBytes: u32;
export let streamReferenceBytes: u32;
export let measuresRadixTrees: bool;
