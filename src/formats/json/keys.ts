// From parsed items to keys and their facts.
import { isUtf8 } from 'node:buffer';
import { JSON_FIELD_BYTES, JSON_FIELDS_CAPACITY, JsonRole } from '../../kernel/contract.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { Tally } from '../../kernel/tally/index.ts';
import { type Fact, FACTS, type KeyFacts, type KeyType } from '../../model/key-facts.ts';
import { MAX_KEY_BYTES } from '../../model/limits.ts';
import {
  loadCell,
  moduleTypesSeen,
  setSizeNotation,
  sizeNotation,
  type SizeNotation,
  unescapeKey,
} from '../cells.ts';
import { expiryNotation, type ExpiryNotation, setExpiryNotation, unreadableExpiry } from '../expiry.ts';
import { AS_LIST } from '../foreign.ts';
import { excerpt } from '../head.ts';
import type { JsonDialect } from './dialect.ts';
import { Fields } from './fields.ts';
import { type JsonNotes, REPLACED_REMEDY } from './notes.ts';
import { isRecord, JsonFault } from './splitter.ts';

/** The kernel leaves any record that has a `declined` field to this file. */
const JSON_ROLES = {
  unread: JsonRole.Unread,
  declined: JsonRole.Declined,
  key: JsonRole.Key,
  bytes: JsonRole.Bytes,
  serializedBytes: JsonRole.SerializedBytes,
  type: JsonRole.Type,
  elements: JsonRole.Elements,
  expiry: JsonRole.Expiry,
  database: JsonRole.Database,
};

/** Where `slotscope keys` gives the bytes of a key that is not UTF-8. */
const HEX_FIELD = 'keyHex';

/** What librdb puts among the keys when asked for metadata. */
const METADATA = new Set(['__aux__', '__dbsize__', '__slotinfo__', '__func__']);

/** Adds the keys of parsed items to the tally. The kernel reads their cells, as it does those of a table. */
export class KeyCollector {
  readonly #fields: Fields;
  readonly #types = new Map<string, KeyType>();
  #sizes?: SizeNotation;
  #expiries?: ExpiryNotation;
  #unsized = 0;
  #fieldsInKernel = 0;
  readonly #saw = { assumedUnits: false, bytewise: false, uncertain: false };

  readonly #dialect: JsonDialect;
  readonly #tally: Tally;
  readonly #kernel: Kernel;

  constructor(dialect: JsonDialect, tally: Tally, kernel: Kernel) {
    this.#dialect = dialect;
    this.#tally = tally;
    this.#kernel = kernel;
    kernel.setJsonFieldCount(0);
    kernel.forgetTypes();
    this.#fields = new Fields(dialect.options);
    tally.factsSoFar = () => this.#facts();
  }

  add(value: unknown, isRaw: boolean, line: number): void {
    if (this.#dialect.items === 'records') return this.#addRecord(value, isRaw, line);
    if (this.#dialect.items === 'names') return this.#addMember(value as [string, unknown], isRaw, line);
    if (typeof value !== 'string')
      throw new JsonFault('this item is not a string, as the keys before it are', line);
    this.#tally.add({ key: this.#keyOf(value, isRaw, line) });
  }

  /**
   * Has the kernel tally the plain records that `text` begins with, and returns how much of it those were.
   * `text` must lie in the kernel's JSON_TEXT, and run to the end of what was read.
   */
  addPlainRecords({ byteOffset: start, length }: Uint8Array): { bytes: number; lines: number } {
    const kernel = this.#kernel;
    if (this.#fieldsInKernel < this.#fields.seen.size) this.#sendFields();
    const hasSizes = this.#fields.names.bytes !== undefined;
    const inArray = this.#dialect.nesting !== '';
    const records = this.#tally.addRows((rows) =>
      kernel.scanRecords(start, start + length, rows, inArray, hasSizes),
    );
    if (!hasSizes) this.#unsized += records;
    const end = kernel.recordsEnd.value;
    return { bytes: end - start, lines: kernel.countLines(start, end) };
  }

  /** For a range in the middle of a file: takes the fields to mean what they do in the first records. */
  learnFromSample(): void {
    const { names } = this.#fields;
    for (const record of this.#dialect.sample) {
      this.#fields.learn(record);
      if (names.expiry !== undefined) this.#expiries ??= this.#beginExpiries(names.expiry, '');
    }
  }

  notes(): JsonNotes {
    const saw = this.#saw;
    return {
      reading: { fields: this.#fields.names, expiries: this.#expiries },
      facts: this.#facts(),
      moduleTypes: moduleTypesSeen(this.#kernel),
      expiriesSeen: this.#kernel.expiriesSeen(),
      unsized: this.#unsized,
      assumedUnits: saw.assumedUnits,
      lostBytes: saw.bytewise && saw.uncertain && this.#dialect.options.escape !== 'none',
    };
  }

  #facts(): Fact[] {
    return FACTS.filter((fact) => this.#fields.names[fact] !== undefined);
  }

  /** Tells the kernel the fields met so far. If they do not fit, it is told none, and so takes no record. */
  #sendFields(): void {
    const kernel = this.#kernel;
    const fields = [...this.#fields.seen].map((name) => {
      const quoted = Buffer.from(JSON.stringify(name));
      return Buffer.concat([Buffer.of(JSON_ROLES[this.#roleOf(name)], quoted.length), quoted]);
    });
    const fit =
      fields.length <= JSON_FIELDS_CAPACITY && fields.every(({ length }) => length <= JSON_FIELD_BYTES);
    if (fit)
      fields.forEach((field, at) => kernel.heap.set(field, kernel.JSON_FIELDS + at * JSON_FIELD_BYTES));
    kernel.setJsonFieldCount(fit ? fields.length : 0);
    this.#fieldsInKernel = fields.length;
  }

  #roleOf(field: string): keyof typeof JSON_ROLES {
    if (field === HEX_FIELD) return 'declined';
    const role = (['key', ...FACTS] as const).find((known) => this.#fields.names[known] === field);
    // In a record that is not UTF-8, such a name reads as another.
    if (role && /[^ -~]/.test(field)) return 'declined';
    return role === 'bytes' && this.#sizeNotationOf(field).scale !== 1 ? 'declined' : (role ?? 'unread');
  }

  #addMember([name, value]: [string, unknown], isRaw: boolean, line: number): void {
    if (METADATA.has(name) && isRecord(value)) return;
    let isBytes = isRaw;
    // librdb writes each byte as a code point of its own.
    if (!isRaw && /[\x80-\xff]/.test(name) && !/[\u0100-\uffff]/.test(name)) {
      isBytes = isUtf8(Buffer.from(name, 'latin1'));
      this.#saw[isBytes ? 'bytewise' : 'uncertain'] = true;
    }
    this.#tally.add({ key: this.#keyOf(name, isBytes, line) });
  }

  #addRecord(record: unknown, isRaw: boolean, line: number): void {
    if (!isRecord(record))
      throw new JsonFault('this item is not an object, as the records before it are', line);
    this.#fields.learn(record);
    const { key, bytes, serializedBytes, type, elements, expiry, database } = this.#fields.names;
    const name = key === undefined ? undefined : record[key];
    if (typeof name !== 'string') {
      throw new JsonFault(
        'this record has no key field that holds a string',
        line,
        `Name the field with --key-column. ${AS_LIST}`,
      );
    }
    if (bytes === undefined) this.#unsized++;
    const hex = key === 'key' ? record[HEX_FIELD] : undefined;
    const facts: KeyFacts = {
      key: typeof hex === 'string' ? keyFromHex(hex, line) : this.#keyOf(name, isRaw, line),
      bytes: bytes === undefined ? undefined : this.#sizeOf(record[bytes], bytes, line),
      serializedBytes: serializedBytes === undefined ? undefined : this.#countOf(record[serializedBytes]),
      type: type === undefined ? undefined : this.#typeOf(record[type]),
      elements: elements === undefined ? undefined : this.#countOf(record[elements]),
      expiresAt: expiry === undefined ? undefined : this.#expiryOf(record[expiry], expiry, line),
      database: database === undefined ? undefined : this.#countOf(record[database]),
    };
    this.#tally.add(facts);
  }

  #keyOf(name: string, isBytes: boolean, line: number): Uint8Array | string {
    if (!isBytes && /[\ufffd\p{Cs}]/u.test(name) && this.#dialect.options.escape !== 'none') {
      throw new JsonFault(
        'this key holds U+FFFD or half a character, which exporters put in place of binary bytes, so its slot is lost',
        line,
        REPLACED_REMEDY,
      );
    }
    let key: Uint8Array | string = isBytes ? Buffer.from(name, 'latin1') : name;
    if (this.#dialect.options.escape === 'redis') key = unescapeKey(this.#kernel, key);
    if (key.length > MAX_KEY_BYTES / 3 && Buffer.byteLength(key) > MAX_KEY_BYTES) {
      throw new JsonFault(
        `this key is longer than the limit of ${MAX_KEY_BYTES >> 20} MiB`,
        line,
        'Check that the right field is read as the key.',
      );
    }
    return key;
  }

  #sizeOf(value: unknown, field: string, line: number): number {
    const notation = this.#sizeNotationOf(field);
    if (isCount(value) && notation.scale === 1) return value;
    const cell = cellText(value ?? '');
    if (cell?.trim() === '') {
      this.#unsized++;
      return 0;
    }
    const kernel = this.#kernel;
    // A JSON number has a decimal point, whatever mark the strings use.
    setSizeNotation(kernel, typeof value === 'number' ? { ...notation, decimalMark: '.' } : notation);
    const size = cell === undefined ? -1 : kernel.readSize(...loadCell(kernel, cell));
    if (kernel.assumedUnits.value !== 0) this.#saw.assumedUnits = true;
    if (size >= 0) return size;
    throw new JsonFault(
      'the size is not a number of bytes',
      line,
      'Correct it, settle a size such as "1,234" with --decimal-mark, or name another field with --size-column.',
    );
  }

  #sizeNotationOf(field: string): SizeNotation {
    if (this.#sizes) return this.#sizes;
    const cells = this.#dialect.sample
      .map((record) => record[field])
      .filter((cell) => typeof cell === 'string');
    // rct's field is in powers of 1000.
    const unitBase = field === 'used_memory' ? 1000 : undefined;
    const { isAssumed, ...sizes } = sizeNotation(
      { name: field, cells, delimiter: ',', unitBase },
      this.#dialect.options,
    );
    this.#saw.assumedUnits ||= isAssumed;
    return (this.#sizes = sizes);
  }

  /** Counts only describe a key, so one that cannot be read is 0. */
  #countOf(value: unknown): number {
    if (isCount(value)) return value;
    return typeof value === 'string'
      ? Math.max(this.#kernel.readCount(...loadCell(this.#kernel, value)), 0)
      : 0;
  }

  #typeOf(value: unknown): KeyType | undefined {
    if (typeof value !== 'string') return undefined;
    const type = this.#types.get(value) ?? this.#tally.readType(value);
    if (this.#types.size < 64 && value.length < 64) this.#types.set(value, type);
    return type;
  }

  /** Infinity for a key that does not expire. */
  #expiryOf(value: unknown, field: string, line: number): number {
    const cell = cellText(value) ?? '';
    this.#expiries ??= this.#beginExpiries(field, cell);
    const expiresAt = this.#kernel.readExpiryForHost(...loadCell(this.#kernel, cell));
    if (!Number.isNaN(expiresAt)) return expiresAt;
    const [problem, remedy] = unreadableExpiry(excerpt(cell, 40));
    throw new JsonFault(problem, line, remedy);
  }

  #beginExpiries(field: string, firstCell: string): ExpiryNotation {
    const { sample, options } = this.#dialect;
    const cells = [firstCell, ...sample.map((record) => cellText(record[field]) ?? '')];
    const notation = expiryNotation(field, cells, options);
    setExpiryNotation(this.#kernel, notation);
    if (notation.showsTimeLeft) this.#tally.setClock(0);
    return notation;
  }
}

function keyFromHex(hex: string, line: number): Buffer {
  const key = Buffer.from(hex, 'hex');
  if (2 * key.length === hex.length) return key;
  throw new JsonFault(`its ${HEX_FIELD} is not the hex of a key`, line);
}

function isCount(value: unknown): value is number {
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0;
}

/** What a table would hold in place of the value. */
function cellText(value: unknown): string | undefined {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}
