import { createGunzip, type Gunzip } from 'node:zlib';
import { InputError } from '../model/errors.ts';
import type { Chunks } from './source.ts';

/** zlib inflates the next chunk on Node's thread pool while the consumer scans this one. */
export async function* gunzip(compressed: Chunks, name: string, chunkBytes: number): Chunks {
  const options = { chunkSize: chunkBytes, highWaterMark: 2 * chunkBytes };
  const inflater = createGunzip(options);
  const feeding = feed(compressed, inflater);
  try {
    yield* inflater;
    if ((await feeding) > inflater.bytesWritten) throw damaged(name, 'other data follows its end');
  } catch (error) {
    if (!(error instanceof Error && 'errno' in error)) throw error;
    const isCut = 'code' in error && error.code === 'Z_BUF_ERROR';
    throw damaged(name, isCut ? 'it is truncated' : error.message);
  } finally {
    inflater.destroy();
  }
}

/** Gives the length of the input without its zero padding: zlib stops at a zero, whatever follows it. */
async function feed(compressed: Chunks, inflater: Gunzip): Promise<number> {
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

function write(inflater: Gunzip, chunk: Uint8Array): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      inflater.off('close', finish);
      resolve();
    };
    inflater.on('close', finish).write(chunk, finish);
  });
}

function damaged(name: string, cause: string): InputError {
  return new InputError(
    'bad-gzip',
    `${name}: the gzip data is damaged: ${cause}. Copy or make the file again.`,
  );
}
