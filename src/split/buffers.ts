import type { Kernel } from '../kernel/kernel.ts';
import { OUTPUT_BUFFERS_CAPACITY } from '../kernel/writer-contract.ts';
import { WRITE_BYTES } from './disk.ts';
import type { SnapshotFile } from './snapshot-file.ts';

/** The kernel's buffer for each file, which the kernel and the host both add to. */
export class OutputBuffers {
  readonly bufferBytes: number;
  readonly #kernel: Kernel;
  readonly #files: SnapshotFile[];
  readonly #lengths: Uint32Array;

  constructor(kernel: Kernel, files: SnapshotFile[]) {
    this.bufferBytes = Math.min(Math.floor(OUTPUT_BUFFERS_CAPACITY / files.length), WRITE_BYTES);
    this.#kernel = kernel;
    this.#files = files;
    this.#lengths = new Uint32Array(kernel.heap.buffer, kernel.OUTPUT_LENGTHS, files.length).fill(0);
  }

  add(output: number, bytes: Buffer): void {
    // Well before it is full, or the kernel would stop at each record that comes after.
    if (this.#lengths[output] + bytes.length > 0.75 * this.bufferBytes) this.#flush(output);
    if (bytes.length > this.bufferBytes) return this.#files[output].append(bytes);
    this.#kernel.heap.set(bytes, this.#startOf(output) + this.#lengths[output]);
    this.#lengths[output] += bytes.length;
  }

  addToAll(bytes: Buffer): void {
    for (const output of this.#files.keys()) this.add(output, bytes);
  }

  flushAll(): void {
    for (const output of this.#files.keys()) this.#flush(output);
  }

  #flush(output: number): void {
    const [start, length] = [this.#startOf(output), this.#lengths[output]];
    if (length > 0) this.#files[output].append(this.#kernel.heap.subarray(start, start + length));
    this.#lengths[output] = 0;
  }

  #startOf(output: number): number {
    return this.#kernel.OUTPUT_BUFFERS + output * this.bufferBytes;
  }
}
