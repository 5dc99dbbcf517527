// JSON: an array of keys, records in an array or one to a line, or an object whose names are the keys.
//
// detect.ts chooses the dialect, and fields.ts gives each field of a record its meaning. The kernel reads
// plain records itself (assembly/json/) and declines the rest. Those, and every other kind of item, are cut
// out of the text by splitter.ts, parsed by JSON.parse, and added to the tally by keys.ts.
import { isUtf8 } from 'node:buffer';
import { sourceReader } from '../../io/reader.ts';
import { JSON_TEXT_CAPACITY } from '../../kernel/contract.ts';
import { Tally, type TallySettings } from '../../kernel/tally/index.ts';
import { InputError } from '../../model/errors.ts';
import { FACTS } from '../../model/key-facts.ts';
import { MAX_JSON_DEPTH } from '../../model/limits.ts';
import type { Thread } from '../../scan/task.ts';
import type { DumpFormat, Input, ReadResult } from '../format.ts';
import { detectJson } from './detect.ts';
import type { JsonDialect } from './dialect.ts';
import { type JsonSummary, KeyCollector } from './keys.ts';
import { JsonFault, parseItem, Splitter } from './splitter.ts';

const LF = 0x0a;
/** A line this short cannot pass a limit, so JSON.parse may have it as it stands. */
const SHORT_LINE = 2 * MAX_JSON_DEPTH;

export const JSON_FORMAT: DumpFormat<JsonDialect> = {
  inputFormats: ['json', 'jsonl', 'json-names'],
  detectText: detectJson,
  read: readJson,
};

async function readJson(
  input: Input<JsonDialect>,
  settings: TallySettings,
  thread: Thread,
): Promise<ReadResult> {
  const { name, dialect } = input;
  const { kernel } = thread;
  const tally = Tally.begin(FACTS, settings, kernel);
  const parser = new JsonParser(dialect, new KeyCollector(dialect, tally, kernel));
  const text = kernel.heap.subarray(kernel.JSON_TEXT, kernel.JSON_TEXT + JSON_TEXT_CAPACITY);
  await using reader = sourceReader(input);
  reader.skip(dialect.start.offset);
  try {
    parser.write(Buffer.from(dialect.missing?.before ?? ''));
    for (let count: number; (count = await reader.read(text)) > 0;) {
      if (dialect.items === 'records') parser.writeRecords(text.subarray(0, count));
      else parser.write(text.subarray(0, count));
      // The waiting rows point into the text, which the next read overwrites.
      tally.flush();
      await thread.afterRead(count);
    }
    parser.write(Buffer.from(dialect.missing?.after ?? ''));
    const { facts, ...summary } = parser.end(name);
    return { ...summary, counts: tally.pack(facts), source: { facts } };
  } catch (error) {
    if (!(error instanceof JsonFault)) throw error;
    throw new InputError('bad-json', `${name}, line ${error.line}: ${error.message}. ${error.remedy}`);
  }
}

/** Takes the text in pieces cut anywhere, and throws a JsonFault. */
class JsonParser {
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

  end(name: string): JsonSummary {
    this.#splitter.end();
    return this.#keys.summary(name);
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
