// The host's handle on the kernel's tally, from the first key of a part to its counts.
import type { Counts } from '../../profile/counts.ts';
import { LEAST_RANKED_KEYS } from '../../profile/counts.ts';
import { InputError } from '../../model/errors.ts';
import type { Fact, KeyFacts, KeyType } from '../../model/key-facts.ts';
import { MAX_KEY_BYTES } from '../../model/limits.ts';
import type { Scope } from '../../profile/scope.ts';
import { formatBytes } from '../../model/quantities.ts';
import { SLOT_COUNT } from '../../model/slots.ts';
import { CountsSum } from '../../profile/sum-counts.ts';
import type { Kernel, KernelListener } from '../kernel.ts';
import { createKernel, doublesAt } from '../kernel.ts';
import type { PackedCounts } from './packed.ts';
import { packCounts, readWithoutTags, unpackCounts } from './packed.ts';
import type { KeySink } from './sink.ts';
import { applyScope, checkFilters, scopeError } from './scope.ts';
import { FACT_BITS, TYPE_CODES, typeOfCode } from '../codes.ts';
import { BATCH_CAPACITY, CELL_CAPACITY, HostRow, Work } from '../contract.ts';
import { Drain } from './drain.ts';
import type { SlotRange } from '../../model/slots.ts';
import type { OptionalCount } from '../../profile/profile.ts';

export interface TallySettings {
  /** The input, for messages. */
  name: string;
  scope?: Scope;
  /** How many inputs will be added up. */
  inputs?: number;
  /** How many keys to rank. */
  top?: number;
  /** As in `Profile`. Without them, prefixes and groups are counted for each slot. */
  slotSets?: SlotRange[][];
  skip?: readonly OptionalCount[];
  /** Each slot's largest size in earlier parts, which saves tracking smaller keys. */
  largestBytes?: Float64Array;
  /** Count only keys and bytes for each slot. */
  histogramOnly?: boolean;
  /** Is given the keys too, as they are counted. */
  sink?: KeySink;
}

/** Host keys are tallied once they take this much of the window, so that one more always fits. */
const HOST_BATCH_BYTES = 1 << 18;

const OPTIONAL_WORK: Record<OptionalCount, number> = {
  prefixes: Work.Prefixes,
  tags: Work.Tags,
  largestKeys: Work.LargestKeys,
  sketch: Work.Sketch,
  // The reader leaves these out.
  keyDetails: 0,
};

function workOf({ histogramOnly, skip = [], scope, sink }: TallySettings): number {
  if (histogramOnly) return 0;
  const all = Object.values(OPTIONAL_WORK).reduce(
    (bits, bit) => bits | bit,
    Work.Totals | (sink ? Work.Sink : 0),
  );
  return skip.reduce((bits, count) => bits & ~OPTIONAL_WORK[count], scope?.groups ? all | Work.Groups : all);
}

/** Counts keys from `add` or from the kernel's readers, until `pack` or `finish` ends it. */
export class Tally {
  /** For a format that shows its facts only as it is read. */
  factsSoFar = (): readonly Fact[] => this.#facts;
  readonly #kernel: Kernel;
  readonly #facts: readonly Fact[];
  readonly #name: string;
  readonly #scope: Scope;
  readonly #ranked: number;
  readonly #inputs: number;
  readonly #hostRow: Float64Array;
  readonly #drain: Drain;
  readonly #listener: KernelListener;
  #clock?: number;
  #rows = 0;
  #filled = 0;

  /** Clears the kernel's counts. An earlier tally on the same kernel is abandoned, and throws if it is used again. */
  static begin(facts: readonly Fact[], settings: TallySettings, kernel = createKernel()): Tally {
    return new Tally(facts, settings, kernel);
  }

  private constructor(facts: readonly Fact[], settings: TallySettings, kernel: Kernel) {
    const { name, scope = {}, top = 0 } = settings;
    this.#kernel = kernel;
    this.#hostRow = doublesAt(kernel, kernel.HOST_ROW, HostRow.LENGTH);
    this.#facts = facts;
    this.#name = name;
    this.#scope = scope;
    this.#inputs = settings.inputs ?? 1;
    this.#ranked = Math.max(top, LEAST_RANKED_KEYS);
    const factBits = facts.reduce((bits, fact) => bits | FACT_BITS[fact], 0);
    kernel.beginTally(factBits, workOf(settings), this.#ranked);
    const drain = (this.#drain = new Drain(kernel, settings.slotSets));
    kernel.listener = this.#listener = {
      drainPrefixes: () => drain.prefixes(),
      drainGroups: () => drain.groups(),
      drainSketch: () => drain.sketch(),
      refuseScope: (fault) => {
        throw scopeError(name, fault);
      },
      takeBatch: (rows) => this.#handOver(settings.sink!, rows),
      takeRecord: (opcode, start, end) => settings.sink!.records!.take(opcode, start, end),
    };
    applyScope(kernel, scope);
    if (settings.largestBytes) {
      doublesAt(kernel, kernel.LARGEST_BYTES, SLOT_COUNT).set(settings.largestBytes);
      kernel.adoptLargestBytes();
    }
    if (scope.asOf !== undefined) this.setClock(scope.asOf);
  }

  /** The time of the dump, which expiry is judged against unless the scope has its own. */
  setClock(milliseconds: number): void {
    this.#clock = this.#scope.asOf ?? milliseconds;
    this.#kernel.setClock(this.#clock);
  }

  add({
    key,
    keyStart,
    keyEnd,
    bytes = 0,
    serializedBytes = 0,
    type = 'unknown',
    elements = 0,
    expiresAt = Infinity,
    database = 0,
  }: KeyFacts): void {
    const kernel = this.#kernel;
    const length = this.#write(key, keyStart, keyEnd);
    if (length > MAX_KEY_BYTES) {
      throw new InputError(
        'key-too-long',
        `${this.#name}: a key is over ${formatBytes(MAX_KEY_BYTES)} long, the limit.`,
      );
    }
    const start = kernel.WINDOW + this.#filled;
    const row = this.#hostRow;
    row[HostRow.KeyStart] = start;
    row[HostRow.KeyEnd] = start + length;
    row[HostRow.Bytes] = bytes;
    row[HostRow.SerializedBytes] = serializedBytes;
    row[HostRow.Type] = TYPE_CODES[type];
    row[HostRow.Elements] = elements;
    row[HostRow.ExpiresAt] = expiresAt;
    row[HostRow.Database] = database;
    kernel.takeHostRow(this.#rows++);
    this.#filled += length;
    if (this.#rows === BATCH_CAPACITY || this.#filled > HOST_BATCH_BYTES) this.flush();
  }

  /** Lets a scanner in the kernel add to the rows that are waiting. Returns how many it added. */
  addRows(scan: (rows: number) => number): number {
    const added = scan(this.#rows) - this.#rows;
    if ((this.#rows += added) === BATCH_CAPACITY) this.flush();
    return added;
  }

  /** Tallies the rows that are waiting, after which their keys' bytes may go. */
  flush(): void {
    if (this.#kernel.listener !== this.#listener)
      throw new Error(`The tally of ${this.#name} is no longer running.`);
    if (this.#rows > 0) this.#kernel.tallyBatch(this.#rows);
    this.#rows = this.#filled = 0;
  }

  /** The type that a server or an exporter means by a name such as `sortedset` or `ReJSON-RL`. */
  readType(name: string): KeyType {
    const { heap, CELL } = this.#kernel;
    return typeOfCode(this.#kernel.readType(CELL, CELL + heap.write(name, CELL, CELL_CAPACITY)));
  }

  /** `facts` may be fewer than were expected, for a format that shows them only as it is read. */
  checkFilters(facts = this.#facts): void {
    checkFilters(this.#name, this.#scope, facts, this.#clock !== undefined);
  }

  /** Ends the tally, and returns its counts in the form that passes between threads. Overwrites the window. */
  pack(facts = this.#facts): PackedCounts {
    this.flush();
    this.checkFilters(facts);
    this.#kernel.listener = undefined;
    const packed = {
      ...packCounts(this.#kernel, facts, this.#ranked, this.#inputs),
      ...this.#drain.finish(),
    };
    return this.#scope.dropTags
      ? { ...packed, withoutTags: readWithoutTags(this.#kernel, packed.slots) }
      : packed;
  }

  finish(facts = this.#facts): Counts {
    const sum = new CountsSum();
    sum.add(unpackCounts(this.pack(facts)));
    return sum.result();
  }

  /** A sink cannot take keys back, so it gets none that a filter could not judge. */
  #handOver(sink: KeySink, rows: number): void {
    const [kernel, facts] = [this.#kernel, this.factsSoFar()];
    this.checkFilters(facts);
    sink.take({ kernel, rows, name: this.#name, facts, hasTimeLeft: this.#clock === 0 });
  }

  /** Puts text after the keys that are waiting, and returns its length. */
  #write(text: Uint8Array | string, start = 0, end = text.length): number {
    const { window } = this.#kernel;
    if (typeof text === 'string') return window.write(text, this.#filled);
    if (end - start <= MAX_KEY_BYTES)
      for (let from = start, to = this.#filled; from < end;) window[to++] = text[from++];
    return end - start;
  }
}
