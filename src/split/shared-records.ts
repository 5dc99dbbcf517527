// Decides what becomes of the records that are not keys, and which format the files can have.
//
// All that describes the old server is dropped: its replication id, size hints, slot markers and migrations.
import { hash } from 'node:crypto';
import { formatName, type Header } from '../formats/rdb/header.ts';
import type { Kernel } from '../kernel/kernel.ts';
import { Opcode } from '../kernel/contract.ts';
import { InputError } from '../model/errors.ts';
import { formatBytes } from '../model/quantities.ts';

export const MODULE_DATA_CHOICES = ['copy', 'drop'] as const;
export type ModuleData = (typeof MODULE_DATA_CHOICES)[number];

/** Takes a whole record, and returns what every file is to have in its place, if anything. */
type RecordReader = (record: Buffer) => Buffer | undefined;

const MAX_RECORD_BYTES = 32 << 20;
/** The first format with a checksum that a cluster can load. */
const OLDEST_HEADER: Header = { family: 'redis', version: 6 };
/** Redis and Valkey agree up to this version, and give the same bytes different meanings after it. */
const LAST_COMMON_VERSION = 11;

/** An aux field's name follows its opcode and its length. */
const KEPT_AUX = /^..(redis-ver|valkey-ver|redis-bits|ctime)/s;
const LONGEST_KEPT_AUX = 80;
const SELECT_DATABASE_0 = Buffer.of(Opcode.SelectDatabase, 0);

// A module's record begins with its opcode, its id in 9 bytes, and a tagged number that says when it is loaded.
const MODULE_HEADING_BYTES = 12;
const AFTER_KEYS = 2;

export class SharedRecords {
  /** The format that can hold every input so far. */
  header = OLDEST_HEADER;
  /** Those that must follow the last key. */
  readonly closing: Buffer[] = [];
  readonly #moduleData?: ModuleData;
  readonly #inputs: { name: string; header: Header }[] = [];
  #name = '';
  #hasSelected = false;
  #templatesFrom?: string;
  readonly #libraries = new Map<string, Shared>();
  readonly #modules = new Map<string, Shared>();

  constructor(moduleData?: ModuleData) {
    this.#moduleData = moduleData;
  }

  get libraryCount(): number {
    return this.#libraries.size;
  }

  beginSnapshot(name: string, header: Header): void {
    const other = this.#inputs.find((input) => !canShareFile(input.header, header));
    if (other) {
      throw new InputError(
        'formats-differ',
        `${other.name} is in ${formatName(other.header)} and ${name} is in ${formatName(header)}, which cannot share a file: no server loads both. Split them separately.`,
      );
    }
    this.#inputs.push({ name: (this.#name = name), header });
    if (header.version > this.header.version) this.header = header;
  }

  /** Undefined for a record that is dropped unread. */
  readerOf(opcode: number, length: number, kernel: Kernel): RecordReader | undefined {
    const reader = this.#readerOf(opcode, length, kernel);
    if (!reader || length <= MAX_RECORD_BYTES) return reader;
    throw new InputError(
      'over-limit',
      `${this.#name}: a function library or a module's own data is over ${formatBytes(MAX_RECORD_BYTES)}, the limit for what goes to every node.`,
    );
  }

  #readerOf(opcode: number, length: number, kernel: Kernel): RecordReader | undefined {
    switch (opcode) {
      case Opcode.Aux:
        if (this.#inputs.length > 1 || length > LONGEST_KEPT_AUX) return undefined;
        return (record) => (KEPT_AUX.test(record.toString('latin1')) ? record : undefined);
      case Opcode.SelectDatabase:
        if (this.#hasSelected) return undefined;
        this.#hasSelected = true;
        return () => SELECT_DATABASE_0;
      case Opcode.Function: {
        const code = kernel.heap.toString('latin1', kernel.snapshotTextStart(), kernel.snapshotTextEnd());
        return (record) => this.#readLibrary(record, code);
      }
      case Opcode.ModuleAux:
        return this.#moduleReader();
      case Opcode.HashTemplate:
        return this.#templateReader();
      case Opcode.EnterpriseIdleTime:
      case Opcode.EnterpriseSlot:
        throw new InputError(
          'enterprise-snapshot',
          `${this.#name} holds records that only Redis Enterprise loads, so no Redis or Valkey node could start from its parts.`,
        );
      default:
        return undefined;
    }
  }

  /** Every shard has the same libraries, and a server that meets one twice does not start. */
  #readLibrary(record: Buffer, code: string): Buffer | undefined {
    // The walker gives no text that is longer than a key may be.
    const digest = hash('sha256', code || record);
    const library = /^#!.*? name=["']?(\w+)/i.exec(code)?.[1] ?? digest;
    const earlier = this.#libraries.get(library);
    if (earlier && earlier.digest !== digest) {
      throw new InputError(
        'functions-differ',
        `${earlier.name} and ${this.#name} have different code for the function library ${library}, and a server can hold only one. Load the same on both, and save them again.`,
      );
    }
    this.#libraries.getOrInsert(library, { name: this.#name, digest });
    return earlier ? undefined : record;
  }

  #moduleReader(): RecordReader | undefined {
    if (this.#moduleData === 'drop') return undefined;
    if (this.#moduleData === 'copy') return (record) => this.#readModule(record);
    throw new InputError(
      'module-data',
      `${this.#name} holds a module's own data, which belongs to no key and cannot be divided. Give --module-data copy if every node needs all of it, as with the definition of an index, or --module-data drop.`,
    );
  }

  #readModule(record: Buffer): Buffer | undefined {
    const [heading, digest] = [record.toString('hex', 0, MODULE_HEADING_BYTES), hash('sha256', record)];
    const earlier = this.#modules.get(heading);
    if (earlier && earlier.digest !== digest) {
      throw new InputError(
        'module-data',
        `${earlier.name} and ${this.#name} hold different data of one module, which belongs to no key and cannot be merged. Give --module-data drop to leave it out.`,
      );
    }
    if (earlier) return undefined;
    this.#modules.set(heading, { name: this.#name, digest });
    if (record[MODULE_HEADING_BYTES - 1] !== AFTER_KEYS) return record;
    this.closing.push(record);
    return undefined;
  }

  /** A hash names its template by a number, which means another template in another input. */
  #templateReader(): RecordReader {
    if ((this.#templatesFrom ??= this.#name) === this.#name) return (record) => record;
    throw new InputError(
      'formats-differ',
      `${this.#templatesFrom} and ${this.#name} each number their own hash templates, so their keys cannot share a file. Restore them as they are, and move the slots with plan and apply.`,
    );
  }
}

/** A record that every file has, and the input that it came from. */
interface Shared {
  name: string;
  digest: string;
}

function canShareFile(first: Header, second: Header): boolean {
  return first.family === second.family || Math.min(first.version, second.version) <= LAST_COMMON_VERSION;
}
