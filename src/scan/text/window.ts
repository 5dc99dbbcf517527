// The part of a list or table that lies in the kernel's window.
import { MAX_RECORD_BYTES } from '../../model/limits.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { Lane } from '../lane.ts';
import type { Reader } from '../reader.ts';
import { MOST_READ_BYTES } from '../reader.ts';
import type { TextFault } from './outcome.ts';
import { KERNEL_FAULTS } from './outcome.ts';
import { findServerError } from './server-error.ts';

/** Scans the whole records that start before `stop`, and returns how many bytes those were. */
export type Scanner = (length: number, stop: number, isFinal: boolean) => number;

const LINE_FEED = 0x0a;
/** Enough to finish a usual record at the end of a range. */
const LEAST_READ_BYTES = 4096;
const QUOTED_BYTES = 40;

export class TextWindow {
  /** Of the records that have been scanned. */
  bytes = 0;
  lines = 0;
  fault: TextFault | undefined;
  #held = 0;
  #isFinal = false;
  readonly #kernel: Kernel;
  readonly #scanner: Scanner;
  readonly #length: number;
  readonly #mayHoldErrors: boolean;

  constructor(kernel: Kernel, scanner: Scanner, length: number, mayHoldErrors = false) {
    this.#kernel = kernel;
    this.#scanner = scanner;
    this.#length = length;
    this.#mayHoldErrors = mayHoldErrors;
  }

  /**
   * Goes through the text, up to its length or its first fault. The loop is short and awaits only promises:
   * otherwise V8 optimises it again and again, on the core that another thread needs.
   */
  async slide(reader: Reader, lane: Lane): Promise<void> {
    while (this.#wantsMore()) {
      const room = this.#room(reader.stride);
      const read = reader.read(room);
      const count = typeof read === 'number' ? read : await read;
      this.#scan(count, count < room.length);
      const pause = lane.advance(count);
      if (pause) await pause;
    }
  }

  #wantsMore(): boolean {
    return this.bytes < this.#length && !this.#isFinal && !this.fault;
  }

  /** Where the next read goes. A record that is not yet whole is scanned again, so the reads grow with it. */
  #room(stride: number): Uint8Array {
    const held = this.#held;
    const usual = Math.min(stride, Math.max(this.#length - this.bytes - held, LEAST_READ_BYTES));
    return this.#kernel.window.subarray(held, held + Math.max(usual, Math.min(held, MOST_READ_BYTES)));
  }

  /** Scans what a read has added. */
  #scan(count: number, isFinal: boolean): void {
    this.#held += count;
    if (isFinal) this.#endText();
    const used = this.#scanner(this.#held, Math.min(this.#length - this.bytes, this.#held), isFinal);
    this.fault = this.#faultIn(used);
    this.#drop(used);
    this.fault ??= this.#faultInRest();
  }

  #endText(): void {
    const { window } = this.#kernel;
    this.#isFinal = true;
    if (this.#held > 0 && window[this.#held - 1] !== LINE_FEED) window[this.#held++] = LINE_FEED;
  }

  #drop(used: number): void {
    this.#kernel.window.copyWithin(0, used, this.#held);
    this.#held -= used;
    this.bytes += used;
    this.lines += this.#kernel.scannedLines.value;
  }

  #faultIn(used: number): TextFault | undefined {
    if (this.#kernel.fault.value !== 0) return kernelFault(this.#kernel, this.lines);
    return this.#mayHoldErrors ? findServerError(this.#kernel, used, this.lines) : undefined;
  }

  #faultInRest(): TextFault | undefined {
    if (this.#held > MAX_RECORD_BYTES) return { cause: 'record-too-long', line: this.lines, text: '' };
    const isOpen = this.#isFinal && this.#held > 0 && this.bytes < this.#length;
    return isOpen ? { cause: 'unclosed-quote', line: this.lines, text: '' } : undefined;
  }
}

function kernelFault(kernel: Kernel, linesBefore: number): TextFault {
  const [start, end] = [kernel.faultStart.value, kernel.faultEnd.value];
  return {
    cause: KERNEL_FAULTS[kernel.fault.value],
    line: linesBefore + kernel.countLines(kernel.WINDOW, start),
    text: kernel.heap.toString('utf8', start, Math.min(end, start + QUOTED_BYTES)),
  };
}
