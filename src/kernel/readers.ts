// What the kernel's readers export: assembly/text, cells, json, rdb and monitor.
//
// Each reader needs a tally that has begun. Then:
// - a list: `beginList`, and `scanList` or `scanRow` for each window;
// - a table: `beginTable`, `setFactColumns` and the two notations, and `scanTable` for each window;
// - JSON: `setJsonFieldCount` whenever the fields change, and `scanRecords` for each run of records;
// - a snapshot: `beginSnapshot` and `adoptMemoryModel`; then for each window `openSnapshotWindow`, and
//   `walkSnapshot` until it needs input;
// - a MONITOR log: `beginLog`, `addCommand` for each command, `scanLog` for each window, and `endLog`.
//
// To list keys instead, no tally is needed: call `beginListingKeys` after `beginList`, and `takeListedKeys`
// after each window. The functions that read one cell, which the host puts at CELL, need none either.
import type { MemoryModel } from '../servers/memory-models.ts';
import type { Address, Flag, Variable } from './wasm.ts';

export interface TextExports {
  beginList(quoted: Flag, unescape: Flag, previousLineLength: number): void;
  beginTable(
    delimiter: number,
    columns: number,
    keyColumn: number,
    quoting: number,
    headerLength: number,
    unescape: Flag,
  ): void;
  setFactColumns(...columns: number[]): void;
  setExpiryNotation(timeLeftUnit: number, isMonthFirst: Flag, isOrderKnown: Flag): void;
  expiriesSeen(): number;
  setScannedLines(lines: number): void;
  setSizeNotation(unitBase: number, decimalMark: number, scale: number): void;
  scanList: (length: number, stop: number, isFinal: Flag) => number;
  scanRow: (length: number) => number;
  scanTable: (length: number, stop: number) => number;
  countLines(start: Address, end: Address): number;
  findSentence(start: Address, end: Address): Address;
  beginListingKeys(): void;
  takeListedKeys(): Address;
  unescapeText(start: Address, end: Address, to: Address): Address;
  readExpiryForHost(start: Address, end: Address): number;
  readCount(start: Address, end: Address): number;
  readSize(start: Address, end: Address): number;
  readType(start: Address, end: Address): number;
  forgetTypes(): void;
  moduleTypesEnd: Variable;
  MODULE_TYPES: Address;
  assumedUnits: Variable;
  emptySizes: Variable;
  fault: Variable;
  faultStart: Variable;
  faultEnd: Variable;
  previousLineLength: Variable;
  repeatedKeys: Variable;
  scannedLines: Variable;
  CELL: Address;
  HEADER: Address;
  LISTED_KEYS: Address;
  PREVIOUS_LINE: Address;
}

export interface JsonExports {
  setJsonFieldCount(count: number): void;
  scanRecords(start: Address, end: Address, row: number, inArray: Flag, needsSize: Flag): number;
  recordsEnd: Variable;
  JSON_FIELDS: Address;
  JSON_TEXT: Address;
}

export interface SnapshotExports extends Record<keyof MemoryModel, WebAssembly.Global> {
  adoptMemoryModel(): void;
  beginSnapshot(offset: number, valkeyFormat: boolean, version: number, database: number): void;
  setTemplateCount(count: number): void;
  templateCount: Variable;
  TEMPLATE_FIELDS: Address;
  openSnapshotWindow(offset: number, length: number): void;
  walkSnapshot(): number;
  snapshotOffset(): number;
  couldBeginHere(): number;
  guessBoundary(length: number): number;
  snapshotDatabase(): number;
  snapshotSlackBytes(): number;
  snapshotTextStart(): number;
  snapshotTextEnd(): number;
  snapshotFault(): number;
  snapshotCulprit(): bigint;
  markImportedSlots(first: number, last: number): number;
  importedKeys(): number;

  /** Checksums arrive signed. */
  beginChecksum(): void;
  addToChecksum(start: number, end: number): void;
  finishChecksum(): bigint;
  joinChecksums(first: bigint, second: bigint, secondLength: number): bigint;
}

export interface LogExports {
  beginLog(): void;
  addCommand(
    length: number,
    rule: number,
    first: number,
    last: number,
    step: number,
    role: number,
    isWrite: Flag,
  ): void;
  scanLog(start: Address, end: Address, counts: Flag): Address;
  scanShortenedLine(start: Address, end: Address, counts: Flag, omittedBytes: number, isCut: Flag): void;
  skipLogLine(): void;
  endLog(): void;
  commandCount(): number;
  commandNameStart(command: number): Address;
  commandCalls(command: number): number;
  commandBytes(command: number): number;
  findingsEnd: Variable;
  logLines: Variable;
  logStop: Variable;
  COMMAND_NAME: Address;
  DATABASE_COMMANDS: Address;
  FINDINGS: Address;
  HOT_KEYS: Address;
  LOG_FIGURES: Address;
  SLOT_REPEATS: Address;
  SLOT_WRITES: Address;
}
