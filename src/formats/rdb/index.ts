// RDB snapshots.
//
// The kernel walks the records (assembly/rdb/), and stops wherever the host has something to do. walk.ts drives
// it, header.ts reads what the snapshot says about itself, trailer.ts checks what follows its end, and
// describe.ts and faults.ts word the outcome. A plain file is walked as ranges side by side (ranges.ts).
import { sourceReader } from '../../io/reader.ts';
import type { DumpFormat } from '../format.ts';
import { describeSnapshot } from './describe.ts';
import { isSnapshot } from './detect.ts';
import { RANGE_TASKS, walkInRanges } from './ranges.ts';
import { Walk } from './walk.ts';

export interface RdbDialect {
  kind: 'rdb';
}

export const RDB_FORMAT: DumpFormat<RdbDialect> = {
  inputFormats: ['rdb'],
  detectBytes: (head, { inputFormat }) =>
    isSnapshot(head, inputFormat) ? { format: 'RDB', dialect: { kind: 'rdb' }, warnings: [] } : undefined,
  async read(input, settings, thread) {
    await using reader = sourceReader(input);
    const walked = await new Walk(reader, settings, thread).run();
    return describeSnapshot(input.name, walked, walked.ending!);
  },
  readRanges: (file, _dialect, context, ranges) => walkInRanges(file, context, ranges),
  tasks: RANGE_TASKS,
};
