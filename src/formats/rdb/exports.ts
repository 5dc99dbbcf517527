// The part of the kernel that assembly/rdb/index.ts exports.
import type { MemoryModel } from '../../servers/memory-models.ts';

/** Why `walkSnapshot` returned. In the order of `Stop` in the kernel. */
export const STOPS = ['needs-input', 'fault', 'aux-name', 'aux-value', 'slot-info', 'end'] as const;

export interface SnapshotExports extends Record<keyof MemoryModel, WebAssembly.Global> {
  adoptMemoryModel(): void;
  beginSnapshot(offset: number, valkeyFormat: boolean, database: number): void;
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
