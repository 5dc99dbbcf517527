// What the kernel's writers export: assembly/keys. They work on the batch that a `KeySink` has just been given.
//
// Rows of text: write the labels and the nodes, call `beginKeyRows`, and then `writeKeyRows` until no row is left.
import type { Address, Variable } from './wasm.ts';

export interface KeyRowExports {
  accessColumn(): number;
  beginKeyRows(format: number, columns: number): void;
  writeKeyRows(firstRow: number, rows: number): number;
  keyRowsEnd: Variable;
  COLUMN_LABELS: Address;
  KEY_ROWS: Address;
  NODE_NAMES: Address;
  SLOT_NODES: Address;
  TYPE_LABELS: Address;
}
