// From saved MONITOR output to the counts that `traffic` reports on.
//
// A plain file is read as byte ranges side by side, and anything else from front to back (part.ts). lines.ts feeds
// a part's lines to the kernel (assembly/monitor/), and sum.ts adds up what the parts counted.
import { refuseRepeats, sizeOnDisk } from '../../io/paths.ts';
import { InputError } from '../../model/errors.ts';
import { MAX_THREADS } from '../../model/limits.ts';
import { inOrder, Pool } from '../../scan/pool.ts';
import { splitIntoRanges } from '../../scan/ranges.ts';
import type { LogCounts } from '../../traffic/log-counts.ts';
import { checkRange, defaultThreads, type ScanOptions } from '../scan-inputs.ts';
import { type LogPart, openLog, type PartSettings, READ_LOG_PART, readWholeLog } from './part.ts';
import { LogSum } from './sum.ts';

export type LogOptions = Pick<ScanOptions, 'threads' | 'prefixDelimiter' | 'prefixDepth' | 'onProgress'>;

export async function readLogs(paths: string[], options: LogOptions): Promise<LogCounts> {
  if (paths.length === 0) throw new InputError('no-input', 'Name a saved MONITOR log, or a redis:// URL.');
  refuseRepeats(paths);
  const sizes = paths.map(sizeOnDisk);
  const threads = options.threads ?? defaultThreads(paths, sizes);
  checkRange('threads', threads, 1, MAX_THREADS);
  const { prefixDelimiter, prefixDepth, onProgress } = options;
  const settings: PartSettings = { prefixDelimiter, prefixDepth };
  const pool = new Pool(threads, (bytesRead) => onProgress?.({ bytesRead }));
  const opened = new AbortController();

  // Each log is opened first, so that a mistake in the last does not cost a scan of the others.
  await using sources = new AsyncDisposableStack();
  const parts: { name: string; read: () => Promise<LogPart> }[] = [];
  try {
    for (const path of paths) {
      const source = sources.use(await openLog(path, opened.signal));
      const { name, file } = source;
      if (!source.repeatable) {
        parts.push({ name, read: () => pool.runOnMain((thread) => readWholeLog(source, settings, thread)) });
        continue;
      }
      for (const range of file ? splitIntoRanges(0, file.size) : [undefined])
        parts.push({
          name,
          read: () => pool.run(READ_LOG_PART, { path, size: file?.size, range, settings }),
        });
    }
    const sum = new LogSum();
    for await (const [part, index] of inOrder(parts, threads + 1, ({ read }) => read()))
      sum.add(parts[index].name, part);
    const counts = sum.result();
    return { ...counts, warnings: [...counts.warnings, ...pool.warnings] };
  } finally {
    // After a failure, a pipe may still wait for its writer.
    opened.abort();
    void pool.close();
  }
}
