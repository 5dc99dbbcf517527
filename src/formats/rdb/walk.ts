// Drives the kernel's walker through one snapshot, or one range of it.
import { isDeepStrictEqual } from 'node:util';
import type { ByteReader } from '../../io/reader.ts';
import { Stop } from '../../kernel/contract.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import { Tally, type TallySettings } from '../../kernel/tally/index.ts';
import type { PackedCounts } from '../../kernel/tally/packed.ts';
import type { RecordSink } from '../../kernel/tally/sink.ts';
import type { Warning } from '../../model/errors.ts';
import { FACTS } from '../../model/key-facts.ts';
import type { Thread } from '../../scan/task.ts';
import { InputWindow } from '../../scan/window.ts';
import { chooseModel, type MemoryModel } from '../../servers/memory-models.ts';
import type { ServerVersion } from '../../servers/version.ts';
import { moduleTypesSeen } from '../cells.ts';
import { truncation, walkFault } from './faults.ts';
import {
  type AuxFields,
  checksumBytes,
  type Header,
  HEADER_BYTES,
  importedRanges,
  likelyWriter,
  parseHeader,
  readAuxField,
} from './header.ts';
import { checkTrailer, TRAILER_BYTES } from './trailer.ts';

/** A CRC-64. Those of adjacent ranges can be joined, so each walk computes its own. */
export interface Checksum {
  value: bigint;
  /** How many bytes it covers. */
  length: number;
}

/** What the records before some place have said, as far as it bears on those after. */
export interface WalkContext {
  aux: AuxFields;
  database: number;
  /** The number of fields of each hash template, by its id. */
  templates: Uint32Array;
}

export interface Range {
  from: number;
  to: number;
  /** Assumed to be true at `from`, unless that is 0. The next range assumes the same at `to`. */
  context: WalkContext;
}

export interface WalkResult<Tallied = PackedCounts> {
  counts: Tallied;
  checksum: Checksum;
  slackBytes: number;
  moduleTypes: Set<string>;
  /** Absent if it stopped at the end of its range. */
  ending?: SnapshotEnd;
}

export interface SnapshotEnd {
  header: Header;
  aux: AuxFields;
  importedKeys: number;
  storedChecksum: bigint;
  trailerWarnings: Warning[];
}

/** Servers write all their aux fields well within this. */
const CONTEXT_BYTES = 16 << 10;

export class Walk {
  readonly #kernel: Kernel;
  readonly #window: InputWindow;
  readonly #tally: Tally;
  readonly #name: string;
  readonly #records?: RecordSink;
  readonly #aux: AuxFields = {};
  #auxName = '';

  constructor(reader: ByteReader, settings: TallySettings, thread: Thread) {
    this.#kernel = thread.kernel;
    this.#window = new InputWindow(reader, thread);
    this.#tally = Tally.begin(FACTS, settings, thread.kernel);
    this.#name = settings.name;
    this.#records = settings.sink?.records;
  }

  /** Goes on past the end of the range, unless the next one can take over there. */
  async run(range?: Range): Promise<WalkResult> {
    const kernel = this.#kernel;
    const from = range?.from ?? 0;
    this.#window.limit = range?.to ?? Infinity;
    const header = await this.#begin(from > 0 ? range : undefined);
    kernel.beginChecksum();
    this.#records?.begin(kernel, this.#name, header);
    const ended = await this.#walkOn(header, range);
    const checksum = { value: kernel.finishChecksum(), length: kernel.snapshotOffset() - from };
    const ending = ended ? await this.#readEnding(header) : undefined;
    const [slackBytes, moduleTypes] = [kernel.snapshotSlackBytes(), moduleTypesSeen(kernel)];
    return { counts: this.#tally.pack(), checksum, slackBytes, moduleTypes, ending };
  }

  /** Walks only the first records. */
  async readContext(): Promise<WalkContext> {
    this.#window.limit = CONTEXT_BYTES;
    this.#walkWindow(await this.#begin());
    return this.#context();
  }

  async #begin(range?: Range): Promise<Header> {
    const header = parseHeader((await this.#take(0, HEADER_BYTES, 0)).toString('latin1'), this.#name);
    const { aux = {}, database = 0, templates = [] } = range?.context ?? {};
    this.#kernel.beginSnapshot(
      range?.from ?? HEADER_BYTES,
      header.family === 'valkey',
      header.version,
      database,
    );
    this.#kernel.setTemplateCount(templates.length);
    this.#templates().set(templates);
    if (!aux.server) this.#adoptModel(likelyWriter(header));
    this.#learn(aux);
    if (range) await this.#window.slideTo(range.from);
    return header;
  }

  /** Returns whether it came to the end of the records. */
  async #walkOn(header: Header, range?: Range): Promise<boolean> {
    while (!this.#walkAndSum(header)) {
      if (range && this.#window.end === range.to) {
        if (this.#canHandOver(range)) return false;
        this.#window.limit = Infinity;
      }
      if (!(await this.#window.slideTo(this.#passed())))
        throw truncation(this.#name, this.#window.end, this.#kernel.snapshotOffset());
    }
    return true;
  }

  #context(): WalkContext {
    return {
      aux: this.#aux,
      database: this.#kernel.snapshotDatabase(),
      templates: this.#templates().slice(),
    };
  }

  #templates(): Uint32Array {
    const { heap, TEMPLATE_FIELDS, templateCount } = this.#kernel;
    return new Uint32Array(heap.buffer, TEMPLATE_FIELDS, templateCount.value);
  }

  #canHandOver({ to, context }: Range): boolean {
    const kernel = this.#kernel;
    return (
      kernel.snapshotOffset() === to &&
      kernel.couldBeginHere() !== 0 &&
      isDeepStrictEqual(this.#context(), context)
    );
  }

  async #readEnding(header: Header): Promise<SnapshotEnd> {
    const end = this.#kernel.snapshotOffset();
    const length = checksumBytes(header);
    this.#window.limit = Infinity;
    const tail = await this.#take(end, length, TRAILER_BYTES);
    return {
      header,
      aux: this.#aux,
      importedKeys: this.#kernel.importedKeys(),
      storedChecksum: length > 0 ? tail.readBigInt64LE() : 0n,
      trailerWarnings: checkTrailer(tail.toString('latin1', length), this.#name, end + length),
    };
  }

  /** As `walkWindow`, and adds what it passed to the checksum. */
  #walkAndSum(header: Header): boolean {
    const [{ WINDOW, window }, { start, end }] = [this.#kernel, this.#window];
    this.#records?.openWindow(window.subarray(0, end - start), start);
    const ended = this.#walkWindow(header);
    this.#kernel.addToChecksum(WINDOW, WINDOW + this.#passed() - start);
    this.#records?.closeWindow(this.#passed());
    return ended;
  }

  /** The offset up to which the window is no longer needed. */
  #passed(): number {
    return Math.min(this.#kernel.snapshotOffset(), this.#window.end);
  }

  /** Returns whether it came to the end of the records. */
  #walkWindow(header: Header): boolean {
    const kernel = this.#kernel;
    kernel.openSnapshotWindow(this.#window.start, this.#window.end - this.#window.start);
    for (;;) {
      const stop = kernel.walkSnapshot();
      if (stop === Stop.NeedsInput || stop === Stop.End) return stop === Stop.End;
      if (stop === Stop.Fault) throw walkFault(this.#name, kernel, header, this.#aux);
      if (stop === Stop.SlotInfo) this.#aux.clusterMode = true;
      else if (stop === Stop.AuxName) this.#auxName = this.#text();
      else this.#readAux(this.#auxName, this.#text());
    }
  }

  #readAux(name: string, value: string): void {
    this.#learn(readAuxField(name, value, this.#aux));
    for (const [first, last] of importedRanges(name, value)) this.#kernel.markImportedSlots(first, last);
  }

  #learn(added: AuxFields): void {
    Object.assign(this.#aux, added);
    if (added.server) this.#adoptModel(added.server);
    if (added.takenAt !== undefined) this.#tally.setClock(added.takenAt);
  }

  #adoptModel(server: ServerVersion): void {
    for (const [field, value] of Object.entries(chooseModel(server).model)) {
      this.#kernel[field as keyof MemoryModel].value = Number(value);
    }
    this.#kernel.adoptMemoryModel();
  }

  #text(): string {
    const kernel = this.#kernel;
    return kernel.heap.toString('latin1', kernel.snapshotTextStart(), kernel.snapshotTextEnd());
  }

  /** The `needed` bytes at `offset`, and up to `more` after them. */
  async #take(offset: number, needed: number, more: number): Promise<Buffer> {
    const bytes = await this.#window.take(offset, needed + more);
    if (bytes.length < needed) throw truncation(this.#name, offset + bytes.length);
    return bytes;
  }
}
