// A snapshot in a plain file, walked as ranges side by side. Where each starts is a guess, and so is what the
// records before it said. The walk before it stops only if it finds both right; if not, it does all the rest.
import type { Counts } from '../../profile/counts.ts';
import { inOrder } from '../../scan/in-order.ts';
import type { Job } from '../../scan/job.ts';
import type { Part } from '../../scan/part.ts';
import type { ByteRange } from '../../scan/ranges.ts';
import { RangeSum, splitIntoRanges } from '../../scan/ranges.ts';
import type { PlainFile } from '../../scan/reader.ts';
import type { Checksum } from './checksum.ts';
import { joinChecksums } from './checksum.ts';
import { describeSnapshot } from './describe.ts';

export async function scanSnapshotFile(
  file: PlainFile,
  { pool, settings }: Job,
  wanted = splitIntoRanges(0, file.size),
): Promise<Part<Counts>> {
  const offsets = wanted.slice(1).map(([from]) => from);
  const { boundaries, context } =
    offsets.length > 0
      ? await pool.run('surveySnapshot', { file, name: settings.name, offsets })
      : { boundaries: [], context: undefined };
  const ranges = [0, ...boundaries].map((from, index): ByteRange => [from, boundaries[index] ?? file.size]);
  const sum = new RangeSum(settings, ranges);
  const abandoned = new Int32Array(new SharedArrayBuffer(4));
  const walks = inOrder(ranges, 2 * pool.threads, ([from], index) =>
    pool.run('walkSnapshotRange', {
      file,
      settings: sum.settingsFor(index),
      range: context && { from, to: boundaries[index] ?? Infinity, context },
      abandoned,
    }),
  );

  const checksums: Checksum[] = [];
  let slackBytes = 0;
  for await (const [walked] of walks) {
    const { checksum, ending } = walked;
    sum.add(walked.counts);
    checksums.push(checksum);
    slackBytes += walked.slackBytes;
    if (!ending) continue;
    Atomics.store(abandoned, 0, 1);
    const whole =
      checksums.length > 1 ? await pool.runHere(async (lane) => joinChecksums(checksums, lane)) : checksum;
    return describeSnapshot(settings.name, { counts: sum.result(), checksum: whole, slackBytes }, ending);
  }
  throw new Error('The last range has no limit, so its walk must end the snapshot.');
}
