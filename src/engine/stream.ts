// Inputs that can only be read from front to back: pipes, compressed or re-encoded files, and JSON.
import type { Input } from '../input/input.js';
import { openInput } from '../input/open.js';
import type { FormatOptions } from '../input/options.js';
import type { Lane } from './lane.js';
import type { Part } from './part.js';
import { withStreamReader } from './reader.js';
import { readSnapshotStream } from './snapshot/index.js';
import type { TallySettings } from './tally/index.js';
import { describeText, refuseFault } from './text/outcome.js';
import { scanText } from './text/scan.js';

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
  if (layout.kind === 'json') return (await import('./json.js')).readJson(input, settings, lane);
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
