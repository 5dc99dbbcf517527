// Key lists: a key on each line with no header, bare or as redis-cli quotes it.
//
// detect.ts and quoted.ts choose the dialect, and the kernel reads the lines (assembly/text/list.ts).
import type { Kernel } from '../../kernel/kernel.ts';
import type { DumpFormat } from '../format.ts';
import { lineReaders } from '../lines/index.ts';
import type { LineFault, LineFormat } from '../lines/scan.ts';
import { errorAmongKeys, knownErrorIn } from '../redis-cli.ts';
import { detectList } from './detect.ts';
import type { ListDialect } from './dialect.ts';

export const LIST_LINES: LineFormat<ListDialect> = {
  kind: 'list',
  facts: () => [],
  skipsRepeats: ({ style }) => style === 'bare',
  begin(kernel, { style, unescape, mayHoldErrors }, previousLine) {
    kernel.beginList(
      style === 'quoted',
      unescape,
      kernel.heap.write(previousLine, kernel.PREVIOUS_LINE, 'latin1'),
    );
    return {
      scan: style === 'row' ? kernel.scanRow : kernel.scanList,
      findFault: mayHoldErrors ? (length) => findServerError(kernel, length) : undefined,
    };
  },
  explain({ cause, text }) {
    if (cause === 'server-error') return errorAmongKeys(text);
    if (cause !== 'not-quoted') return undefined;
    return 'this is not a key in quotes, as those above it are. If the file was cut short, export it again; if its quotes belong to the keys, give --input-format list.';
  },
};

const readers = lineReaders(LIST_LINES);

export const LIST_FORMAT: DumpFormat<ListDialect> = {
  inputFormats: ['list', 'redis-cli'],
  detectText: detectList,
  ...readers,
  // A --csv reply is one long line, in which a range could not find its start.
  readRanges: (file, dialect, ...rest) =>
    dialect.style === 'row' ? undefined : readers.readRanges(file, dialect, ...rest),
};

/** How much is searched at a time. Much longer strings would wait for a full collection, and show in the peak memory. */
const SEARCHED_BYTES = 16 << 10;

/** In a list joined from several nodes, an error from redis-cli may stand anywhere among the keys. */
function findServerError(kernel: Kernel, length: number): LineFault | undefined {
  const { WINDOW } = kernel;
  const lines = kernel.window.subarray(0, length);
  // Most lists have no space at all, which is quicker to tell.
  for (let end = 0; lines.includes(' ', end);) {
    const start = kernel.findSentence(WINDOW + end, WINDOW + length) - WINDOW;
    if (start === length) break;
    end = lines.indexOf('\n', start + SEARCHED_BYTES) + 1 || length;
    const found = knownErrorIn(lines.toString('latin1', start, end));
    if (!found) continue;
    const line = kernel.countLines(WINDOW, WINDOW + start + found.index);
    return { cause: 'server-error', line, text: found[0].slice(1) };
  }
  return undefined;
}
