import type { Lane } from '../lane.js';
import type { Reader } from '../reader.js';

/** One large value tends to follow another, so after a long seek little is read. */
const PEEK_BYTES = 4 << 10;
const LONG_SEEK_BYTES = 32 << 10;

/** The run of a snapshot that lies in the kernel's window. */
export class SnapshotWindow {
  start = 0;
  end = 0;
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
    const wanted = skipped >= LONG_SEEK_BYTES ? PEEK_BYTES : this.#reader.stride;
    const count = await this.#reader.read(window.subarray(kept, kept + wanted));
    this.start = offset;
    this.end = offset + kept + count;
    if (count > 0) await this.#lane.advance(skipped + count);
    return count > 0;
  }

  /** A copy of up to `length` bytes from `offset`; fewer if the input ends first. */
  async take(offset: number, length: number): Promise<Buffer> {
    while (this.end < offset + length && (await this.slideTo(offset)));
    const end = Math.min(offset + length, this.end);
    return Buffer.from(this.#lane.kernel.window.subarray(offset - this.start, end - this.start));
  }
}
