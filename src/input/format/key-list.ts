// Dumps with no header: bare lines, and the quoted forms of redis-cli.
import type { Warning } from '../../model/errors.js';
import type { TextStart } from '../layout.js';
import type { FormatOptions } from '../options.js';
import { DELIMITERS, splitRows } from './cells.js';
import { AS_LIST } from './foreign.js';
import type { Decision, Head, Line } from './head.js';
import { keyWarnings } from './key-warnings.js';
import { PROMPT, refuseServerError } from './redis-cli.js';

const QUOTED = /^ *(\d+\) +)*".*"$/s;
const NUMBERED = /^ *\d+\) +"/;
const EMPTY_REPLY = /^ *(\d+\) +)*\(empty (array|list or set)\)$/;
const ROW = /^"([^"\\]|\\.)*"(,"([^"\\]|\\.)*")*$/s;
const CUT_ROW = /^("([^"\\]|\\.)*",)+("([^"\\]|\\.)*["\\]?)?$/s;
const NUMBER = /^ *\d[\d.,]*( ?[kmgt]i?b| ?b)? *$/i;

export async function decideList(head: Head, start: TextStart, options: FormatOptions): Promise<Decision> {
  const lines = head.lines(start);
  refuseServerError(head, lines);
  const isRedisCli =
    lines.length > 0 && (isRows(head, lines) || lines.every(({ text }) => isReplyLine(text)));
  if (!isRedisCli || (lines.length > 1 && isRows(head, lines))) await refuseTable(head, start, lines);
  if (isRedisCli) return decideRedisCli(head, start, options);
  refuseBrokenReply(head, start, lines);
  return bareList(head, start, options, lines);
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

export function decideRedisCli(head: Head, start: TextStart, { escape }: FormatOptions): Decision {
  const lines = head.lines(start);
  const style = isRows(head, lines) ? 'row' : 'quoted';
  const cursor = /^1\) "(\d+)"\n2\) +(1\) |\(empty)/.exec(`${lines[0]?.text}\n${lines[1]?.text}`)?.[1];
  return {
    format: style === 'row' ? 'redis-cli --csv reply' : 'quoted key list',
    layout: {
      kind: 'list',
      start: cursor ? head.after(lines[0]) : start,
      style,
      unescape: escape !== 'none',
    },
    warnings: cursor && !/^1\) "0"\r?\n2\) /m.test(head.body(start)) ? [partialScan(head)] : [],
  };
}

export function partialScan(head: Head): Warning {
  return head.warning(
    'partial-dump',
    'this SCAN reply has a cursor other than 0, so it holds only some of the keys. Use redis-cli --no-raw --scan.',
  );
}

function isReplyLine(text: string): boolean {
  return QUOTED.test(text) || PROMPT.test(text) || EMPTY_REPLY.test(text);
}

function isRows(head: Head, lines: Line[]): boolean {
  if (!head.isWhole && lines.length === 1 && CUT_ROW.test(lines[0].text)) return true;
  return (
    lines.some(({ text }) => text.replace(/\\./gs, '').includes('","')) &&
    lines.every(({ text }) => ROW.test(text))
  );
}

/** Read as bare lines, a reply with a flaw would have its quotes and numbers hashed. */
function refuseBrokenReply(head: Head, start: TextStart, lines: Line[]): void {
  const odd = lines.filter(({ text }) => !isReplyLine(text));
  const isNumbered =
    /^ *1\) +"/.test(lines[0]?.text) && lines.filter(({ text }) => NUMBERED.test(text)).length > odd.length;
  const isCut =
    odd.length === 1 &&
    odd[0] === lines.at(-1) &&
    !head.text.endsWith('\n') &&
    (lines.length > 1 ? /^"([^"\\]|\\.?)*$/s : CUT_ROW).test(odd[0].text);
  if (isNumbered || isCut) {
    const cause = isCut
      ? 'a quote is not closed, so the file was cut short'
      : 'this line is no part of the redis-cli reply around it';
    throw head.refusal(
      'broken-reply',
      `${cause}. Dump again with redis-cli --no-raw --scan. ${AS_LIST}`,
      odd[0],
    );
  }
  const prompt = start.line > 1 && lines.find(({ text }) => PROMPT.test(text));
  if (prompt)
    throw head.refusal(
      'broken-reply',
      `there is a prompt among unquoted keys. Remove it. ${AS_LIST}`,
      prompt,
    );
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
