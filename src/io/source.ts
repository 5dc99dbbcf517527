// Where bytes come from. Each stage (decompressing, decoding) turns one ByteSource into another.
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
import { fileError, InputError } from '../model/errors.ts';

export const HEAD_BYTES = 64 << 10;
const CHUNK_BYTES = 1 << 20;

export type Chunks = AsyncGenerator<Uint8Array, void>;

export interface ByteSource {
  name: string;
  head: Buffer;
  file?: { path: string; size: number };
  /** Whether `chunks` starts afresh at each call. Such a source holds nothing open in between. */
  repeatable: boolean;
  chunks(chunkBytes?: number): Chunks;
  close(): Promise<void>;
}

export async function openSource(path: string): Promise<ByteSource> {
  const name = path === '-' ? 'standard input' : path;
  try {
    if (path === '-') return await streamSource(name, readStandardInput(name));
    const stats = statSync(path);
    // A descriptor's path may share its position with others, and /proc gives every file the size 0.
    const isPlain = stats.isFile() && stats.size > 0 && !/^\/dev\/(fd\/|stdin$)/.test(path);
    if (isPlain) return fileSource(path, stats.size);
    // On macOS, a socket never learns that a named pipe has ended.
    const isPipe = stats.isFIFO() && process.platform === 'linux';
    return await streamSource(name, isPipe ? readPipe(path) : readPath(path, HEAD_BYTES));
  } catch (error) {
    throw fileError(name, error);
  }
}

/** The bytes of `source` as `stage` turns them out. */
export async function throughStage(
  source: ByteSource,
  stage: (chunks: Chunks, name: string, chunkBytes: number) => Chunks,
): Promise<ByteSource> {
  const { name, repeatable } = source;
  const firstChunkBytes = repeatable ? HEAD_BYTES : CHUNK_BYTES;
  const raw = source.chunks(firstChunkBytes);
  const staged = await streamSource(name, stage(raw, name, firstChunkBytes));
  if (!repeatable) return { ...staged, close: () => staged.close().then(() => source.close()) };
  await staged.close();
  await raw.return();
  return {
    name,
    head: staged.head,
    repeatable,
    chunks: (chunkBytes = CHUNK_BYTES) => stage(source.chunks(chunkBytes), name, chunkBytes),
    close: async () => {},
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
    close: async () => {},
  };
}

/** Takes the head off a stream, and hands it out again before the rest. */
async function streamSource(name: string, stream: Chunks): Promise<ByteSource> {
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
  return { name, head: Buffer.concat(taken, Math.min(length, HEAD_BYTES)), repeatable: false, chunks, close };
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
async function* readPipe(path: string): Chunks {
  const { Socket } = await import('node:net');
  try {
    // An open that waited for the writer could not be given up when another input fails.
    yield* new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
  } catch (error) {
    throw fileError(path, error);
  }
}

async function* readStandardInput(name: string): Chunks {
  const stats = fstatSync(0);
  // Node would present a folder as an empty stream.
  if (stats.isDirectory()) {
    throw new InputError('file-access', `${name}: this is a folder. Name it as an argument.`);
  }
  try {
    // It would also read a file in small pieces.
    yield* stats.isFile()
      ? createReadStream('', { fd: 0, autoClose: false, highWaterMark: CHUNK_BYTES })
      : process.stdin;
  } catch (error) {
    throw fileError(name, error);
  }
}
