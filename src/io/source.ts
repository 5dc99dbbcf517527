// Bytes in and out, with no knowledge of what they mean.
//
// A ByteSource is a file, a pipe or any other stream of chunks, with its first 64 KiB at hand so that its
// format can be told. decompress.ts and decode.ts each turn one source into another. reader.ts copies a
// source's bytes into a buffer that the caller owns. paths.ts lists folders, and write.ts writes files.
import {
  closeSync,
  constants,
  createReadStream,
  fstatSync,
  openSync,
  promises,
  readSync,
  statSync,
} from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { fileError, InputError } from '../model/errors.ts';

export const HEAD_BYTES = 64 << 10;
const CHUNK_BYTES = 1 << 20;

export type Chunks = AsyncGenerator<Uint8Array, void>;

export interface PlainFile {
  path: string;
  size: number;
}

/** Disposing of a source releases it, whether it was read or not. */
export interface ByteSource extends AsyncDisposable {
  /** For messages. */
  name: string;
  /** The first 64 KiB of `chunks`, or all of it if that is less. */
  head: Buffer;
  /** Set when the bytes on disk are those of `chunks`, so that ranges can be read side by side. */
  file?: PlainFile;
  /** Whether opening it again gives the same bytes. Such a source holds nothing open until it is read. */
  repeatable: boolean;
  /** Set if nothing else holds on to a chunk that reaches the end of its buffer, so that a reader may free it. */
  givesBuffers?: true;
  /** All the bytes, the head included. Damage arrives as an InputError. */
  chunks(chunkBytes?: number): Chunks;
}

/** Opens a file, a pipe or `-`. Aborting `signal` closes a pipe, even while it waits for its writer. */
export async function openSource(path: string, signal?: AbortSignal): Promise<ByteSource> {
  const name = path === '-' ? 'standard input' : path;
  try {
    if (path === '-') return await streamSource(name, readStandardInput(name, signal));
    const stats = statSync(path);
    // A descriptor's path may share its position with others, and /proc gives every file the size 0.
    const isPlain = stats.isFile() && stats.size > 0 && !/^\/dev\/(fd\/|stdin$)/.test(path);
    if (isPlain) return fileSource(path, stats.size);
    // On macOS, a socket never learns that a named pipe has ended.
    const isPipe = stats.isFIFO() && process.platform === 'linux';
    return await streamSource(name, isPipe ? readPipe(path, signal) : readPath(path, HEAD_BYTES));
  } catch (error) {
    throw fileError(name, error);
  }
}

/** The source whose bytes are those of `source` after `convert`, which decompresses or decodes them. */
export async function convertSource(
  source: ByteSource,
  convert: (chunks: Chunks, name: string, chunkBytes: number) => Chunks,
): Promise<ByteSource> {
  const { name, repeatable } = source;
  const firstChunkBytes = repeatable ? HEAD_BYTES : CHUNK_BYTES;
  const raw = source.chunks(firstChunkBytes);
  const converted = await streamSource(name, convert(raw, name, firstChunkBytes));
  const close = async (): Promise<void> => {
    await converted[Symbol.asyncDispose]();
    await raw.return();
    await source[Symbol.asyncDispose]();
  };
  if (!repeatable) return { ...converted, [Symbol.asyncDispose]: close };
  await close();
  return {
    name,
    head: converted.head,
    repeatable,
    chunks: (chunkBytes = CHUNK_BYTES) => convert(source.chunks(chunkBytes), name, chunkBytes),
    [Symbol.asyncDispose]: async () => {},
  };
}

function fileSource(path: string, size: number): ByteSource {
  const head = Buffer.allocUnsafe(Math.min(size, HEAD_BYTES));
  const descriptor = openSync(path, 'r');
  try {
    for (let filled = 0; filled < head.length;) {
      const count = readSync(descriptor, head, filled, head.length - filled, filled);
      if (count === 0) {
        throw new InputError(
          'file-changed',
          `${path}: it shrank while being read. Wait until it is complete.`,
        );
      }
      filled += count;
    }
  } finally {
    closeSync(descriptor);
  }
  return {
    name: path,
    head,
    file: { path, size },
    repeatable: true,
    chunks: (chunkBytes = CHUNK_BYTES) => readPath(path, Math.min(chunkBytes, size)),
    [Symbol.asyncDispose]: async () => {},
  };
}

/** Takes the head off a stream, and hands it out again before the rest. */
export async function streamSource(name: string, stream: Chunks): Promise<ByteSource> {
  const taken: Uint8Array[] = [];
  let length = 0;
  while (length < HEAD_BYTES) {
    const { done, value } = await stream.next();
    if (done) break;
    taken.push(value);
    length += value.length;
  }
  const close = async (): Promise<void> => {
    await stream.return();
  };
  async function* chunks(): Chunks {
    try {
      yield* taken.splice(0);
      yield* stream;
    } finally {
      await close();
    }
  }
  return {
    name,
    head: Buffer.concat(taken, Math.min(length, HEAD_BYTES)),
    repeatable: false,
    chunks,
    [Symbol.asyncDispose]: close,
  };
}

async function* readPath(path: string, chunkBytes: number): Chunks {
  try {
    const file = await promises.open(path);
    try {
      for (;;) {
        const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(chunkBytes), 0, chunkBytes, null);
        if (bytesRead === 0) return;
        // A slow pipe gives a few bytes at a time, which must not each keep a whole buffer alive.
        yield bytesRead === chunkBytes ? buffer : Buffer.copyBytesFrom(buffer, 0, bytesRead);
      }
    } finally {
      await file.close();
    }
  } catch (error) {
    throw fileError(path, error);
  }
}

/** Twice as fast as `readPath`, whose every read goes through another thread. */
async function* readPipe(path: string, signal?: AbortSignal): Chunks {
  const { Socket } = process.getBuiltinModule('node:net');
  try {
    // An open that waited for the writer could not be given up when another input fails.
    yield* new Socket({
      fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
      writable: false,
      signal,
    });
  } catch (error) {
    throw fileError(path, error);
  }
}

async function* readStandardInput(name: string, signal?: AbortSignal): Chunks {
  const stats = fstatSync(0);
  // Node would present a folder as an empty stream.
  if (stats.isDirectory()) {
    throw new InputError('file-access', `${name}: this is a folder. Name it as an argument.`);
  }
  try {
    // It would also read a file in small pieces.
    const stream = stats.isFile()
      ? createReadStream('', { fd: 0, autoClose: false, highWaterMark: CHUNK_BYTES })
      : process.stdin;
    yield* signal ? addAbortSignal(signal, stream) : stream;
  } catch (error) {
    throw fileError(name, error);
  }
}
