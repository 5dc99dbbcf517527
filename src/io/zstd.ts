// fzstd decodes all that it is given at once and skips the checksum, so frames (RFC 8878) are
// taken apart here: it gets one block at a time, and what comes out is checked.
import { Decompress } from 'fzstd';
import xxhash, { type XXHashAPI } from 'xxhash-wasm';
import { InputError } from '../model/errors.ts';
import type { Chunks } from './source.ts';

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
const MAX_BLOCK_BYTES = 128 << 10;
const MAX_WINDOW_BYTES = 32 << 20;
const RUN_BLOCK = 1;

interface Frame {
  header: Buffer;
  contentBytes?: number;
  hasChecksum: boolean;
}

let hashes: Promise<XXHashAPI> | undefined;

export async function* unzstd(compressed: Chunks, name: string): Chunks {
  const reader = new Reader(compressed, name);
  try {
    while (await reader.has(1)) {
      const magic = await reader.take(4);
      if (magic.readUInt32LE() === FRAME_MAGIC) yield* readBlocks(reader, await readHeader(reader, magic));
      else if (magic.readUInt32LE() >>> 4 === SKIPPABLE_MAGIC) await skipFrame(reader);
      else throw reader.damaged('other data follows its end');
    }
  } finally {
    await compressed.return();
  }
}

async function skipFrame(reader: Reader): Promise<void> {
  for (let left = (await reader.take(4)).readUInt32LE(); left > 0; left -= MAX_BLOCK_BYTES) {
    await reader.take(Math.min(left, MAX_BLOCK_BYTES));
  }
}

async function readHeader(reader: Reader, magic: Buffer): Promise<Frame> {
  const [flags] = await reader.take(1);
  const isOneSegment = (flags & 0x20) !== 0;
  const window = await reader.take(isOneSegment ? 0 : 1);
  const dictionary = await reader.take([0, 1, 2, 4][flags & 3]);
  const size = await reader.take([isOneSegment ? 1 : 0, 2, 4, 8][flags >> 6]);
  const stated = size.reduceRight((sum, byte) => sum * 256 + byte, 0) + (size.length === 2 ? 256 : 0);
  const windowBytes = isOneSegment ? stated : 2 ** (7 + (window[0] >> 3)) * (8 + (window[0] & 7));
  if (dictionary.some((byte) => byte !== 0)) throw reader.unsupported('a dictionary');
  if (windowBytes > MAX_WINDOW_BYTES) throw reader.unsupported(`a window over ${MAX_WINDOW_BYTES >> 20} MiB`);
  return {
    header: Buffer.concat([magic, Buffer.of(flags), window, dictionary, size]),
    contentBytes: size.length > 0 ? stated : undefined,
    hasChecksum: (flags & 4) !== 0,
  };
}

async function* readBlocks(reader: Reader, { header, contentBytes, hasChecksum }: Frame): Chunks {
  const decoded: Uint8Array[] = [];
  const decoder = new Decompress((block) => decoded.push(block));
  const hash = (await (hashes ??= xxhash())).create64();
  let checksum: Buffer = Buffer.alloc(0);
  let length = 0;
  let blockHeader = await reader.take(3);
  for (let prefix = [header, blockHeader], isLast = false; !isLast; prefix = []) {
    const fields = blockHeader.readUIntLE(0, 3);
    isLast = (fields & 1) !== 0;
    if (fields >> 3 > MAX_BLOCK_BYTES) throw reader.damaged('a block is too long');
    const body = await reader.take(((fields >> 1) & 3) === RUN_BLOCK ? 1 : fields >> 3);
    if (isLast && hasChecksum) checksum = await reader.take(4);
    // fzstd never lets go of input that ends with a block, so the next header goes along.
    if (!isLast) blockHeader = await reader.take(3);
    try {
      decoder.push(Buffer.concat([...prefix, body, isLast ? checksum : blockHeader]), isLast);
    } catch {
      throw reader.damaged('a block cannot be decoded');
    }
    for (const block of decoded.splice(0)) {
      length += block.length;
      hash.update(block);
      yield block;
    }
  }
  if (hasChecksum && checksum.readUInt32LE() !== Number(hash.digest() & 0xffffffffn))
    throw reader.damaged('its checksum is wrong');
  if (length !== (contentBytes ?? length)) throw reader.damaged('its length is not the one it states');
}

class Reader {
  private pending: Buffer = Buffer.alloc(0);

  private readonly chunks: Chunks;
  private readonly name: string;

  constructor(chunks: Chunks, name: string) {
    this.chunks = chunks;
    this.name = name;
  }

  async has(count: number): Promise<boolean> {
    while (this.pending.length < count) {
      const { done, value } = await this.chunks.next();
      if (done) return false;
      this.pending = Buffer.concat([this.pending, value]);
    }
    return true;
  }

  async take(count: number): Promise<Buffer> {
    if (!(await this.has(count))) throw this.damaged('it is truncated');
    const taken = this.pending.subarray(0, count);
    this.pending = this.pending.subarray(count);
    return taken;
  }

  damaged(cause: string): InputError {
    return new InputError(
      'bad-zstd',
      `${this.name}: the zstd data is damaged: ${cause}. Copy or make the file again.`,
    );
  }

  unsupported(need: string): InputError {
    return new InputError(
      'bad-zstd',
      `${this.name}: this zstd data needs ${need}. Unpack it with zstd itself: zstd -dc --long=31 FILE | slotscope analyze -`,
    );
  }
}
