// Bytes into the kernel's window, from a file at any offset or from a stream.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { fileError, InputError } from '../model/errors.ts';

/** The window has room for this much after the longest record. */
export const MOST_READ_BYTES = 1 << 20;

/** More at a time would push the kernel's tables out of the second-level cache. */
export const FILE_READ_BYTES = 256 << 10;

/** What a pipe holds. Its writer can then fill it again while this much is scanned. */
const STREAM_READ_BYTES = 64 << 10;

export interface Reader {
  /** How much is best asked for at a time. */
  readonly stride: number;
  /** Fills `target`, unless the input ends first, and returns how many bytes it wrote. */
  read(target: Uint8Array): Promise<number> | number;
  skip(bytes: number): void;
}

export interface PlainFile {
  path: string;
  size: number;
}

/** Runs `work` on a reader that starts at the file's first byte. */
export async function withFileReader<Result>(
  { path, size }: PlainFile,
  work: (reader: Reader) => Promise<Result>,
): Promise<Result> {
  let descriptor: number | undefined;
  let position = 0;
  const read = (target: Uint8Array): number => {
    descriptor ??= openSync(path, 'r');
    const wanted = Math.max(0, Math.min(target.length, size - position));
    let filled = 0;
    for (let count = -1; filled < wanted && count !== 0; filled += count) {
      count = readSync(descriptor, target, filled, wanted - filled, position + filled);
    }
    position += filled;
    if (filled < wanted || (position >= size && fstatSync(descriptor).size !== size)) {
      throw new InputError(
        'input-changed',
        `${path} changed while it was being read. Wait until it is complete, and run again.`,
      );
    }
    return filled;
  };
  try {
    return await work({ stride: FILE_READ_BYTES, read, skip: (bytes) => void (position += bytes) });
  } catch (error) {
    throw fileError(path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Runs `work` on a reader of the chunks, and releases them even if it stops early. */
export async function withStreamReader<Result>(
  chunks: AsyncIterable<Uint8Array>,
  work: (reader: Reader) => Promise<Result>,
): Promise<Result> {
  const iterator = chunks[Symbol.asyncIterator]();
  try {
    return await work(streamReader(iterator));
  } finally {
    await iterator.return?.();
  }
}

function streamReader(iterator: AsyncIterator<Uint8Array>): Reader {
  let chunk: Uint8Array = new Uint8Array();
  let toSkip = 0;
  return {
    stride: STREAM_READ_BYTES,
    skip: (bytes) => void (toSkip += bytes),
    async read(target) {
      let filled = 0;
      while (filled < target.length) {
        if (chunk.length === 0) {
          const next = await iterator.next();
          if (next.done) break;
          chunk = next.value;
        }
        const skipped = Math.min(toSkip, chunk.length);
        const taken = chunk.subarray(skipped, skipped + target.length - filled);
        target.set(taken, filled);
        toSkip -= skipped;
        filled += taken.length;
        chunk = chunk.subarray(skipped + taken.length);
      }
      return filled;
    },
  };
}
