// From parsed items to keys and their facts.
import { isUtf8 } from 'node:buffer';
import type { Warning } from '../../model/errors.ts';
import { type Fact, FACTS, type KeyFacts, type KeySink, type KeyType } from '../../model/key-facts.ts';
import { MAX_KEY_BYTES } from '../../model/limits.ts';
import { AS_LIST } from '../foreign.ts';
import { replacedBytes } from '../key-warnings.ts';
import { TIME_LEFT } from '../names.ts';
import { assumedUnits, scaleOf } from '../sizes.ts';
import { unescape } from '../escapes.ts';
import type { JsonLayout } from '../layout.ts';
import { Fields } from './fields.ts';
import { isRecord } from './item.ts';
import type { Passed, RecordField, RecordShortcut } from './shortcut.ts';
import { JsonFault } from './splitter.ts';

/** What librdb puts among the keys when asked for metadata. */
const METADATA = new Set(['__aux__', '__dbsize__', '__slotinfo__', '__func__']);

export interface JsonSummary {
  facts: Fact[];
  warnings: Warning[];
}

export class KeyCollector {
  private readonly fields: Fields;
  private readonly types = new Map<string, KeyType>();
  private scale?: number;
  private unsized = 0;
  private fieldsTold = 0;
  private readonly saw = { replacement: false, assumedUnits: false, bytewise: false, unspelled: false };

  private readonly layout: JsonLayout;
  private readonly sink: KeySink;

  constructor(layout: JsonLayout, sink: KeySink) {
    this.layout = layout;
    this.sink = sink;

    this.fields = new Fields(layout.options);
  }

  add(value: unknown, isRaw: boolean, line: number): void {
    if (this.layout.items === 'records') return this.addRecord(value, isRaw, line);
    if (this.layout.items === 'names') return this.addMember(value as [string, unknown], isRaw, line);
    if (typeof value !== 'string')
      throw new JsonFault('this item is not a string, as the keys before it are', line);
    this.sink.add({ key: this.keyOf(value, isRaw, line) });
  }

  /** Lets the shortcut count the records that the text begins with. */
  addPlainRecords(shortcut: RecordShortcut, text: Uint8Array): Passed {
    const { seen, names } = this.fields;
    if (this.fieldsTold < seen.size) {
      const fields = [...seen].map((name) => ({ name, role: this.roleOf(name) }));
      shortcut.setFields(fields, names.bytes !== undefined);
      this.fieldsTold = seen.size;
    }
    const passed = shortcut.take(text, this.layout.nesting !== '');
    if (names.bytes === undefined) this.unsized += passed.records;
    return passed;
  }

  summary(name: string): JsonSummary {
    const { saw, unsized } = this;
    const facts = FACTS.filter((fact) => this.fields.names[fact] !== undefined);
    const warnings: Warning[] = [];
    if (saw.replacement) warnings.push(replacedBytes(name));
    if (saw.assumedUnits) warnings.push(assumedUnits(name));
    if (saw.bytewise && saw.unspelled) {
      const message = `${name}: some names seem to be binary, and JSON does not show their bytes for sure, so their slots may be wrong. The RDB file has the true keys.`;
      warnings.push({ code: 'replaced-bytes', message });
    }
    if (unsized > 0 && facts.includes('bytes')) {
      warnings.push({
        code: 'empty-sizes',
        message: `${name}: records with no size count as 0 bytes (${unsized} of them).`,
      });
    }
    return { facts, warnings };
  }

  private roleOf(field: string): RecordField['role'] {
    const role = (['key', ...FACTS] as const).find((known) => this.fields.names[known] === field);
    // In a record that is not UTF-8, such a name reads as another.
    if (role && /[^ -~]/.test(field)) return 'declined';
    if (role === 'bytes' && scaleOf(field, this.layout.options.sizeUnits).scale !== 1) return 'declined';
    return role === 'expiry' && TIME_LEFT.test(field) ? 'timeLeft' : (role ?? 'unread');
  }

  private addMember([name, value]: [string, unknown], isRaw: boolean, line: number): void {
    if (METADATA.has(name) && isRecord(value)) return;
    let isBytes = isRaw;
    // librdb writes each byte as a code point of its own.
    if (!isRaw && /[\x80-\xff]/.test(name) && !/[\u0100-\uffff]/.test(name)) {
      isBytes = isUtf8(Buffer.from(name, 'latin1'));
      this.saw[isBytes ? 'bytewise' : 'unspelled'] = true;
    }
    this.sink.add({ key: this.keyOf(name, isBytes, line) });
  }

  private addRecord(record: unknown, isRaw: boolean, line: number): void {
    if (!isRecord(record))
      throw new JsonFault('this item is not an object, as the records before it are', line);
    this.fields.learn(record);
    const { key, bytes, serializedBytes, type, elements, expiry, database } = this.fields.names;
    const name = key === undefined ? undefined : record[key];
    if (typeof name !== 'string') {
      throw new JsonFault(
        'this record has no key field that holds a string',
        line,
        `Name the field with --key-column. ${AS_LIST}`,
      );
    }
    if (bytes === undefined) this.unsized++;
    const facts: KeyFacts = {
      key: this.keyOf(name, isRaw, line),
      bytes: bytes === undefined ? undefined : this.sizeOf(record[bytes], bytes, line),
      serializedBytes: serializedBytes === undefined ? undefined : countOf(record[serializedBytes]),
      type: type === undefined ? undefined : this.typeOf(record[type]),
      elements: elements === undefined ? undefined : countOf(record[elements]),
      expiresAt: expiry === undefined ? undefined : this.instantOf(record[expiry], expiry),
      database: database === undefined ? undefined : countOf(record[database]),
    };
    this.sink.add(facts);
  }

  private keyOf(name: string, isBytes: boolean, line: number): Uint8Array | string {
    if (!isBytes && /[\ufffd\p{Cs}]/u.test(name)) this.saw.replacement = true;
    let key = isBytes ? Buffer.from(name, 'latin1') : name;
    if (this.layout.options.escape === 'redis') key = unescape(key);
    if (key.length > MAX_KEY_BYTES / 3 && Buffer.byteLength(key) > MAX_KEY_BYTES) {
      throw new JsonFault(
        `this key is longer than the limit of ${MAX_KEY_BYTES >> 20} MiB`,
        line,
        'Check that the right field is read as the key.',
      );
    }
    return key;
  }

  private sizeOf(value: unknown, field: string, line: number): number {
    if (value === undefined || value === null || value === '') {
      this.unsized++;
      return 0;
    }
    const size =
      typeof value === 'string'
        ? this.readSize(value, field)
        : typeof value === 'number'
          ? value * this.scaleOf(field)
          : undefined;
    if (size !== undefined && size >= 0 && size <= Number.MAX_SAFE_INTEGER) return Math.round(size);
    throw new JsonFault(
      'the size is not a number of bytes',
      line,
      'Correct it, settle a size such as "1,234" with --decimal-mark, or name another field with --size-column.',
    );
  }

  private readSize(text: string, field: string): number | undefined {
    const { sizeUnits, decimalMark } = this.layout.options;
    const plain = decimalMark ? text.replaceAll(decimalMark === '.' ? ',' : '.', '').replace(',', '.') : text;
    if (/^\d+$/.test(plain) || (decimalMark && /^\d+\.\d+$/.test(plain)))
      return Number(plain) * this.scaleOf(field);
    // rct's field is in powers of 1000.
    const unitBase = sizeUnits ?? (field === 'used_memory' ? 1000 : undefined);
    if (!unitBase && /[kmgt]b?$/i.test(plain)) this.saw.assumedUnits = true;
    return this.sink.readSize(plain, unitBase ?? (/b$/i.test(plain) ? 1024 : 1000));
  }

  private scaleOf(field: string): number {
    if (this.scale === undefined) {
      const { scale, isAssumed } = scaleOf(field, this.layout.options.sizeUnits);
      this.scale = scale;
      this.saw.assumedUnits ||= isAssumed;
    }
    return this.scale;
  }

  private typeOf(value: unknown): KeyType | undefined {
    if (typeof value !== 'string') return undefined;
    const type = this.types.get(value) ?? this.sink.readType(value);
    if (this.types.size < 64 && value.length < 64) this.types.set(value, type);
    return type;
  }

  /** NaN for a key that expires at a time that the record does not give. */
  private instantOf(value: unknown, field: string): number | undefined {
    if (typeof value !== 'string' && typeof value !== 'number') return undefined;
    return this.sink.readInstant(String(value), TIME_LEFT.test(field));
  }
}

function countOf(value: unknown): number | undefined {
  const count = typeof value === 'string' ? Number(value) : value;
  return typeof count === 'number' && Number.isSafeInteger(count) && count >= 0 ? count : undefined;
}
