// Tells the styles of list apart, and refuses text that only looks like one.
import type { Warning } from '../../model/errors.ts';
import { DELIMITERS, splitRows } from '../cells.ts';
import { AS_LIST } from '../foreign.ts';
import type { Detection } from '../format.ts';
import type { Head, Line, TextStart } from '../head.ts';
import { keyWarnings } from '../key-warnings.ts';
import type { FormatOptions } from '../options.ts';
import { bareCursorWarnings, isNoise, refuseServerError } from '../redis-cli.ts';
import type { ListDialect } from './dialect.ts';
import { detectQuotedList, isQuotedList, isRows, QUOTED, refuseBrokenReply } from './quoted.ts';

const SAMPLE_LINES = 40;
const NUMBER = /^ *\d[\d.,]*( ?[kmgt]i?b| ?b)? *$/i;

/** What most lines of a list look like when its owner may have meant something else. */
const SUSPICIOUS_LINES: [RegExp, string][] = [
  [
    QUOTED,
    'most lines are in quotes but not all, so the quotes were hashed as part of the keys. If this is from redis-cli, remove the other lines.',
  ],
  [
    /^[ \t]|[ \t]$/,
    'most lines start or end with blanks, which were hashed as part of the keys. If they are padding, remove them.',
  ],
  [
    /\t|[,;| ]\d+([,;|]|$)|[,;|](string|hash|list|z?set)([,;|]|$)/,
    'each whole line was read as a key, though the lines look like rows. If they are, pass --key-column and --delimiter.',
  ],
];

export function detectList(head: Head, start: TextStart, options: FormatOptions): Detection<ListDialect> {
  if (options.inputFormat === 'list') return bareList(head, start, options);
  if (options.inputFormat === 'redis-cli') return detectQuotedList(head, start, options);
  const lines = head.lines(start);
  refuseServerError(head, lines);
  if (isQuotedList(head, lines)) {
    if (lines.length > 1 && isRows(head, lines)) refuseEvenRows(head, start);
    return detectQuotedList(head, start, options);
  }
  refuseBrokenReply(head, start, lines);
  refuseTable(head, start, lines);
  const prompt = start.line > 1 && lines.find(({ text }) => isNoise(text));
  if (prompt)
    throw head.error(
      'broken-reply',
      `there is a prompt or a warning from redis-cli among the keys. Remove it. ${AS_LIST}`,
      prompt,
    );
  const list = bareList(head, start, options);
  return { ...list, warnings: [...list.warnings, ...suspicionWarnings(head, lines)] };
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
      mayHoldErrors: options.inputFormat !== 'list',
    },
    warnings: isEmpty
      ? [head.warning('empty-input', 'it holds no keys. Check that the command that wrote it succeeded.')]
      : keyWarnings(head, head.body(start), options),
  };
}

function suspicionWarnings(head: Head, lines: Line[]): Warning[] {
  const sample = lines.slice(0, SAMPLE_LINES).map(({ text }) => text);
  const isCommon = (pattern: RegExp): boolean =>
    sample.length >= 4 && sample.filter((text) => pattern.test(text)).length >= 0.75 * sample.length;
  const doubt = SUSPICIOUS_LINES.find(([pattern]) => isCommon(pattern))?.[1];
  if (doubt) return [head.warning('doubtful-list', doubt)];
  return head.isWhole
    ? bareCursorWarnings(
        head,
        lines.map(({ text }) => text),
      )
    : [];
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
