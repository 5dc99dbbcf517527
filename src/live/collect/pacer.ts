// Keeps a scan from getting in the way of a node's clients.
//
// A server reads 16 KiB of a pipeline at a time and serves its other clients in between, so cheap commands never
// hold it for long, however many are sent. Two things remain to be limited: the share of its time that the scan
// takes in all, and the work in one request of costly commands. Both follow from how long each request took,
// less the network's round trip. That also slows the scan down when the server is busy with others.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Replies, Request } from '../resp.ts';
import type { Reader } from './reader.ts';

/** Of the time of a node that has clients. */
const SHARE = 0.25;
/** What one request of costly commands should take. */
const HOLD_MS = 1;
const LONGEST_PAUSE_MS = 250;
/** Elements of collections in such a request. Most cost under 0.3 microseconds each, and compact ones nothing. */
const ELEMENTS = { least: 1000, most: 12_000 };
const BATCH_KEYS = { paced: 500, unpaced: 1000 };
const LEAST_BATCHES_PER_SECOND = 10;

export class Pacer {
  /** Whether the user asked for full speed, whatever it costs the clients. */
  readonly isOff: boolean;
  readonly batchKeys: number;
  /** How many elements the next request of costly commands may look at. */
  elements = ELEMENTS.least;
  readonly #reader: Reader;
  readonly #rate: number;
  readonly #pausePerMs: number;
  /** When the next request may go. */
  #due = 0;
  #keysDue = 0;
  #busyMs = 0;

  constructor(reader: Reader, rate: number | undefined) {
    this.#reader = reader;
    this.isOff = rate === 0;
    this.#rate = rate || Infinity;
    this.#pausePerMs = rate === undefined && !reader.isIdle ? 1 / SHARE - 1 : 0;
    this.batchKeys = this.isOff
      ? BATCH_KEYS.unpaced
      : Math.min(BATCH_KEYS.paced, Math.ceil(this.#rate / LEAST_BATCHES_PER_SECOND));
  }

  async exchange(request: Request): Promise<Replies> {
    const { connection, roundTripMs } = this.#reader;
    if (this.isOff || request.count === 0) return connection.exchange(request);
    // A timer cannot wait for less than a millisecond, so short pauses are saved up.
    const pause = Math.max(this.#due, this.#keysDue) - performance.now();
    if (pause >= 1) await sleep(pause);
    const start = performance.now();
    const replies = await connection.exchange(request);
    const end = performance.now();
    this.#busyMs = Math.max(0, end - start - roundTripMs);
    const owed = Math.max(0, this.#due - start) + this.#busyMs * this.#pausePerMs - roundTripMs;
    this.#due = end + Math.min(owed, LONGEST_PAUSE_MS);
    return replies;
  }

  /** For a request that looks at so many elements. */
  async exchangeCostly(request: Request, elements: number): Promise<Replies> {
    const replies = await this.exchange(request);
    const fitting = Math.min((elements * HOLD_MS) / this.#busyMs, 2 * this.elements, ELEMENTS.most);
    this.elements = Math.max(ELEMENTS.least, fitting || 0);
    return replies;
  }

  /** Time lost to a slow server is not made up for with a burst. */
  countKeys(keys: number): void {
    this.#keysDue = Math.max(this.#keysDue + (1000 * keys) / this.#rate, performance.now());
  }
}
