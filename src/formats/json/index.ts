import { isUtf8 } from 'node:buffer';
import { InputError } from '../../model/errors.ts';
import type { KeySink } from '../../model/key-facts.ts';
import { MAX_JSON_DEPTH } from '../../model/limits.ts';
import type { Input } from '../input.ts';
import type { JsonLayout } from '../layout.ts';
import { parseItem } from './item.ts';
import { type JsonSummary, KeyCollector } from './keys.ts';
import type { RecordShortcut } from './shortcut.ts';
import { JsonFault, Splitter } from './splitter.ts';

const LF = 0x0a;
/** A line this short cannot pass a limit, so JSON.parse may have it as it stands. */
const SHORT_LINE = 2 * MAX_JSON_DEPTH;

export async function readJsonKeys(
  input: Input,
  sink: KeySink,
  shortcut?: RecordShortcut,
): Promise<JsonSummary> {
  const layout = input.layout as JsonLayout;
  const reader = new JsonReader(layout, sink);
  try {
    reader.write(Buffer.from(layout.missing?.before ?? ''));
    let skip = layout.start.offset;
    for await (const chunk of input.chunks()) {
      if (shortcut && layout.items === 'records') reader.writeRecords(chunk.subarray(skip), shortcut);
      else reader.write(chunk.subarray(skip));
      skip = Math.max(0, skip - chunk.length);
    }
    reader.write(Buffer.from(layout.missing?.after ?? ''));
    return reader.end(input.name);
  } catch (error) {
    if (!(error instanceof JsonFault)) throw error;
    throw new InputError('bad-json', `${input.name}, line ${error.line}: ${error.message}. ${error.remedy}`);
  }
}

/** Takes the text in windows cut anywhere, and throws a JsonFault. */
class JsonReader {
  private readonly keys: KeyCollector;
  private readonly splitter: Splitter;

  private readonly layout: JsonLayout;

  constructor(layout: JsonLayout, sink: KeySink) {
    this.layout = layout;

    this.keys = new KeyCollector(layout, sink);
    this.splitter = new Splitter(layout, (bytes, line) => {
      const { value, isRaw } = parseItem(bytes, line, layout.items);
      this.keys.add(value, isRaw, line);
    });
  }

  /** The shortcut gets all that it will take. The more often it takes nothing, the less often it is asked. */
  writeRecords(window: Uint8Array, shortcut: RecordShortcut): void {
    const bytes = Buffer.from(window.buffer, window.byteOffset, window.length);
    const ending = this.layout.nesting === '' ? '\n' : '},';
    for (let at = 0, stride = 0; at < bytes.length;) {
      const passed = this.splitter.awaitsItem && this.keys.addPlainRecords(shortcut, bytes.subarray(at));
      if (passed && passed.records > 0) {
        this.splitter.passOver(passed.lines);
        at += passed.bytes;
        stride = 0;
        continue;
      }
      const found = bytes.indexOf(ending, at + stride);
      this.write(bytes.subarray(at, (at = found < 0 ? bytes.length : found + ending.length)));
      stride = 2 * stride + 1;
    }
  }

  write(window: Uint8Array): void {
    if (this.layout.nesting !== '') return this.splitter.write(window);
    const bytes = Buffer.from(window.buffer, window.byteOffset, window.length);
    const first = this.splitter.isBetweenTexts ? 0 : bytes.indexOf(LF) + 1;
    const last = bytes.lastIndexOf(LF) + 1;
    const lines = bytes.subarray(first, last);
    this.splitter.write(bytes.subarray(0, first));
    if (this.splitter.isBetweenTexts && isUtf8(lines)) this.writeLines(lines.toString());
    else this.splitter.write(lines);
    this.splitter.write(bytes.subarray(last));
  }

  end(name: string): JsonSummary {
    this.splitter.end();
    return this.keys.summary(name);
  }

  private writeLines(text: string): void {
    const { splitter } = this;
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = text.indexOf('\n', start) + 1;
      const line = text.slice(start, end);
      const record = line.length <= SHORT_LINE && splitter.isBetweenTexts ? parseLine(line) : undefined;
      if (record) this.keys.add(record, false, splitter.line++);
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
