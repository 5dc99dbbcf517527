// A command with a huge value makes a line that does not fit in the window. It is rebuilt here, piece by piece,
// with its long arguments emptied, and without its last ones if it is too long even so.
import { MAX_RECORD_BYTES } from '../../model/limits.ts';

export const KEPT_ARGUMENT_BYTES = 4096;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const LOWER_X = 0x78;
/** A byte is written in at most four. */
const MOST_ARGUMENT_TEXT = 4 * KEPT_ARGUMENT_BYTES + 8;

export class ShortenedLine {
  /** The decoded size of all that was left out. */
  omittedBytes = 0;
  /** Whether arguments were left out at the end. */
  isCut = false;
  readonly #text = Buffer.allocUnsafe(MAX_RECORD_BYTES + 2 * MOST_ARGUMENT_TEXT);
  #length = 0;
  /** Where the text ends after the last argument that was kept. */
  #keptLength = 0;
  /** Where the open argument's text starts, or -1 between arguments. */
  #argumentStart = -1;
  #argumentBytes = 0;
  #isEscaped = false;

  add(bytes: Buffer): void {
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      if (this.#length - this.#keptLength < MOST_ARGUMENT_TEXT) this.#text[this.#length++] = byte;
      if (this.#argumentStart < 0) {
        if (byte === QUOTE) [this.#argumentStart, this.#argumentBytes] = [this.#length, 0];
      } else if (this.#isEscaped) {
        this.#isEscaped = false;
        // The two digits of \xhh will be counted, and stand for one byte.
        this.#argumentBytes += byte === LOWER_X ? -1 : 1;
      } else if (byte === BACKSLASH) this.#isEscaped = true;
      else if (byte === QUOTE) this.#endArgument();
      else this.#argumentBytes++;
    }
  }

  /** With its line feed. If an argument is still open, so is the line, and the kernel refuses it. */
  finish(): Buffer {
    const length =
      this.#keptLength + this.#text.write(this.#argumentStart < 0 ? '\n' : '"\n', this.#keptLength);
    return this.#text.subarray(0, length);
  }

  #endArgument(): void {
    this.isCut ||= this.#length > MAX_RECORD_BYTES;
    if (this.isCut) {
      this.omittedBytes += this.#argumentBytes;
      this.#length = this.#keptLength;
    } else if (this.#argumentBytes > KEPT_ARGUMENT_BYTES) {
      this.omittedBytes += this.#argumentBytes;
      this.#length = this.#argumentStart;
      this.#text[this.#length++] = QUOTE;
    }
    this.#keptLength = this.#length;
    this.#argumentStart = -1;
  }
}
