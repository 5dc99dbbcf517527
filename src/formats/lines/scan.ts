// Feeds text that has a record on each line through one of the kernel's scanners, a window at a time.
import type { ByteReader } from '../../io/reader.ts';
import { TextFault } from '../../kernel/contract.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { TallySettings } from '../../kernel/tally/index.ts';
import { InputError } from '../../model/errors.ts';
import type { Fact } from '../../model/key-facts.ts';
import { MAX_KEY_BYTES, MAX_RECORD_BYTES } from '../../model/limits.ts';
import { formatBytes } from '../../model/quantities.ts';
import type { Thread } from '../../scan/task.ts';
import { InputWindow, MOST_READ_BYTES } from '../../scan/window.ts';
import type { ExpiryNotation } from '../expiry.ts';
import type { Dialect } from '../format.ts';
import type { TextStart } from '../head.ts';

/** What a format that has a record on each line provides. `lineReaders` makes its readers from this. */
export interface LineFormat<D extends LineDialect> {
  kind: D['kind'];
  /** What its records tell beyond their keys. */
  facts(dialect: D): Fact[];
  expiryNotation?(dialect: D): ExpiryNotation | undefined;
  /** Whether a line equal to the one before is skipped, so that a range must know the line before it. */
  skipsRepeats?(dialect: D): boolean;
  /** The dialect without what these settings do not need to have read. */
  narrow?(dialect: D, settings: TallySettings): D;
  /** Sets the kernel up for this dialect. */
  begin(kernel: Kernel, dialect: D, previousLine: string): LineScanner;
  /** The cause of a fault and its remedy, in the user's words. */
  explain(fault: LineFault, dialect: D): string | undefined;
}

export interface LineDialect extends Dialect {
  start: TextStart;
}

export interface LineScanner {
  /** Scans the window's whole records that start before `stop`, and returns how many bytes those were. */
  scan(length: number, stop: number, isFinal: boolean): number;
  /** A fault in the bytes just scanned that the kernel does not know. Lines count from the window's first. */
  findFault?(): LineFault | undefined;
}

const KERNEL_FAULTS = {
  [TextFault.KeyTooLong]: 'key-too-long',
  [TextFault.TooFewCells]: 'too-few-cells',
  [TextFault.TooManyCells]: 'too-many-cells',
  [TextFault.TextAfterQuote]: 'text-after-quote',
  [TextFault.BadSize]: 'bad-size',
  [TextFault.AmbiguousSize]: 'ambiguous-size',
  [TextFault.NotQuoted]: 'not-quoted',
  [TextFault.BadExpiry]: 'bad-expiry',
} as const;

export interface LineFault {
  cause:
    | (typeof KERNEL_FAULTS)[keyof typeof KERNEL_FAULTS]
    | 'record-too-long'
    | 'unclosed-quote'
    | 'server-error';
  /** Counted from 0, at the first record that was scanned. */
  line: number;
  /** The start of the text at fault. */
  text: string;
}

const LINE_FEED = 0x0a;
/** Enough to finish a usual record at the end of a range. */
const LEAST_READ_BYTES = 4096;
const QUOTED_BYTES = 40;

/** One pass over the records that start within `length` bytes, each to its end, or up to the first fault. */
export class LineScan {
  /** Of the records that have been scanned. */
  bytes = 0;
  lines = 0;
  fault: LineFault | undefined;
  readonly #window: InputWindow;
  readonly #stride: number;
  readonly #kernel: Kernel;
  readonly #scanner: LineScanner;
  readonly #length: number;

  constructor(reader: ByteReader, thread: Thread, scanner: LineScanner, length = Infinity) {
    this.#window = new InputWindow(reader, thread);
    this.#stride = reader.stride;
    this.#kernel = thread.kernel;
    this.#scanner = scanner;
    this.#length = length;
  }

  get isDone(): boolean {
    return this.bytes >= this.#length || this.#window.hasEnded || this.fault !== undefined;
  }

  /** Reads on, and scans the records that are now whole. */
  async next(): Promise<void> {
    await this.#window.slideTo(this.bytes, this.#readBytes());
    this.#scan();
  }

  /** A record that is not yet whole is scanned again after each read, so the reads grow with it. */
  #readBytes(): number {
    const { end } = this.#window;
    const usual = Math.min(this.#stride, Math.max(this.#length - end, LEAST_READ_BYTES));
    return Math.max(usual, Math.min(end - this.bytes, MOST_READ_BYTES));
  }

  #scan(): void {
    const kernel = this.#kernel;
    const { start, end, hasEnded } = this.#window;
    let held = end - start;
    if (hasEnded && held > 0 && kernel.window[held - 1] !== LINE_FEED) kernel.window[held++] = LINE_FEED;
    const used = this.#scanner.scan(held, Math.min(this.#length - this.bytes, held), hasEnded);
    const fault = kernelFault(kernel) ?? this.#scanner.findFault?.();
    this.fault = fault && { ...fault, line: this.lines + fault.line };
    this.bytes += used;
    this.lines += kernel.scannedLines.value;
    this.fault ??= this.#faultInRest(held - used);
  }

  #faultInRest(rest: number): LineFault | undefined {
    if (rest > MAX_RECORD_BYTES) return { cause: 'record-too-long', line: this.lines, text: '' };
    const isOpen = this.#window.hasEnded && rest > 0 && this.bytes < this.#length;
    return isOpen ? { cause: 'unclosed-quote', line: this.lines, text: '' } : undefined;
  }
}

function kernelFault(kernel: Kernel): LineFault | undefined {
  if (kernel.fault.value === 0) return undefined;
  const [start, end] = [kernel.faultStart.value, kernel.faultEnd.value];
  return {
    cause: KERNEL_FAULTS[kernel.fault.value],
    line: kernel.countLines(kernel.WINDOW, start),
    text: kernel.heap.toString('utf8', start, Math.min(end, start + QUOTED_BYTES)),
  };
}

/** Those that any format can have. */
const COMMON_FAULTS: Partial<Record<LineFault['cause'], string>> = {
  'key-too-long': `a key is over ${formatBytes(MAX_KEY_BYTES)} long, the limit. Check that this is a key dump.`,
  'record-too-long': `this record is over ${formatBytes(MAX_RECORD_BYTES)} long, the limit. Look for an unclosed quote, or export the keys without their values.`,
  'unclosed-quote':
    'an unclosed quote runs to the end of the file. Close it, or export the file again if it was cut short.',
};

/** `firstLine` is the number in the input of the line at which the scan began. */
export function faultError<D extends LineDialect>(
  format: LineFormat<D>,
  { name, dialect }: { name: string; dialect: D },
  fault: LineFault,
  firstLine: number,
): InputError {
  const problem = format.explain(fault, dialect) ?? COMMON_FAULTS[fault.cause];
  return new InputError(fault.cause, `${name}, line ${firstLine + fault.line}: ${problem}`);
}
