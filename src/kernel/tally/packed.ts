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
import { TYPE_CODES, typeOfCode } from '../codes.ts';
import {
  HitterField,
  HittersHeader,
  KEPT_NAME_BYTES,
  LOAD_BYTES,
  RANKED_NAME_BYTES,
  RankedField,
  SlotFigure,
  TYPES_PER_CLASS,
} from '../contract.ts';
import type { DrainedCounts } from './drain.ts';

export interface PackedCounts extends Omit<Counts, 'tags'> {
  /** As `HittersHeader` says. */
  tags: ArrayBuffer;
}

/** Of a table of tags that has overflowed, this many by keys and as many by bytes are worth adding up. */
const LEAST_HITTERS = 256;
/** One that has not is exact, and worth more. Many inputs are usually shards, whose tags do not add up. */
const MOST_HITTERS = 4096;
const HITTERS_FOR_ALL_INPUTS = 32768;

export function packCounts(
  kernel: Kernel,
  facts: readonly Fact[],
  ranked: number,
  inputs: number,
): Omit<PackedCounts, keyof DrainedCounts> {
  const least = Math.max(ranked, LEAST_HITTERS);
  const most = Math.max(least, Math.min(Math.floor(HITTERS_FOR_ALL_INPUTS / inputs), MOST_HITTERS));
  const sized = facts.includes('bytes');
  const { byType, bySize } = readClasses(kernel);
  return {
    slots: { ...readSlotFigures(kernel), largestKeys: sized ? readLargestKeys(kernel) : noSlotNames() },
    topKeys: sized ? readRanking(kernel, kernel.TOP_KEYS) : [],
    longestKeys: readRanking(kernel, kernel.LONGEST_KEYS),
    tags: packHitters(kernel, kernel.TAGS, least, most),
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
export function unpackCounts(packed: PackedCounts): Counts {
  return {
    ...packed,
    tags: unpackHitters(packed.tags),
  };
}

function loadAt({ doubles }: Kernel, address: number): Load {
  return { keys: doubles[address / 8], bytes: doubles[address / 8 + 1] };
}

function readSlotFigures(kernel: Kernel): Omit<SlotCounts, 'largestKeys'> {
  kernel.packSlotFigures();
  const figures = doublesAt(kernel, kernel.SLOT_FIGURES, SlotFigure.COUNT * SLOT_COUNT).slice();
  const run = (figure: number): Float64Array<ArrayBuffer> =>
    figures.subarray(figure * SLOT_COUNT, (figure + 1) * SLOT_COUNT);
  return {
    keys: run(SlotFigure.Keys),
    bytes: run(SlotFigure.Bytes),
    serializedBytes: run(SlotFigure.SerializedBytes),
    expiringKeys: run(SlotFigure.ExpiringKeys),
    largestBytes: run(SlotFigure.LargestBytes),
  };
}

function readLargestKeys(kernel: Kernel): SlotNames {
  const text = kernel.window.toString('latin1', 0, kernel.packLargestNames(kernel.WINDOW));
  return {
    lengths: new Int32Array(copyOut(kernel, kernel.LARGEST_NAME_LENGTHS, SLOT_COUNT * 4)),
    bounds: new Int32Array(copyOut(kernel, kernel.LARGEST_NAME_BOUNDS, (SLOT_COUNT + 1) * 4)),
    text,
  };
}

function readClasses(kernel: Kernel): Pick<Counts, 'byType' | 'bySize'> {
  const byType = Object.fromEntries(KEY_TYPES.map((type) => [type, noLoad()])) as Counts['byType'];
  const bySize = Array.from({ length: SIZE_CLASSES }, noLoad);
  bySize.forEach((ofSize, sizeClass) => {
    const row = kernel.CLASS_LOADS + (64 - sizeClass) * TYPES_PER_CLASS * LOAD_BYTES;
    for (const type of KEY_TYPES) {
      const address = row + TYPE_CODES[type] * LOAD_BYTES;
      if (kernel.doubles[address / 8] === 0) continue;
      addLoad(ofSize, loadAt(kernel, address));
      addLoad(byType[type], loadAt(kernel, address));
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
  return Array.from({ length: kernel.rankedCount(ranking) }, (_, index) => {
    const fields = doublesAt(kernel, kernel.rankedKey(ranking, index), RankedField.LENGTH);
    const nameLength = fields[RankedField.NameLength];
    const start = fields.byteOffset + fields.byteLength;
    return {
      name: kernel.heap.toString(
        'latin1',
        start,
        start + Math.min(nameLength, RANKED_NAME_BYTES),
      ) as ByteString,
      nameLength,
      slot: fields[RankedField.Slot],
      bytes: fields[RankedField.Bytes],
      serializedBytes: fields[RankedField.SerializedBytes],
      elements: fields[RankedField.Elements],
      type: typeOfCode(fields[RankedField.Type]),
      database: fields[RankedField.Database],
    };
  });
}

export function packHitters(kernel: Kernel, table: number, least: number, most: number): ArrayBuffer {
  return copyOut(kernel, kernel.WINDOW, kernel.packHeavyHitters(table, least, most, kernel.WINDOW));
}

export function unpackHitters(packed: ArrayBuffer): HeavyHitters {
  const fields = new DataView(packed);
  const names = Buffer.from(packed);
  const loadAt = (at: number): Load => ({
    keys: fields.getFloat64(at, true),
    bytes: fields.getFloat64(at + 8, true),
  });
  const end = HittersHeader.SIZE + fields.getUint32(HittersHeader.Count, true) * HitterField.SIZE;
  const entries: HeavyHitter[] = [];
  for (let at = HittersHeader.SIZE, name = end; at < end; at += HitterField.SIZE) {
    const nameLength = fields.getUint32(at + HitterField.NameLength, true);
    const { keys, bytes } = loadAt(at + HitterField.Load);
    const marked = fields.getUint32(at + HitterField.Marked, true);
    entries.push({
      // Slices of one string would be quicker to make, but each would keep all of it alive.
      name: names.toString('latin1', name, (name += Math.min(nameLength, KEPT_NAME_BYTES))) as ByteString,
      nameLength,
      slot: fields.getUint32(at + HitterField.Slot, true),
      keys,
      bytes,
      missed: loadAt(at + HitterField.Missed),
      ...(marked > 0 && { marked }),
    });
  }
  return { entries, missed: loadAt(HittersHeader.Missed) };
}
