// gzip and zstd. zlib unpacks the next chunk on Node's thread pool while the consumer scans this one.
import type { Transform } from 'node:stream';
import type { Zlib } from 'node:zlib';
import { InputError } from '../model/errors.ts';
import { type ByteSource, type Chunks, convertSource } from './source.ts';

/** A zstd decoder holds a whole window in memory. This is 32 MiB. */
const MAX_WINDOW_LOG = 25;

const ZSTD_NEEDS: Record<string, string> = {
  ZSTD_error_frameParameter_windowTooLarge: `a window over ${2 ** (MAX_WINDOW_LOG - 20)} MiB`,
  ZSTD_error_dictionary_wrong: 'a dictionary',
};

type Compression = 'gzip' | 'zstd';

/** Returns `source` itself if it is not compressed. */
export async function decompress(source: ByteSource): Promise<ByteSource> {
  const magic = source.head.toString('hex', 0, 4);
  const compression = /^1f8b(08|$)/.test(magic) ? 'gzip' : /^(28b52ffd|5.2a4d18)/.test(magic) && 'zstd';
  if (!compression) return source;
  return {
    ...(await convertSource(source, (chunks, ...rest) =>
      unpack(compression, source.repeatable ? readingAhead(chunks) : chunks, ...rest),
    )),
    givesBuffers: true,
  };
}

async function* unpack(
  compression: Compression,
  compressed: Chunks,
  name: string,
  chunkBytes: number,
): Chunks {
  const damaged = (cause: string): InputError =>
    new InputError(
      `bad-${compression}`,
      `${name}: the ${compression} data is damaged: ${cause}. Copy or make the file again.`,
    );
  const inflater = createInflater(compression, chunkBytes);
  const feeding = feed(compressed, inflater);
  try {
    yield* inflater;
    if ((await feeding) > inflater.bytesWritten) throw damaged('other data follows its end');
  } catch (error) {
    if (!(error instanceof Error && 'code' in error) || error instanceof InputError) throw error;
    const code = String(error.code);
    if (code in ZSTD_NEEDS) {
      throw new InputError(
        'bad-zstd',
        `${name}: this zstd data needs ${ZSTD_NEEDS[code]}. Unpack it with zstd itself: zstd -dc --long=31 FILE | slotscope analyze -`,
      );
    }
    throw damaged(code === 'Z_BUF_ERROR' ? 'it is truncated' : error.message);
  } finally {
    inflater.destroy();
  }
}

function createInflater(compression: Compression, chunkBytes: number): Transform & Zlib {
  const zlib = process.getBuiltinModule('node:zlib');
  const options = { chunkSize: chunkBytes, highWaterMark: 2 * chunkBytes };
  // Without rejectGarbageAfterEnd, zstd accepts a file cut just inside a later frame. With it, gunzip would
  // refuse a sound file of several members.
  if (compression === 'gzip') return zlib.createGunzip(options);
  const params = { [zlib.constants.ZSTD_d_windowLogMax]: MAX_WINDOW_LOG };
  return zlib.createZstdDecompress({ ...options, params, rejectGarbageAfterEnd: true });
}

/** Gives the length of the input without its zero padding: zlib stops at a zero, whatever follows it. */
async function feed(compressed: Chunks, inflater: Transform & Zlib): Promise<number> {
  let length = 0;
  let unpadded = 0;
  try {
    for await (const chunk of compressed) {
      const last = chunk.findLastIndex((byte) => byte !== 0);
      if (last >= 0) unpadded = length + last + 1;
      const hasStopped = inflater.bytesWritten < length;
      length += chunk.length;
      if (hasStopped) continue;
      await write(inflater, chunk);
      if (inflater.destroyed && !inflater.readableEnded) break;
    }
    inflater.end();
  } catch (error) {
    inflater.destroy(error as Error);
  }
  return unpadded;
}

/** Asks for each chunk while the one before is unpacked, so that zlib does not wait for it. Not for pipes, where a read could not be given up. */
async function* readingAhead(chunks: Chunks): Chunks {
  let next = chunks.next();
  try {
    for (let read = await next; !read.done; read = await next) {
      (next = chunks.next()).catch(() => {});
      yield read.value;
    }
  } finally {
    await chunks.return();
  }
}

function write(inflater: Transform & Zlib, chunk: Uint8Array): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      inflater.off('close', finish);
      resolve();
    };
    inflater.on('close', finish).write(chunk, finish);
  });
}
