// The memory of sets, hashes and sorted sets that are too large to pack.
import { Allocation } from './allocation';
import {
  fieldExpiryBytes,
  hasBucketTables,
  hashEmbeddingLimit,
  memberInSkiplistNode,
  roundsSmallParts,
  skiplistNodeBytes,
  tableBytes,
} from './model';

const POINTER_BYTES: u64 = 8;
const CHAINED_ENTRY_BYTES: u64 = 24;
const INLINING_ENTRY_BYTES: u64 = 16;
const BUCKET_BYTES: u64 = 64;
const BUCKET_SLOTS: u32 = 7;
const SKIPLIST_LEVEL_BYTES: u64 = 16;

const MAX_EXPIRY_VECTOR: u64 = 127;
const EXPIRY_WINDOW_MILLISECONDS: u64 = 8192;
/** Averages, measured. */
const EXPIRY_WINDOW_BYTES: u64 = 32;
const INDEXED_FIELD_BYTES: u64 = 12;

const TABULATED_MEMBERS: u32 = 256;
const MEAN_NODE_BYTES = memory.data(TABULATED_MEMBERS * 8, 8);

export class TableMemory {
  /** The table and its entries, without what they point to. */
  static ofTable(entries: u64, inlinesFirstEntries: bool): u64 {
    if (hasBucketTables) return tableBytes + bucketBytes(entries);
    if (inlinesFirstEntries) {
      const allocated = INLINING_ENTRY_BYTES * u64(nearest(f64(entries) - occupiedChains(entries)));
      Allocation.slack += allocated - CHAINED_ENTRY_BYTES * entries;
    }
    return tableBytes + POINTER_BYTES * chains(entries) + CHAINED_ENTRY_BYTES * entries;
  }

  /**
   * A chained table that is resized moves one occupied chain with each later insertion, and the old table counts
   * until all have moved. A loader makes the table for the `held` entries that it had packed, then resizes it for
   * `reserved`, and from there it doubles when full.
   */
  static ofOutgrownTable(entries: u64, held: u64, reserved: u64): u64 {
    if (hasBucketTables || chains(held) >= chains(entries)) return 0;
    const moved = chains(reserved) >= chains(entries) ? held : chains(entries) / 2;
    return f64(entries - moved - 1) < occupiedChains(moved) ? POINTER_BYTES * chains(moved) : 0;
  }

  @inline static ofHashEntry(fieldLength: u64, valueLength: u64, expires: bool): u64 {
    const expiry: u64 = expires ? fieldExpiryBytes : 0;
    const field = Allocation.stringSize(fieldLength);
    // A field that carries more than its name needs a header with spare bits.
    const flaggedField = max(field, fieldLength + 4);
    if (hashEmbeddingLimit === 0)
      return Allocation.sizeClass(expiry + field) + Allocation.string(valueLength);
    const embedded = expiry + (expires ? flaggedField : field) + 4 + valueLength;
    if (embedded <= hashEmbeddingLimit) return Allocation.reported(embedded, roundsSmallParts);
    const entry = Allocation.reported(expiry + POINTER_BYTES + flaggedField, roundsSmallParts);
    return entry + Allocation.string(valueLength);
  }

  /** Valkey's index of the fields that expire: one vector for a few, else one for each window of time. */
  static ofExpiryIndex(fields: u64, spanMilliseconds: u64): u64 {
    if (fields <= 1) return 0;
    if (fields <= MAX_EXPIRY_VECTOR) return Allocation.sizeClass(POINTER_BYTES * (fields + 1));
    const windows = min(fields, spanMilliseconds / EXPIRY_WINDOW_MILLISECONDS + 1);
    return INDEXED_FIELD_BYTES * fields + EXPIRY_WINDOW_BYTES * windows;
  }

  /** A skiplist node with its member, on average: its height is drawn at random. */
  @inline static ofSkiplistNode(memberLength: u64): f64 {
    return memberLength < TABULATED_MEMBERS
      ? load<f64>(usize(memberLength) << 3, MEAN_NODE_BYTES)
      : meanNodeBytes(memberLength);
  }

  /** Call it whenever the model has changed. */
  static tabulate(): void {
    for (let length: u32 = 0; length < TABULATED_MEMBERS; length++)
      store<f64>(length << 3, meanNodeBytes(length), MEAN_NODE_BYTES);
  }
}

function powerOfTwoFrom(count: u64): u64 {
  return count <= 1 ? 1 : u64(1) << (64 - clz(count - 1));
}

function chains(entries: u64): u64 {
  return max<u64>(4, powerOfTwoFrom(entries));
}

/** The expected number: chains x (1 - e^-load), by its series. */
function occupiedChains(entries: u64): f64 {
  const load = f64(entries) / f64(chains(entries));
  return f64(entries) * (1 - (load / 2) * (1 - (load / 3) * (1 - (load / 4) * (1 - load / 6))));
}

function bucketBytes(entries: u64): u64 {
  const buckets = powerOfTwoFrom((5 * entries + 31) / 32);
  return u64(nearest(f64(BUCKET_BYTES) * (f64(buckets) + overflowBuckets(entries, buckets))));
}

/** The expected number, given that entries fall into buckets at random. A full bucket gives up a slot for the link. */
function overflowBuckets(entries: u64, buckets: u64): f64 {
  if (entries <= BUCKET_SLOTS) return 0;
  let weight: f64 = 1;
  let totalWeight: f64 = 1;
  let overflows: f64 = 0;
  for (let load: u32 = 1; load <= min<u64>(entries, 26); load++) {
    weight *= f64(entries - load + 1) / f64(u64(load) * (buckets - 1));
    totalWeight += weight;
    if (load > BUCKET_SLOTS) overflows += weight * f64((load - 2) / (BUCKET_SLOTS - 1));
  }
  return (f64(buckets) * overflows) / totalWeight;
}

function meanNodeBytes(memberLength: u64): f64 {
  const member = Allocation.stringSize(memberLength);
  const base = skiplistNodeBytes + (memberInSkiplistNode ? member : 0);
  let mean: f64 = memberInSkiplistNode ? 0 : f64(Allocation.sizeClass(member));
  let chance: f64 = 0.75;
  for (let levels: u64 = 1; levels <= 8; levels++, chance /= 4)
    mean += chance * f64(Allocation.sizeClass(base + SKIPLIST_LEVEL_BYTES * levels));
  return mean;
}
