// The wire format, RESP2. A general client spends a promise and several objects on each command, which made it
// slower than the server. Here a whole pipeline is one buffer out (Request) and one buffer back (Framer), which
// is read in place (Replies).

export type Command = [name: string, ...args: (string | number | Buffer)[]];
export type Reply = Buffer | number | null | Reply[];

const [CR, LF] = [0x0d, 0x0a];
const [ARRAY, BULK, INTEGER, STATUS, ERROR, MINUS, ZERO] = Buffer.from('*$:+--0');
/** The most that a type byte, a length and two line ends take. */
const FRAME_BYTES = 16;
/** Up to this length, a loop copies faster than a call into Node. */
const SHORT = 64;

/** A command with a gap for one key, encoded once for any number of keys. */
export interface KeyCommand {
  /** Without the key. */
  command: Command;
  before: Buffer;
  after: Buffer;
}

export function keyCommand(words: Command, afterKey: (string | number)[] = []): KeyCommand {
  const bulks = (parts: Command[number][]): string =>
    parts.map((part) => `$${String(part).length}\r\n${String(part)}\r\n`).join('');
  return {
    command: words,
    before: Buffer.from(`*${words.length + 1 + afterKey.length}\r\n${bulks(words)}`),
    after: Buffer.from(bulks(afterKey)),
  };
}

/** Commands, end to end. */
export class Request {
  count = 0;
  #bytes: Buffer;
  #length = 0;

  constructor(expectedBytes = 256) {
    this.#bytes = Buffer.allocUnsafe(expectedBytes);
  }

  static of(commands: readonly Command[]): Request {
    const request = new Request(commands.length * SHORT);
    for (const command of commands) request.add(command);
    return request;
  }

  get bytes(): Buffer {
    return this.#bytes.subarray(0, this.#length);
  }

  add(command: Command): void {
    this.#reserve(FRAME_BYTES);
    this.#header(ARRAY, command.length);
    for (const part of command) {
      const bytes = typeof part === 'object' ? part : Buffer.from(`${part}`);
      this.#reserve(FRAME_BYTES + bytes.length);
      this.#bulk(bytes, 0, bytes.length);
    }
    this.count++;
  }

  /** The key lies in `source`, from `start` up to `end`. */
  addForKey({ before, after }: KeyCommand, source: Buffer, start: number, end: number): void {
    this.#reserve(before.length + FRAME_BYTES + end - start + after.length);
    this.#copy(before, 0, before.length);
    this.#bulk(source, start, end);
    this.#copy(after, 0, after.length);
    this.count++;
  }

  #reserve(bytes: number): void {
    const needed = this.#length + bytes;
    if (needed <= this.#bytes.length) return;
    const larger = Buffer.allocUnsafe(Math.max(needed, 2 * this.#bytes.length));
    larger.set(this.bytes);
    this.#bytes = larger;
  }

  #bulk(source: Buffer, start: number, end: number): void {
    this.#header(BULK, end - start);
    this.#copy(source, start, end);
    this.#endLine();
  }

  #header(type: number, length: number): void {
    const out = this.#bytes;
    out[this.#length++] = type;
    let power = 1;
    while (power * 10 <= length) power *= 10;
    for (; power >= 1; power /= 10) out[this.#length++] = ZERO + (((length / power) | 0) % 10);
    this.#endLine();
  }

  #endLine(): void {
    this.#bytes[this.#length++] = CR;
    this.#bytes[this.#length++] = LF;
  }

  #copy(source: Buffer, start: number, end: number): void {
    const out = this.#bytes;
    let at = this.#length;
    this.#length += end - start;
    if (end - start > SHORT) source.copy(out, at, start, end);
    else for (let index = start; index < end; index++) out[at++] = source[index];
  }
}

/** Finds where runs of replies end, in chunks that may be cut anywhere. */
export class Framer {
  /** Chunks of the present run that have been passed over. */
  #passed: Buffer[] = [];
  /** What has not: at most a part of a line, once `take` has given up. */
  #rest: Buffer = Buffer.alloc(0);
  /** Values that the run still lacks. An array stands for its items from the moment its header is seen. */
  #values = 0;
  /** Bytes that the last string still lacks. */
  #missing = 0;

  get isEmpty(): boolean {
    return this.#rest.length === 0;
  }

  push(chunk: Buffer): void {
    this.#rest = this.isEmpty ? chunk : Buffer.concat([this.#rest, chunk]);
  }

  /** The next `count` replies, once they are all there. Throws if the bytes are not RESP2. */
  take(count: number): Buffer | undefined {
    const bytes = this.#rest;
    let values = this.#values === 0 && this.#missing === 0 ? count : this.#values;
    let at = this.#missing;
    while (values > 0 && at < bytes.length) {
      const type = bytes[at];
      if (type !== BULK && type !== INTEGER && type !== STATUS && type !== ARRAY && type !== ERROR)
        throw new Error('the reply is not in the protocol of Redis');
      const end = lineEnd(bytes, at);
      if (end + 2 > bytes.length) break;
      const length = type === BULK || type === ARRAY ? readInteger(bytes, at + 1, end) : -1;
      values += type === ARRAY && length > 0 ? length - 1 : -1;
      at = end + 2 + (type === BULK && length >= 0 ? length + 2 : 0);
    }
    [this.#values, this.#missing] = [values, Math.max(0, at - bytes.length)];
    this.#passed.push(bytes.subarray(0, at));
    this.#rest = bytes.subarray(at);
    if (values > 0 || this.#missing > 0) return undefined;
    const passed = this.#passed.splice(0);
    return passed.length === 1 ? passed[0] : Buffer.concat(passed);
  }
}

/** Reads whole replies in turn, without making anything of them unless `value` is called. */
export class Replies {
  readonly bytes: Buffer;
  /** Where the text that `string` has passed over lies in `bytes`. */
  start = 0;
  end = 0;
  #at = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  get isError(): boolean {
    return this.bytes[this.#at] === ERROR;
  }

  /** An integer, or the length of an array, whose items come next. A null is -1. */
  integer(): number {
    const start = this.#at + 1;
    const end = lineEnd(this.bytes, start);
    this.#at = end + 2;
    return readInteger(this.bytes, start, end);
  }

  /** Passes over a string, a status or an error. False for a null. */
  string(): boolean {
    if (this.bytes[this.#at] === BULK) {
      const length = this.integer();
      if (length < 0) return false;
      this.start = this.#at;
      this.end = this.start + length;
    } else {
      this.start = this.#at + 1;
      this.end = lineEnd(this.bytes, this.start);
    }
    this.#at = this.end + 2;
    return true;
  }

  text(): string {
    return this.string() ? this.bytes.toString('utf8', this.start, this.end) : '';
  }

  /** Any reply. `failure` makes the value that stands for an error, also inside the reply to EXEC. */
  value<Failure>(failure: (text: string) => Failure): Reply | Failure {
    const type = this.bytes[this.#at];
    if (type === ERROR) return failure(this.text());
    if (type === INTEGER) return this.integer();
    if (type !== ARRAY) return this.string() ? this.bytes.subarray(this.start, this.end) : null;
    const length = this.integer();
    return length < 0 ? null : (Array.from({ length }, () => this.value(failure)) as Reply[]);
  }
}

function lineEnd(bytes: Buffer, from: number): number {
  let end = from;
  while (end < bytes.length && bytes[end] !== CR) end++;
  return end;
}

function readInteger(bytes: Buffer, start: number, end: number): number {
  if (bytes[start] === MINUS) return -readInteger(bytes, start + 1, end);
  let value = 0;
  for (let at = start; at < end; at++) value = value * 10 + (bytes[at] - ZERO);
  return value;
}
