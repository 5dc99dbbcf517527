// In a list that was joined from several nodes, a notice or an error may stand anywhere among the keys.
import type { Kernel } from '../../kernel/kernel.ts';
import { NOTICE } from '../../model/redis-cli.ts';
import type { LineFault, LineScanner } from '../lines/scan.ts';
import { KNOWN_ERROR } from '../redis-cli.ts';

/** How much is searched at a time. Much longer strings would wait for a full collection, and show in the peak memory. */
const SEARCHED_BYTES = 16 << 10;
const LINE_FEED = 0x0a;
/** A search for a line feed is twice as quick as one for the start of a line. */
const STRAY_LINE = new RegExp(
  `\\n(?:(?<error>${KNOWN_ERROR.source.slice(1)})|${NOTICE.source.slice(1)}).*`,
  'gm',
);

interface StrayLine {
  /** In the window. */
  start: number;
  text: string;
  isError: boolean;
}

/** Scans a list without its notices, and stops at an error. */
export function skippingStrayLines(kernel: Kernel): LineScanner {
  const { window, WINDOW } = kernel;
  let error: StrayLine | undefined;
  return {
    scan(length, stop, isFinal) {
      const strays = findStrayLines(kernel, length).filter(({ start }) => start < stop);
      error = strays.find(({ isError }) => isError);
      // To the kernel, each becomes a run of empty lines, which it must pass as a whole.
      for (const { start, text } of strays) {
        window.fill('\n', start, start + text.length);
        stop = Math.max(stop, window.indexOf('\n', start + text.length) + 1);
      }
      const used = kernel.scanList(length, stop, isFinal);
      for (const { start, text } of strays) window.write(text, start, 'latin1');
      if (strays.length > 0) kernel.setScannedLines(kernel.countLines(WINDOW, WINDOW + used));
      return used;
    },
    findFault: (): LineFault | undefined =>
      error && {
        cause: 'server-error',
        line: kernel.countLines(WINDOW, WINDOW + error.start),
        text: error.text,
      },
  };
}

function findStrayLines(kernel: Kernel, length: number): StrayLine[] {
  const { window, WINDOW } = kernel;
  const lines = window.subarray(0, window.subarray(0, length).lastIndexOf(LINE_FEED) + 1);
  const strays: StrayLine[] = [];
  for (let end = 0; end < lines.length;) {
    const start = kernel.findSentence(WINDOW + end, WINDOW + lines.length) - WINDOW;
    if (start === lines.length) break;
    end = lines.indexOf('\n', start + SEARCHED_BYTES) + 1 || lines.length;
    for (const found of `\n${lines.toString('latin1', start, end)}`.matchAll(STRAY_LINE)) {
      strays.push({
        start: start + found.index,
        text: found[0].slice(1),
        isError: Boolean(found.groups?.error),
      });
    }
  }
  return strays;
}
