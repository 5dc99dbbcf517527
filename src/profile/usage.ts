// The exact load under a prefix or a group, by kind of key and by place in the cluster.
//
// A profile knows no topology, so a place is a slot. Where the scan was told the topology, one slot stands for all
// those of its primary (`Profile.slotSets`), which takes less time and memory.
import { KeyKind } from '../model/encodings.ts';
import type { ByteString } from '../model/name.ts';
import { SLOT_COUNT } from '../model/slots.ts';
import { type Cells, CellSum, copyCells, forEachCell, viewCells } from './cells.ts';
import { Packer, Unpacker } from './packing.ts';

export interface Load {
  keys: number;
  bytes: number;
}

export interface Usage {
  /** By `KeyKind`. */
  kinds: Cells;
  /** By slot. Absent if there was no room for them. */
  places?: Cells;
}

/** Packed rows. Each is a name, its kinds, and then 1 and its places, or else 0. */
export type UsageTable = Uint8Array;

const KIND_COUNT = 256;

/** Empty between uses. */
export const [kindSum, placeSum] = [new CellSum(KIND_COUNT), new CellSum(SLOT_COUNT)];

/** Each row is made as it is reached, so a table is best gone through without keeping them all. */
export function* rowsOf(table: UsageTable): Generator<[ByteString, Usage]> {
  for (const from = new Unpacker(table); from.hasMore;) yield [from.name(), readUsage(from)];
}

export function readUsage(from: Unpacker): Usage {
  return { kinds: viewCells(from), places: from.number() ? viewCells(from) : undefined };
}

export function toTable(rows: Iterable<[ByteString, Usage]>): UsageTable {
  const table = new Packer();
  for (const [name, { kinds, places }] of rows) {
    table.name(name);
    copyCells(new Unpacker(kinds), table);
    table.number(Number(places !== undefined));
    if (places) copyCells(new Unpacker(places), table);
  }
  return table.finish();
}

export function loadOf({ kinds }: Usage, isCounted: (kind: number) => boolean = () => true): Load {
  const load = { keys: 0, bytes: 0 };
  forEachCell(kinds, (kind, keys, bytes) => {
    if (!isCounted(kind)) return;
    load.keys += keys;
    load.bytes += bytes;
  });
  return load;
}

/** This and the next mean something only if the input has the fact. */
export function withoutTtl(usage: Usage): Load {
  return loadOf(usage, (kind) => !(kind & KeyKind.Expires));
}

/** The ids are indexes into `KEY_TYPES`. */
export function cellsByType({ kinds }: Usage): Cells {
  forEachCell(kinds, (kind, keys, bytes) => kindSum.add(kind & KeyKind.TYPE_MASK, keys, bytes));
  return kindSum.take();
}

/** Undefined unless every key came with an idle time or an LFU counter. */
export function coldLoad(usage: Usage): Load | undefined {
  if (loadOf(usage, (kind) => !(kind & KeyKind.HasAccessData)).keys > 0) return undefined;
  return loadOf(usage, (kind) => (kind & KeyKind.Cold) !== 0);
}

export function sumUsages(usages: readonly Usage[]): Usage {
  if (usages.length === 1) return usages[0];
  const hasPlaces = usages.every(({ places }) => places);
  for (const { kinds, places } of usages) {
    kindSum.addFrom(new Unpacker(kinds));
    if (hasPlaces) placeSum.addFrom(new Unpacker(places!));
  }
  return { kinds: kindSum.take(), places: hasPlaces ? placeSum.take() : undefined };
}
