// RDB snapshots: the tasks for a plain file, and the reading of a stream.
import type { Input } from '../input.ts';
import type { Lane } from '../../scan/lane.ts';
import type { Part } from '../../scan/part.ts';
import type { PlainFile } from '../../scan/reader.ts';
import { MOST_READ_BYTES, withFileReader, withStreamReader } from '../../scan/reader.ts';
import type { TallySettings } from '../../kernel/tally/index.ts';
import { describeSnapshot } from './describe.ts';
import type { Context, Walked, Range } from './walk.ts';
import { Walk } from './walk.ts';

export const snapshotTasks = { surveySnapshot, walkSnapshotRange };

export async function readSnapshotStream(input: Input, settings: TallySettings, lane: Lane): Promise<Part> {
  const walked = await withStreamReader(input.chunks(), (reader) => new Walk(reader, settings, lane).run());
  return describeSnapshot(input.name, walked, walked.ending!);
}

/** Guesses a boundary between two keys after each offset, and what holds at all of them. */
async function surveySnapshot(
  { file, name, offsets }: { file: PlainFile; name: string; offsets: number[] },
  lane: Lane,
): Promise<{ boundaries: number[]; context: Context }> {
  const { kernel } = lane;
  const context = await withFileReader(file, (reader) =>
    new Walk(reader, { name, histogramOnly: true }, lane).readContext(),
  );
  const boundaries: number[] = [];
  for (const offset of offsets) {
    const length = await withFileReader(file, async (reader) => {
      reader.skip(offset);
      return reader.read(kernel.window.subarray(0, MOST_READ_BYTES));
    });
    const found = kernel.guessBoundary(length);
    if (found > 0 && offset + found > (boundaries.at(-1) ?? 0)) boundaries.push(offset + found);
    await lane.advance(0);
  }
  return { boundaries, context };
}

export interface RangeTask {
  file: PlainFile;
  settings: TallySettings;
  range?: Range;
  /** Set once an earlier walk has come to the end. */
  abandoned: Int32Array;
}

function walkSnapshotRange({ file, settings, range, abandoned }: RangeTask, lane: Lane): Promise<Walked> {
  const advance: Lane['advance'] = (bytes) => {
    if (Atomics.load(abandoned, 0)) throw new Error('This range is not needed.');
    return lane.advance(bytes);
  };
  return withFileReader(file, (reader) => new Walk(reader, settings, { ...lane, advance }).run(range));
}
