import type { ByteReader } from '../io/reader.ts';
import type { Thread } from './task.ts';

/** The window has room for this much after the longest record. */
export const MOST_READ_BYTES = 1 << 20;

/** The part of an input that lies in the kernel's window, from offset `start` up to `end`. */
export class InputWindow {
  start = 0;
  end = 0;
  /** Nothing is read past this offset. */
  limit = Infinity;
  /** Whether the last read got less than it asked for. */
  hasEnded = false;
  readonly #reader: ByteReader;
  readonly #thread: Thread;

  constructor(reader: ByteReader, thread: Thread) {
    this.#reader = reader;
    this.#thread = thread;
  }

  /**
   * Drops or passes over all before `offset`, and reads on. Returns whether there was more to read.
   * It awaits only promises, since V8 otherwise optimises the loop around it again and again.
   */
  async slideTo(offset: number, readBytes = this.#reader.stride): Promise<boolean> {
    const room = this.#makeRoom(offset, readBytes);
    const read = this.#reader.read(room);
    const count = typeof read === 'number' ? read : await read;
    this.end += count;
    this.hasEnded = count < room.length;
    const pause = this.#thread.afterRead(count);
    if (pause) await pause;
    return count > 0;
  }

  #makeRoom(offset: number, readBytes: number): Uint8Array {
    const { window } = this.#thread.kernel;
    const kept = Math.max(this.end - offset, 0);
    if (kept > 0) window.copyWithin(0, offset - this.start, this.end - this.start);
    this.#reader.skip(Math.max(offset - this.end, 0));
    this.start = offset;
    this.end = offset + kept;
    return window.subarray(kept, kept + Math.min(readBytes, this.limit - this.end));
  }

  /** A copy of up to `length` bytes from `offset`; fewer if the input ends first. */
  async take(offset: number, length: number): Promise<Buffer> {
    while (this.end < offset + length && (await this.slideTo(offset)));
    const end = Math.min(offset + length, this.end);
    return Buffer.from(this.#thread.kernel.window.subarray(offset - this.start, end - this.start));
  }
}
