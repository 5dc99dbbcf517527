// Writes and syncs on Node's own threads, so that the disk works while the scan goes on.
import { closeSync, fdatasync, openSync, write, writeSync } from 'node:fs';
import { promisify } from 'node:util';

/** The most that one write takes. Larger ones are no faster, and leave the processor's cache. */
export const WRITE_BYTES = 512 << 10;
/** A file with this much unsynced is synced early, which leaves less to wait for at the end. */
const SYNC_BYTES = 4 << 20;

export class Disk {
  /** Each holds the bytes of one write until it is done. */
  readonly #free: Buffer[] = [];
  readonly #running = new Set<Promise<void>>();
  readonly #unsynced = new Map<string, number>();
  #isSyncing = false;
  #failure?: unknown;

  /** Takes over `memory` for the bytes that wait. */
  constructor(memory: Buffer) {
    for (let end = WRITE_BYTES; end <= memory.length; end += WRITE_BYTES)
      this.#free.push(memory.subarray(end - WRITE_BYTES, end));
  }

  /**
   * Returns its own copy of the bytes, which lasts until the next call. When the disk is behind, it writes at
   * once, which holds the scan back. The file is opened each time, since there may be more nodes than open files.
   */
  write(path: string, bytes: Uint8Array, position: number): Buffer {
    if (this.#failure) throw this.#failure;
    const room = this.#free.pop()!;
    room.set(bytes);
    const copy = room.subarray(0, bytes.length);
    const descriptor = openSync(path, 'r+');
    const release = (): void => {
      this.#free.push(room);
      closeSync(descriptor);
    };
    if (this.#free.length > 0) {
      this.#run(
        writeAll(descriptor, copy, position)
          .finally(release)
          .then(() => this.#wrote(path, copy.length)),
      );
      return copy;
    }
    using _ = { [Symbol.dispose]: release };
    for (let at = 0; at < copy.length;)
      at += writeSync(descriptor, copy, at, copy.length - at, position + at);
    this.#wrote(path, copy.length);
    return copy;
  }

  /** Waits for all that is under way, and throws if any of it failed. */
  async drain(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
    if (this.#failure) throw this.#failure;
  }

  #wrote(path: string, length: number): void {
    const unsynced = (this.#unsynced.get(path) ?? 0) + length;
    const isDue = unsynced >= SYNC_BYTES && !this.#isSyncing;
    this.#unsynced.set(path, isDue ? 0 : unsynced);
    if (!isDue) return;
    const descriptor = openSync(path, 'r+');
    this.#isSyncing = true;
    this.#run(
      promisify(fdatasync)(descriptor).finally(() => {
        this.#isSyncing = false;
        closeSync(descriptor);
      }),
    );
  }

  #run(work: Promise<void>): void {
    const running = work
      .catch((error: unknown) => void (this.#failure ??= error))
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
  }
}

async function writeAll(descriptor: number, bytes: Buffer, position: number): Promise<void> {
  for (let at = 0; at < bytes.length;)
    at += (await promisify(write)(descriptor, bytes, at, bytes.length - at, position + at)).bytesWritten;
}
