// RDB snapshots, from a plain file or a stream.
import type { Input } from '../../input/input.js';
import type { Job } from '../job.js';
import type { Lane } from '../lane.js';
import type { Part } from '../part.js';
import type { PlainFile } from '../reader.js';
import { withFileReader, withStreamReader } from '../reader.js';
import type { TallySettings } from '../tally/index.js';
import { checksumRange, RANGE_BYTES, verifyChecksum } from './checksum.js';
import { checksumText } from './faults.js';
import type { Walked, WalkOptions } from './walk.js';
import { walkSnapshot } from './walk.js';

export type { SnapshotExports } from './exports.js';

/** The checksum of a smaller file takes less time than starting a worker for it. */
const SHARED_CHECKSUM_BYTES = 256 << 20;

export const snapshotTasks = { walkSnapshotFile, checksumRange };

export async function readSnapshotStream(input: Input, settings: TallySettings, lane: Lane): Promise<Part> {
  const walked = await withStreamReader(input.chunks(), (reader) => walkSnapshot(reader, { settings }, lane));
  return verified(input.name, walked, walked.computed!);
}

export async function scanSnapshotFile(input: Input, { pool, settings }: Job): Promise<Part> {
  const file = input.file!;
  if (pool.threads === 1 || file.size < SHARED_CHECKSUM_BYTES) {
    const walked = await pool.run('walkSnapshotFile', { file, settings });
    return verified(input.name, walked, walked.computed!);
  }
  const [walked, ...ranges] = await Promise.all([
    pool.run('walkSnapshotFile', { file, settings, seekWithin: file.size }),
    ...Array.from({ length: Math.floor(file.size / RANGE_BYTES) }, (_, index) =>
      pool.run('checksumRange', { file, start: index * RANGE_BYTES, end: (index + 1) * RANGE_BYTES }),
    ),
  ]);
  // Only the walk can tell where the checksum lies, since other bytes may follow it.
  const earlier = ranges.slice(0, Math.floor(walked.end / RANGE_BYTES));
  const rest = { file, start: earlier.length * RANGE_BYTES, end: walked.end, earlier };
  return verified(input.name, walked, await pool.run('checksumRange', rest));
}

function walkSnapshotFile(
  { file, ...options }: WalkOptions & { file: PlainFile },
  lane: Lane,
): Promise<Walked> {
  return withFileReader(file, (reader) => walkSnapshot(reader, options, lane));
}

function verified(name: string, walked: Walked, computed: bigint): Part {
  verifyChecksum(name, walked, computed);
  return { ...walked.part, source: { ...walked.part.source, fingerprint: checksumText(computed) } };
}
