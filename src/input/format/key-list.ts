// Dumps with no header: bare lines, and the quoted forms of redis-cli.
import type { Warning } from '../../model/errors.js';
import type { TextStart } from '../layout.js';
import type { FormatOptions } from '../options.js';
import { DELIMITERS, splitRows } from './cells.js';
import { AS_LIST } from './foreign.js';
import type { Decision, Head, Line } from './head.js';
import { keyWarnings } from './key-warnings.js';
import { isCommand, PROMPT, refuseServerError } from './redis-cli.js';

const QUOTED = /^".*"$|^ *(\d+\) +)+".*" *$/s;
const NUMBERED = /^ *\d+\) +"/;
const EMPTY_REPLY = /^ *(\d+\) +)*\(empty (array|list or set)\)$/;
const TIME_TAKEN = /^\(\d+\.\d+s\)$/;
const ROW = /^"([^"\\]|\\.)*"(,"([^"\\]|\\.)*")*$/s;
const CUT_ROW = /^("([^"\\]|\\.)*",)+("([^"\\]|\\.)*["\\]?)?$/s;
const NUMBER = /^ *\d[\d.,]*( ?[kmgt]i?b| ?b)? *$/i;

export async function decideList(head: Head, start: TextStart, options: FormatOptions): Promise<Decision> {
  const lines = head.lines(start);
  refuseServerError(head, lines);
  const isRow = isRows(head, lines);
  const isQuoted =
    lines.every(({ text }) => isReplyLine(text)) &&
    lines.some(({ text }) => QUOTED.test(text) || EMPTY_REPLY.test(text));
  if (isRow ? lines.length > 1 : !isQuoted) await refuseTable(head, start, lines);
  if (isRow || isQuoted) return decideRedisCli(head, start, options, lines);
  refuseBrokenReply(head, start, lines);
  const list = bareList(head, start, options, lines);
  return { ...list, warnings: [...list.warnings, ...doubts(head, lines)] };
}

export function bareList(
  head: Head,
  start: TextStart,
  options: FormatOptions,
  lines = head.lines(start),
): Decision {
  const isEmpty = lines.length === 0 && head.isWhole;
  return {
    format: 'key list',
    layout: { kind: 'list', start, style: 'bare', unescape: options.escape === 'redis' },
    warnings: isEmpty
      ? [head.warning('empty-input', 'it holds no keys. Check that the command that wrote it succeeded.')]
      : keyWarnings(head, head.body(start), options),
  };
}

export function decideRedisCli(
  head: Head,
  start: TextStart,
  { escape }: FormatOptions,
  lines = head.lines(start),
): Decision {
  const style = isRows(head, lines) ? 'row' : 'quoted';
  const body = head.body(start);
  const lastCursor = [...body.matchAll(/^1\) "(\d+)"\s+2\) +[1(]/gm)].at(-1)?.[1] ?? '0';
  return {
    format: style === 'row' ? 'redis-cli --csv reply' : 'quoted key list',
    layout: { kind: 'list', start, style, unescape: escape !== 'none' },
    warnings: [
      ...(lastCursor === '0' ? [] : [partialScan(head)]),
      ...keyWarnings(head, body.replace(/\\[\\x]/g, ''), { escape }),
    ],
  };
}

export function partialScan(head: Head): Warning {
  return head.warning(
    'partial-dump',
    'this SCAN reply has a cursor other than 0, so it holds only some of the keys. Use redis-cli --no-raw --scan.',
  );
}

function isReplyLine(text: string): boolean {
  return QUOTED.test(text) || PROMPT.test(text) || EMPTY_REPLY.test(text) || TIME_TAKEN.test(text);
}

function isRows(head: Head, lines: Line[]): boolean {
  if (!head.text.includes('","')) return false;
  if (!head.isWhole && lines.length === 1 && CUT_ROW.test(lines[0].text)) return true;
  return (
    lines.some(({ text }) => text.replace(/\\./gs, '').includes('","')) &&
    lines.every(({ text }) => ROW.test(text))
  );
}

/** Read as bare lines, a reply with a flaw would have its quotes and numbers hashed. */
function refuseBrokenReply(head: Head, start: TextStart, lines: Line[]): void {
  if (start.line === 1 && !/^( *1\) +)?"/.test(lines[0]?.text)) return;
  const odd = lines.filter(({ text }) => !isReplyLine(text));
  const isSession = start.line > 1 || NUMBERED.test(lines[0].text);
  const isMixed = isSession && odd.length > 0 && odd.length < lines.length / 2;
  const isCut =
    odd.length === 1 &&
    odd[0] === lines.at(-1) &&
    !head.text.endsWith('\n') &&
    (lines.length > 1 ? /^"([^"\\]|\\.?)*$/s : CUT_ROW).test(odd[0].text);
  if (isMixed || isCut) {
    const cause = isCut
      ? 'a quote is not closed, so the file was cut short'
      : 'this line is no part of the redis-cli reply around it';
    throw head.refusal(
      'broken-reply',
      `${cause}. Dump again with redis-cli --no-raw --scan. ${AS_LIST}`,
      odd[0],
    );
  }
  const prompt = start.line > 1 && lines.find(({ text }) => isCommand(text));
  if (prompt)
    throw head.refusal(
      'broken-reply',
      `there is a prompt among unquoted keys. Remove it. ${AS_LIST}`,
      prompt,
    );
}

/** The rules make these lists of whole lines, but their owner may have meant something else. */
function doubts(head: Head, lines: Line[]): Warning[] {
  const sample = lines.slice(0, 40).map(({ text }) => text);
  const mostly = (pattern: RegExp): boolean =>
    sample.length >= 4 && sample.filter((text) => pattern.test(text)).length >= 0.75 * sample.length;
  const isTabular = mostly(/\t|[,;| ]\d+([,;|]|$)|[,;|](string|hash|list|z?set)([,;|]|$)/);
  const hasCursor =
    /^\d+$/.test(sample[0]) &&
    sample.length > 1 &&
    sample.length === lines.length &&
    !sample.slice(1).some((text) => /^\d+$/.test(text));
  const doubt = mostly(QUOTED)
    ? 'most lines are in quotes but not all, so the quotes were hashed as part of the keys. If this is from redis-cli, remove the other lines.'
    : isTabular
      ? 'each whole line was read as a key, though the lines look like rows. If they are, pass --key-column and --delimiter.'
      : hasCursor &&
        'the first line is a number, and was read as a key. If it is the cursor of a SCAN reply, remove it.';
  return doubt ? [head.warning('doubtful-list', doubt)] : [];
}

async function refuseTable(head: Head, start: TextStart, lines: Line[]): Promise<void> {
  for (const delimiter of DELIMITERS) {
    if (!lines[0]?.text.includes(delimiter)) continue;
    const rows = await splitRows(head.body(start), delimiter);
    const width = rows[0]?.length ?? 0;
    if (width < 2 || rows.some((row) => row.length !== width)) continue;
    // The first row may be a header of unknown names.
    const data = rows.length > 2 ? rows.slice(1) : rows;
    if (!rows[0].some((_, column) => data.every((row) => NUMBER.test(row[column])))) continue;
    throw head.refusal(
      'ambiguous-table',
      `this looks like a table of ${width} columns with no known header. ` +
        `Say where the keys are with --key-column NAME or NUMBER (and --size-column). ${AS_LIST}`,
    );
  }
}
