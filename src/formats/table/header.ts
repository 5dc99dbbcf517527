// Finds the header among the first lines.
import { DELIMITERS, splitRows } from '../cells.ts';
import { AS_LIST } from '../foreign.ts';
import { type Head, type Line, readable, type TextStart } from '../head.ts';
import { findName, meaningOf, plainName } from '../names.ts';
import type { FormatOptions } from '../options.ts';

const HEADER_LINES = 20;
/** Common in keys, so a line split on these must be the first, and made of known names, to be a header. */
const RARE_DELIMITERS = ['|', ' '];
/** One key as redis-cli writes it. Read as CSV, an escaped quote in it would end a cell. */
const QUOTED_KEY = /^"([^"\\]|\\.)*"$/s;

export interface Header {
  line: Line;
  delimiter: string;
  names: string[];
}

interface Candidate extends Header {
  /** How many different things its names stand for; a key column counts a little more. */
  score: number;
}

/** The line among the first that is most like a header, so that a title such as `Size, by key` is passed over. */
export function findHeader(head: Head, start: TextStart, options: FormatOptions): Header | undefined {
  const lines = head.lines(start, HEADER_LINES).filter(({ line }) => line < start.line + HEADER_LINES);
  const stated = options.delimiter ?? /^"?sep=([\t -~])"?$/.exec(lines[0]?.text)?.[1];
  const hints = ['key', 'size', 'byte', 'mem', ...namedColumns(options).map(plainName)];
  let best: Candidate | undefined;
  for (const line of lines) {
    const plain = plainName(readable(line.text));
    if (!hints.some((hint) => plain.includes(hint))) continue;
    for (const delimiter of stated ? [stated] : [...DELIMITERS, ...RARE_DELIMITERS]) {
      const candidate = readCandidate(line, delimiter, options);
      if (!candidate || candidate.score <= (best?.score ?? 0) || isCsvReply(candidate, lines)) continue;
      const isRare = !stated && RARE_DELIMITERS.includes(delimiter);
      const isHeader = isRare
        ? line === lines[0] && isAllNames(candidate)
        : !isData(candidate, lines, options);
      if (isHeader) best = candidate;
    }
    if (isSure(best)) break;
  }

  if (isSure(best)) return best;
  const lone = loneKeyName(lines, options);
  if (!lone && best) refuseRowless(head, best, lines);
  return lone ?? best;
}

/** A key column and one more. */
function isSure(candidate: Candidate | undefined): boolean {
  return candidate !== undefined && candidate.score > 2;
}

function isAllNames({ score, names }: Candidate): boolean {
  return score > 2 && score > 0.7 * names.length;
}

/** `redis-cli --csv` puts all keys on one line, and some may be called `key` or `size`. */
function isCsvReply(candidate: Candidate, lines: Line[]): boolean {
  return lines.length === 1 && candidate.line.text.startsWith('"') && !isAllNames(candidate);
}

/** A row of a table with no header, whose key happens to be `key` or `memory`. */
function isData(candidate: Candidate, lines: Line[], { keyColumn }: FormatOptions): boolean {
  const { line, names } = candidate;
  if (isSure(candidate) || typeof keyColumn === 'string') return false;
  return names.some((name) => /^\d+$/.test(name)) || (keyColumn !== undefined && line !== lines[0]);
}

function namedColumns({ keyColumn, sizeColumn }: FormatOptions): string[] {
  return [keyColumn, sizeColumn].filter((column): column is string => typeof column === 'string');
}

function roleOf(name: string, { keyColumn, sizeColumn }: FormatOptions): string | undefined {
  if (typeof keyColumn === 'string' && findName([name], keyColumn) === 0) return 'key';
  if (typeof sizeColumn === 'string' && findName([name], sizeColumn) === 0) return 'bytes';
  return meaningOf(name)?.role;
}

function readCandidate(line: Line, delimiter: string, options: FormatOptions): Candidate | undefined {
  if (!line.text.includes(delimiter) || QUOTED_KEY.test(line.text)) return undefined;
  const [cells = []] = splitRows(line.text, delimiter);
  const names = cells.map(readable);
  const roles = new Set(names.map((name) => roleOf(name, options)).filter(Boolean));
  if (names.length < 2 || !(roles.has('key') || roles.has('bytes'))) return undefined;
  return { line, delimiter, names, score: roles.size + (roles.has('key') ? 0.5 : 0) };
}

/** A key column's name alone on the first line, or under PowerShell's `#TYPE`. */
function loneKeyName(lines: Line[], options: FormatOptions): Header | undefined {
  const line = lines.find(({ text }) => !/^(#TYPE |sep=.$)/.test(text));
  if (!line) return undefined;
  const name = readable(line.text).replace(/^"(.*)"$/, '$1');
  return roleOf(name, options) === 'key'
    ? { line, delimiter: options.delimiter ?? ',', names: [name] }
    : undefined;
}

/** One known name with no rows under it is as likely a key. */
function refuseRowless(head: Head, { line, delimiter }: Candidate, lines: Line[]): void {
  const below = head.lines(head.after(line), HEADER_LINES);
  if (lines.length === 1 || below.some(({ text }) => text.includes(delimiter))) return;
  throw head.error(
    'ambiguous-table',
    `this line looks like a header, but no rows follow it. ${AS_LIST}`,
    line,
  );
}
