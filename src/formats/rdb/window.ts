import type { Lane } from '../../scan/lane.ts';
import type { Reader } from '../../scan/reader.ts';

/** The run of a snapshot that lies in the kernel's window. */
export class SnapshotWindow {
  start = 0;
  end = 0;
  /** Nothing is read past this offset. */
  limit = Infinity;
  readonly #reader: Reader;
  readonly #lane: Lane;

  constructor(reader: Reader, lane: Lane) {
    this.#reader = reader;
    this.#lane = lane;
  }

  /**
   * Drops or passes over all before `offset`, and reads on. Returns whether there was more to read.
   * It awaits only promises, for the reason given at `TextWindow.slide`.
   */
  async slideTo(offset: number): Promise<boolean> {
    const read = this.#reader.read(this.#roomFrom(offset));
    const count = typeof read === 'number' ? read : await read;
    this.end += count;
    const pause = this.#lane.advance(count);
    if (pause) await pause;
    return count > 0;
  }

  #roomFrom(offset: number): Uint8Array {
    const { window } = this.#lane.kernel;
    const kept = Math.max(this.end - offset, 0);
    if (kept > 0) window.copyWithin(0, offset - this.start, this.end - this.start);
    this.#reader.skip(Math.max(offset - this.end, 0));
    this.start = offset;
    this.end = offset + kept;
    return window.subarray(kept, kept + Math.min(this.#reader.stride, this.limit - this.end));
  }

  /** A copy of up to `length` bytes from `offset`; fewer if the input ends first. */
  async take(offset: number, length: number): Promise<Buffer> {
    while (this.end < offset + length && (await this.slideTo(offset)));
    const end = Math.min(offset + length, this.end);
    return Buffer.from(this.#lane.kernel.window.subarray(offset - this.start, end - this.start));
  }
}
