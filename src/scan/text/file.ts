// A plain list or table, scanned as byte ranges side by side. Each range guesses where its first record
// starts, and counts only if the range before it ended exactly there; if not, it is scanned again.
import type { Counts } from '../../profile/counts.ts';
import type { ByteString } from '../../model/name.ts';
import { inOrder } from '../in-order.ts';
import type { Job } from '../job.ts';
import type { Part } from '../part.ts';
import type { ByteRange } from '../ranges.ts';
import { RangeSum, splitIntoRanges } from '../ranges.ts';
import type { PlainFile } from '../reader.ts';
import type { Oddities } from './outcome.ts';
import { describeText, refuseFault } from './outcome.ts';
import type { Boundary, ScannedRange } from './range.ts';
import type { TextLayout } from './scan.ts';

export async function scanTextFile(
  file: PlainFile,
  layout: TextLayout,
  { pool, settings }: Job,
  ranges = splitIntoRanges(layout.start.offset, file.size),
): Promise<Part<Counts>> {
  const sum = new RangeSum(settings, ranges);
  const scan = ([from, to]: ByteRange, index: number, start?: Boundary): Promise<ScannedRange> =>
    pool.run('scanRange', { file, layout, from, to, start, settings: sum.settingsFor(index) });

  let boundary: Boundary = { offset: layout.start.offset, previousLine: '' as ByteString };
  let line = layout.start.line;
  const oddities: Oddities = { repeatedKeys: 0, emptySizes: 0, assumedUnits: false };
  const guesses = inOrder(ranges, 2 * pool.threads, (range, index) =>
    scan(range, index, index === 0 ? boundary : undefined),
  );
  for await (const [guess, index] of guesses) {
    const isRight =
      guess.start.offset === boundary.offset && guess.start.previousLine === boundary.previousLine;
    const { scanned } = isRight ? guess : await scan(ranges[index], index, boundary);
    if ('fault' in scanned) refuseFault(settings.name, layout, scanned.fault, line);
    sum.add(scanned.counts);
    boundary = { offset: boundary.offset + scanned.bytes, previousLine: scanned.lastLine };
    line += scanned.lines;
    oddities.repeatedKeys += scanned.repeatedKeys;
    oddities.assumedUnits ||= scanned.assumedUnits;
    oddities.emptySizes += scanned.emptySizes;
  }
  return { counts: sum.result(), ...describeText(settings.name, layout, oddities) };
}
