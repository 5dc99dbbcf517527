// Reads a small input whole, such as a topology or a plan.
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { fileError } from '../model/errors.ts';
import { formatBytes } from '../model/quantities.ts';

const MAX_BYTES = 16 << 20;
/** Windows PowerShell saves a command's output as UTF-16. */
const ENCODING_BY_BOM: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** The text of a file, a pipe or `-`, with the name to call it by in messages. */
export async function readSmallText(
  path: string,
  tooLarge: (name: string, limit: string) => Error,
): Promise<{ text: string; name: string }> {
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
