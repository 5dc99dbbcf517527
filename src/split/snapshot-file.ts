import { writeFileSync } from 'node:fs';
import { type Header, HEADER_BYTES, headerText } from '../formats/rdb/header.ts';
import { Opcode } from '../kernel/contract.ts';
import { createKernel } from '../kernel/kernel.ts';
import { Disk, WRITE_BYTES } from './disk.ts';

/** What all the files share. The kernel is not that of the scan, which is busy with the input's checksum. */
export class SnapshotWriter {
  readonly kernel = createKernel();
  /** Its copies lie in the kernel, where their checksums can be computed. */
  readonly disk = new Disk(this.kernel.window);

  /** Returns the checksum of the bytes. */
  write(path: string, bytes: Uint8Array, position: number): bigint {
    const { kernel } = this;
    kernel.beginChecksum();
    for (let at = 0; at < bytes.length; at += WRITE_BYTES) {
      const { byteOffset, length } = this.disk.write(
        path,
        bytes.subarray(at, at + WRITE_BYTES),
        position + at,
      );
      kernel.addToChecksum(byteOffset, byteOffset + length);
    }
    return kernel.finishChecksum();
  }
}

/** One node's snapshot. Its header is written last, so no server would load it unfinished. */
export class SnapshotFile {
  readonly path: string;
  size = HEADER_BYTES;
  readonly #writer: SnapshotWriter;
  /** Of all that follows the header. */
  #checksum = 0n;

  constructor(path: string, writer: SnapshotWriter) {
    this.path = path;
    this.#writer = writer;
    writeFileSync(path, Buffer.alloc(HEADER_BYTES), { flag: 'wx' });
  }

  append(bytes: Uint8Array): void {
    const added = this.#writer.write(this.path, bytes, this.size);
    this.#checksum = this.#writer.kernel.joinChecksums(this.#checksum, added, bytes.length);
    this.size += bytes.length;
  }

  async finish(header: Header): Promise<void> {
    const writer = this.#writer;
    this.append(Buffer.of(Opcode.End));
    await writer.disk.drain();
    const ofHeader = writer.write(this.path, Buffer.from(headerText(header)), 0);
    const checksum = Buffer.alloc(8);
    checksum.writeBigInt64LE(writer.kernel.joinChecksums(ofHeader, this.#checksum, this.size - HEADER_BYTES));
    this.append(checksum);
    await writer.disk.drain();
  }
}
