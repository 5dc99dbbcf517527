// JSON dumps. The host reads them, and offers each run of records to the kernel first.
import type { Input } from '../formats/input.ts';
import { readJsonKeys } from '../formats/json/index.ts';
import type { JsonSummary } from '../formats/json/keys.ts';
import type { Passed, RecordField, RecordShortcut } from '../formats/json/shortcut.ts';
import { JSON_ROLES } from '../formats/json/shortcut.ts';
import { FACTS } from '../model/key-facts.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { Lane } from './lane.ts';
import type { Part } from './part.ts';
import type { Reader } from './reader.ts';
import { withFileReader, withStreamReader } from './reader.ts';
import type { TallySettings } from '../kernel/tally/index.ts';
import { Tally } from '../kernel/tally/index.ts';
import { JSON_FIELD_BYTES, JSON_FIELDS_CAPACITY, JSON_TEXT_CAPACITY } from '../kernel/contract.ts';

export async function readJson(input: Input, settings: TallySettings, lane: Lane): Promise<Part> {
  const { kernel } = lane;
  const tally = Tally.begin(FACTS, settings, kernel);
  const text = kernel.heap.subarray(kernel.JSON_TEXT, kernel.JSON_TEXT + JSON_TEXT_CAPACITY);
  async function* pieces(reader: Reader): AsyncIterable<Uint8Array> {
    for (let count: number; (count = await reader.read(text)) > 0;) {
      yield text.subarray(0, count);
      tally.flush();
      await lane.advance(count);
    }
  }
  const read = (reader: Reader): Promise<JsonSummary> =>
    readJsonKeys({ ...input, chunks: () => pieces(reader) }, tally, new KernelRecords(kernel, tally));
  const { facts, warnings } = await (input.file
    ? withFileReader(input.file, read)
    : withStreamReader(input.chunks(), read));
  return { counts: tally.pack(facts), source: { facts }, warnings };
}

/** Takes only text that lies in the kernel's own room for it, and runs to the end of what was read. */
class KernelRecords implements RecordShortcut {
  readonly #kernel: Kernel;
  readonly #tally: Tally;
  #needsSize = false;

  constructor(kernel: Kernel, tally: Tally) {
    this.#kernel = kernel;
    this.#tally = tally;
    this.setFields([], false);
  }

  setFields(fields: RecordField[], needsSize: boolean): void {
    const kernel = this.#kernel;
    const entries = fields
      .map(({ name, role }) => ({ role, quoted: Buffer.from(JSON.stringify(name)) }))
      .map(({ role, quoted }) => Buffer.concat([Buffer.of(JSON_ROLES[role], quoted.length), quoted]));
    const fit =
      entries.length <= JSON_FIELDS_CAPACITY && entries.every(({ length }) => length <= JSON_FIELD_BYTES);
    const written = fit ? entries : [];
    written.forEach((entry, index) => kernel.heap.set(entry, kernel.JSON_FIELDS + index * JSON_FIELD_BYTES));
    kernel.setJsonFieldCount(written.length);
    this.#needsSize = needsSize;
  }

  take({ byteOffset, length }: Uint8Array, inArray: boolean): Passed {
    const kernel = this.#kernel;
    const records = this.#tally.addRows((rows) =>
      kernel.scanRecords(byteOffset, byteOffset + length, rows, inArray, this.#needsSize),
    );
    const end = kernel.recordsEnd.value;
    return { records, bytes: end - byteOffset, lines: kernel.countLines(byteOffset, end) };
  }
}
