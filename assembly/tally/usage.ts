// Exact loads by name, for prefixes and for groups. A table has a cell for each combination of a name, a place
// and a kind of key that has occurred. When it fills, the host takes the cells and empties it.
import { BATCH_CAPACITY, COLD_SECONDS, UsageCell } from '../../src/kernel/contract';
import { KeyKind } from '../../src/model/encodings';
import { SLOT_COUNT } from '../limits';
import { Slots } from '../slot';
import { ACCESS, Batch, EXPIRES_AT, FIRST_FREQUENCY, NO_ACCESS, NO_EXPIRY, TYPE } from './batch';
import { Load } from './load';
import { MOST_NAMES, NAME_TABLE_BYTES, NameTable } from './name-table';

/** The host writes each slot's place here, in 16 bits: the slot itself, or one that stands for all of its node's. */
export const SLOT_PLACES = memory.data(SLOT_COUNT * 2, 64);

/** Whoever counts a batch writes the number of each row's name here first. */
export const ROW_NAMES = memory.data(BATCH_CAPACITY * 4, 64);
const ROW_KINDS = memory.data(BATCH_CAPACITY, 64);

// A table starts small, so that it stays in cache, and grows each time it is drained for lack of cells.
const LEAST_CELL_BITS: u32 = 12;
const MOST_CELL_BITS: u32 = 18;
const CELLS_OFFSET: u32 = 64;
const NAMES_OFFSET: u32 = CELLS_OFFSET + (UsageCell.SIZE << MOST_CELL_BITS);

@unmanaged
export class UsageTable {
  cellBits: u32;
  usedCells: u32;

  @inline names(): NameTable {
    return changetype<NameTable>(changetype<usize>(this) + NAMES_OFFSET);
  }

  reset(): void {
    this.clear();
    this.cellBits = LEAST_CELL_BITS;
  }

  clear(): void {
    if (this.usedCells > 0) memory.fill(usageCells(this), 0, UsageCell.SIZE << this.cellBits);
    if (this.lacksCells()) this.cellBits = min(this.cellBits + 4, MOST_CELL_BITS);
    this.usedCells = 0;
    this.names().clear();
  }

  @inline isFull(): bool {
    return this.lacksCells() || this.names().isFull();
  }

  /** Adds each row to the name in ROW_NAMES. Call `findKinds` first. */
  count(rows: u32): void {
    const cells = usageCells(this);
    const end = cells + (UsageCell.SIZE << this.cellBits);
    const shift = 64 - this.cellBits;
    for (let row: u32 = 0; row < rows; row++) {
      const id =
        ((<u64>(load<u32>(row << 2, ROW_NAMES) + 1)) << (8 * UsageCell.Name)) |
        ((<u64>load<u16>(Slots.of(row) << 1, SLOT_PLACES)) << (8 * UsageCell.Place)) |
        ((<u64>load<u8>(row, ROW_KINDS)) << (8 * UsageCell.Kind));
      let cell = cells + <u32>((id * 0x9e3779b97f4a7c15) >> shift) * UsageCell.SIZE;
      while (load<u64>(cell) !== id) {
        if (load<u64>(cell) === 0) {
          store<u64>(cell, id);
          this.usedCells++;
        } else if ((cell += UsageCell.SIZE) === end) cell = cells;
      }
      Load.add(cell + UsageCell.Load, Load.ofKey(Batch.bytes(row)));
    }
  }

  @inline private lacksCells(): bool {
    const sixteenths: u32 = this.cellBits === MOST_CELL_BITS ? 13 : 8;
    return this.usedCells > sixteenths << (this.cellBits - 4);
  }
}

export const PREFIXES = changetype<UsageTable>(memory.data(NAMES_OFFSET + NAME_TABLE_BYTES, 64));
export const GROUPS = changetype<UsageTable>(memory.data(NAMES_OFFSET + NAME_TABLE_BYTES, 64));

export function clearKinds(): void {
  memory.fill(ROW_KINDS, 0, BATCH_CAPACITY);
}

/** Works out each row's `KeyKind`, 16 rows at a time. */
export function findKinds(rows: u32): void {
  for (let row: u32 = 0; row < rows; row += 16) {
    const first = i16x8.narrow_i32x4_s(inline.always(flagsOfFour(row)), inline.always(flagsOfFour(row + 4)));
    const last = i16x8.narrow_i32x4_s(
      inline.always(flagsOfFour(row + 8)),
      inline.always(flagsOfFour(row + 12)),
    );
    v128.store(row, v128.or(i8x16.narrow_i16x8_s(first, last), v128.load(row, TYPE)), ROW_KINDS);
  }
}

function flagsOfFour(row: u32): v128 {
  const never = i64x2.splat(NO_EXPIRY);
  const lasting = i32x4.shuffle(
    i64x2.eq(v128.load(row << 3, EXPIRES_AT), never),
    i64x2.eq(v128.load(row << 3, EXPIRES_AT + 16), never),
    0,
    2,
    4,
    6,
  );
  const access = v128.load(row << 2, ACCESS);
  const cold = v128.or(
    i32x4.ge_s(access, i32x4.splat(COLD_SECONDS)),
    i32x4.eq(access, i32x4.splat(FIRST_FREQUENCY)),
  );
  return v128.or(
    v128.or(v128.andnot(i32x4.splat(KeyKind.Expires), lasting), v128.and(i32x4.splat(KeyKind.Cold), cold)),
    v128.andnot(i32x4.splat(KeyKind.HasAccessData), i32x4.eq(access, i32x4.splat(NO_ACCESS))),
  );
}

function usageCells(table: UsageTable): usize {
  return changetype<usize>(table) + CELLS_OFFSET;
}

const FIRST_CELLS = memory.data(MOST_NAMES * 4, 64);

/** Chains the cells of each name, for the host to take them before it empties the table. Returns how many names. */
export function linkUsageCells(table: UsageTable): u32 {
  const names = table.names().count;
  memory.fill(FIRST_CELLS, 0, names << 2);
  const end = usageCells(table) + select<u32>(UsageCell.SIZE << table.cellBits, 0, names > 0);
  for (let cell = usageCells(table); cell < end; cell += UsageCell.SIZE) {
    const name = load<u32>(cell, UsageCell.Name);
    if (name === 0) continue;
    store<u32>(cell, firstUsageCell(name - 1), UsageCell.Name);
    store<u32>((name - 1) << 2, cell, FIRST_CELLS);
  }
  return names;
}

export function firstUsageCell(name: u32): usize {
  return load<u32>(name << 2, FIRST_CELLS);
}

export function usageNameStart(table: UsageTable, name: u32): usize {
  return table.names().start(name);
}
