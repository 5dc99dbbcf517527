// Cuts a JSON text of any size into items small enough for JSON.parse. Values are never needed, so
// what is nested in an item is dropped on the way, and so is a string too long to be a key.
import { isUtf8 } from 'node:buffer';
import { MAX_JSON_DEPTH, MAX_KEY_BYTES, MAX_RECORD_BYTES } from '../../model/limits.ts';
import { toByteString } from '../../model/name.ts';
import type { JsonDialect } from './dialect.ts';

const [TAB, LF, CR, SPACE, QUOTE, COMMA, BACKSLASH] = Buffer.from('\t\n\r ",\\');
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('[]{}');
const OPENER_TO_CLOSER = CLOSE_ARRAY - OPEN_ARRAY;
/** `\u00hh` takes six bytes for one. */
const MAX_STRING_BYTES = 6 * MAX_KEY_BYTES + 1;

/** A flaw in the text, which the reader words for the user. */
export class JsonFault extends Error {
  readonly line: number;
  readonly remedy: string;

  constructor(message: string, line: number, remedy = 'Export or copy the file again.') {
    super(message);
    this.line = line;
    this.remedy = remedy;
  }
}

export class Splitter {
  line: number;
  /** How many of the containers that hold items have been opened. */
  containers = 0;
  private readonly nesting: Buffer;
  private readonly keptDepth: number;
  private readonly openers = new Uint8Array(MAX_JSON_DEPTH);
  private depth = 0;
  /** The last bracket or comma outside the items, or a quote for an item. */
  private previous = 0;
  private item = Buffer.allocUnsafe(4096);
  private length = 0;
  private itemLine = 0;
  private stringStart = -1;
  private isEscaped = false;
  private isOverlong = false;

  private readonly onItem: (item: Buffer, line: number) => void;

  constructor(
    { nesting, items, start }: Pick<JsonDialect, 'nesting' | 'items' | 'start'>,
    onItem: (item: Buffer, line: number) => void,
  ) {
    this.onItem = onItem;

    this.nesting = Buffer.from(nesting);
    this.keptDepth = nesting.length + (items === 'records' ? 1 : 0);
    this.line = start.line;
  }

  get isBetweenTexts(): boolean {
    return this.depth === 0 && this.length === 0;
  }

  /** Whether an item may begin with the next byte. */
  get awaitsItem(): boolean {
    return (
      this.depth === this.nesting.length && this.length === 0 && (this.depth === 0 || !this.followsValue())
    );
  }

  /** Notes that items were read elsewhere, each with its comma if it needs one. */
  passOver(lines: number): void {
    this.line += lines;
    this.previous = COMMA;
  }

  write(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    for (let at = 0; at < bytes.length;) {
      if (this.stringStart >= 0) at = this.readString(bytes, at);
      else this.readByte(bytes[at++]);
    }
    this.checkLength();
  }

  end(): void {
    if (this.isBetweenTexts) return;
    throw new JsonFault('the JSON is cut short', this.length > 0 ? this.itemLine : this.line);
  }

  private readByte(byte: number): void {
    if (byte === LF) this.line++;
    if (byte === SPACE || byte === LF || byte === CR || byte === TAB) {
      // One blank is kept, or `1 2` would become a number.
      if (this.length > 0 && this.item[this.length - 1] !== SPACE) this.keep(SPACE);
    } else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) this.close(byte);
    else if (byte === COMMA && this.depth <= this.nesting.length) this.separate();
    else if (this.depth < this.nesting.length) this.openContainer(byte);
    else {
      if (this.length === 0) this.startItem(byte);
      if (byte === QUOTE) this.stringStart = this.length;
      this.keep(byte);
      if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) this.open(byte);
    }
  }

  private readString(bytes: Uint8Array, from: number): number {
    const { item } = this;
    const step = this.depth <= this.keptDepth && !this.isOverlong ? 1 : 0;
    let { length, isEscaped } = this;
    let at = from;
    for (; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === LF) throw new JsonFault('a JSON string is not closed', this.line);
      if (isEscaped) isEscaped = false;
      else if (byte === QUOTE) break;
      else if (byte === BACKSLASH) isEscaped = true;
      item[length] = byte;
      length += step;
    }
    this.length = length;
    this.isEscaped = isEscaped;
    if (length - this.stringStart > MAX_STRING_BYTES) this.dropString();
    if (at === bytes.length) return at;
    this.keep(QUOTE);
    this.stringStart = -1;
    this.isOverlong = false;
    return at + 1;
  }

  /** What is left is still too long for a key, so that as one it is refused. */
  private dropString(): void {
    this.length = this.stringStart + MAX_KEY_BYTES + 2;
    this.item.fill(SPACE, this.stringStart + 1, this.length);
    this.isOverlong = true;
  }

  private keep(byte: number): void {
    if (this.depth <= this.keptDepth) this.item[this.length++] = byte;
  }

  private startItem(byte: number): void {
    if (this.depth === 0 && byte !== OPEN_OBJECT) throw this.unexpected();
    this.itemLine = this.line;
  }

  private endItem(): void {
    if (this.length === 0) return;
    this.checkLength();
    this.onItem(this.item.subarray(0, this.length), this.itemLine);
    this.length = 0;
    this.previous = QUOTE;
  }

  private openContainer(byte: number): void {
    if (byte !== this.nesting[this.depth] || (this.depth > 0 && this.followsValue())) throw this.unexpected();
    this.open(byte);
    this.previous = byte;
    if (this.depth === this.nesting.length) this.containers++;
  }

  private open(byte: number): void {
    if (this.depth === MAX_JSON_DEPTH) {
      throw new JsonFault(
        `the JSON is nested deeper than the limit of ${MAX_JSON_DEPTH}`,
        this.line,
        'Export the keys without their values.',
      );
    }
    this.openers[this.depth++] = byte;
  }

  private close(byte: number): void {
    if (this.depth === 0 || byte !== this.openers[this.depth - 1] + OPENER_TO_CLOSER) throw this.unexpected();
    if (this.depth-- > this.nesting.length) {
      this.keep(byte);
      if (this.depth === 0) this.endItem();
      return;
    }
    this.endItem();
    if (this.previous === COMMA) throw this.unexpected();
    this.previous = byte;
  }

  private separate(): void {
    this.endItem();
    if (this.depth === 0 || !this.followsValue()) throw this.unexpected();
    this.previous = COMMA;
  }

  private followsValue(): boolean {
    return this.previous === QUOTE || this.previous === CLOSE_ARRAY || this.previous === CLOSE_OBJECT;
  }

  private reserve(count: number): void {
    if (this.length + count < this.item.length) return;
    this.item = Buffer.concat([this.item.subarray(0, this.length)], 2 * (this.length + count));
  }

  private checkLength(): void {
    // A string that is still open may yet be dropped.
    if ((this.stringStart < 0 ? this.length : this.stringStart) <= MAX_RECORD_BYTES) return;
    throw new JsonFault(
      `this record is longer than the limit of ${MAX_RECORD_BYTES >> 20} MiB`,
      this.itemLine,
      'Export the keys without their values.',
    );
  }

  private unexpected(): JsonFault {
    return new JsonFault('this is not valid JSON, or not laid out as the lines before it', this.line);
  }
}

export interface Item {
  value: unknown;
  /** Whether its strings hold bytes, one to a character, because the text was not UTF-8. */
  isRaw: boolean;
}

export function parseItem(bytes: Buffer, line: number, items: JsonDialect['items']): Item {
  const isRaw = !isUtf8(bytes);
  try {
    const text = isRaw ? escapesAsBytes(bytes.toString('latin1')) : bytes.toString();
    return { value: JSON.parse(items === 'names' ? asPair(text) : text), isRaw };
  } catch {
    // The parser's message quotes the text, which may hold a key's name or value.
    throw new JsonFault('this is not valid JSON', line);
  }
}

/** `"name":value` as `["name",value]`: an object for each name would be several times slower. */
function asPair(member: string): string {
  let end = 1;
  while (end < member.length && member[end] !== '"') end += member[end] === '\\' ? 2 : 1;
  const colon = member[end + 1] === ' ' ? end + 2 : end + 1;
  if (member[0] !== '"' || member[colon] !== ':') throw new SyntaxError('not a member');
  return `[${member.slice(0, end + 1)},${member.slice(colon + 1)}]`;
}

/** Rewrites `\u00e9` as its UTF-8 bytes, which tells it from a raw byte E9. */
function escapesAsBytes(text: string): string {
  return text.replace(/\\\\|(?:\\u[0-9a-f]{4}){1,64}(?:\\ud[c-f][0-9a-f]{2})?/gi, (escapes) =>
    JSON.stringify(toByteString(JSON.parse(`"${escapes}"`) as string)).slice(1, -1),
  );
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
