// JSON: an array of keys, records in an array or one to a line, or an object whose names are the keys.
//
// detect.ts chooses the dialect, and fields.ts gives each field of a record its meaning. The kernel reads
// plain records itself (assembly/json/) and declines the rest. Those, and every other kind of item, are cut
// out of the text by splitter.ts, parsed by JSON.parse, and added to the tally by keys.ts; parser.ts
// shares the text out. A large file of JSON Lines is read as byte ranges side by side.
import { isDeepStrictEqual } from 'node:util';
import { type ByteReader, fileReader, sourceReader } from '../../io/reader.ts';
import type { PlainFile } from '../../io/source.ts';
import { JSON_TEXT_CAPACITY } from '../../kernel/contract.ts';
import { Tally, type TallySettings } from '../../kernel/tally/index.ts';
import { type PackedCounts, unpackCounts } from '../../kernel/tally/packed.ts';
import { InputError } from '../../model/errors.ts';
import { FACTS } from '../../model/key-facts.ts';
import type { Counts } from '../../profile/counts.ts';
import { inOrder } from '../../scan/pool.ts';
import { type ByteRange, RangeSum, splitIntoRanges } from '../../scan/ranges.ts';
import type { Task, Thread } from '../../scan/task.ts';
import type { DumpFormat, ReadResult, ScanContext } from '../format.ts';
import { guessStart } from '../lines/index.ts';
import { detectJson } from './detect.ts';
import type { JsonDialect } from './dialect.ts';
import { KeyCollector } from './keys.ts';
import { addNotes, type JsonNotes, resultOf } from './notes.ts';
import { JsonParser } from './parser.ts';
import { JsonFault } from './splitter.ts';

interface Tallied {
  counts: PackedCounts;
  notes: JsonNotes;
}

interface Range {
  file: PlainFile;
  dialect: JsonDialect;
  settings: TallySettings;
  range: ByteRange;
}

const TALLY_RANGE: Task<Range, Tallied> = {
  name: 'json range',
  async run({ file, dialect, settings, range }, thread) {
    await using reader = fileReader(file);
    return await tallyJson(reader, dialect, settings, thread, range);
  },
};

export const JSON_FORMAT: DumpFormat<JsonDialect> = {
  inputFormats: ['json', 'jsonl', 'json-names'],
  detectText: detectJson,
  async read(input, settings, thread) {
    await using reader = sourceReader(input);
    const { counts, notes } = await tallyJson(reader, input.dialect, settings, thread);
    return resultOf(settings.name, counts, notes);
  },
  readRanges(file, dialect, context, ranges = splitIntoRanges(dialect.start.offset, file.size)) {
    const isLines = dialect.items === 'records' && dialect.nesting === '';
    return isLines && ranges.length > 1 ? readLines(file, dialect, context, ranges) : undefined;
  },
  tasks: [TALLY_RANGE],
};

/**
 * The ranges are cut at line feeds, and must each hold whole records and take their fields to mean the same. If
 * not, the file is read again from front to back, which also gives any fault its true line.
 */
async function readLines(
  file: PlainFile,
  dialect: JsonDialect,
  { pool, settings }: ScanContext,
  wanted: ByteRange[],
): Promise<ReadResult<Counts>> {
  const cuts = await Promise.all(
    wanted.slice(1).map(async ([from]) => (await guessStart(file, from)).offset),
  );
  const starts = [dialect.start.offset, ...new Set(cuts.filter((cut) => cut < file.size))];
  const ranges = starts.map((from, index): ByteRange => [from, starts[index + 1] ?? Infinity]);
  const sum = new RangeSum(settings, ranges);
  const parts = inOrder(ranges, 2 * pool.threads, (range, index) =>
    pool
      .run(TALLY_RANGE, { file, dialect, range, settings: sum.settingsFor(index) })
      .catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error;
      }),
  );
  let notes: JsonNotes | undefined;
  for await (const [part] of parts) {
    if (!part || (notes && !isDeepStrictEqual(notes.reading, part.notes.reading))) {
      const whole = await pool.run(TALLY_RANGE, { file, dialect, settings, range: [starts[0], Infinity] });
      return resultOf(settings.name, unpackCounts(whole.counts), whole.notes);
    }
    sum.add(part.counts);
    notes = notes ? addNotes(notes, part.notes) : part.notes;
  }
  return resultOf(settings.name, sum.result(), notes!);
}

async function tallyJson(
  reader: ByteReader,
  dialect: JsonDialect,
  settings: TallySettings,
  thread: Thread,
  [from, to]: ByteRange = [dialect.start.offset, Infinity],
): Promise<Tallied> {
  const { kernel } = thread;
  const tally = Tally.begin(FACTS, settings, kernel);
  const keys = new KeyCollector(dialect, tally, kernel);
  const parser = new JsonParser(dialect, keys);
  const text = kernel.heap.subarray(kernel.JSON_TEXT, kernel.JSON_TEXT + JSON_TEXT_CAPACITY);
  reader.skip(from);
  try {
    if (from > dialect.start.offset) keys.learnFromSample();
    parser.write(Buffer.from(dialect.missing?.before ?? ''));
    for (
      let at = from, count: number;
      (count = await reader.read(text.subarray(0, to - at))) > 0;
      at += count
    ) {
      if (dialect.items === 'records') parser.writeRecords(text.subarray(0, count));
      else parser.write(text.subarray(0, count));
      // The waiting rows point into the text, which the next read overwrites.
      tally.flush();
      await thread.afterRead(count);
    }
    parser.write(Buffer.from(dialect.missing?.after ?? ''));
    parser.end();
    const notes = keys.notes();
    return { notes, counts: tally.pack(notes.facts) };
  } catch (error) {
    if (!(error instanceof JsonFault)) throw error;
    throw new InputError(
      'bad-json',
      `${settings.name}, line ${error.line}: ${error.message}. ${error.remedy}`,
    );
  }
}
