// Tells the styles of list apart, and refuses text that only looks like one.
import { NOTICE } from '../../model/redis-cli.ts';
import { DELIMITERS, splitRows } from '../cells.ts';
import { AS_LIST } from '../foreign.ts';
import type { Detection } from '../format.ts';
import type { Head, Line, TextStart } from '../head.ts';
import { keyWarnings } from '../key-warnings.ts';
import type { FormatOptions } from '../options.ts';
import { isNoise, refuseBareCursor, refuseServerError } from '../redis-cli.ts';
import type { ListDialect } from './dialect.ts';
import { refuseBareLookalikes, refuseCommands } from './lookalikes.ts';
import { detectQuotedList, isQuotedList, isRows, refuseBrokenReply } from './quoted.ts';

const NUMBER = /^ *\d[\d.,]*( ?[kmgt]i?b| ?b)? *$/i;

export function detectList(head: Head, start: TextStart, options: FormatOptions): Detection<ListDialect> {
  if (options.inputFormat === 'list') return bareList(head, start, options);
  if (options.inputFormat === 'redis-cli') return detectQuotedList(head, start, options);
  const lines = head.lines(start).filter(({ text }) => !NOTICE.test(text));
  refuseServerError(head, lines);
  refuseCommands(head, lines);
  if (isQuotedList(head, lines)) {
    if (lines.length > 1 && isRows(head, lines)) refuseEvenRows(head, start);
    return detectQuotedList(head, start, options);
  }
  refuseBrokenReply(head, start, lines);
  refuseTable(head, start, lines);
  const prompt = lines.find(({ text }) => isNoise(text));
  if (prompt)
    throw head.error(
      'broken-reply',
      `there is a prompt from redis-cli among the keys. Remove it. ${AS_LIST}`,
      prompt,
    );
  refuseBareLookalikes(head, lines);
  const followsCursor = /\n\d+\r?\n$/.test(head.text.slice(0, start.offset));
  if (head.isWhole && !followsCursor)
    refuseBareCursor(
      head,
      lines.map(({ text }) => text),
    );
  return bareList(head, start, options);
}

function bareList(head: Head, start: TextStart, options: FormatOptions): Detection<ListDialect> {
  const isEmpty = head.isWhole && head.lines(start, 1).length === 0;
  return {
    format: 'key list',
    dialect: {
      kind: 'list',
      start,
      style: 'bare',
      unescape: options.escape === 'redis',
      mayHoldStrayLines: options.inputFormat !== 'list',
    },
    warnings: isEmpty
      ? [head.warning('empty-input', 'it holds no keys. Check that the command that wrote it succeeded.')]
      : keyWarnings(head, head.body(start), options),
  };
}

function refuseTable(head: Head, start: TextStart, lines: Line[]): void {
  for (const delimiter of DELIMITERS) {
    if (!lines[0]?.text.includes(delimiter)) continue;
    const rows = evenRows(head, start, delimiter);
    // The first row may be a header of unknown names.
    const data = rows.length > 2 ? rows.slice(1) : rows;
    if (rows[0]?.some((_, column) => data.every((row) => NUMBER.test(row[column])))) {
      throw headerless(head, rows, AS_LIST);
    }
  }
}

/** Replies of several nodes seldom hold the same number of keys; the rows of a table do. */
function refuseEvenRows(head: Head, start: TextStart): void {
  const rows = evenRows(head, start, ',');
  if (rows.length > 1) throw headerless(head, rows, 'If each cell is a key, pass --input-format redis-cli.');
}

/** The rows, if all have the same number of cells and that is more than one. */
function evenRows(head: Head, start: TextStart, delimiter: string): string[][] {
  const rows = splitRows(head.body(start), delimiter);
  return rows.every((row) => row.length > 1 && row.length === rows[0].length) ? rows : [];
}

function headerless(head: Head, rows: string[][], otherwise: string): Error {
  return head.error(
    'ambiguous-table',
    `this looks like a table of ${rows[0].length} columns with no known header. ` +
      `Say where the keys are with --key-column NAME or NUMBER (and --size-column). ${otherwise}`,
  );
}
