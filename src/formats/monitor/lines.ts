// Feeds a log's lines to the kernel, and deals with those that it hands back: what redis-cli prints besides
// commands, a last line that was cut short, and lines too long for the window. No message here quotes a command.
import type { ByteReader } from '../../io/reader.ts';
import { LogStop, MAX_ARGUMENTS } from '../../kernel/log-contract.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import { MAX_KEY_BYTES, MAX_RECORD_BYTES } from '../../model/limits.ts';
import { formatBytes, formatCount } from '../../model/quantities.ts';
import { ANY_PROMPT, CLI_PROMPT, ELAPSED_TIME, ERROR_LINE, NOTICE } from '../../model/redis-cli.ts';
import type { Thread } from '../../scan/task.ts';
import { InputWindow } from '../../scan/window.ts';
import { excerpt } from '../head.ts';
import { KEPT_ARGUMENT_BYTES, ShortenedLine } from './shortened-line.ts';

export interface LogFault {
  code: string;
  line: number;
  problem: string;
}

export interface LinesRead {
  /** The kernel's number for the line after the last. */
  endLine: number;
  endsInCutLine: boolean;
  lostConnection: boolean;
}

const LINE_FEED = 0x0a;
/** The reply to MONITOR or AUTH, an echo of the command, and what a terminal shows on the way in and out. */
const CHATTER = /^(\+?OK|monitor|\^C.*|Reading .*\(press Ctrl-C.*|)$/i;
const LOST_CONNECTION = /^(\^C)?Error: (Server closed|Connection reset)/;
const COMMAND_START = /^\+?\d+\.\d+ [[("]/;
const START_OF_TIME = /^\+?\d+(\.\d* ?)?$/;

const KERNEL_FAULTS: Record<number, Omit<LogFault, 'line'>> = {
  [LogStop.KeysLeftOut]: {
    code: 'too-many-keys',
    problem: `this command has more keys than can be read: the limit is ${formatCount(MAX_ARGUMENTS)} arguments or ${formatBytes(MAX_RECORD_BYTES)} of keys. Take the line out.`,
  },
  [LogStop.KeyTooLong]: {
    code: 'key-too-long',
    problem: `a key is too long: the limit is ${formatBytes(MAX_KEY_BYTES)}, or ${formatBytes(KEPT_ARGUMENT_BYTES)} in a line of over ${formatBytes(MAX_RECORD_BYTES)}. Take the line out.`,
  },
};

export class LogLines {
  readonly #window: InputWindow;
  readonly #kernel: Kernel;
  /** The offset of the next line. */
  #at: number;
  #fault?: LogFault;
  #endsInCutLine = false;
  #lostConnection = false;

  constructor(reader: ByteReader, thread: Thread, start: number) {
    this.#window = new InputWindow(reader, thread);
    this.#kernel = thread.kernel;
    this.#at = start;
  }

  async skipRestOfLine(): Promise<void> {
    await this.#passLine(() => {});
  }

  /** Reads the lines that start before `offset` without counting them. A fault there is another part's to report. */
  async runUpTo(offset: number): Promise<void> {
    await this.#read(offset, false);
    this.#endsInCutLine = this.#lostConnection = false;
  }

  async countUpTo(offset: number): Promise<LinesRead | { fault: LogFault }> {
    await this.#read(offset, true);
    if (this.#fault) return { fault: this.#fault };
    return {
      endLine: this.#kernel.logLines.value,
      endsInCutLine: this.#endsInCutLine,
      lostConnection: this.#lostConnection,
    };
  }

  async #read(to: number, counts: boolean): Promise<void> {
    const window = this.#window;
    while (this.#at < to && !this.#fault) {
      await window.slideTo(this.#at);
      const held = this.#held();
      const lastLine = held.indexOf(LINE_FEED, Math.min(to - this.#at - 1, held.length));
      const length = (lastLine >= 0 ? lastLine : held.lastIndexOf(LINE_FEED)) + 1;
      if (length > 0) this.#scan(length, counts);
      else if (held.length > MAX_RECORD_BYTES) await this.#scanLongLine(counts);
      else if (window.hasEnded) return this.#scanLastLine(held.length, counts);
    }
  }

  #held(): Buffer {
    return this.#kernel.window.subarray(0, this.#window.end - this.#window.start);
  }

  /** The window starts with `length` bytes of whole lines. */
  #scan(length: number, counts: boolean, isLast = false): void {
    const kernel = this.#kernel;
    const end = kernel.WINDOW + length;
    for (let at = kernel.WINDOW; !this.#fault && (at = kernel.scanLog(at, end, counts)) < end;) {
      const next = kernel.heap.indexOf(LINE_FEED, at) + 1;
      this.#skipLine(kernel.heap.toString('latin1', at, Math.min(next, at + 256)).trim(), isLast);
      at = next;
    }
    this.#at += length;
  }

  #scanLastLine(length: number, counts: boolean): void {
    if (length === 0) return;
    this.#kernel.window[length] = LINE_FEED;
    this.#scan(length + 1, counts, true);
  }

  async #scanLongLine(counts: boolean): Promise<void> {
    const kernel = this.#kernel;
    const opening = kernel.window.toString('latin1', 0, 256);
    if (!COMMAND_START.test(opening)) return this.#skipLine(opening, false);
    const line = new ShortenedLine();
    const hasEnd = await this.#passLine((bytes) => line.add(bytes));
    // What was read beyond the line is still needed, so the shortened line goes after it.
    await this.#window.slideTo(this.#at, 0);
    const start = kernel.WINDOW + this.#held().length;
    const end = start + line.finish().copy(kernel.heap, start);
    kernel.scanShortenedLine(start, end, counts, line.omittedBytes, line.isCut);
    if (kernel.logStop.value !== LogStop.None) this.#skipLine(opening, !hasEnd);
  }

  /** Hands over the rest of the line in pieces. Returns whether it has a line feed. */
  async #passLine(take: (bytes: Buffer) => void): Promise<boolean> {
    for (;;) {
      await this.#window.slideTo(this.#at);
      const held = this.#held();
      const lineFeed = held.indexOf(LINE_FEED);
      take(lineFeed < 0 ? held : held.subarray(0, lineFeed));
      this.#at += lineFeed < 0 ? held.length : lineFeed + 1;
      if (lineFeed >= 0 || this.#window.hasEnded) return lineFeed >= 0;
    }
  }

  /** `text` is the start of a line that the kernel did not take. */
  #skipLine(text: string, isLast: boolean): void {
    const kernel = this.#kernel;
    const fault = KERNEL_FAULTS[kernel.logStop.value];
    if (LOST_CONNECTION.test(text)) this.#lostConnection = true;
    else if (!fault && isLast && (COMMAND_START.test(text) || START_OF_TIME.test(text)))
      this.#endsInCutLine = true;
    else if (![CHATTER, CLI_PROMPT, ANY_PROMPT, ELAPSED_TIME, NOTICE].some((noise) => noise.test(text)))
      this.#fault = {
        line: kernel.logLines.value,
        ...(fault ?? { code: 'not-monitor', problem: explain(text) }),
      };
    kernel.skipLogLine();
  }
}

function explain(text: string): string {
  if (COMMAND_START.test(text))
    return 'this command is cut short or damaged. Take the line out, or save the log again.';
  if (ERROR_LINE.test(text))
    return `redis-cli saved an error here: "${excerpt(text)}". Put that right, and save the log again.`;
  return 'this is not MONITOR output. Save some with: timeout 10 redis-cli -h HOST monitor > node.log';
}
