// A scan that fails says so at its end, far past the head, where a bare list would take the error for a key.
import { closeSync, openSync, readSync } from 'node:fs';
import { fileError } from '../model/errors.js';
import { HEAD_BYTES } from './bytes/source.js';
import { refuseLateError } from './format/redis-cli.js';
import type { Input } from './input.js';

/** The error goes to stderr at once, so the keys still in stdout's buffer come after it. */
const TAIL_BYTES = 16 << 10;

/** The same input, refused if its last lines hold an error: a file at once, a stream when it ends. */
export function withCheckedTail(input: Input): Input {
  const { name, file, head } = input;
  if (head.length < HEAD_BYTES) return input;
  if (!file) return { ...input, chunks: () => checkedChunks(input) };
  refuseLateError(name, readTail(file));
  return input;
}

function readTail({ path, size }: NonNullable<Input['file']>): Buffer {
  let descriptor: number | undefined;
  try {
    const tail = Buffer.alloc(TAIL_BYTES);
    readSync((descriptor = openSync(path, 'r')), tail, 0, TAIL_BYTES, size - TAIL_BYTES);
    return tail;
  } catch (error) {
    throw fileError(path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

async function* checkedChunks(input: Input): AsyncIterable<Uint8Array> {
  let tail = Buffer.alloc(0);
  for await (const chunk of input.chunks()) {
    tail = Buffer.concat([tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
    yield chunk;
  }
  refuseLateError(input.name, tail);
}
