// Copies bytes into a buffer that the caller owns, from a file at any offset or from a stream.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { fileError, InputError } from '../model/errors.ts';
import type { ByteSource, Chunks, PlainFile } from './source.ts';

/** More at a time would push the kernel's tables out of the second-level cache. */
export const FILE_READ_BYTES = 256 << 10;

/** What a pipe holds. Its writer can then fill it again while this much is scanned. */
const STREAM_READ_BYTES = 64 << 10;

export interface ByteReader extends AsyncDisposable {
  /** How much is best asked for at a time. */
  readonly stride: number;
  /** Fills `target`, unless the input ends first, and returns how many bytes it wrote. */
  read(target: Uint8Array): Promise<number> | number;
  skip(bytes: number): void;
}

export function sourceReader(source: ByteSource): ByteReader {
  return source.file ? fileReader(source.file) : streamReader(source.chunks(), source.givesBuffers);
}

export function fileReader({ path, size }: PlainFile): ByteReader {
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

  return {
    stride: FILE_READ_BYTES,
    skip: (bytes) => void (position += bytes),
    read(target) {
      try {
        return read(target);
      } catch (error) {
        throw fileError(path, error);
      }
    },
    async [Symbol.asyncDispose]() {
      if (descriptor !== undefined) closeSync(descriptor);
    },
  };
}

export function streamReader(chunks: Chunks, freesBuffers = false): ByteReader {
  let chunk: Uint8Array = new Uint8Array();
  let toSkip = 0;
  return {
    stride: STREAM_READ_BYTES,
    skip: (bytes) => void (toSkip += bytes),
    [Symbol.asyncDispose]: () => chunks[Symbol.asyncDispose](),
    async read(target) {
      let filled = 0;
      while (filled < target.length) {
        if (chunk.length === 0) {
          if (freesBuffers) chunk = afterFreeing(chunk);
          const next = await chunks.next();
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

/** Left to the collector, a fresh buffer for each chunk would cost a fifth of the time, in page faults and marking. */
function afterFreeing({ buffer, byteOffset }: Uint8Array): Uint8Array {
  if (byteOffset === buffer.byteLength && byteOffset > Buffer.poolSize) (buffer as ArrayBuffer).transfer(0);
  return new Uint8Array();
}
