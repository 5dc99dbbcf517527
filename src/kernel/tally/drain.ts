// The counts that can outgrow the kernel's tables: prefixes, groups and the sketch. The kernel calls for a table to
// be drained when it fills, and the rest is drained at the end.
import type { ByteString } from '../../model/name.ts';
import type { SlotRange } from '../../model/slots.ts';
import { SLOT_COUNT } from '../../model/slots.ts';
import type { Counts } from '../../profile/counts.ts';
import { GroupSum } from '../../profile/groups.ts';
import { Packer } from '../../profile/packing.ts';
import { PrefixSum, splitPattern } from '../../profile/prefixes.ts';
import type { Sketch } from '../../profile/sketch.ts';
import { mergeSketches, sketchReach } from '../../profile/sketch.ts';
import { kindSum, placeSum, type UsageTable } from '../../profile/usage.ts';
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
    this.#prefixes.add(readUsages(kernel, kernel.PREFIXES));
    kernel.restartPrefixes(this.#prefixes.foldAt);
    for (const fold of this.#prefixes.folds()) {
      kernel.addFold(kernel.heap.write(fold, kernel.PATTERN, 'latin1'), splitPattern(fold).length - 1);
    }
  }

  groups(): void {
    this.#groups.add(readUsages(this.#kernel, this.#kernel.GROUPS));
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
    this.#prefixes.add(readUsages(this.#kernel, this.#kernel.PREFIXES));
    this.groups();
    this.sketch();
    return { prefixes: this.#prefixes.result(), groups: this.#groups.takeTable(), sketch: this.#sketch };
  }
}

const drained = new Packer();

/** The result is valid until the next call. The kernel's table must be emptied after it. */
function readUsages(kernel: Kernel, table: Address): UsageTable {
  const cells = new DataView(kernel.heap.buffer);
  drained.length = 0;
  for (let name = 0, names = kernel.linkUsageCells(table); name < names; name++) {
    const [start, end] = [kernel.usageNameStart(table, name), kernel.usageNameStart(table, name + 1)];
    for (let at = kernel.firstUsageCell(name); at !== 0; at = cells.getUint32(at + UsageCell.Name, true)) {
      const keys = cells.getFloat64(at + UsageCell.Load, true);
      const bytes = cells.getFloat64(at + UsageCell.Load + 8, true);
      kindSum.add(cells.getUint8(at + UsageCell.Kind), keys, bytes);
      placeSum.add(cells.getUint16(at + UsageCell.Place, true), keys, bytes);
    }
    drained.name(kernel.heap.toString('latin1', start, end) as ByteString);
    kindSum.moveTo(drained);
    drained.number(1);
    placeSum.moveTo(drained);
  }
  return drained.view();
}
