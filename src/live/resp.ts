// The wire format, RESP2. A general client spends a promise and several objects on each command, which made it
// slower than the server. Here a whole pipeline is one buffer out and one array back.

export type Command = [name: string, ...args: (string | number | Buffer)[]];
export type Reply = Buffer | number | null | Reply[];

const [CR, LF] = [0x0d, 0x0a];
const [ARRAY, BULK, INTEGER, STATUS, ERROR, MINUS, ZERO] = Buffer.from('*$:+--0');
/** The most that a type byte, a length and two line ends take. */
const FRAME_BYTES = 16;
/** Up to this length, a loop copies faster than a call into Node. */
const SHORT = 64;

export function encode(commands: readonly Command[]): Buffer {
  let size = 0;
  for (const command of commands) {
    size += FRAME_BYTES;
    for (const part of command)
      size += FRAME_BYTES + (Buffer.isBuffer(part) ? part.length : 3 * `${part}`.length);
  }
  const out = Buffer.allocUnsafe(size);
  let at = 0;
  const putAscii = (text: string): void => {
    for (let index = 0; index < text.length; index++) out[at++] = text.charCodeAt(index);
  };
  const endLine = (): void => {
    out[at++] = CR;
    out[at++] = LF;
  };
  const putHeader = (type: number, length: number): void => {
    out[at++] = type;
    putAscii(`${length}`);
    endLine();
  };
  for (const command of commands) {
    putHeader(ARRAY, command.length);
    for (const part of command) {
      const value = typeof part === 'object' ? part : asciiOrBytes(`${part}`);
      putHeader(BULK, value.length);
      if (typeof value === 'string') putAscii(value);
      else if (value.length > SHORT) at += value.copy(out, at);
      else for (let index = 0; index < value.length; index++) out[at++] = value[index];
      endLine();
    }
  }
  return out.subarray(0, at);
}

function asciiOrBytes(text: string): string | Buffer {
  for (let index = 0; index < text.length; index++)
    if (text.charCodeAt(index) > 0x7f) return Buffer.from(text);
  return text;
}

/** Reads replies from chunks that may be cut anywhere. Strings are views of those chunks. */
export class Decoder<Failure> {
  readonly #onReply: (reply: Reply | Failure) => void;
  readonly #failure: (text: string) => Failure;
  /** The arrays that are being filled, outermost first. */
  readonly #arrays: { items: unknown[]; length: number }[] = [];
  #held: Buffer[] = [];
  /** Bytes that must still come before it is worth reading `#held` again. */
  #missing = 0;

  /** `failure` makes the value that stands for an error reply, also inside the reply to EXEC. */
  constructor(onReply: (reply: Reply | Failure) => void, failure: (text: string) => Failure) {
    this.#onReply = onReply;
    this.#failure = failure;
  }

  /** Throws if the bytes are not RESP2. */
  push(chunk: Buffer): void {
    this.#held.push(chunk);
    this.#missing -= chunk.length;
    if (this.#missing > 0) return;
    const bytes = this.#held.length === 1 ? chunk : Buffer.concat(this.#held);
    const used = this.#read(bytes);
    this.#held = used < bytes.length ? [bytes.subarray(used)] : [];
  }

  /** Gives the number of bytes that held whole values. */
  #read(bytes: Buffer): number {
    for (let at = 0; ;) {
      let end = at;
      while (end < bytes.length && bytes[end] !== CR) end++;
      let next = end + 2;
      this.#missing = next - bytes.length;
      if (this.#missing > 0) return at;

      const type = bytes[at];
      if (type === STATUS) this.#add(bytes.subarray(at + 1, end));
      else if (type === ERROR) this.#add(this.#failure(bytes.toString('utf8', at + 1, end)));
      else if (type === INTEGER) this.#add(readInteger(bytes, at + 1, end));
      else if (type !== BULK && type !== ARRAY) throw new Error('the reply is not in the protocol of Redis');
      else {
        const length = readInteger(bytes, at + 1, end);
        if (length < 0) this.#add(null);
        else if (type === ARRAY && length === 0) this.#add([]);
        else if (type === ARRAY) this.#arrays.push({ items: [], length });
        else {
          this.#missing += length + 2;
          if (this.#missing > 0) return at;
          this.#add(bytes.subarray(next, next + length));
          next += length + 2;
        }
      }
      at = next;
    }
  }

  #add(value: Reply | Failure): void {
    const array = this.#arrays.at(-1);
    if (!array) this.#onReply(value);
    else if (array.items.push(value) === array.length) this.#add(this.#arrays.pop()!.items as Reply[]);
  }
}

function readInteger(bytes: Buffer, start: number, end: number): number {
  if (bytes[start] === MINUS) return -readInteger(bytes, start + 1, end);
  let value = 0;
  for (let at = start; at < end; at++) value = value * 10 + (bytes[at] - ZERO);
  return value;
}
