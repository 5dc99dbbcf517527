// Inputs that can only be read from front to back: pipes, compressed or re-encoded files, and JSON.
import type { Input } from '../input/input.js';
import { openInput } from '../input/open.js';
import type { FormatOptions } from '../input/options.js';
import { FACTS } from '../model/key-facts.js';
import type { Lane } from './lane.js';
import type { Part } from './part.js';
import { withStreamReader } from './reader.js';
import { readSnapshotStream } from './snapshot/index.js';
import type { TallySettings } from './tally/index.js';
import { Tally } from './tally/index.js';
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
  return layout.kind === 'json' ? readJson(input, settings, lane) : readSnapshotStream(input, settings, lane);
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

async function readJson(input: Input, settings: TallySettings, lane: Lane): Promise<Part> {
  const { readJsonKeys } = await import('../input/json/index.js');
  const tally = new Tally(FACTS, settings, lane.kernel);
  async function* chunks(): AsyncIterable<Uint8Array> {
    for await (const chunk of input.chunks()) {
      yield chunk;
      await lane.advance(chunk.length);
    }
  }
  const { facts, warnings } = await readJsonKeys({ ...input, chunks }, tally);
  return { counts: tally.pack(facts), source: { facts }, warnings };
}
