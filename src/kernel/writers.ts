// What the kernel's writers export: assembly/keys and split. They work on the batch that a `KeySink` has just been given.
//
// Rows of text: write the labels and the nodes, call `beginKeyRows`, and then `writeKeyRows` until no row is left.
// Records: call `reportRecords` after `beginSnapshot`, write SLOT_OUTPUTS, and call `routeRecords` in the same way.
import type { Address, Variable } from './wasm.ts';

export interface KeyRowExports {
  accessColumn(): number;
  beginKeyRows(format: number): void;
  writeKeyRows(firstRow: number, rows: number): number;
  keyRowsEnd: Variable;
  COLUMN_LABELS: Address;
  KEY_ROWS: Address;
  NODE_NAMES: Address;
  SLOT_NODES: Address;
  TYPE_LABELS: Address;
}

export interface SplitExports {
  reportRecords(): void;
  openRecordStart(): number;
  routeRecords(firstRow: number, rows: number, bufferBytes: number): number;
  hashKeys(rows: number): void;
  rowSlot(row: number): number;
  rowRecordStart(row: number): number;
  rowRecordEnd(row: number): number;
  rowKeyStart(row: number): Address;
  rowKeyEnd(row: number): Address;
  KEY_HASHES: Address;
  OCCUPIED_SLOTS: Address;
  OUTPUT_BUFFERS: Address;
  OUTPUT_LENGTHS: Address;
  SLOT_OUTPUTS: Address;
}
