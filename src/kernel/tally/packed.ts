// A tally's results, copied out of the kernel. The bulky ones stay flat, since thousands of small objects
// take longer to pass between threads than to make.
import type {
  Counts,
  ExpiryCounts,
  HeavyHitter,
  HeavyHitters,
  Load,
  RankedKey,
  SlotCounts,
} from '../../profile/counts.ts';
import { addLoad, EXPIRY_HORIZONS, noLoad, SIZE_CLASSES, totalLoad } from '../../profile/counts.ts';
import type { Fact } from '../../model/key-facts.ts';
import { KEY_TYPES } from '../../model/key-facts.ts';
import type { ByteString } from '../../model/name.ts';
import type { SlotNames } from '../../profile/slot-names.ts';
import { noSlotNames } from '../../profile/slot-names.ts';
import { SLOT_COUNT } from '../../model/slots.ts';
import type { Kernel } from '../kernel.ts';
import { copyOut, doublesAt } from '../kernel.ts';

export interface PackedCounts extends Omit<Counts, 'tags' | 'prefixes'> {
  tags: PackedHitters;
  prefixes: PackedHitters;
  keptNameBytes: number;
}

interface PackedHitters {
  missed: Load;
  count: number;
  entryBytes: number;
  /** The entries, then their names end to end. */
  data: ArrayBuffer;
}

const LOAD_BYTES = 16;
/** Of a table of tags or prefixes that has overflowed, this many by keys and as many by bytes are worth adding up. */
const LEAST_HITTERS = 256;
/** One that has not is exact, and worth more. Many inputs are usually shards, whose tags do not add up. */
const MOST_HITTERS = 4096;
const HITTERS_FOR_ALL_INPUTS = 32768;

export function packCounts(
  kernel: Kernel,
  facts: readonly Fact[],
  ranked: number,
  inputs: number,
): PackedCounts {
  const least = Math.max(ranked, LEAST_HITTERS);
  const most = Math.max(least, Math.min(Math.floor(HITTERS_FOR_ALL_INPUTS / inputs), MOST_HITTERS));
  const sized = facts.includes('bytes');
  const { byType, bySize } = readClasses(kernel);
  const sampled = kernel.largestSampledBytes.value;
  return {
    slots: { ...readSlotFigures(kernel), largestKeys: sized ? readLargestKeys(kernel) : noSlotNames() },
    keptNameBytes: kernel.KEPT_NAME_BYTES,
    topKeys: sized ? readRanking(kernel, kernel.TOP_KEYS) : [],
    longestKeys: readRanking(kernel, kernel.LONGEST_KEYS),
    tags: packHitters(kernel, kernel.TAGS, least, most),
    prefixes: packHitters(kernel, kernel.PREFIXES, least, most),
    prefixSampling: {
      oneIn: sampled < 0 ? 1 : kernel.PREFIX_SAMPLE_ONE_IN,
      largestBytes: Math.max(sampled, 0),
    },
    byType,
    bySize,
    expiry: readExpiry(kernel, facts.includes('expiry') ? totalLoad({ byType }) : undefined),
    outsideDatabase0: loadAt(kernel, kernel.OUTSIDE_DATABASE_0),
    filteredOut: loadAt(kernel, kernel.FILTERED_OUT),
  };
}

/** The histograms of the what-if: the real ones with the kernel's changes added. */
export function readWithoutTags(kernel: Kernel, real: SlotCounts): Counts['withoutTags'] {
  const changes = doublesAt(kernel, kernel.LOAD_CHANGES, 2 * SLOT_COUNT);
  return {
    keys: real.keys.map((keys, slot) => keys + changes[2 * slot]),
    bytes: real.bytes.map((bytes, slot) => bytes + changes[2 * slot + 1]),
  };
}

/** The rankings are in no order until the counts have gone through a `CountsSum`. */
export function unpackCounts({ keptNameBytes, ...packed }: PackedCounts): Counts {
  return {
    ...packed,
    tags: unpackHitters(packed.tags, keptNameBytes),
    prefixes: unpackHitters(packed.prefixes, keptNameBytes),
  };
}

function nameReader(names: Buffer, keptBytes: number): (length: number) => ByteString {
  // Slices of one string would be quicker to make, but each would keep all of it alive.
  let at = 0;
  return (length) => names.toString('latin1', at, (at += Math.min(length, keptBytes))) as ByteString;
}

function loadAt({ doubles }: Kernel, address: number): Load {
  return { keys: doubles[address / 8], bytes: doubles[address / 8 + 1] };
}

function readSlotFigures(kernel: Kernel): Omit<SlotCounts, 'largestKeys'> {
  kernel.packSlotFigures();
  const figures = doublesAt(kernel, kernel.SLOT_FIGURES, 5 * SLOT_COUNT).slice();
  const [keys, bytes, serializedBytes, expiringKeys, largestBytes] = [0, 1, 2, 3, 4].map((run) =>
    figures.subarray(run * SLOT_COUNT, (run + 1) * SLOT_COUNT),
  );
  return { keys, bytes, serializedBytes, expiringKeys, largestBytes };
}

function readLargestKeys(kernel: Kernel): SlotNames {
  const bytes = new Uint8Array(copyOut(kernel, kernel.WINDOW, kernel.packLargestNames(kernel.WINDOW)));
  return {
    lengths: new Int32Array(copyOut(kernel, kernel.LARGEST_NAME_LENGTHS, SLOT_COUNT * 4)),
    bounds: new Int32Array(copyOut(kernel, kernel.LARGEST_NAME_BOUNDS, (SLOT_COUNT + 1) * 4)),
    bytes,
  };
}

function readClasses(kernel: Kernel): Pick<Counts, 'byType' | 'bySize'> {
  const byType = Object.fromEntries(KEY_TYPES.map((type) => [type, noLoad()])) as Counts['byType'];
  const bySize = Array.from({ length: SIZE_CLASSES }, noLoad);
  bySize.forEach((ofSize, sizeClass) => {
    const row = kernel.CLASS_LOADS + (64 - sizeClass) * kernel.TYPE_STRIDE * LOAD_BYTES;
    for (let type = 0; type < KEY_TYPES.length; type++) {
      const address = row + type * LOAD_BYTES;
      if (kernel.doubles[address / 8] === 0) continue;
      addLoad(ofSize, loadAt(kernel, address));
      addLoad(byType[KEY_TYPES[type]], loadAt(kernel, address));
    }
  });
  return { byType, bySize };
}

/** `total` is the load of all keys, if their expiry is known at all. */
function readExpiry(kernel: Kernel, total?: Load): ExpiryCounts {
  const remaining = Array.from({ length: EXPIRY_HORIZONS.length + 1 }, (_, index) =>
    loadAt(kernel, kernel.BY_TIME_LEFT + index * LOAD_BYTES),
  );
  const byDay = new Map<number, Load>();
  for (let day = kernel.firstDay.value, endDay = kernel.endDay.value; day < endDay; day++) {
    const load = loadAt(kernel, kernel.BY_DAY + day * LOAD_BYTES);
    if (load.keys > 0) byDay.set(day, load);
  }
  const expiring = [...remaining, ...byDay.values()].reduce(
    addLoad,
    loadAt(kernel, kernel.UNKNOWN_EXPIRY_LOAD),
  );
  const never = total ? { keys: total.keys - expiring.keys, bytes: total.bytes - expiring.bytes } : noLoad();
  return { never, remaining, byDay };
}

function readRanking(kernel: Kernel, ranking: number): RankedKey[] {
  const { doubles, heap } = kernel;
  return Array.from({ length: kernel.rankedCount(ranking) }, (_, index) => {
    const at = kernel.rankedKey(ranking, index) / 8;
    const nameLength = doubles[at + 7];
    const start = (at + 8) * 8;
    return {
      name: heap.toString(
        'latin1',
        start,
        start + Math.min(nameLength, kernel.RANKED_NAME_BYTES),
      ) as ByteString,
      nameLength,
      slot: doubles[at + 4],
      bytes: doubles[at + 1],
      serializedBytes: doubles[at + 2],
      elements: doubles[at + 3],
      type: KEY_TYPES[doubles[at + 5]],
      database: doubles[at + 6],
    };
  });
}

function packHitters(kernel: Kernel, table: number, least: number, most: number): PackedHitters {
  const data = copyOut(kernel, kernel.WINDOW, kernel.packHeavyHitters(table, least, most, kernel.WINDOW));
  return {
    data,
    missed: loadAt(kernel, table),
    count: kernel.heap.readUInt32LE(table + LOAD_BYTES),
    entryBytes: kernel.ENTRY_BYTES,
  };
}

function unpackHitters({ missed, count, entryBytes, data }: PackedHitters, keptBytes: number): HeavyHitters {
  const fields = new DataView(data);
  const nextName = nameReader(Buffer.from(data, count * entryBytes), keptBytes);
  const entries: HeavyHitter[] = [];
  for (let at = 0; at < count * entryBytes; at += entryBytes) {
    const nameLength = fields.getUint32(at + 32, true);
    entries.push({
      name: nextName(nameLength),
      nameLength,
      slot: fields.getUint32(at + 36, true),
      keys: fields.getFloat64(at, true),
      bytes: fields.getFloat64(at + 8, true),
      missed: { keys: fields.getFloat64(at + 16, true), bytes: fields.getFloat64(at + 24, true) },
    });
  }
  return { entries, missed };
}
