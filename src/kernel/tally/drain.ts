// The counts that can outgrow the kernel's tables: prefixes, groups and the sketch. The kernel calls for a table to
// be drained when it fills, and the rest is drained at the end.
import type { ByteString } from '../../model/name.ts';
import type { SlotRange } from '../../model/slots.ts';
import { SLOT_COUNT } from '../../model/slots.ts';
import type { Counts } from '../../profile/counts.ts';
import { GroupSum } from '../../profile/groups.ts';
import { PrefixSum, splitPattern } from '../../profile/prefixes.ts';
import type { Sketch } from '../../profile/sketch.ts';
import { mergeSketches, sketchReach } from '../../profile/sketch.ts';
import type { Usage, UsageSum } from '../../profile/usage.ts';
import { CellSum } from '../../profile/usage.ts';
import { UsageCell } from '../contract.ts';
import type { Kernel } from '../kernel.ts';
import { doublesAt } from '../kernel.ts';
import type { Address } from '../wasm.ts';

export type DrainedCounts = Pick<Counts, 'prefixes' | 'groups' | 'sketch'>;

const EACH_SLOT = new Uint16Array(SLOT_COUNT).map((_, slot) => slot);

export class Drain {
  readonly #kernel: Kernel;
  readonly #prefixes = new PrefixSum();
  readonly #groups = new GroupSum();
  #sketch: Sketch = new Float64Array();

  constructor(kernel: Kernel, slotSets: readonly SlotRange[][] = []) {
    this.#kernel = kernel;
    const places = new Uint16Array(kernel.heap.buffer, kernel.SLOT_PLACES, SLOT_COUNT);
    places.set(EACH_SLOT);
    for (const ranges of slotSets) for (const [from, to] of ranges) places.fill(ranges[0][0], from, to + 1);
    kernel.restartPrefixes(this.#prefixes.foldAt);
    kernel.restartSketch(sketchReach(this.#sketch));
  }

  prefixes(): void {
    const kernel = this.#kernel;
    this.#prefixes.add(readUsages(kernel, kernel.PREFIXES, this.#prefixes));
    kernel.restartPrefixes(this.#prefixes.foldAt);
    for (const fold of this.#prefixes.folds()) {
      kernel.addFold(kernel.heap.write(fold, kernel.PATTERN, 'latin1'), splitPattern(fold).length - 1);
    }
  }

  groups(): void {
    this.#groups.add(readUsages(this.#kernel, this.#kernel.GROUPS, this.#groups));
    this.#kernel.restartGroups();
  }

  sketch(): void {
    const kernel = this.#kernel;
    this.#sketch = mergeSketches(
      this.#sketch,
      doublesAt(kernel, kernel.SKETCH_HASHES, kernel.sketchCount.value),
    );
    kernel.restartSketch(sketchReach(this.#sketch));
  }

  finish(): DrainedCounts {
    this.#prefixes.add(readUsages(this.#kernel, this.#kernel.PREFIXES, this.#prefixes));
    this.groups();
    this.sketch();
    return { prefixes: this.#prefixes.result(), groups: this.#groups.rows, sketch: this.#sketch };
  }
}

const KIND_COUNT = 256;
const kinds = new CellSum(KIND_COUNT);
const places = new CellSum(SLOT_COUNT);

function* readUsages(kernel: Kernel, table: Address, sum: UsageSum): Generator<[ByteString, Usage]> {
  const cells = new DataView(
    kernel.heap.buffer,
    kernel.usageCells(table),
    kernel.usageCellCount(table) * UsageCell.SIZE,
  );
  const { first, next } = chainByName(cells);
  for (let name = 0; name < first.length; name++) {
    const [start, end] = [kernel.usageNameStart(table, name), kernel.usageNameStart(table, name + 1)];
    const text = kernel.heap.toString('latin1', start, end) as ByteString;
    const wantsPlaces = sum.wantsPlaces(text);
    for (let cell = first[name]; cell >= 0; cell = next[cell]) {
      const at = cell * UsageCell.SIZE;
      const keys = cells.getFloat64(at + UsageCell.Load, true);
      const bytes = cells.getFloat64(at + UsageCell.Load + 8, true);
      kinds.add(cells.getUint8(at + UsageCell.Kind), keys, bytes);
      if (wantsPlaces) places.add(cells.getUint16(at + UsageCell.Place, true), keys, bytes);
    }
    yield [text, { kinds: kinds.take(), places: wantsPlaces ? places.takePlaces() : undefined }];
  }
}

/** Links the cells of each name: `first` is by name, `next` is by cell, and -1 ends a chain. */
function chainByName(cells: DataView): { first: number[]; next: Int32Array } {
  const first: number[] = [];
  const next = new Int32Array(cells.byteLength / UsageCell.SIZE);
  for (let cell = 0; cell < next.length; cell++) {
    const name = cells.getUint32(cell * UsageCell.SIZE + UsageCell.Name, true) - 1;
    if (name < 0) continue;
    while (first.length <= name) first.push(-1);
    next[cell] = first[name];
    first[name] = cell;
  }
  return { first, next };
}
