// A snapshot in a plain file, walked as ranges side by side.
//
// Nothing marks where a record starts, so the start of each range is a guess, and so is its context: the
// database, the aux fields and the hash templates that hold there. The walk of the range before it checks both. If they are right
// it stops there; if not, it goes on to the end of the file, and the later ranges are dropped.
import { fileReader } from '../../io/reader.ts';
import type { PlainFile } from '../../io/source.ts';
import type { TallySettings } from '../../kernel/tally/index.ts';
import type { Counts } from '../../profile/counts.ts';
import { inOrder } from '../../scan/pool.ts';
import { type ByteRange, RangeSum, splitIntoRanges } from '../../scan/ranges.ts';
import type { Task, Thread } from '../../scan/task.ts';
import { MOST_READ_BYTES } from '../../scan/window.ts';
import type { ReadResult, ScanContext } from '../format.ts';
import { describeSnapshot } from './describe.ts';
import { type Checksum, type Range, Walk, type WalkContext, type WalkResult } from './walk.ts';

const FIND_BOUNDARIES = { name: 'rdb boundaries', run: findBoundaries };
const WALK_RANGE = { name: 'rdb range', run: walkRange };
const JOIN_CHECKSUMS = { name: 'rdb checksum', run: joinChecksums };
export const RANGE_TASKS: Task[] = [FIND_BOUNDARIES, WALK_RANGE, JOIN_CHECKSUMS];

export async function walkInRanges(
  file: PlainFile,
  { pool, settings }: ScanContext,
  wanted = splitIntoRanges(0, file.size),
): Promise<ReadResult<Counts>> {
  const offsets = wanted.slice(1).map(([from]) => from);
  const { boundaries, context } =
    offsets.length > 0
      ? await pool.run(FIND_BOUNDARIES, { file, name: settings.name, offsets })
      : { boundaries: [], context: undefined };
  const ranges = [0, ...boundaries].map((from, index): ByteRange => [from, boundaries[index] ?? file.size]);
  const sum = new RangeSum(settings, ranges);
  const abandoned = new Int32Array(new SharedArrayBuffer(4));
  const walks = inOrder(ranges, 2 * pool.threads, ([from], index) =>
    pool.run(WALK_RANGE, {
      file,
      settings: sum.settingsFor(index),
      range: context && { from, to: boundaries[index] ?? Infinity, context },
      abandoned,
    }),
  );

  const checksums: Checksum[] = [];
  let slackBytes = 0;
  let moduleTypes = new Set<string>();
  for await (const [walked] of walks) {
    const { checksum, ending } = walked;
    sum.add(walked.counts);
    checksums.push(checksum);
    slackBytes += walked.slackBytes;
    moduleTypes = moduleTypes.union(walked.moduleTypes);
    if (!ending) continue;
    Atomics.store(abandoned, 0, 1);
    const whole = checksums.length > 1 ? await pool.run(JOIN_CHECKSUMS, checksums) : checksum;
    return describeSnapshot(
      settings.name,
      { counts: sum.result(), checksum: whole, slackBytes, moduleTypes },
      ending,
    );
  }
  throw new Error('The last range has no limit, so its walk must end the snapshot.');
}

/** Guesses a boundary between two keys after each offset, and the context that holds at all of them. */
async function findBoundaries(
  { file, name, offsets }: { file: PlainFile; name: string; offsets: number[] },
  thread: Thread,
): Promise<{ boundaries: number[]; context: WalkContext }> {
  const { kernel } = thread;
  await using opening = fileReader(file);
  const context = await new Walk(opening, { name, histogramOnly: true }, thread).readContext();
  const boundaries: number[] = [];
  for (const offset of offsets) {
    await using reader = fileReader(file);
    reader.skip(offset);
    const found = kernel.guessBoundary(await reader.read(kernel.window.subarray(0, MOST_READ_BYTES)));
    if (found > 0 && offset + found > (boundaries.at(-1) ?? 0)) boundaries.push(offset + found);
    await thread.afterRead(0);
  }
  return { boundaries, context };
}

interface RangeTask {
  file: PlainFile;
  settings: TallySettings;
  range?: Range;
  /** Set once an earlier walk has come to the end. */
  abandoned: Int32Array;
}

async function walkRange(
  { file, settings, range, abandoned }: RangeTask,
  thread: Thread,
): Promise<WalkResult> {
  const afterRead: Thread['afterRead'] = (bytes) => {
    if (Atomics.load(abandoned, 0)) throw new Error('This range is not needed.');
    return thread.afterRead(bytes);
  };
  await using reader = fileReader(file);
  return await new Walk(reader, settings, { ...thread, afterRead }).run(range);
}

async function joinChecksums(checksums: Checksum[], { kernel }: Thread): Promise<Checksum> {
  return checksums.reduce((before, { value, length }) => ({
    value: kernel.joinChecksums(before.value, value, length),
    length: before.length + length,
  }));
}
