// The keys of one node, from their names to the tally.
import type { Kernel } from '../../kernel/kernel.ts';
import { Tally, type TallySettings } from '../../kernel/tally/index.ts';
import type { Warning } from '../../model/errors.ts';
import type { KeyFacts } from '../../model/key-facts.ts';
import { counted, formatBytes } from '../../model/quantities.ts';
import { addLoad, type Counts, type Load, noLoad } from '../../profile/counts.ts';
import type { Command } from '../connection.ts';
import { ErrorReply } from '../connection.ts';
import type { Info } from '../info.ts';
import { type Replies, Request } from '../resp.ts';
import { Batch, RowState } from './batch.ts';
import { memoryGap } from './key-memory.ts';
import { type HeldKey, LargeCollections } from './large-collections.ts';
import { Pacer } from './pacer.ts';
import { Questions } from './questions.ts';
import { LENGTH_COMMANDS, type Reader } from './reader.ts';
import { RecentKeys } from './recent-keys.ts';

export interface ScanSettings {
  tally: TallySettings;
  kernel: Kernel;
  rate?: number;
  samples: number;
  /** Those that the node owns or imports. */
  slots: ReadonlySet<number>;
  isImporting: boolean;
  /** The server's clock, in Unix milliseconds. */
  now: () => number;
  /** Told of each batch. The scan waits for it. */
  onKeys: (keys: number) => Promise<void> | void;
}

/** At full speed, the server works on one batch while we read the last and prepare the next. */
const BATCHES_IN_FLIGHT = 3;
/** Batches start small, and grow only while their names take less than this. */
const BATCH_BYTES = 256 << 10;
const FIRST_BATCH_KEYS = 16;
/** The names of the keys that wait for the end of the scan take no more than this, each with its record. */
const HELD_BYTES = 4 << 20;
const RECORD_BYTES = 256;
/** Drawing at random repeats keys, and would never end in a database that has since been emptied. */
const MOST_DRAWS_PER_KEY = 4;

export class Scan {
  /** All the keys that were measured, whatever the filters. */
  readonly measured = noLoad();
  strayKeys = 0;
  /** The sizes given to stray keys, which cannot be measured. */
  roughBytes = 0;
  readonly warnings: Warning[] = [];
  readonly questions: Questions;
  readonly #reader: Reader;
  readonly #settings: ScanSettings;
  readonly #pacer: Pacer;
  readonly #tally: Tally;
  /** The tally has no idle times from a scan, so that filter is applied here. */
  readonly #leastIdle: number;
  readonly #notIdle = noLoad();
  /** Keys whose sizes the node's memory may yet correct. */
  readonly #large: HeldKey[] = [];
  readonly #strays: HeldKey[] = [];
  #heldBytes = 0;
  #batchKeys: number;

  constructor(reader: Reader, settings: ScanSettings) {
    const { idle, ...scope } = settings.tally.scope ?? {};
    [this.#reader, this.#settings, this.#leastIdle] = [reader, settings, idle ?? 0];
    this.#pacer = new Pacer(reader, settings.rate);
    this.#batchKeys = Math.min(FIRST_BATCH_KEYS, this.#pacer.batchKeys);
    this.#tally = Tally.begin(reader.facts, { ...settings.tally, scope }, settings.kernel);
    this.#tally.setClock(settings.now());
    this.#tally.checkFilters();
    this.questions = new Questions(reader, this.#pacer, {
      ...settings,
      wantsIdleTimes: idle !== undefined,
      readType: (name) => this.#tally.readType(name),
    });
  }

  /** Reads every key of a database. */
  async readAll(database: number): Promise<void> {
    await this.#reader.connection.select(database);
    const recent = new RecentKeys();
    const ask = (cursor: string): Promise<Replies> =>
      handled(this.#ask(['SCAN', cursor, 'COUNT', this.#batchKeys]));
    const inFlight: Promise<void>[] = [];
    for (let next: Promise<Replies> | undefined = ask('0'); next;) {
      const replies: Replies = await next;
      replies.integer();
      const cursor = replies.text();
      const batch = new Batch(replies, replies.integer(), recent);
      this.#resizeBatches(batch);
      if (!this.#pacer.isOff) await this.#take(batch, database);
      next = cursor === '0' ? undefined : ask(cursor);
      if (!this.#pacer.isOff) continue;
      if (inFlight.push(handled(this.#take(batch, database))) === BATCHES_IN_FLIGHT) await inFlight.shift();
    }
    await Promise.all(inFlight);
  }

  /** Reads so many different keys of a database, drawn at random, and shows each to `onKey`. */
  async readSample(database: number, keys: number, onKey: (key: Buffer) => void): Promise<void> {
    await this.#reader.connection.select(database);
    const recent = new RecentKeys();
    for (let [left, draws] = [keys, keys * MOST_DRAWS_PER_KEY]; left > 0 && draws > 0;) {
      const count = Math.min(left, this.#batchKeys);
      const batch = new Batch(await this.#ask(['RANDOMKEY'], count), count, recent);
      this.#resizeBatches(batch);
      await this.questions.answer(batch);
      // The sample stands for the keys in the node's slots.
      batch.states.forEach((state, row) => state === RowState.Stray && (batch.states[row] = RowState.Gone));
      const rows = batch.rows();
      for (const row of rows) onKey(batch.name(row));
      await this.#tallyBatch(batch, database);
      [left, draws] = [left - rows.length, draws - count];
    }
  }

  /** `info` is the node's own, from now, if the keys that were read are all that it has. */
  async finish(info?: Info): Promise<Counts> {
    const gap = (): number =>
      this.#reader.facts.includes('bytes') ? memoryGap(info, this.measured.bytes) : 0;
    const collections = new LargeCollections(this.#reader, this.#pacer, this.#settings.isImporting);
    let unmeasured = 0;
    for (const held of this.#large.sort((a, b) => a.likelyElements - b.likelyElements)) {
      const bytes = gap() === 0 ? held.bytes : await collections.measure(held);
      if (bytes === undefined) unmeasured++;
      else [this.measured.bytes, held.bytes] = [this.measured.bytes + bytes - held.bytes, bytes];
      this.#tally.add(held);
    }
    if (unmeasured > 0 && gap() !== 0)
      this.warnings.push(sampledSizes(this.#settings.tally.name, unmeasured, gap()));
    const unexplained = gap() - this.roughBytes;
    for (const stray of this.#strays) this.#addStray(stray, unexplained / this.#strays.length);
    const counts = this.#tally.finish();
    addLoad(counts.filteredOut, this.#notIdle);
    return counts;
  }

  async #ask(command: Command, times = 1): Promise<Replies> {
    const replies = await this.#pacer.exchange(Request.of(Array<Command>(times).fill(command)));
    // A replica that is loading has lost its place in the scan, so it is not waited for.
    if (replies.isError) throw new ErrorReply(this.#reader.connection.address, command, replies.text());
    return replies;
  }

  #resizeBatches({ names, length }: Batch): void {
    const fitting = Math.ceil((BATCH_BYTES * Math.max(1, length)) / names.length);
    this.#batchKeys = Math.min(fitting, 2 * this.#batchKeys, this.#pacer.batchKeys);
  }

  async #take(batch: Batch, database: number): Promise<void> {
    await this.questions.answer(batch);
    await this.#tallyBatch(batch, database);
  }

  async #tallyBatch(batch: Batch, database: number): Promise<void> {
    const samples = this.#settings.samples || Infinity;
    const now = this.#settings.now();
    const facts: Required<Omit<KeyFacts, 'serializedBytes'>> = {
      key: batch.names,
      keyStart: 0,
      keyEnd: 0,
      bytes: 0,
      type: 'unknown',
      elements: 0,
      expiresAt: Infinity,
      database,
    };
    for (let row = 0; row < batch.length; row++) {
      if (batch.states[row] === RowState.Gone) continue;
      facts.keyStart = batch.starts[row];
      facts.keyEnd = batch.ends[row];
      facts.bytes = batch.bytes[row];
      facts.type = batch.types[row];
      facts.elements = Math.max(0, batch.elements[row]);
      facts.expiresAt = batch.timeLeft[row] < 0 ? Infinity : now + batch.timeLeft[row];
      if (batch.states[row] === RowState.Stray) {
        this.#takeStray({ ...facts, expiresAt: NaN }, batch, row);
        continue;
      }
      count(this.measured, facts.bytes);
      const isSampled = batch.likelyElements(row) > samples && facts.type in LENGTH_COMMANDS;
      if (batch.idleSeconds[row] < this.#leastIdle) count(this.#notIdle, facts.bytes);
      else if (!isSampled || !this.#hold(this.#large, facts, batch, row)) this.#tally.add(facts);
    }
    this.#pacer.countKeys(batch.length);
    await this.#settings.onKeys(batch.length);
  }

  #takeStray(facts: KeyFacts, batch: Batch, row: number): void {
    this.strayKeys++;
    if (this.#leastIdle > 0) count(this.#notIdle, 0);
    else if (!this.#hold(this.#strays, facts, batch, row)) this.#addStray(facts, 0);
  }

  /** It is given its share of the memory that nothing else explains, or else the mean size of the node's keys. */
  #addStray(facts: KeyFacts, share: number): void {
    const bytes = Math.round(share > 0 ? share : this.measured.bytes / Math.max(1, this.measured.keys));
    this.roughBytes += bytes;
    this.#tally.add({ ...facts, bytes });
  }

  /** False if there is no more room. */
  #hold(list: HeldKey[], { expiresAt, database = 0 }: KeyFacts, batch: Batch, row: number): boolean {
    if (this.#heldBytes > HELD_BYTES) return false;
    const key = Buffer.from(batch.name(row));
    this.#heldBytes += key.length + RECORD_BYTES;
    const elements = batch.elements[row] < 0 ? undefined : batch.elements[row];
    const [bytes, type, likelyElements] = [batch.bytes[row], batch.types[row], batch.likelyElements(row)];
    list.push({ key, bytes, type, elements, likelyElements, expiresAt, database });
    return true;
  }
}

function count(load: Load, bytes: number): void {
  load.keys++;
  load.bytes += bytes;
}

/** For work that is awaited later, or never if other work fails first. */
function handled<Result>(work: Promise<Result>): Promise<Result> {
  work.catch(() => {});
  return work;
}

function sampledSizes(address: string, collections: number, gap: number): Warning {
  return {
    code: 'sampled-sizes',
    message: `The keys of ${address} take about ${formatBytes(Math.abs(gap))} ${gap > 0 ? 'more' : 'less'} than their sizes show, and ${counted(collections, 'large collection')} could only be sampled. Grant +hscan +sscan +zscan, or use --via snapshot.`,
  };
}
