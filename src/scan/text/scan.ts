// Feeds a list or a table through the kernel's scanner, a window at a time.
import type { ListLayout, TableLayout } from '../../formats/layout.ts';
import { FACTS } from '../../model/key-facts.ts';
import type { ByteString } from '../../model/name.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { Lane } from '../lane.ts';
import type { Reader } from '../reader.ts';
import type { TallySettings } from '../../kernel/tally/index.ts';
import { Tally } from '../../kernel/tally/index.ts';
import type { PackedCounts } from '../../kernel/tally/packed.ts';
import type { Oddities, TextFault } from './outcome.ts';
import { factsOf } from './outcome.ts';
import type { Scanner } from './window.ts';
import { TextWindow } from './window.ts';
import { HEADER_CAPACITY, NO_COLUMN, Quoting } from '../../kernel/contract.ts';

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

const QUOTINGS = { rfc4180: Quoting.Rfc4180, 'rdb-tools': Quoting.RdbTools, 'rdb-cli': Quoting.RdbCli };
const TIME_LEFT_UNITS = { instant: 0, 'seconds-left': 1000, 'milliseconds-left': 1 };

export async function scanText(
  reader: Reader,
  scan: TextScan,
  lane: Lane,
): Promise<ScannedText | { fault: TextFault }> {
  const { kernel } = lane;
  const { layout, length } = scan;
  const tally = Tally.begin(factsOf(layout), scan.settings, kernel);
  // Time left means the same against any clock.
  if (layout.kind === 'table' && layout.expiry !== 'instant') tally.setClock(0);
  tally.checkFilters();
  const scanner =
    layout.kind === 'list' ? beginList(kernel, layout, scan.previousLine) : beginTable(kernel, layout);
  const mayHoldErrors = layout.kind === 'list' && layout.mayHoldErrors;
  const window = new TextWindow(kernel, scanner, length, mayHoldErrors);
  await window.slide(reader, lane);
  const { bytes, lines, fault } = window;
  if (fault) return { fault };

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
  const header = layout.header?.subarray(0, HEADER_CAPACITY) ?? [];
  kernel.heap.set(header, kernel.HEADER);
  kernel.beginTable(
    delimiter.charCodeAt(0),
    columnCount,
    columns.key,
    QUOTINGS[quoting],
    header.length,
    unescape,
  );
  kernel.setFactColumns(...FACTS.map((fact) => columns[fact] ?? NO_COLUMN), TIME_LEFT_UNITS[layout.expiry]);
  kernel.setSizeNotation(sizes.unitBase ?? 0, sizes.decimalMark?.charCodeAt(0) ?? 0, sizes.scale);
  return kernel.scanTable;
}
