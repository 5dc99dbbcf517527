// What a server's hash tables take beyond the keys and values that they point to.

/** Bytes for a table of this many keys, without its header. */
export type TableCost = (keys: number) => number;

const POINTER = 8;
const CACHE_LINE = 64;
const BUCKET_PLACES = 7;

function powerOfTwo(atLeast: number): number {
  return 2 ** Math.max(0, Math.ceil(Math.log2(atLeast)));
}

function dictBuckets(keys: number): number {
  return Math.max(4, powerOfTwo(keys));
}

/** The classic dict: a pointer for each bucket, and an entry for each key. */
export function chainedTable(entryBytes: number): TableCost {
  return (keys) => POINTER * dictBuckets(keys) + entryBytes * keys;
}

/** A dict whose chains end in the key itself, so that only keys that collide need an entry. */
export function taggedTable(keys: number): number {
  const buckets = dictBuckets(keys);
  const occupied = buckets * (1 - (1 - 1 / buckets) ** keys);
  return POINTER * buckets + 2 * POINTER * (keys - occupied);
}

/** Valkey's table: cache lines of seven keys, where a full line gives up one place to link the next. */
export function bucketedTable(keys: number): number {
  const buckets = powerOfTwo(keys / BUCKET_PLACES);
  return CACHE_LINE * buckets * (1 + (buckets > 1 ? overflowLines(keys, 1 / buckets) : 0));
}

/** The lines that a bucket is expected to add, when each key lands in it with this chance. */
function overflowLines(keys: number, hit: number): number {
  let lines = 0;
  let chance = (1 - hit) ** keys;
  for (let held = 1; held <= Math.min(keys, 4 * BUCKET_PLACES); held++) {
    chance *= ((keys - held + 1) / held) * (hit / (1 - hit));
    if (held > BUCKET_PLACES) lines += chance * Math.ceil((held - BUCKET_PLACES) / (BUCKET_PLACES - 1));
  }
  return lines;
}
