// Recognises the quoted forms of redis-cli: a key on each line, perhaps numbered, or all on one line with --csv.
import { CLI_PROMPT, ELAPSED_TIME } from '../../model/redis-cli.ts';
import { AS_LIST } from '../foreign.ts';
import type { Detection } from '../format.ts';
import type { Head, Line, TextStart } from '../head.ts';
import { keyWarnings } from '../key-warnings.ts';
import type { FormatOptions } from '../options.ts';
import { cursorWarnings, refuseBareCursor } from '../redis-cli.ts';
import type { ListDialect } from './dialect.ts';

/** A paste from a terminal may be indented or padded. */
export const QUOTED = /^ *(\d+\) +)*".*"[ \t]*$/s;
const EMPTY_REPLY = /^ *(\d+\) +)*\(empty (array|list or set)\)$/;
/** A paste may have lines of nothing else. */
const BLANKS = /^ +$/;
const CURSOR = /^1\) "(\d+)"\s+2\) +[1(]/gm;
const ROW = /^"([^"\\]|\\.)*"(,"([^"\\]|\\.)*")*$/s;
const CUT_ROW = /^("([^"\\]|\\.)*",)+("([^"\\]|\\.)*["\\]?)?$/s;
const CUT_KEY = /^"([^"\\]|\\.)*\\?$/s;

export function isQuotedList(head: Head, lines: Line[]): boolean {
  if (isRows(head, lines)) return true;
  return lines.every(isReplyLine) && lines.some(({ text }) => QUOTED.test(text) || EMPTY_REPLY.test(text));
}

export function detectQuotedList(
  head: Head,
  start: TextStart,
  { escape, inputFormat }: FormatOptions,
): Detection<ListDialect> {
  const style = isRows(head, head.lines(start)) ? 'row' : 'quoted';
  const body = head.body(start);
  if (style === 'row' && !inputFormat) refuseBareCursor(head, body.slice(1).split('","').slice(0, -1));
  return {
    format: style === 'row' ? 'redis-cli --csv reply' : 'quoted key list',
    dialect: {
      kind: 'list',
      start,
      style,
      unescape: escape !== 'none',
      mayHoldStrayLines: style === 'quoted',
    },
    warnings: [
      ...cursorWarnings(head, [...body.matchAll(CURSOR)].at(-1)?.[1]),
      // Escapes that are undone are no cause for a warning.
      ...keyWarnings(head, body.replace(/\\[\\x]/g, ''), { escape }),
    ],
  };
}

export function isRows(head: Head, lines: Line[]): boolean {
  if (!head.text.includes('","')) return false;
  if (!head.isWhole && lines.length === 1 && CUT_ROW.test(lines[0].text)) return true;
  return (
    lines.some(({ text }) => text.replace(/\\./gs, '').includes('","')) &&
    lines.every(({ text }) => ROW.test(text))
  );
}

/** Read as bare lines, a reply with a flaw would have its quotes and numbers hashed. */
export function refuseBrokenReply(head: Head, start: TextStart, lines: Line[]): void {
  const isSession = start.line > 1 || /^ *1\) +"/.test(lines[0]?.text);
  if (!isSession && !lines[0]?.text.startsWith('"')) return;
  const odd = lines.filter((line) => !isReplyLine(line));
  const refuse = (cause: string): never => {
    throw head.error(
      'broken-reply',
      `${cause}. Dump again with redis-cli --no-raw --scan. ${AS_LIST}`,
      odd[0],
    );
  };
  const isLastOpen = odd.length === 1 && odd[0] === lines.at(-1) && !head.text.endsWith('\n');
  if (isLastOpen && (lines.length > 1 ? CUT_KEY : CUT_ROW).test(odd[0].text)) {
    refuse('a quote is not closed, so the file was cut short');
  }
  if (isSession && odd.length > 0 && odd.length < lines.length / 2) {
    refuse('this line is no part of the redis-cli reply around it');
  }
}

function isReplyLine({ text }: Line): boolean {
  return (
    QUOTED.test(text) ||
    CLI_PROMPT.test(text) ||
    EMPTY_REPLY.test(text) ||
    BLANKS.test(text) ||
    ELAPSED_TIME.test(text)
  );
}
