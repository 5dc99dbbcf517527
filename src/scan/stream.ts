// Inputs that can only be read from front to back: pipes, compressed or re-encoded files, and JSON.
import type { Input } from '../formats/input.ts';
import { openInput } from '../formats/open.ts';
import type { FormatOptions } from '../formats/options.ts';
import type { Lane } from './lane.ts';
import type { Part } from './part.ts';
import { withStreamReader } from './reader.ts';
import { readSnapshotStream } from '../formats/rdb/index.ts';
import type { TallySettings } from '../kernel/tally/index.ts';
import { describeText, refuseFault } from './text/outcome.ts';
import { scanText } from './text/scan.ts';

export async function readStream(input: Input, settings: TallySettings, lane: Lane): Promise<Part> {
  const { layout } = input;
  if (layout.kind === 'list' || layout.kind === 'table') {
    const scanned = await withStreamReader(input.chunks(), (reader) => {
      reader.skip(layout.start.offset);
      return scanText(reader, { layout, settings, length: Infinity }, lane);
    });
    if ('fault' in scanned) refuseFault(input.name, layout, scanned.fault, layout.start.line);
    return { counts: scanned.counts, ...describeText(input.name, layout, scanned) };
  }
  if (layout.kind === 'json') return (await import('./json.ts')).readJson(input, settings, lane);
  return readSnapshotStream(input, settings, lane);
}

/** The task for a file that another thread can open again by its name. */
export async function readWholeFile(
  { path, format, settings }: { path: string; format: FormatOptions; settings: TallySettings },
  lane: Lane,
): Promise<Part> {
  const input = await openInput(path, format);
  try {
    return await readStream(input, settings, lane);
  } finally {
    await input.close();
  }
}
