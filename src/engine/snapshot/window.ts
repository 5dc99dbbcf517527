import type { Lane } from '../lane.js';
import type { Reader } from '../reader.js';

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

  /** Drops or passes over all before `offset`, and reads on. Returns whether there was more to read. */
  async slideTo(offset: number): Promise<boolean> {
    const { window } = this.#lane.kernel;
    const kept = Math.max(this.end - offset, 0);
    const skipped = Math.max(offset - this.end, 0);
    if (kept > 0) window.copyWithin(0, offset - this.start, this.end - this.start);
    this.#reader.skip(skipped);
    const wanted = Math.min(this.#reader.stride, this.limit - offset - kept);
    const count = await this.#reader.read(window.subarray(kept, kept + wanted));
    this.start = offset;
    this.end = offset + kept + count;
    if (count > 0) await this.#lane.advance(count);
    return count > 0;
  }

  /** A copy of up to `length` bytes from `offset`; fewer if the input ends first. */
  async take(offset: number, length: number): Promise<Buffer> {
    while (this.end < offset + length && (await this.slideTo(offset)));
    const end = Math.min(offset + length, this.end);
    return Buffer.from(this.#lane.kernel.window.subarray(offset - this.start, end - this.start));
  }
}
