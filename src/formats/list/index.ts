// Key lists: a key on each line with no header, bare or as redis-cli quotes it.
//
// detect.ts and quoted.ts choose the dialect, and lookalikes.ts refuses lines that are no key names. The kernel
// reads the lines (assembly/text/list.ts), less the notices that stray-lines.ts finds among them.
import type { DumpFormat } from '../format.ts';
import { lineReaders } from '../lines/index.ts';
import type { LineFormat } from '../lines/scan.ts';
import { errorAmongKeys } from '../redis-cli.ts';
import { detectList } from './detect.ts';
import type { ListDialect } from './dialect.ts';
import { skippingStrayLines } from './stray-lines.ts';

export const LIST_LINES: LineFormat<ListDialect> = {
  kind: 'list',
  facts: () => [],
  skipsRepeats: ({ style }) => style === 'bare',
  begin(kernel, { style, unescape, mayHoldStrayLines }, previousLine) {
    kernel.beginList(
      style === 'quoted',
      unescape,
      kernel.heap.write(previousLine, kernel.PREVIOUS_LINE, 'latin1'),
    );
    if (mayHoldStrayLines) return skippingStrayLines(kernel);
    return { scan: style === 'row' ? kernel.scanRow : kernel.scanList };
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
