// Numbers and names packed into bytes. A million small figures then take a few megabytes outside the JavaScript
// heap, where they cost the collector nothing, and pass between threads as one buffer.
import type { ByteString } from '../model/name.ts';

// A whole number below the first of these is one byte. Any other number follows the byte that gives its width.
const UINT16 = 253;
const UINT32 = 254;
const DOUBLE = 255;
const LONGEST_NUMBER = 9;
const FIRST_BYTES = 4096;
const LARGE_BYTES = 2 << 20;
/** malloc gives a block of this size back to the system, and keeps smaller ones. Its unused pages cost nothing. */
const MAPPED_BYTES = 32 << 20;

export class Packer {
  /** Set it to 0 to start again. */
  length = 0;
  #bytes = Buffer.from(new ArrayBuffer(FIRST_BYTES));

  number(value: number): void {
    const bytes = this.#roomFor(LONGEST_NUMBER);
    const at = this.length;
    if (value >>> 0 !== value) {
      bytes[at] = DOUBLE;
      this.length = bytes.writeDoubleLE(value, at + 1);
    } else if (value < UINT16) bytes[this.length++] = value;
    else {
      bytes[at] = value > 0xffff ? UINT32 : UINT16;
      for (let index = 0; index < 4; index++) bytes[at + 1 + index] = value >>> (8 * index);
      this.length += value > 0xffff ? 5 : 3;
    }
  }

  name(name: ByteString): void {
    this.number(name.length);
    const bytes = this.#roomFor(name.length);
    for (let index = 0; index < name.length; index++) bytes[this.length++] = name.charCodeAt(index);
  }

  /** All that was packed, until more is. */
  view(): Uint8Array {
    return new Uint8Array(this.#bytes.buffer, 0, this.length);
  }

  /** Copies all that was packed, and starts again. */
  take(): Uint8Array {
    const bytes = this.view().slice();
    this.length = 0;
    return bytes;
  }

  /** Hands over all that was packed, without a copy. The packer cannot be used again. */
  finish(): Uint8Array {
    return new Uint8Array(this.#bytes.buffer.transfer(this.length));
  }

  #roomFor(length: number): Buffer {
    if (this.length + length > this.#bytes.length) {
      const size = 2 * (this.length + length);
      const larger = Buffer.from(new ArrayBuffer(size > LARGE_BYTES ? Math.max(size, MAPPED_BYTES) : size));
      larger.set(this.view());
      release(this.#bytes);
      this.#bytes = larger;
    }
    return this.#bytes;
  }
}

/** Frees the memory behind arrays that are done with. The collector would let 64 MB of such pile up. */
export function release(...arrays: ArrayBufferView[]): void {
  for (const { buffer } of arrays) if (buffer.byteLength > 0) (buffer as ArrayBuffer).transfer(0);
}

export class Unpacker {
  at = 0;
  readonly bytes: Uint8Array;
  #buffer?: Buffer;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  get hasMore(): boolean {
    return this.at < this.bytes.length;
  }

  number(): number {
    const { bytes, at } = this;
    const first = bytes[at];
    if (first < UINT16) {
      this.at++;
      return first;
    }
    this.at += first === UINT16 ? 3 : first === UINT32 ? 5 : LONGEST_NUMBER;
    const low = bytes[at + 1] | (bytes[at + 2] << 8);
    if (first === UINT16) return low;
    if (first === UINT32) return (low | (bytes[at + 3] << 16) | (bytes[at + 4] << 24)) >>> 0;
    return this.#asBuffer().readDoubleLE(at + 1);
  }

  name(): ByteString {
    const length = this.number();
    return this.#asBuffer().toString('latin1', this.at, (this.at += length)) as ByteString;
  }

  #asBuffer(): Buffer {
    return (this.#buffer ??= Buffer.from(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length));
  }
}
