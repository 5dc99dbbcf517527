import { type ByteSource, HEAD_BYTES } from '../io/source.ts';
import { InputError, type Warning } from '../model/errors.ts';

/** Where the first record lies in the decompressed, decoded bytes: past any BOM, title and header. */
export interface TextStart {
  offset: number;
  /** Counted from 1. */
  line: number;
}

export interface Line extends TextStart {
  /** Without its line end. */
  text: string;
}

const BOM = '\xef\xbb\xbf';

/** The first bytes of an input, one to a character, so that positions in the text are offsets. */
export class Head {
  readonly name: string;
  readonly text: string;
  /** Whether the input ends here. */
  readonly isWhole: boolean;
  readonly start: TextStart;

  constructor({ name, head }: Pick<ByteSource, 'name' | 'head'>) {
    this.name = name;
    this.text = head.toString('latin1');
    this.isWhole = head.length < HEAD_BYTES;
    this.start = { offset: this.text.startsWith(BOM) ? BOM.length : 0, line: 1 };
  }

  /** The lines from `start` that are not empty. One that the head cuts short counts only if it is alone. */
  lines(start: TextStart, limit = Infinity): Line[] {
    const lines: Line[] = [];
    for (let { offset, line } = start; offset < this.text.length && lines.length < limit; line++) {
      let end = this.text.indexOf('\n', offset);
      if (end < 0 && !this.isWhole && lines.length > 0) break;
      if (end < 0) end = this.text.length;
      const text = this.text.slice(offset, this.text[end - 1] === '\r' ? end - 1 : end);
      if (text !== '') lines.push({ text, offset, line });
      offset = end + 1;
    }
    return lines;
  }

  /** The text from `start`, without a last line that the head cuts short. */
  body({ offset }: TextStart): string {
    return this.text.slice(offset, this.isWhole ? undefined : this.text.lastIndexOf('\n') + 1 || undefined);
  }

  after({ offset, line }: TextStart): TextStart {
    return { offset: this.text.indexOf('\n', offset) + 1 || this.text.length, line: line + 1 };
  }

  error(code: string, message: string, at?: TextStart): InputError {
    return new InputError(code, `${this.name}${at ? `, line ${at.line}` : ''}: ${message}`);
  }

  warning(code: string, message: string): Warning {
    return { code, message: `${this.name}: ${message}` };
  }
}

/** Text of the head as a person reads it. */
export function readable(text: string): string {
  return Buffer.from(text, 'latin1').toString();
}

/** The start of a text, safe to put in a message. */
export function excerpt(text: string, length = 120): string {
  const shown = text.slice(0, length).replace(/[\p{Cc}\p{Cf}]/gu, '?');
  return text.length > length ? `${shown}...` : shown;
}
