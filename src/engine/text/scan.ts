// Feeds a list or a table through the kernel's scanner, a window at a time.
import type { ListLayout, TableLayout } from '../../input/layout.js';
import { QUOTINGS } from '../../input/layout.js';
import { FACTS } from '../../model/key-facts.js';
import { MAX_RECORD_BYTES } from '../../model/limits.js';
import type { ByteString } from '../../model/name.js';
import type { Kernel } from '../kernel.js';
import type { Lane } from '../lane.js';
import type { Reader } from '../reader.js';
import { READ_BYTES } from '../reader.js';
import type { TallySettings } from '../tally/index.js';
import { Tally } from '../tally/index.js';
import type { PackedCounts } from '../tally/packed.js';
import type { Oddities, TextFault } from './outcome.js';
import { factsOf, KERNEL_FAULTS } from './outcome.js';
import { findServerError } from './server-error.js';

export type TextLayout = ListLayout | TableLayout;

export interface TextScan {
  layout: TextLayout;
  settings: TallySettings;
  /** Records that start within this many bytes are scanned, each to its end. */
  length: number;
  /** In a bare list, the line before the first, which that may repeat. */
  previousLine?: ByteString;
}

export interface ScannedText extends Oddities {
  counts: PackedCounts;
  bytes: number;
  lines: number;
  lastLine: ByteString;
}

type Scanner = (length: number, stop: number, isFinal: boolean) => number;

const LINE_FEED = 0x0a;
const NO_COLUMN = -1;
/** Enough to finish a usual record at the end of a range. */
const LEAST_READ_BYTES = 4096;
const TIME_LEFT_UNITS = { instant: 0, 'seconds-left': 1000, 'milliseconds-left': 1 };

export async function scanText(
  reader: Reader,
  scan: TextScan,
  lane: Lane,
): Promise<ScannedText | { fault: TextFault }> {
  const { kernel } = lane;
  const { layout, length } = scan;
  const tally = new Tally(factsOf(layout), scan.settings, kernel);
  // Time left means the same against any clock.
  if (layout.kind === 'table' && layout.expiry !== 'instant') tally.setClock(0);
  tally.checkFilters();
  const scanWindow =
    layout.kind === 'list' ? beginList(kernel, layout, scan.previousLine) : beginTable(kernel, layout);
  const mayHoldErrors = layout.kind === 'list' && layout.mayHoldErrors;

  let [bytes, lines, held, isFinal] = [0, 0, 0, false];
  while (bytes < length && !isFinal) {
    // A record that is not yet whole is scanned again after each read, so then the reads grow with it.
    const usual = Math.min(reader.stride, Math.max(length - bytes - held, LEAST_READ_BYTES));
    const wanted = Math.max(usual, Math.min(held, READ_BYTES));
    const count = await reader.read(kernel.window.subarray(held, held + wanted));
    held += count;
    isFinal = count < wanted;
    if (isFinal && held > 0 && kernel.window[held - 1] !== LINE_FEED) kernel.window[held++] = LINE_FEED;

    const used = scanWindow(held, Math.min(length - bytes, held), isFinal);
    const fault =
      kernel.fault.value !== 0
        ? kernelFault(kernel, lines)
        : mayHoldErrors && findServerError(kernel, used, lines);
    if (fault) return { fault };
    kernel.window.copyWithin(0, used, held);
    held -= used;
    bytes += used;
    lines += kernel.scannedLines.value;
    if (held > MAX_RECORD_BYTES) return { fault: { cause: 'record-too-long', line: lines, text: '' } };
    await lane.advance(count);
  }
  if (held > 0 && bytes < length) return { fault: { cause: 'unclosed-quote', line: lines, text: '' } };

  const { PREVIOUS_LINE, previousLineLength } = kernel;
  return {
    bytes,
    lines,
    lastLine: (layout.kind === 'list'
      ? kernel.heap.toString('latin1', PREVIOUS_LINE, PREVIOUS_LINE + previousLineLength.value)
      : '') as ByteString,
    repeatedKeys: kernel.repeatedKeys.value,
    emptySizes: kernel.emptySizes.value,
    assumedUnits: layout.kind === 'table' && kernel.assumedUnits.value !== 0,
    counts: tally.pack(),
  };
}

function beginList(kernel: Kernel, { style, unescape }: ListLayout, previousLine = ''): Scanner {
  kernel.beginList(
    style === 'quoted',
    unescape,
    kernel.heap.write(previousLine, kernel.PREVIOUS_LINE, 'latin1'),
  );
  return style === 'row' ? kernel.scanRow : kernel.scanList;
}

function beginTable(kernel: Kernel, layout: TableLayout): Scanner {
  const { delimiter, columnCount, columns, quoting, unescape, sizes } = layout;
  const header = layout.header?.subarray(0, kernel.HEADER_CAPACITY) ?? [];
  kernel.heap.set(header, kernel.HEADER);
  kernel.beginTable(
    delimiter.charCodeAt(0),
    columnCount,
    columns.key,
    QUOTINGS.indexOf(quoting),
    header.length,
    unescape,
  );
  kernel.setFactColumns(...FACTS.map((fact) => columns[fact] ?? NO_COLUMN), TIME_LEFT_UNITS[layout.expiry]);
  kernel.setSizeNotation(sizes.unitBase ?? 0, sizes.decimalMark?.charCodeAt(0) ?? 0, sizes.scale);
  return kernel.scanTable;
}

const QUOTED_BYTES = 40;

function kernelFault(kernel: Kernel, linesBefore: number): TextFault {
  const [start, end] = [kernel.faultStart.value, kernel.faultEnd.value];
  return {
    cause: KERNEL_FAULTS[kernel.fault.value - 1],
    line: linesBefore + kernel.countLines(kernel.WINDOW, start),
    text: kernel.heap.toString('utf8', start, Math.min(end, start + QUOTED_BYTES)),
  };
}
