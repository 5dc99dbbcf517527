import { type ByteSource, openSource, throughStage } from '../io/source.ts';
import { decideText, decideUndecoded } from './decide.ts';
import { Head } from './head.ts';
import type { Input } from './input.ts';
import { checkOptions, type FormatOptions } from './options.ts';

/** A dump is compressed once, or twice by mistake; an archive that holds itself never ends. */
const MAX_COMPRESSION_LAYERS = 2;

/** Opens a file, a pipe or `-`, and decides its format from the first 64 KiB. */
export async function openInput(name: string, formatOptions: FormatOptions): Promise<Input> {
  const options = checkOptions(formatOptions);
  let source = await openSource(name);
  try {
    for (let layer = 0; layer < MAX_COMPRESSION_LAYERS; layer++) source = await decompressed(source);
    let decision = decideUndecoded(new Head(source), options);
    if (!decision) {
      source = await decoded(source, options.encoding);
      decision = await decideText(new Head(source), options);
    }
    const opened = source;
    return {
      ...decision,
      name: opened.name,
      head: opened.head,
      file: opened.file,
      repeatable: opened.repeatable,
      chunks: () => opened.chunks(),
      close: () => opened.close(),
    };
  } catch (error) {
    await source.close();
    throw error;
  }
}

async function decompressed(source: ByteSource): Promise<ByteSource> {
  const magic = source.head.toString('hex', 0, 4);
  if (/^1f8b(08|$)/.test(magic)) return throughStage(source, (await import('../io/gzip.ts')).gunzip);
  if (/^(28b52ffd|5.2a4d18)/.test(magic)) return throughStage(source, (await import('../io/zstd.ts')).unzstd);
  return source;
}

/** A byte order mark outranks the flag, which may be meant for another of the inputs. */
async function decoded(source: ByteSource, named: string | undefined): Promise<ByteSource> {
  const magic = source.head.toString('hex', 0, 3);
  if (magic === 'efbbbf') return source;
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[magic.slice(0, 4)] ?? named;
  if (encoding === undefined) return source;
  const { decode } = await import('../io/decode.ts');
  return throughStage(source, (chunks, name) => decode(chunks, name, encoding));
}
