import { InputError } from '../model/errors.ts';
import { type ByteSource, type Chunks, convertSource } from './source.ts';

/** Turns text into UTF-8. A byte order mark outranks `encoding`, which may be meant for another of the inputs. */
export async function decode(source: ByteSource, encoding: string | undefined): Promise<ByteSource> {
  const magic = source.head.toString('hex', 0, 3);
  const actual = { fffe: 'utf-16le', feff: 'utf-16be' }[magic.slice(0, 4)] ?? encoding;
  if (magic === 'efbbbf' || actual === undefined) return source;
  return convertSource(source, (chunks, name) => decodeChunks(chunks, name, actual));
}

async function* decodeChunks(chunks: Chunks, name: string, encoding: string): Chunks {
  const decoder = createDecoder(encoding);
  const decodeNext = (chunk?: Uint8Array): Buffer => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      const cause = chunk
        ? `this is not valid ${decoder.encoding}`
        : `it ends inside a ${decoder.encoding} character`;
      throw new InputError(
        'bad-encoding',
        `${name}: ${cause}. Check that the file is complete, and name its true encoding with --encoding.`,
      );
    }
  };
  for await (const chunk of chunks) yield decodeNext(chunk);
  yield decodeNext();
}

function createDecoder(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw new InputError(
      'bad-option',
      `--encoding ${encoding} is not known. Use a name such as utf-16le, windows-1252, gbk or shift_jis.`,
    );
  }
}
