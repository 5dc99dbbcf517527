// A batch of keys from one node, as columns. The names stay in the reply that brought them.
import type { KeyType } from '../../model/key-facts.ts';
import type { Replies } from '../resp.ts';
import type { RecentKeys } from './recent-keys.ts';

export class RowState {
  static readonly Present = 0;
  /** Deleted or expired since the server named it. */
  static readonly Gone = 1;
  /** In a slot that the node does not own, so that it answers no question about it. */
  static readonly Stray = 2;
}

export class Batch {
  readonly names: Buffer;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly states: Uint8Array;
  readonly bytes: Float64Array;
  /** -1 where it was not asked. */
  readonly elements: Float64Array;
  /** In milliseconds; -1 for a key that does not expire. */
  readonly timeLeft: Float64Array;
  readonly idleSeconds: Float64Array;
  readonly types: KeyType[];
  length = 0;

  /** Takes the next `count` replies, each a key or null, and leaves out the repeats. */
  constructor(replies: Replies, count: number, recent: RecentKeys) {
    this.names = replies.bytes;
    [this.starts, this.ends] = [new Int32Array(count), new Int32Array(count)];
    this.states = new Uint8Array(count);
    [this.bytes, this.idleSeconds] = [new Float64Array(count), new Float64Array(count)];
    [this.elements, this.timeLeft] = [new Float64Array(count).fill(-1), new Float64Array(count).fill(-1)];
    this.types = Array<KeyType>(count).fill('unknown');
    for (let index = 0; index < count; index++) {
      if (!replies.string() || !recent.admit(replies.bytes, replies.start, replies.end)) continue;
      this.starts[this.length] = replies.start;
      this.ends[this.length++] = replies.end;
    }
  }

  name(row: number): Buffer {
    return this.names.subarray(this.starts[row], this.ends[row]);
  }

  /** The rows of the keys that are present and pass the test. */
  rows(test: (row: number) => boolean = () => true): number[] {
    const rows: number[] = [];
    for (let row = 0; row < this.length; row++)
      if (this.states[row] === RowState.Present && test(row)) rows.push(row);
    return rows;
  }

  /** The number of elements, or else the most that the size allows in a collection that is not compact. */
  likelyElements(row: number): number {
    return this.elements[row] >= 0 ? this.elements[row] : Math.ceil(this.bytes[row] / LEAST_ELEMENT_BYTES);
  }
}

const LEAST_ELEMENT_BYTES = 32;
