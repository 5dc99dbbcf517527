import { createReadStream, readFileSync, statSync } from 'node:fs';
import { fileError } from '../model/errors.ts';
import { formatBytes } from '../model/quantities.ts';
import { tooLarge } from './lines.ts';
import type { Traffic } from '../profile/profile.ts';
import { parseTopology } from './parse.ts';
import { joinSlotStats } from './slot-stats.ts';
import type { Topology } from './topology.ts';

const MAX_BYTES = 16 << 20;
const ENCODING_BY_BOM: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** The text of a file, a pipe or `-`, with the name to call it by. */
export async function readSavedOutput(path: string): Promise<{ text: string; name: string }> {
  const name = path === '-' ? 'standard input' : path;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of chunksOf(path)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_BYTES) throw tooLarge(name, formatBytes(MAX_BYTES));
    }
  } catch (error) {
    throw fileError(name, error);
  }
  const bytes = Buffer.concat(chunks);
  return { text: new TextDecoder(ENCODING_BY_BOM[bytes.toString('hex', 0, 2)]).decode(bytes), name };
}

/** Setting up a stream takes longer than reading a small file whole. */
function chunksOf(path: string): Iterable<Buffer> | AsyncIterable<Buffer> {
  if (path === '-') return process.stdin;
  const stats = statSync(path);
  return stats.isFile() && stats.size <= MAX_BYTES ? [readFileSync(path)] : createReadStream(path);
}

/** Reads a topology from a file, a pipe, or standard input for `-`. */
export async function readTopology(path: string): Promise<Topology> {
  const { text, name } = await readSavedOutput(path);
  return parseTopology(text, name);
}

/**
 * Reads the `CLUSTER SLOT-STATS` output of one primary, or of several one after another.
 * With a topology, output that lacks an owned slot is refused; without one, such a slot counts as idle.
 */
export function parseSlotStats(text: string, topology?: Topology): Traffic {
  return joinSlotStats([{ text, name: 'slot statistics' }], topology);
}

/** As `parseSlotStats`, from files. */
export async function readSlotStats(paths: string[], topology?: Topology): Promise<Traffic> {
  const files = [];
  for (const path of paths) files.push(await readSavedOutput(path));
  return joinSlotStats(files, topology);
}
