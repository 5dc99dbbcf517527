// Gives the bytes of a record, wherever they are by the time that the walker has judged it.
//
// A collection is judged at its end, when its start may have left the window long ago, so that part is kept aside.
// A string is judged by its length, when most of it may be yet to come, so the rest is passed on as it arrives.
import { appendFileSync, closeSync, openSync, readSync, rmSync } from 'node:fs';

/** It is given a record's bytes in order, and must copy those that it keeps. */
export type TakeBytes = (bytes: Buffer, isLast: boolean) => void;

/** More of a record than this is kept in a file. */
const KEPT_BYTES = 4 << 20;

export class RecordBytes {
  readonly #spillPath: string;
  #window: Buffer = Buffer.alloc(0);
  #windowStart = 0;
  /** The start of the record that is being read: first what is in the file, then what is here. */
  readonly #kept = Buffer.allocUnsafe(KEPT_BYTES);
  #keptLength = 0;
  #hasSpilled = false;
  #awaited?: { end: number; take: TakeBytes };

  constructor(spillPath: string) {
    this.#spillPath = spillPath;
  }

  /** `window` holds the snapshot from `offset` on. */
  openWindow(window: Buffer, offset: number): void {
    [this.#window, this.#windowStart] = [window, offset];
    if (this.#awaited) this.#pass(offset, this.#awaited.end, this.#awaited.take);
  }

  /** For a record that the walker has just finished. */
  read(start: number, end: number, take: TakeBytes): void {
    if (this.#hasSpilled && start < this.#windowStart) this.#readSpill(take);
    else if (start < this.#windowStart) take(this.#kept.subarray(0, this.#keptLength), false);
    this.#pass(Math.max(start, this.#windowStart), end, take);
  }

  /** The next window begins at `passed`, and the record that is being read began at `start`. */
  closeWindow(start: number, passed: number): void {
    if (start >= this.#windowStart) this.#forget();
    const bytes = this.#window.subarray(Math.max(start - this.#windowStart, 0), passed - this.#windowStart);
    for (let at = 0; at < bytes.length;) {
      if (this.#keptLength === KEPT_BYTES) this.#spill();
      const copied = bytes.copy(this.#kept, this.#keptLength, at);
      this.#keptLength += copied;
      at += copied;
    }
  }

  #pass(start: number, end: number, take: TakeBytes): void {
    const isLast = end <= this.#windowStart + this.#window.length;
    this.#awaited = isLast ? undefined : { end, take };
    take(this.#window.subarray(start - this.#windowStart, end - this.#windowStart), isLast);
  }

  #spill(): void {
    appendFileSync(this.#spillPath, this.#kept.subarray(0, this.#keptLength));
    [this.#keptLength, this.#hasSpilled] = [0, true];
  }

  #readSpill(take: TakeBytes): void {
    this.#spill();
    const descriptor = openSync(this.#spillPath, 'r');
    try {
      for (let count: number; (count = readSync(descriptor, this.#kept)) > 0;)
        take(this.#kept.subarray(0, count), false);
    } finally {
      closeSync(descriptor);
    }
  }

  #forget(): void {
    if (this.#hasSpilled) rmSync(this.#spillPath);
    [this.#keptLength, this.#hasSpilled] = [0, false];
  }
}
