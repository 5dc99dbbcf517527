// The exact load under a prefix or a group, by kind of key and by place in the cluster.
//
// A profile knows no topology, so a place is a slot. Where the scan was told the topology, one slot stands for all
// those of its primary (`Profile.slotSets`), which takes less time and memory.
import { KeyKind } from '../model/encodings.ts';
import type { KeyType } from '../model/key-facts.ts';
import { KEY_TYPES } from '../model/key-facts.ts';
import type { ByteString } from '../model/name.ts';

export interface Load {
  keys: number;
  bytes: number;
}

/** A flat list of triples: an id, keys and bytes. The ids rise. It is never changed once made, so it can be shared. */
export type Cells = readonly number[];
export const CELL_LENGTH = 3;

export interface Usage {
  /** By `KeyKind`. */
  kinds: Cells;
  /** By slot. Absent if there was no room for it. */
  places?: Cells;
}

export type UsageTable = Map<ByteString, Usage>;

export function loadOf({ kinds }: Usage, isCounted: (kind: number) => boolean = () => true): Load {
  const load = { keys: 0, bytes: 0 };
  for (let at = 0; at < kinds.length; at += CELL_LENGTH) {
    if (!isCounted(kinds[at])) continue;
    load.keys += kinds[at + 1];
    load.bytes += kinds[at + 2];
  }
  return load;
}

/** This and the next mean something only if the input has the fact. */
export function withoutTtl(usage: Usage): Load {
  return loadOf(usage, (kind) => !(kind & KeyKind.Expires));
}

export function loadOfType(usage: Usage, type: KeyType): Load {
  return loadOf(usage, (kind) => KEY_TYPES[kind & KeyKind.TYPE_MASK] === type);
}

/** Undefined unless every key came with an idle time or an LFU counter. */
export function coldLoad(usage: Usage): Load | undefined {
  if (loadOf(usage, (kind) => !(kind & KeyKind.HasAccessData)).keys > 0) return undefined;
  return loadOf(usage, (kind) => (kind & KeyKind.Cold) !== 0);
}

export function sumUsages(usages: readonly Usage[]): Usage {
  if (usages.length <= 1) return usages[0] ?? { kinds: [], places: [] };
  // By halves, so that no list is copied more than a few times.
  const half = usages.length >> 1;
  return addUsage(sumUsages(usages.slice(0, half)), sumUsages(usages.slice(half)));
}

function addUsage(a: Usage, b: Usage): Usage {
  return { kinds: addCells(a.kinds, b.kinds), places: a.places && b.places && addCells(a.places, b.places) };
}

function addCells(a: Cells, b: Cells): Cells {
  const sum: number[] = [];
  for (let left = 0, right = 0; left < a.length || right < b.length;) {
    if (right === b.length || (left < a.length && a[left] < b[right]))
      sum.push(a[left++], a[left++], a[left++]);
    else if (left === a.length || b[right] < a[left]) sum.push(b[right++], b[right++], b[right++]);
    else {
      sum.push(a[left], a[left + 1] + b[right + 1], a[left + 2] + b[right + 2]);
      left += CELL_LENGTH;
      right += CELL_LENGTH;
    }
  }
  // An array that was grown has room to spare, and a copy has none.
  return sum.slice();
}

/** Makes cells from loads in any order. It can be used again after `take`. */
export class CellSum {
  readonly #loads: Float64Array;
  #ids: number[] = [];

  constructor(idCount: number) {
    this.#loads = new Float64Array(2 * idCount);
  }

  add(id: number, keys: number, bytes: number): void {
    if (this.#loads[2 * id] === 0) this.#ids.push(id);
    this.#loads[2 * id] += keys;
    this.#loads[2 * id + 1] += bytes;
  }

  take(): Cells {
    const cells: number[] = [];
    for (const id of this.#ids.sort((a, b) => a - b)) {
      cells.push(id, this.#loads[2 * id], this.#loads[2 * id + 1]);
      this.#loads[2 * id] = this.#loads[2 * id + 1] = 0;
    }
    this.#ids = [];
    return cells.slice();
  }
}

/** Changes `total`. */
export function addRows(total: UsageTable, rows: Iterable<[ByteString, Usage]>): void {
  for (const [name, usage] of rows) {
    const held = total.get(name);
    total.set(name, held ? addUsage(held, usage) : usage);
  }
}

/** Keeps the table within so many cells of places, at the cost of the rows that have least load for each cell. */
export function limitPlaces(table: UsageTable, mostCells: number): void {
  let excess = table
    .values()
    .reduce((cells, { places = [] }) => cells + places.length / CELL_LENGTH, -mostCells);
  if (excess <= 0) return;
  const candidates = [...table].flatMap(([name, usage]) => {
    const { keys, bytes } = loadOf(usage);
    const cells = (usage.places?.length ?? 0) / CELL_LENGTH;
    return cells > 1 ? [{ name, kinds: usage.kinds, cells, worth: (keys + bytes) / cells }] : [];
  });
  for (const { name, kinds, cells } of candidates.sort((a, b) => a.worth - b.worth)) {
    table.set(name, { kinds, places: undefined });
    if ((excess -= cells) <= 0) return;
  }
}

export function sortedByName(table: UsageTable): UsageTable {
  return new Map([...table.keys()].sort().map((name) => [name, table.get(name)!]));
}
