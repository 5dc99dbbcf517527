// The task for one byte range of a text file. It owns the records that start in the range.
import type { ByteString } from '../../model/name.ts';
import type { Lane } from '../lane.ts';
import type { PlainFile } from '../reader.ts';
import { withFileReader } from '../reader.ts';
import type { TallySettings } from '../../kernel/tally/index.ts';
import type { TextFault } from './outcome.ts';
import type { ScannedText, TextLayout } from './scan.ts';
import { scanText } from './scan.ts';

/** Where a record starts, and in a bare list the line before it. */
export interface Boundary {
  offset: number;
  previousLine: ByteString;
}

export interface Range {
  file: PlainFile;
  layout: TextLayout;
  settings: TallySettings;
  from: number;
  to: number;
  /** Absent until the range before has been scanned; then it is guessed. */
  start?: Boundary;
}

export interface ScannedRange {
  start: Boundary;
  scanned: ScannedText | { fault: TextFault };
}

const GUESS_BYTES = 8192;

export async function scanRange(
  { file, layout, settings, from, to, ...range }: Range,
  lane: Lane,
): Promise<ScannedRange> {
  const start = range.start ?? (await guessStart(file, layout, from));
  return withFileReader(file, async (reader) => {
    reader.skip(start.offset);
    const scan = { layout, settings, length: to - start.offset, previousLine: start.previousLine };
    return { start, scanned: await scanText(reader, scan, lane) };
  });
}

/** After the next line feed. That is wrong if it lies inside quotes, which the caller finds out. */
function guessStart(file: PlainFile, layout: TextLayout, from: number): Promise<Boundary> {
  return withFileReader(file, async (reader) => {
    const first = Math.max(0, from - GUESS_BYTES);
    const around = Buffer.alloc(2 * GUESS_BYTES);
    reader.skip(first);
    const text = around.toString('latin1', 0, await reader.read(around));
    const lineFeed = text.indexOf('\n', from - first - 1);
    if (lineFeed < 0) return { offset: file.size, previousLine: '' as ByteString };
    const isBare = layout.kind === 'list' && layout.style === 'bare';
    const lines = isBare ? text.slice(0, lineFeed + 1).split(/\r?\n/) : [];
    return { offset: first + lineFeed + 1, previousLine: (lines.findLast(Boolean) ?? '') as ByteString };
  });
}
