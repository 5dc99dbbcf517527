// Keys and bytes by slot, and by size class and type.
import { TYPES_PER_CLASS } from '../../src/kernel/contract';
import { ROW_LIST, Rows } from '../rows';
import { Batch } from './batch';
import { Load } from './load';
import { fetchSlotCells, resetSlotCells, SlotCell } from './slot-cells';

const CLASS_CELLS: u32 = 65 * TYPES_PER_CLASS;

/** A row for each count of leading zero bits in a size, and in it a load for each type. */
export const CLASS_LOADS = memory.data(CLASS_CELLS * Load.SIZE, 64);
export const TOTAL_LOAD = memory.data(Load.SIZE, 16);
const ONE_KEY = memory.data<f64>([1, 0], 16);

export function resetHistograms(): void {
  resetSlotCells();
  memory.fill(CLASS_LOADS, 0, CLASS_CELLS * Load.SIZE);
  memory.fill(TOTAL_LOAD, 0, Load.SIZE);
}

/** For keys of no known size or type. */
export function countKeys(rows: u32): void {
  for (let row: u32 = 0; row < rows; row++) SlotCell.addKey(SlotCell.ofRow(row));
  Load.add(CLASS_LOADS + 64 * TYPES_PER_CLASS * Load.SIZE, f64x2(rows, 0));
  Load.add(TOTAL_LOAD, f64x2(rows, 0));
}

/** Lists the rows that may be the largest of their slots, and returns the end of the list. */
export function countLoads(rows: u32): usize {
  fetchSlotCells(rows);
  let listEnd = ROW_LIST;
  const oneKey = v128.load(ONE_KEY);
  let total = v128.load(TOTAL_LOAD);
  for (let row: u32 = 0; row < rows; row++) {
    const bytes = Batch.bytes(row);
    const added = f64x2.replace_lane(oneKey, 1, <f64>(<i64>bytes));
    const classCell = (<u32>clz(bytes) * TYPES_PER_CLASS + Batch.type(row)) * Load.SIZE;
    const cell = SlotCell.ofRow(row);
    SlotCell.addLoad(cell, added);
    listEnd = Rows.appendIf(listEnd, row, <u32>(bytes >= SlotCell.bar(cell)));
    v128.store(classCell, f64x2.add(v128.load(classCell, CLASS_LOADS), added), CLASS_LOADS);
    total = f64x2.add(total, added);
  }
  v128.store(TOTAL_LOAD, total);
  return listEnd;
}
