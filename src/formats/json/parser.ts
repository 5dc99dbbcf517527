// Offers the text to the kernel, and has what that declines cut into items and parsed.
import { isUtf8 } from 'node:buffer';
import { MAX_JSON_DEPTH } from '../../model/limits.ts';
import type { JsonDialect } from './dialect.ts';
import type { KeyCollector } from './keys.ts';
import { parseItem, Splitter } from './splitter.ts';

const LF = 0x0a;
/** A line this short cannot pass a limit, so JSON.parse may have it as it stands. */
const SHORT_LINE = 2 * MAX_JSON_DEPTH;

/** Takes the text in pieces cut anywhere, and throws a JsonFault. */
export class JsonParser {
  readonly #keys: KeyCollector;
  readonly #splitter: Splitter;

  readonly #dialect: JsonDialect;

  constructor(dialect: JsonDialect, keys: KeyCollector) {
    this.#dialect = dialect;
    this.#keys = keys;
    this.#splitter = new Splitter(dialect, (bytes, line) => {
      const { value, isRaw } = parseItem(bytes, line, dialect.items);
      this.#keys.add(value, isRaw, line);
    });
  }

  /** Offers each run of records to the kernel first. After each offer that it declines, twice as much is parsed here. */
  writeRecords(bytes: Buffer): void {
    const ending = this.#dialect.nesting === '' ? '\n' : '},';
    for (let at = 0, stride = 0; at < bytes.length;) {
      const passed = this.#splitter.awaitsItem && this.#keys.addPlainRecords(bytes.subarray(at));
      if (passed && passed.bytes > 0) {
        this.#splitter.passOver(passed.lines);
        at += passed.bytes;
        stride = 0;
        continue;
      }
      const found = bytes.indexOf(ending, at + stride);
      this.write(bytes.subarray(at, (at = found < 0 ? bytes.length : found + ending.length)));
      stride = 2 * stride + 1;
    }
  }

  write(bytes: Buffer): void {
    if (this.#dialect.nesting !== '') return this.#splitter.write(bytes);
    const first = this.#splitter.isBetweenTexts ? 0 : bytes.indexOf(LF) + 1;
    const last = bytes.lastIndexOf(LF) + 1;
    const lines = bytes.subarray(first, last);
    this.#splitter.write(bytes.subarray(0, first));
    if (this.#splitter.isBetweenTexts && isUtf8(lines)) this.#writeLines(lines.toString());
    else this.#splitter.write(lines);
    this.#splitter.write(bytes.subarray(last));
  }

  end(): void {
    this.#splitter.end();
  }

  #writeLines(text: string): void {
    const splitter = this.#splitter;
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = text.indexOf('\n', start) + 1;
      const line = text.slice(start, end);
      const record = line.length <= SHORT_LINE && splitter.isBetweenTexts ? parseLine(line) : undefined;
      if (record) this.#keys.add(record, false, splitter.line++);
      else splitter.write(Buffer.from(line));
    }
  }
}

/** Undefined for all but a record on a line of its own: the splitter sorts out the rest. */
function parseLine(line: string): unknown {
  if (!line.startsWith('{"')) return undefined;
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
