// Has the kernel write each batch of keys as rows, and passes them on no faster than they are taken.
import { TYPE_CODES } from '../kernel/codes.ts';
import { KeyColumn, Label, NODE_NAMES_CAPACITY } from '../kernel/writer-contract.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { KeyBatch, KeySink } from '../kernel/tally/sink.ts';
import type { Address } from '../kernel/wasm.ts';
import { InputError, type Warning } from '../model/errors.ts';
import type { Fact } from '../model/key-facts.ts';
import { formatBytes } from '../model/quantities.ts';
import { SLOT_COUNT, slotsIn } from '../model/slots.ts';
import type { Topology } from '../topology/topology.ts';
import { type Column, csvName, type Field, type KeyFormat, knownColumns, LAYOUTS } from './columns.ts';

/** Takes whole rows, and may use them until its promise settles. It is not called again before that. */
export type WriteRows = (rows: Buffer) => Promise<unknown> | void;

/** Rows wait until there are this many bytes of them, so a small input that is refused prints none. */
const LEAST_WRITE_BYTES = 256 << 10;

export class RowWriter implements KeySink {
  /** How many have been written. */
  keys = 0;
  readonly #layout: (typeof LAYOUTS)[KeyFormat];
  readonly #write: WriteRows;
  #topology?: Topology;
  /** The columns that each kernel has been set up for. The shards of a live scan have a kernel each. */
  readonly #prepared = new WeakMap<Kernel, string>();
  #headed?: Column[];
  readonly #omitted = new Set<Column>();
  /** One buffer fills while the other is written. Fresh ones would cost more than the rows do. */
  #waiting = Buffer.allocUnsafe(2 * LEAST_WRITE_BYTES);
  #spare = Buffer.allocUnsafe(2 * LEAST_WRITE_BYTES);
  #waitingBytes = 0;
  #writing?: Promise<unknown>;

  constructor(format: KeyFormat, write: WriteRows) {
    this.#layout = LAYOUTS[format];
    this.#write = write;
  }

  /** Gives each row its node. Call it before the first batch. */
  withTopology(topology: Topology | undefined): this {
    this.#topology = topology;
    return this;
  }

  take(batch: KeyBatch): void {
    const { kernel, rows, facts } = batch;
    const known = knownColumns(facts, this.#topology !== undefined, batch);
    if (this.#prepared.get(kernel) !== known.join()) this.#prepare(kernel, known);
    this.keys += rows;
    for (let row = 0; row < rows;) {
      row = kernel.writeKeyRows(row, rows);
      this.#add(kernel.heap.subarray(kernel.KEY_ROWS, kernel.keyRowsEnd.value));
    }
  }

  ready(): Promise<void> | undefined {
    return this.#waitingBytes < LEAST_WRITE_BYTES ? undefined : this.#send();
  }

  /** Writes what is left. `facts` give the header its columns if no key was listed. */
  async end(facts: readonly Fact[]): Promise<Warning[]> {
    this.#head(knownColumns(facts, this.#topology !== undefined));
    await this.#send();
    await this.#writing;
    if (this.#omitted.size === 0) return [];
    const message = `The CSV has no column for ${[...this.#omitted].map(csvName).join(', ')}, which only later keys gave. --format jsonl has them.`;
    return [{ code: 'omitted-columns', message }];
  }

  /** Waits for the write before this one, so that the scan goes on during a write but never gets further ahead. */
  async #send(): Promise<void> {
    // The shards of a live scan may all be waiting here.
    for (let earlier; earlier !== this.#writing;) await (earlier = this.#writing);
    if (this.#waitingBytes === 0) return;
    const waiting = this.#waiting.subarray(0, this.#waitingBytes);
    const rows = this.#writing ? waiting : (this.#layout.opening?.(waiting) ?? waiting);
    [this.#waiting, this.#spare, this.#waitingBytes] = [this.#spare, this.#waiting, 0];
    this.#writing = Promise.try(this.#write, rows);
    // Its failure is thrown by the next call.
    this.#writing.catch(() => {});
  }

  #add(text: Buffer): void {
    const length = this.#waitingBytes + text.length;
    if (length > this.#waiting.length) this.#waiting = Buffer.concat([this.#waiting], 2 * length);
    this.#waiting.set(text, this.#waitingBytes);
    this.#waitingBytes = length;
  }

  /** The first keys decide the columns of a format that has a header. */
  #head(known: Column[]): Column[] {
    if (!this.#layout.header) return known;
    if (!this.#headed) this.#add(Buffer.from(this.#layout.header((this.#headed = known))));
    return this.#headed;
  }

  #prepare(kernel: Kernel, known: Column[]): void {
    const headed = this.#head(known);
    for (const column of known) if (!headed.includes(column)) this.#omitted.add(column);
    writeLabels(kernel, kernel.COLUMN_LABELS, KeyColumn.COUNT, this.#layout.fields(known, headed));
    const types = Object.entries(TYPE_CODES).map(([type, code]): Field => [
      code,
      this.#layout.word(type === 'unknown' ? null : type),
    ]);
    writeLabels(kernel, kernel.TYPE_LABELS, types.length, types);
    if (this.#topology) writeNodes(kernel, this.#topology);
    kernel.beginKeyRows(this.#layout.rowFormat);
    this.#prepared.set(kernel, known.join());
  }
}

/** Those of the `count` that are not given are empty. */
function writeLabels({ heap }: Kernel, table: Address, count: number, fields: Field[]): void {
  heap.fill(0, table, table + count * Label.SIZE);
  for (const [index, text, hasValue = false] of fields) {
    const label = table + index * Label.SIZE;
    heap[label + Label.Length] = heap.write(text, label);
    heap[label + Label.HasValue] = Number(hasValue);
  }
}

function writeNodes({ heap, NODE_NAMES, SLOT_NODES }: Kernel, { primaries }: Topology): void {
  if (Buffer.byteLength(primaries.map(({ address }) => address).join('')) > NODE_NAMES_CAPACITY) {
    throw new InputError(
      'over-limit',
      `The addresses of the primaries add up to over ${formatBytes(NODE_NAMES_CAPACITY)}, the limit. Check the topology.`,
    );
  }
  const bounds = new Uint32Array(heap.buffer, SLOT_NODES, 2 * SLOT_COUNT).fill(0);
  let end = NODE_NAMES;
  for (const { address, slots } of primaries) {
    const name = [end, (end += heap.write(address, end))];
    for (const slot of slotsIn(slots)) bounds.set(name, 2 * slot);
  }
}
