// In a bare list made from several nodes, an error from redis-cli may stand anywhere among the keys.
import { knownErrorIn } from '../../formats/redis-cli.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { TextFault } from './outcome.ts';

/** At a time. Much longer strings would wait for a full collection, and show in the peak memory. */
const SEARCHED_BYTES = 16 << 10;

/** The first error among the whole lines that take the window's first `length` bytes. */
export function findServerError(kernel: Kernel, length: number, linesBefore: number): TextFault | undefined {
  const { WINDOW } = kernel;
  const lines = kernel.window.subarray(0, length);
  // Most lists have no space at all, which is quicker to tell.
  for (let end = 0; lines.includes(' ', end);) {
    const start = kernel.findSentence(WINDOW + end, WINDOW + length) - WINDOW;
    if (start === length) break;
    end = lines.indexOf('\n', start + SEARCHED_BYTES) + 1 || length;
    const found = knownErrorIn(lines.toString('latin1', start, end));
    if (!found) continue;
    const line = linesBefore + kernel.countLines(WINDOW, WINDOW + start + found.index);
    return { cause: 'server-error', line, text: found[0].slice(1) };
  }
  return undefined;
}
