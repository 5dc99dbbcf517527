// A plain list or table, scanned as byte ranges side by side. Each range guesses where its first record
// starts, and counts only if the range before it ended exactly there; if not, it is scanned again.
import type { Counts } from '../../model/counts.js';
import type { ByteString } from '../../model/name.js';
import { CountsSum } from '../../model/sum-counts.js';
import { inOrder } from '../in-order.js';
import type { Job } from '../job.js';
import type { Part } from '../part.js';
import { WORTH_THREADS_BYTES } from '../pool.js';
import type { PlainFile } from '../reader.js';
import { unpackCounts } from '../tally/packed.js';
import type { Oddities } from './outcome.js';
import { describeText, refuseFault } from './outcome.js';
import type { Boundary, ScannedRange } from './range.js';
import type { TextLayout } from './scan.js';

const LEAST_RANGE_BYTES = 24 << 20;
const MOST_RANGE_BYTES = 256 << 20;

export type ByteRange = [from: number, to: number];

/**
 * Ranges depend on the file's size alone, never on the threads, and so do the results. They are large, since
 * each costs a merge, and shrink toward the end, so that all threads finish together.
 */
function splitIntoRanges(first: number, size: number): ByteRange[] {
  if (size < WORTH_THREADS_BYTES) return [[first, size]];
  const ranges: ByteRange[] = [];
  let from = first;
  while (size - from > 2 * LEAST_RANGE_BYTES) {
    ranges.push([
      from,
      (from += Math.ceil(Math.min(Math.max((size - from) / 2, LEAST_RANGE_BYTES), MOST_RANGE_BYTES))),
    ]);
  }
  return [...ranges, [from, size]];
}

export async function scanTextFile(
  file: PlainFile,
  layout: TextLayout,
  { pool, settings }: Job,
  ranges = splitIntoRanges(layout.start.offset, file.size),
): Promise<Part<Counts>> {
  const sum = ranges.length > 1 ? new CountsSum() : undefined;
  let counts: Counts | undefined;
  const exactPrefixKeys = Math.ceil((settings.exactPrefixKeys ?? Infinity) / ranges.length);
  const scan = ([from, to]: ByteRange, index: number, start?: Boundary): Promise<ScannedRange> =>
    pool.run('scanRange', {
      file,
      layout,
      from,
      to,
      start,
      settings: {
        ...settings,
        exactPrefixKeys,
        seed: from,
        largestBytes: index > 0 ? sum?.largestBytes : settings.largestBytes,
      },
    });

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
    counts = unpackCounts(scanned.counts);
    sum?.add(counts);
    boundary = { offset: boundary.offset + scanned.bytes, previousLine: scanned.lastLine };
    line += scanned.lines;
    oddities.repeatedKeys += scanned.repeatedKeys;
    oddities.assumedUnits ||= scanned.assumedUnits;
    oddities.emptySizes += scanned.emptySizes;
  }
  return { counts: sum?.result() ?? counts!, ...describeText(settings.name, layout, oddities) };
}
