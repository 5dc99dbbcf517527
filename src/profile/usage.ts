// The exact load under a prefix or a group, by kind of key and by place in the cluster.
//
// A profile knows no topology, so a place is a slot. Where the scan was told the topology, one slot stands for all
// those of its primary (`Profile.slotSets`), which takes less time and memory.
import { KeyKind } from '../model/encodings.ts';
import type { KeyType } from '../model/key-facts.ts';
import { KEY_TYPES } from '../model/key-facts.ts';
import type { ByteString } from '../model/name.ts';
import { SLOT_COUNT } from '../model/slots.ts';

export interface Load {
  keys: number;
  bytes: number;
}

/** A flat list of triples: an id, keys and bytes. The ids rise. It is never changed once made, so it can be shared. */
export type Cells = readonly number[];
export const CELL_LENGTH = 3;

/** The load in each slot. With more than `MOST_CELLS`, it is the keys and bytes of every slot in turn. */
export type Places = Cells | Float64Array;
const MOST_CELLS = SLOT_COUNT / 8;

export interface Usage {
  /** By `KeyKind`. */
  kinds: Cells;
  /** Absent if there was no room for it. */
  places?: Places;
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

/** Calls `visit` for each slot that has keys, in order. */
export function forEachPlace(
  places: Places,
  visit: (slot: number, keys: number, bytes: number) => void,
): void {
  if (places instanceof Float64Array) {
    for (let at = 0; at < places.length; at += 2)
      if (places[at] > 0) visit(at / 2, places[at], places[at + 1]);
  } else
    for (let at = 0; at < places.length; at += CELL_LENGTH) visit(places[at], places[at + 1], places[at + 2]);
}

export function toPlaces(cells: Cells): Places {
  return cells.length > MOST_CELLS * CELL_LENGTH
    ? addToSlots(new Float64Array(2 * SLOT_COUNT), cells)
    : cells;
}

function addToSlots(slots: Float64Array, places: Places): Float64Array {
  forEachPlace(places, (slot, keys, bytes) => {
    slots[2 * slot] += keys;
    slots[2 * slot + 1] += bytes;
  });
  return slots;
}

/** `owned` holds the arrays that the caller made, which may be changed. Copying them would make most of the garbage. */
function addUsage(a: Usage, b: Usage, owned?: WeakSet<Float64Array>): Usage {
  const kinds = addCells(a.kinds, b.kinds);
  if (!a.places || !b.places) return { kinds, places: undefined };
  if (!(a.places instanceof Float64Array || b.places instanceof Float64Array)) {
    return { kinds, places: toPlaces(addCells(a.places, b.places)) };
  }
  const isOwned = a.places instanceof Float64Array && owned?.has(a.places);
  const slots = isOwned ? (a.places as Float64Array) : addToSlots(new Float64Array(2 * SLOT_COUNT), a.places);
  owned?.add(slots);
  return { kinds, places: addToSlots(slots, b.places) };
}

/** Cells are built here and then copied, since an array that grows leaves garbage and has room to spare. */
const scratch: number[] = [];

function putCell(at: number, id: number, keys: number, bytes: number): number {
  scratch[at] = id;
  scratch[at + 1] = keys;
  scratch[at + 2] = bytes;
  return at + CELL_LENGTH;
}

function addCells(a: Cells, b: Cells): Cells {
  let end = 0;
  for (let left = 0, right = 0; left < a.length || right < b.length;) {
    const inA = right === b.length || (left < a.length && a[left] <= b[right]);
    const inB = left === a.length || (right < b.length && b[right] <= a[left]);
    if (inA && inB) end = putCell(end, a[left], a[left + 1] + b[right + 1], a[left + 2] + b[right + 2]);
    else if (inA) end = putCell(end, a[left], a[left + 1], a[left + 2]);
    else end = putCell(end, b[right], b[right + 1], b[right + 2]);
    if (inA) left += CELL_LENGTH;
    if (inB) right += CELL_LENGTH;
  }
  return scratch.slice(0, end);
}

/** Makes cells from loads in any order. It can be used again after `take`. */
export class CellSum {
  readonly #loads: Float64Array;
  readonly #ids: Uint16Array;
  #count = 0;

  constructor(idCount: number) {
    this.#loads = new Float64Array(2 * idCount);
    this.#ids = new Uint16Array(idCount);
  }

  add(id: number, keys: number, bytes: number): void {
    if (this.#loads[2 * id] === 0) this.#ids[this.#count++] = id;
    this.#loads[2 * id] += keys;
    this.#loads[2 * id + 1] += bytes;
  }

  take(): Cells {
    let end = 0;
    if (this.#count > 1) this.#ids.subarray(0, this.#count).sort();
    for (let index = 0; index < this.#count; index++) {
      const id = this.#ids[index];
      end = putCell(end, id, this.#loads[2 * id], this.#loads[2 * id + 1]);
      this.#loads[2 * id] = this.#loads[2 * id + 1] = 0;
    }
    this.#count = 0;
    return scratch.slice(0, end);
  }

  /** For a sum by slot. */
  takePlaces(): Places {
    if (this.#count <= MOST_CELLS) return this.take();
    const slots = this.#loads.slice();
    this.#loads.fill(0);
    this.#count = 0;
    return slots;
  }
}

const FEW_CELLS = 256;

/** Adds up tables by name. Where there is no room for all the places, the lightest rows lose theirs for good. */
export class UsageSum {
  readonly rows: UsageTable = new Map();
  readonly #owned = new WeakSet<Float64Array>();
  /** How many more cells of places fit. */
  #room: number;

  constructor(mostPlaces: number) {
    this.#room = mostPlaces;
  }

  add(rows: Iterable<[ByteString, Usage]>): void {
    for (const [name, usage] of rows) {
      const held = this.rows.get(name);
      const added = held && this.#wouldCrowdOut(held, usage) ? { kinds: usage.kinds } : usage;
      this.#set(name, held ? addUsage(held, added, this.#owned) : added);
    }
    if (this.#room < 0) this.#makeRoom();
  }

  /** Whether places are still kept for the name. */
  wantsPlaces(name: ByteString): boolean {
    const held = this.rows.get(name);
    return !held || held.places !== undefined;
  }

  protected remove(name: ByteString): void {
    this.#room += cellCount(this.rows.get(name)?.places);
    this.rows.delete(name);
  }

  #set(name: ByteString, usage: Usage): void {
    this.#room += cellCount(this.rows.get(name)?.places) - cellCount(usage.places);
    this.rows.set(name, usage);
  }

  /** Hundreds of rows may outgrow their cells at once. Only one that is clearly heavier gets another's room. */
  #wouldCrowdOut(held: Usage, added: Usage): boolean {
    if (
      this.#room >= 0 ||
      !Array.isArray(held.places) ||
      cellCount(held.places) + cellCount(added.places) <= MOST_CELLS
    )
      return false;
    const weight = weightOf(held) + weightOf(added);
    return !this.rows
      .values()
      .some((other) => other.places instanceof Float64Array && 2 * weightOf(other) < weight);
  }

  #makeRoom(): void {
    const candidates = [...this.rows].flatMap(([name, usage]) => {
      const cells = cellCount(usage.places);
      return cells > 1
        ? [{ name, kinds: usage.kinds, isSmall: cells < FEW_CELLS, worth: weightOf(usage) / cells }]
        : [];
    });
    // A small row frees little, and is often part of a heavy prefix, whose load by node would go with it.
    candidates.sort((a, b) => Number(a.isSmall) - Number(b.isSmall) || a.worth - b.worth);
    for (const { name, kinds } of candidates) {
      if (this.#room < 0) this.#set(name, { kinds, places: undefined });
    }
  }
}

/** An array of all slots counts for a third as many cells, since adding to it makes no garbage. */
function cellCount(places: Places = []): number {
  return places instanceof Float64Array ? Math.floor(SLOT_COUNT / 3) : places.length / CELL_LENGTH;
}

function weightOf(usage: Usage): number {
  const { keys, bytes } = loadOf(usage);
  return keys + bytes;
}

export function sortedByName(table: UsageTable): UsageTable {
  return new Map([...table.keys()].sort().map((name) => [name, table.get(name)!]));
}
