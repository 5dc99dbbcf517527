// Drives the kernel's walker through one snapshot.
import { FACTS } from '../../model/key-facts.js';
import type { ServerVersion } from '../../model/profile.js';
import type { Kernel } from '../kernel.js';
import type { Lane } from '../lane.js';
import type { Part } from '../part.js';
import type { Reader } from '../reader.js';
import type { TallySettings } from '../tally/index.js';
import { Tally } from '../tally/index.js';
import type { AuxFields } from './aux-fields.js';
import { importedRanges, readAuxField } from './aux-fields.js';
import type { Checksums } from './checksum.js';
import { describeSnapshot } from './describe.js';
import { STOPS } from './exports.js';
import { truncation, walkFault } from './faults.js';
import type { Header } from './header.js';
import { checksumBytes, HEADER_BYTES, likelyWriter, parseHeader } from './header.js';
import type { MemoryModel } from './memory-models.js';
import { chooseModel } from './memory-models.js';
import { checkTrailer, TRAILER_BYTES } from './trailer.js';
import { SnapshotWindow } from './window.js';

export interface WalkOptions {
  settings: TallySettings;
  /** Given when other lanes compute the checksum, which frees the walk to seek past large values. */
  seekWithin?: number;
}

export interface Walked extends Checksums {
  part: Part;
}

export function walkSnapshot(reader: Reader, options: WalkOptions, lane: Lane): Promise<Walked> {
  return new Walk(reader, options, lane).run();
}

class Walk {
  readonly #kernel: Kernel;
  readonly #window: SnapshotWindow;
  readonly #tally: Tally;
  readonly #name: string;
  readonly #seekWithin?: number;
  readonly #aux: AuxFields = {};
  #auxName = '';

  constructor(reader: Reader, { settings, seekWithin }: WalkOptions, lane: Lane) {
    this.#kernel = lane.kernel;
    this.#window = new SnapshotWindow(reader, lane);
    this.#tally = new Tally(FACTS, settings, lane.kernel);
    this.#name = settings.name;
    this.#seekWithin = seekWithin;
  }

  async run(): Promise<Walked> {
    const kernel = this.#kernel;
    const header = parseHeader((await this.#take(0, HEADER_BYTES, 0)).toString('latin1'), this.#name);
    await this.#walkRecords(header);
    const end = kernel.snapshotOffset();
    const computed = this.#seekWithin === undefined ? kernel.finishChecksum() : undefined;

    const checksumLength = checksumBytes(header);
    const tail = await this.#take(end, checksumLength, TRAILER_BYTES);
    const stored = checksumLength > 0 ? tail.readBigInt64LE() : 0n;
    const remarks = checkTrailer(tail.toString('latin1', checksumLength), this.#name, end + checksumLength);

    const findings = {
      header,
      aux: this.#aux,
      importedKeys: kernel.importedKeys(),
      slackBytes: kernel.snapshotSlackBytes(),
    };
    const part = describeSnapshot(this.#name, this.#tally.pack(), findings);
    part.warnings.push(...remarks);
    return { part, end, stored, computed };
  }

  async #walkRecords(header: Header): Promise<void> {
    const kernel = this.#kernel;
    const window = this.#window;
    kernel.beginSnapshot(HEADER_BYTES, header.family === 'valkey');
    kernel.beginChecksum();
    this.#adoptModel(likelyWriter(header));
    for (;;) {
      const ended = this.#walkWindow(header);
      const next = kernel.snapshotOffset();
      const passed = this.#seekWithin === undefined ? Math.min(next, window.end) : next;
      if (this.#seekWithin === undefined)
        kernel.addToChecksum(kernel.WINDOW, kernel.WINDOW + passed - window.start);
      if (ended) return;
      if (!(await window.slideTo(passed))) throw truncation(this.#name, this.#seekWithin ?? window.end, next);
    }
  }

  /** Returns whether it came to the end of the records. */
  #walkWindow(header: Header): boolean {
    const kernel = this.#kernel;
    kernel.openSnapshotWindow(this.#window.start, this.#window.end - this.#window.start);
    for (;;) {
      const stop = STOPS[kernel.walkSnapshot()];
      if (stop === 'needs-input' || stop === 'end') return stop === 'end';
      if (stop === 'fault') throw walkFault(this.#name, kernel, header);
      if (stop === 'slot-info') this.#aux.clusterMode = true;
      else if (stop === 'aux-name') this.#auxName = this.#text();
      else this.#readAux(this.#auxName, this.#text());
    }
  }

  #readAux(name: string, value: string): void {
    const added = readAuxField(name, value, this.#aux);
    Object.assign(this.#aux, added);
    if (added.server) this.#adoptModel(added.server);
    if (added.takenAt !== undefined) this.#tally.setClock(added.takenAt);
    for (const [first, last] of importedRanges(name, value)) this.#kernel.markImportedSlots(first, last);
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
