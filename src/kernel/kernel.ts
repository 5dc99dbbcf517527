// The one typed binding to the WASM module. Addresses and sizes are read from it, never written twice.
import { readFileSync } from 'node:fs';
import { builtFile } from '../package.ts';
import type { SnapshotExports } from '../formats/rdb/index.ts';

type Address = number;
/** WASM takes a boolean as 1 or 0. */
type Flag = boolean;

export interface Variable {
  readonly value: number;
}

interface TallyExports {
  beginTally(facts: number, explain: Flag, ranked: number, exactPrefixKeys: number, seed: number): void;
  setClock(milliseconds: number): void;
  setDroppedTags(length: number): void;
  setFilter(globLength: number, databaseCount: number, typeBits: number, expired: number): void;
  setPatternShape(delimiter: number, depth: number): void;
  setRow(
    row: number,
    start: Address,
    end: Address,
    bytes: number,
    serializedBytes: number,
    type: number,
    elements: number,
    expiresAt: number,
    database: number,
  ): void;
  tallyBatch(rows: number): void;
  packHeavyHitters(table: Address, least: number, most: number, to: Address): number;
  adoptLargestBytes(): void;
  packSlotFigures(): void;
  packLargestNames(to: Address): number;
  rankedCount(ranking: Address): number;
  rankedKey(ranking: Address, index: number): Address;
  firstDay: Variable;
  endDay: Variable;
  largestSampledBytes: Variable;
}

interface TextExports {
  beginList(quoted: Flag, unescape: Flag, previousLineLength: number): void;
  beginTable(
    delimiter: number,
    columns: number,
    keyColumn: number,
    quoting: number,
    headerLength: number,
    unescape: Flag,
  ): void;
  setFactColumns(...columnsThenTimeLeftUnit: number[]): void;
  setSizeNotation(unitBase: number, decimalMark: number, scale: number): void;
  scanList: (length: number, stop: number, isFinal: Flag) => number;
  scanRow: (length: number) => number;
  scanTable: (length: number, stop: number) => number;
  countLines(start: Address, end: Address): number;
  findSentence(start: Address, end: Address): Address;
  readInstantForHost(start: Address, end: Address, mayBeTimeLeft: Flag): number;
  readSize(start: Address, end: Address): number;
  readType(start: Address, end: Address): number;
  assumedUnits: Variable;
  emptySizes: Variable;
  fault: Variable;
  faultStart: Variable;
  faultEnd: Variable;
  previousLineLength: Variable;
  repeatedKeys: Variable;
  scannedLines: Variable;
}

interface JsonExports {
  setJsonFieldCount(count: number): void;
  scanRecords(start: Address, end: Address, row: number, inArray: Flag, needsSize: Flag): number;
  recordsEnd: Variable;
}

type Constant =
  | 'BATCH_CAPACITY'
  | 'BY_DAY'
  | 'BY_TIME_LEFT'
  | 'CLASS_LOADS'
  | 'DROPPED_TAGS'
  | 'DROPPED_TAGS_CAPACITY'
  | 'ENTRY_BYTES'
  | 'EXPIRY_HORIZONS'
  | 'FILTER_CAPACITY'
  | 'FILTER_DATABASES'
  | 'FILTER_GLOB'
  | 'FILTERED_OUT'
  | 'HEADER'
  | 'HEADER_CAPACITY'
  | 'JSON_FIELD_BYTES'
  | 'JSON_FIELDS'
  | 'JSON_FIELDS_CAPACITY'
  | 'JSON_TEXT'
  | 'JSON_TEXT_CAPACITY'
  | 'KEPT_NAME_BYTES'
  | 'LARGEST_BYTES'
  | 'LARGEST_NAME_BOUNDS'
  | 'LARGEST_NAME_LENGTHS'
  | 'LOAD_CHANGES'
  | 'LONGEST_KEYS'
  | 'OUTSIDE_DATABASE_0'
  | 'PREFIX_SAMPLE_ONE_IN'
  | 'PREFIXES'
  | 'PREVIOUS_LINE'
  | 'RANKED_NAME_BYTES'
  | 'SLOT_FIGURES'
  | 'TAGS'
  | 'TOP_KEYS'
  | 'TYPE_STRIDE'
  | 'UNKNOWN_EXPIRY_LOAD'
  | 'WINDOW'
  | 'WINDOW_CAPACITY';

export interface Kernel
  extends TallyExports, TextExports, JsonExports, SnapshotExports, Record<Constant, number> {
  /** All of the instance's memory. It never grows, so views of it stay valid. */
  heap: Buffer<ArrayBuffer>;
  /** The same memory. */
  doubles: Float64Array<ArrayBuffer>;
  /** Where input goes. */
  window: Buffer<ArrayBuffer>;
}

let compiled: WebAssembly.Module | undefined;

/** Compiled once; workers are handed this module, and so share its optimised code. */
export function kernelModule(): WebAssembly.Module {
  return (compiled ??= new WebAssembly.Module(readFileSync(builtFile('kernel.wasm'))));
}

/** Exports named in capitals are constants, and arrive as plain numbers. */
export function createKernel(module = kernelModule()): Kernel {
  const { memory, ...exports } = new WebAssembly.Instance(module).exports;
  const unwrapped = Object.entries(exports).map(([name, value]) => [
    name,
    name === name.toUpperCase() ? (value as Variable).value : value,
  ]);
  const kernel = Object.fromEntries(unwrapped) as Kernel;
  kernel.heap = Buffer.from((memory as WebAssembly.Memory).buffer);
  kernel.doubles = new Float64Array(kernel.heap.buffer);
  kernel.window = kernel.heap.subarray(kernel.WINDOW, kernel.WINDOW + kernel.WINDOW_CAPACITY);
  return kernel;
}

export function doublesAt({ heap }: Kernel, address: Address, count: number): Float64Array<ArrayBuffer> {
  return new Float64Array(heap.buffer, address, count);
}

/** A copy that can go to another thread: a view would take the whole memory along. */
export function copyOut({ heap }: Kernel, address: Address, length: number): ArrayBuffer {
  return heap.buffer.slice(address, address + length);
}
