// Words for what the text scanners found: refusals, and oddities that the user should know of.
import { errorAmongKeys } from '../../formats/redis-cli.ts';
import { assumedUnits as assumedUnitsWarning } from '../../formats/sizes.ts';
import type { ListLayout, TableLayout } from '../../formats/layout.ts';
import type { Warning } from '../../model/errors.ts';
import { InputError } from '../../model/errors.ts';
import type { Fact } from '../../model/key-facts.ts';
import { FACTS } from '../../model/key-facts.ts';
import { MAX_KEY_BYTES, MAX_RECORD_BYTES } from '../../model/limits.ts';
import { counted, formatBytes } from '../../model/quantities.ts';
import type { Part } from '../part.ts';
import { TextFault as FaultCode } from '../../kernel/contract.ts';

export const KERNEL_FAULTS = {
  [FaultCode.KeyTooLong]: 'key-too-long',
  [FaultCode.TooFewCells]: 'too-few-cells',
  [FaultCode.TooManyCells]: 'too-many-cells',
  [FaultCode.TextAfterQuote]: 'text-after-quote',
  [FaultCode.BadSize]: 'bad-size',
  [FaultCode.AmbiguousSize]: 'ambiguous-size',
  [FaultCode.NotQuoted]: 'not-quoted',
} as const;

export interface TextFault {
  cause: (typeof KERNEL_FAULTS)[number] | 'record-too-long' | 'unclosed-quote' | 'server-error';
  /** Counted from 0, at the first record that was scanned. */
  line: number;
  /** The start of the text at fault. */
  text: string;
}

export interface Oddities {
  repeatedKeys: number;
  emptySizes: number;
  assumedUnits: boolean;
}

export function factsOf(layout: ListLayout | TableLayout): Fact[] {
  return layout.kind === 'table' ? FACTS.filter((fact) => layout.columns[fact] !== undefined) : [];
}

export function refuseFault(
  name: string,
  layout: ListLayout | TableLayout,
  fault: TextFault,
  firstLine: number,
): never {
  const cells = counted(layout.kind === 'table' ? layout.columnCount : 1, 'cell');
  const problems: Record<TextFault['cause'], string> = {
    'key-too-long': `a key is over ${formatBytes(MAX_KEY_BYTES)} long, the limit. Check that this is a key dump.`,
    'record-too-long': `this record is over ${formatBytes(MAX_RECORD_BYTES)} long, the limit. Look for an unclosed quote, or export the keys without their values.`,
    'unclosed-quote':
      'an unclosed quote runs to the end of the file. Close it, or export the file again if it was cut short.',
    'text-after-quote':
      'a quote in this row is unclosed, or has text after it. Put the whole cell in quotes, and double the quotes inside it.',
    'too-few-cells': `this row has fewer than the table's ${cells}. If the file was cut short or a key holds a line break, export it again, or use the RDB snapshot.`,
    'too-many-cells': `this row has more than the table's ${cells}. Put quotes around a cell that holds the delimiter.`,
    'bad-size': `the size "${fault.text}" is not a number of bytes. Correct it, or name the column of sizes with --size-column.`,
    'ambiguous-size': `the size "${fault.text}" can be read two ways. Say which mark is the decimal one with --decimal-mark . or --decimal-mark ,`,
    'server-error': errorAmongKeys(fault.text),
    'not-quoted':
      'this is not a key in quotes, as those above it are. If the file was cut short, export it again; if its quotes belong to the keys, give --input-format list.',
  };
  throw new InputError(fault.cause, `${name}, line ${firstLine + fault.line}: ${problems[fault.cause]}`);
}

export function describeText(
  name: string,
  layout: ListLayout | TableLayout,
  { repeatedKeys, emptySizes, assumedUnits }: Oddities,
): Omit<Part, 'counts'> {
  const warnings: Warning[] = [];
  if (repeatedKeys > 0) {
    const message = `${name}: skipped ${counted(repeatedKeys, 'line')} equal to the line before, so that each key counts once.`;
    warnings.push({ code: 'repeated-lines', message });
  }
  if (emptySizes > 0) {
    warnings.push({
      code: 'empty-sizes',
      message: `${name}: ${counted(emptySizes, 'key')} with an empty size counted as 0 bytes.`,
    });
  }
  if (assumedUnits) warnings.push(assumedUnitsWarning(name));
  return { source: { facts: factsOf(layout) }, warnings };
}
