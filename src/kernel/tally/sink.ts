// The other end of a pass: keys that go out as they come, besides being counted.
import type { Fact } from '../../model/key-facts.ts';
import type { Kernel } from '../kernel.ts';

/** The keys that have just passed the filters. They are gone from the kernel once `take` returns. */
export interface KeyBatch {
  kernel: Kernel;
  rows: number;
  /** The input, for messages. */
  name: string;
  /** What it has told of its keys so far. */
  facts: readonly Fact[];
  /** Whether it gives only the time left, so that an expiry is counted from 0 and is no date. */
  hasTimeLeft: boolean;
}

/** It holds functions, so a scan that has one stays on the main thread, and reads its inputs one after another. */
export interface KeySink {
  take(batch: KeyBatch): void;
  /** Awaited before more input is read, so that a slow consumer holds the scan back. An error ends the scan. */
  ready?(): Promise<void> | undefined;
  /** For a sink that copies the bytes of snapshots, and so can take no other input. */
  records?: RecordSink;
}

/** Sees each window of a snapshot as it is walked. All numbers but the opcode are offsets in the snapshot. */
export interface RecordSink {
  begin(kernel: Kernel, name: string, header: { family: 'redis' | 'valkey'; version: number }): void;
  openWindow(window: Buffer, offset: number): void;
  /** Takes a record that is no key, after the keys before it. */
  take(opcode: number, start: number, end: number): void;
  /** The next window begins at `passed`. */
  closeWindow(passed: number): void;
}
