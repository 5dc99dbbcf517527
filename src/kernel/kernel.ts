// The one binding to the WASM module that is built from assembly/.
//
// contract.ts holds the numbers that both sides compile. This file, readers.ts and writers.ts give the module's exports their
// types, and a test compares them with the module. An instance has one input window and room for one tally, so it
// serves one run of keys at a time, and each thread has its own. The calls come in this order:
//
// 1. `Tally.begin` clears the counts with `beginTally`, and then sets the filters and the other settings.
// 2. `setClock` gives the time of the dump, if it is known, before any key that expires.
// 3. Keys arrive in batches. A reader in the kernel takes them from the window and calls `tallyBatch` itself (see
//    readers.ts). The host uses `takeHostRow` for each key, and then `tallyBatch`.
//    Whenever a table fills, the kernel calls the tally's `KernelListener` to drain it.
// 4. `Tally.pack` calls the `pack` functions, which overwrite the window, and copies the results out.
import { readFileSync } from 'node:fs';
import { isHidden } from '../model/hidden.ts';
import { builtFile } from '../package.ts';
import { WINDOW_CAPACITY } from './contract.ts';
import type { JsonExports, LogExports, SnapshotExports, TextExports } from './readers.ts';
import type { Address, Variable } from './wasm.ts';
import type { KeyRowExports, SplitExports } from './writers.ts';

interface TallyExports {
  beginTally(facts: number, work: number, ranked: number): void;
  beginFilter(): void;
  setClock(milliseconds: number): void;
  setDroppedTags(length: number): void;
  setPatternShape(delimiter: number, depth: number): void;
  restartPrefixes(mostPatterns: number): void;
  addFold(length: number, position: number): void;
  restartGroups(): void;
  restartSketch(bar: number): void;
  linkUsageCells(table: Address): number;
  firstUsageCell(name: number): Address;
  usageNameStart(table: Address, name: number): Address;
  takeHostRow(row: number): void;
  tallyBatch(rows: number): void;
  packHeavyHitters(table: Address, least: number, most: number, to: Address): number;
  adoptLargestBytes(): void;
  packSlotFigures(): void;
  packLargestNames(to: Address): number;
  rankedCount(ranking: Address): number;
  rankedKey(ranking: Address, index: number): Address;
  firstDay: Variable;
  endDay: Variable;
  sketchCount: Variable;
  BY_DAY: Address;
  BY_TIME_LEFT: Address;
  CLASS_LOADS: Address;
  DROPPED_TAGS: Address;
  EXPIRY_HORIZONS: Address;
  FILTERED_OUT: Address;
  FILTER_DATABASES: Address;
  FILTER_GLOBS: Address;
  FILTER_SETTINGS: Address;
  FILTER_SLOTS: Address;
  GROUP_PATTERNS: Address;
  GROUPS: Address;
  HOST_ROW: Address;
  LARGEST_BYTES: Address;
  LARGEST_NAME_BOUNDS: Address;
  LARGEST_NAME_LENGTHS: Address;
  LOAD_CHANGES: Address;
  LONGEST_KEYS: Address;
  OUTSIDE_DATABASE_0: Address;
  PATTERN: Address;
  PREFIXES: Address;
  SKETCH_HASHES: Address;
  SLOT_FIGURES: Address;
  SLOT_PLACES: Address;
  TAGS: Address;
  TOP_KEYS: Address;
  UNKNOWN_EXPIRY_LOAD: Address;
  WINDOW: Address;
}

/** What the kernel calls in the middle of a batch, as assembly/host.ts declares. An error ends the tally. */
export interface KernelListener {
  drainPrefixes(): void;
  drainGroups(): void;
  drainSketch(): void;
  refuseScope(fault: number): never;
  takeBatch(rows: number): void;
  takeRecord(opcode: number, start: number, end: number): void;
}

export interface Kernel
  extends TallyExports, TextExports, JsonExports, SnapshotExports, LogExports, KeyRowExports, SplitExports {
  /** All of the instance's memory. It never grows, so views of it stay valid. */
  heap: Buffer<ArrayBuffer>;
  /** The same memory. */
  doubles: Float64Array<ArrayBuffer>;
  /** Where input goes. */
  window: Buffer<ArrayBuffer>;
  /** That of the tally which is running. */
  listener?: KernelListener;
}

let compiled: WebAssembly.Module | undefined;

/** Compiled once; workers are handed this module, and so share its optimised code. */
export function kernelModule(): WebAssembly.Module {
  return (compiled ??= new WebAssembly.Module(readFileSync(builtFile('kernel.wasm'))));
}

/** Exports named in capitals are addresses, and arrive as plain numbers. */
export function createKernel(module = kernelModule()): Kernel {
  const host = {
    drainPrefixes: () => kernel.listener!.drainPrefixes(),
    drainGroups: () => kernel.listener!.drainGroups(),
    drainSketch: () => kernel.listener!.drainSketch(),
    refuseScope: (fault) => kernel.listener!.refuseScope(fault),
    takeBatch: (rows) => kernel.listener!.takeBatch(rows),
    takeRecord: (opcode, start, end) => kernel.listener!.takeRecord(opcode, start, end),
  } satisfies KernelListener;
  const { memory, ...exports } = new WebAssembly.Instance(module, { host: { ...host, isHidden } }).exports;
  const unwrapped = Object.entries(exports).map(([name, value]) => [
    name,
    name === name.toUpperCase() ? (value as Variable).value : value,
  ]);
  const kernel: Kernel = Object.fromEntries(unwrapped) as Kernel;
  kernel.heap = Buffer.from((memory as WebAssembly.Memory).buffer);
  kernel.doubles = new Float64Array(kernel.heap.buffer);
  kernel.window = kernel.heap.subarray(kernel.WINDOW, kernel.WINDOW + WINDOW_CAPACITY);
  return kernel;
}

export function doublesAt({ heap }: Kernel, address: Address, count: number): Float64Array<ArrayBuffer> {
  return new Float64Array(heap.buffer, address, count);
}

/** A copy that can go to another thread: a view would take the whole memory along. */
export function copyOut({ heap }: Kernel, address: Address, length: number): ArrayBuffer {
  return heap.buffer.slice(address, address + length);
}
