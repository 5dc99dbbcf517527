// Inflating alone: the most that a reader of gzip could reach.
import { createReadStream } from 'node:fs';
import { createGunzip } from 'node:zlib';

const CHUNK_BYTES = 1 << 20;

createReadStream(process.argv[3], { highWaterMark: CHUNK_BYTES })
  .pipe(createGunzip({ chunkSize: CHUNK_BYTES }))
  .resume();
