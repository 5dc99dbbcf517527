// The readers of any format that has a record on each line.
//
// A stream is scanned from front to back (scan.ts). A plain file is scanned as byte ranges side by side, each
// owning the records that start in it. A range guesses where its first record starts, and counts only if the
// range before it ended exactly there; if not, it is scanned again.
import { type ByteReader, fileReader, sourceReader } from '../../io/reader.ts';
import type { PlainFile } from '../../io/source.ts';
import { Tally, type TallySettings } from '../../kernel/tally/index.ts';
import type { PackedCounts } from '../../kernel/tally/packed.ts';
import type { Warning } from '../../model/errors.ts';
import { counted } from '../../model/quantities.ts';
import type { Counts } from '../../profile/counts.ts';
import { inOrder } from '../../scan/pool.ts';
import { type ByteRange, RangeSum, splitIntoRanges } from '../../scan/ranges.ts';
import type { Task, Thread } from '../../scan/task.ts';
import { assumedUnitsWarning, moduleTypesSeen } from '../cells.ts';
import { settleExpiries } from '../expiry.ts';
import type { DumpFormat, Input, ReadResult, ScanContext } from '../format.ts';
import { faultError, type LineDialect, type LineFault, type LineFormat, LineScan } from './scan.ts';

const GUESS_BYTES = 8192;

/** Where a record starts, with the line before it if the format skips repeats. */
interface Boundary {
  offset: number;
  previousLine: string;
}

interface Range<D> {
  file: PlainFile;
  dialect: D;
  settings: TallySettings;
  from: number;
  to: number;
  /** Absent until the range before has been scanned; then it is guessed. */
  start?: Boundary;
}

/** What the kernel noted besides the counts. */
interface Noted {
  moduleTypes: Set<string>;
  expiriesSeen: number;
  repeatedKeys: number;
  emptySizes: number;
  assumedUnits: boolean;
}

type Tallied =
  | { fault: LineFault }
  | (Noted & { counts: PackedCounts; bytes: number; lines: number; lastLine: string });

export function lineReaders<D extends LineDialect>(
  format: LineFormat<D>,
): Required<Pick<DumpFormat<D>, 'read' | 'readRanges' | 'tasks'>> {
  const scanRange: Task<Range<D>, { start: Boundary; tallied: Tallied }> = {
    name: `${format.kind} range`,
    async run({ file, dialect, settings, from, to, start }, thread) {
      start ??= await guessStart(file, from, format.skipsRepeats?.(dialect));
      await using reader = fileReader(file);
      return { start, tallied: await tallyLines(reader, thread, settings, dialect, start, to) };
    },
  };

  async function tallyLines(
    reader: ByteReader,
    thread: Thread,
    settings: TallySettings,
    dialect: D,
    start: Boundary,
    to = Infinity,
  ): Promise<Tallied> {
    const { kernel } = thread;
    const facts = format.facts(dialect);
    const tally = Tally.begin(facts, settings, kernel);
    // Time left means the same against any clock.
    if (format.expiryNotation?.(dialect)?.showsTimeLeft) tally.setClock(0);
    kernel.forgetTypes();
    tally.checkFilters();
    reader.skip(start.offset);
    const scan = new LineScan(
      reader,
      thread,
      format.begin(kernel, dialect, start.previousLine),
      to - start.offset,
    );
    while (!scan.isDone) await scan.next();
    if (scan.fault) return { fault: scan.fault };
    const lastLineLength = format.skipsRepeats?.(dialect) ? kernel.previousLineLength.value : 0;
    return {
      bytes: scan.bytes,
      lines: scan.lines,
      lastLine: kernel.heap.toString('latin1', kernel.PREVIOUS_LINE, kernel.PREVIOUS_LINE + lastLineLength),
      moduleTypes: moduleTypesSeen(kernel),
      expiriesSeen: kernel.expiriesSeen(),
      repeatedKeys: kernel.repeatedKeys.value,
      emptySizes: kernel.emptySizes.value,
      assumedUnits: facts.includes('bytes') && kernel.assumedUnits.value !== 0,
      counts: tally.pack(),
    };
  }

  async function read(input: Input<D>, settings: TallySettings, thread: Thread): Promise<ReadResult> {
    const { name } = input;
    const dialect = format.narrow?.(input.dialect, settings) ?? input.dialect;
    await using reader = sourceReader(input);
    const tallied = await tallyLines(reader, thread, settings, dialect, {
      offset: dialect.start.offset,
      previousLine: '',
    });
    if ('fault' in tallied) throw faultError(format, input, tallied.fault, dialect.start.line);
    return resultOf(name, dialect, tallied.counts, tallied);
  }

  async function readRanges(
    file: PlainFile,
    dialect: D,
    { pool, settings }: ScanContext,
    ranges = splitIntoRanges(dialect.start.offset, file.size),
  ): Promise<ReadResult<Counts>> {
    const { name } = settings;
    dialect = format.narrow?.(dialect, settings) ?? dialect;
    const sum = new RangeSum(settings, ranges);
    const scan = ([from, to]: ByteRange, index: number, start?: Boundary): ReturnType<typeof scanRange.run> =>
      pool.run(scanRange, { file, dialect, from, to, start, settings: sum.settingsFor(index) });

    let boundary: Boundary = { offset: dialect.start.offset, previousLine: '' };
    let line = dialect.start.line;
    const noted: Noted = {
      moduleTypes: new Set(),
      expiriesSeen: 0,
      repeatedKeys: 0,
      emptySizes: 0,
      assumedUnits: false,
    };
    const guesses = inOrder(ranges, 2 * pool.threads, (range, index) =>
      scan(range, index, index === 0 ? boundary : undefined),
    );
    for await (const [guess, index] of guesses) {
      const isRight =
        guess.start.offset === boundary.offset && guess.start.previousLine === boundary.previousLine;
      const { tallied } = isRight ? guess : await scan(ranges[index], index, boundary);
      if ('fault' in tallied) throw faultError(format, { name, dialect }, tallied.fault, line);
      sum.add(tallied.counts);
      boundary = { offset: boundary.offset + tallied.bytes, previousLine: tallied.lastLine };
      line += tallied.lines;
      noted.moduleTypes = noted.moduleTypes.union(tallied.moduleTypes);
      noted.expiriesSeen |= tallied.expiriesSeen;
      noted.repeatedKeys += tallied.repeatedKeys;
      noted.emptySizes += tallied.emptySizes;
      noted.assumedUnits ||= tallied.assumedUnits;
    }
    return resultOf(name, dialect, sum.result(), noted);
  }

  function resultOf<Sum>(name: string, dialect: D, counts: Sum, noted: Noted): ReadResult<Sum> {
    const expiries = format.expiryNotation?.(dialect);
    return {
      counts,
      source: { facts: format.facts(dialect) },
      moduleTypes: noted.moduleTypes,
      rereadWith: expiries && settleExpiries(name, expiries, noted.expiriesSeen),
      warnings: warningsOf(name, noted),
    };
  }

  return { read, readRanges, tasks: [scanRange] };
}

/** After the next line feed. That is wrong if it lies inside quotes, which the caller finds out. */
export async function guessStart(
  file: PlainFile,
  from: number,
  needsPreviousLine = false,
): Promise<Boundary> {
  await using reader = fileReader(file);
  const first = Math.max(0, from - GUESS_BYTES);
  const around = Buffer.alloc(2 * GUESS_BYTES);
  reader.skip(first);
  const text = around.toString('latin1', 0, await reader.read(around));
  const lineFeed = text.indexOf('\n', from - first - 1);
  if (lineFeed < 0) return { offset: file.size, previousLine: '' };
  const lines = needsPreviousLine ? text.slice(0, lineFeed + 1).split(/\r?\n/) : [];
  return { offset: first + lineFeed + 1, previousLine: lines.findLast(Boolean) ?? '' };
}

function warningsOf(name: string, { repeatedKeys, emptySizes, assumedUnits }: Noted): Warning[] {
  const warnings: Warning[] = [];
  if (repeatedKeys > 0) {
    const message = `${name}: skipped ${counted(repeatedKeys, 'line')} equal to the line before, so that each key counts once.`;
    warnings.push({ code: 'repeated-lines', message });
  }
  if (emptySizes > 0) {
    warnings.push({
      code: 'empty-sizes',
      message: `${name}: ${counted(emptySizes, 'key')} with an empty size counted as 0 bytes.`,
    });
  }
  if (assumedUnits) warnings.push(assumedUnitsWarning(name));
  return warnings;
}
