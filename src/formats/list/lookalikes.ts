// Text with one item to a line that is not a list of key names.
//
// A key may be anything, so no single line proves it. Each sign here is a form that nearly all lines share.
import { AS_LIST, USE_DUMP } from '../foreign.ts';
import type { Head, Line } from '../head.ts';
import { QUOTED } from './quoted.ts';

const SAMPLE_LINES = 300;
const NEARLY_ALL = 0.85;
const SOME = 0.1;

const SIZE = String.raw`(?:\(integer\) )?\d{1,9}(?:[.,]\d+)*(?: ?(?:[kmgt]i?b?|b|bytes))?`;
const TYPE = '(?:string|hash|list|z?set|stream|none)';
const GAP = String.raw`(?:[:,;|]?[ \t]+(?:(?:[-=:|]|[-=]>)[ \t]+)?|[,;|])`;

/** Each captures the number, and what is left of the line without it. -1 is the TTL of a key that has none. */
const NUMBER = `(?<number>${SIZE}|-1)`;
const SIZE_FIRST = new RegExp(`^ *${NUMBER}${GAP}(?<name>.+)`, 'i');
const SIZE_LAST = new RegExp(
  String.raw`^(?<name>.+?)(?:${GAP}| (?:size|bytes|mem\w*|p?ttl)[=:])(?:[([]${NUMBER}[)\]]|${NUMBER}) *$`,
  'i',
);
const SIZE_ASSIGNED = /^(?<name>[^=?&]+)=(?<number>\d{2,9})$/;
const SIZE_IN_PROSE = /^(?<name>.+?) (?<number>\d+ bytes) /;
const FACT_ALONE = new RegExp(String.raw`^(?:-?${SIZE}|${TYPE}|\(nil\)|\{".*\})$`, 'i');
const TYPE_FIELD = new RegExp(`^(?<name>.+?)[ ,;|]${TYPE}(?:[ ,;|]|$)`);
const LABEL = new RegExp(String.raw`\b(?:key|size|bytes|mem\w*|len\w*|p?ttl|${TYPE})[ :=]|\t`, 'i');

/** What dumpers write, and the commonest others. A cache may well have keys such as `GET /users` or `SELECT * FROM t`. */
const COMMAND =
  /^(redis-cli (-\w+ \S+ )*)?"?((multi|exec|select"? +"?\d+)"?$|get"? +[^\s/]+$|(set|p?setex|setnx|m[gs]et|hm?[gs]et|hsetnx|[lr]push|[szx]add|[sz]rem|[hz]?(incr|decr)(by)?|pfadd|geoadd|json\.set|restore|p?expire(at)?|h?del|unlink|hgetall|type|p?ttl|memory usage)"? +(?!\/|https?:)\S)/i;

interface Sign {
  applies(lines: string[]): boolean;
  problem: string;
}

const share = (lines: string[], pattern: RegExp): number =>
  lines.filter((line) => pattern.test(line)).length / lines.length;

const nearlyAll =
  (pattern: RegExp) =>
  (lines: string[]): boolean =>
    lines.length >= 3 && share(lines, pattern) >= NEARLY_ALL;

/** These may hold quotes, and so pass for redis-cli's quoted keys. */
const COMMAND_SIGNS: Sign[] = [
  {
    applies: (lines) =>
      lines.length >= 2 && share(lines, COMMAND) > (isCapitalized(lines) ? 0.6 : NEARLY_ALL),
    problem: `these lines are commands, not key names. ${USE_DUMP}`,
  },
  {
    applies: (lines) => /^\*\d+\n\$\d+\n[A-Za-z]+\n/.test(lines.slice(0, 4).join('\n')),
    problem: `these are commands in the Redis protocol, not key names. ${USE_DUMP}`,
  },
  {
    applies: (lines) => share(lines, /^db=\d+ .* -> /) > 0.5,
    problem: `this has a line for each element of a value, not one for each key. ${USE_DUMP}`,
  },
];

const BARE_SIGNS: Sign[] = [
  {
    applies: (lines) => hasSizes(lines, SIZE_FIRST),
    problem: sizesBesideKeys('--key-column 2 --size-column 1'),
  },
  {
    applies: (lines) =>
      [SIZE_LAST, SIZE_IN_PROSE].some((pattern) => hasSizes(lines, pattern)) || hasAssignedSizes(lines),
    problem: sizesBesideKeys('--key-column 1 --size-column 2'),
  },
  {
    applies: (lines) => [2, 3, 4].some((period) => alternates(lines, period)),
    problem:
      'each key is followed or preceded by a line with its size or type. Join them into columns with paste, and pass --key-column and --size-column.',
  },
  {
    applies: hasElementLines,
    problem: `this has a line for each element of a value, not one for each key. ${USE_DUMP}`,
  },
  {
    applies: (lines) =>
      nearlyAll(new RegExp(String.raw`\S\t|^\S+ (=>?|->) |^\S+ \{".*\}$|^${TYPE} \S*:`))(lines) ||
      fieldsOf(lines, TYPE_FIELD) !== undefined,
    problem: 'its lines look like rows, with more than a key on each. Pass --key-column and --delimiter.',
  },
  {
    applies: (lines) => lines.length >= 4 && share(lines, QUOTED) >= 0.75,
    problem: 'most lines are in quotes, but not all. If this is from redis-cli, remove the other lines.',
  },
  {
    applies: nearlyAll(/^ *\d+\) /),
    problem: 'its lines are numbered, which would change every slot. Remove the numbers.',
  },
  {
    applies: (lines) => lines.length >= 4 && share(lines, /^[ \t]|[ \t]$/) >= 0.75,
    problem:
      'its lines start or end with blanks, which would change every slot. If they are padding, remove them.',
  },
];

export const refuseCommands = (head: Head, lines: Line[]): void => refuseSigns(head, lines, COMMAND_SIGNS);
export const refuseBareLookalikes = (head: Head, lines: Line[]): void => refuseSigns(head, lines, BARE_SIGNS);

function refuseSigns(head: Head, lines: Line[], signs: Sign[]): void {
  const sample = lines.slice(0, SAMPLE_LINES).map(({ text }) => shortened(text));
  const sign = signs.find((candidate) => candidate.applies(sample));
  if (sign) throw head.error('not-key-names', `${sign.problem} ${AS_LIST}`);
}

/** The signs lie at the ends of a line, and some patterns are slow on a long one. */
function shortened(line: string): string {
  return line.length > 400 ? line.slice(0, 200) + line.slice(-200) : line;
}

function isCapitalized(lines: string[]): boolean {
  return share(lines, /^"?[A-Z.]{3,}\b/) > 0.5;
}

function sizesBesideKeys(columns: string): string {
  return `each line has a number beside the key, such as its size. If the lines are two columns, pass ${columns} and their --delimiter.`;
}

/**
 * What `pattern` captures, if nearly every line has a name of its own beside the rest.
 * In keys such as `room 1` and `room 2` the number is part of the name: without it they would be the same.
 */
function fieldsOf(lines: string[], pattern: RegExp): Record<string, string>[] | undefined {
  if (!nearlyAll(pattern)(lines)) return undefined;
  const fields = lines.map((line) => pattern.exec(line)?.groups).filter((groups) => groups !== undefined);
  return new Set(fields.map(({ name }) => name)).size >= NEARLY_ALL * fields.length ? fields : undefined;
}

/** Titles, searches and addresses have numbers too: years, or ones too small for a key's memory among other words. */
function hasSizes(lines: string[], pattern: RegExp): boolean {
  const fields = fieldsOf(lines, pattern);
  if (!fields) return false;
  const numbers = fields.map(({ number }) => number);
  if (share(lines, LABEL) >= NEARLY_ALL || share(numbers, /^\d+$/) < NEARLY_ALL) return true;
  if (numbers.every((number) => /^(19\d|20[0-3])\d$/.test(number))) return false;
  const names = fields.map(({ name }) => name);
  const isProse = share(names, /[a-z] +[a-z]/i) >= SOME;
  return !isProse || fields.filter(isTooSmall).length < SOME * fields.length;
}

/** Keys such as `lock:uid=7` are common, so each number must be a possible size. */
function hasAssignedSizes(lines: string[]): boolean {
  const fields = fieldsOf(lines, SIZE_ASSIGNED);
  return (
    fields !== undefined && !fields.some(isTooSmall) && !fields.every(({ name }) => /[a-z]$/i.test(name))
  );
}

/** A key takes more memory than its name. */
function isTooSmall({ name, number }: Record<string, string>): boolean {
  return Number(number) <= name.length;
}

/** Whether one line in each `period` is a name and the rest are facts. The line of a vanished key may be missing. */
function alternates(lines: string[], period: number): boolean {
  if (lines.length < 2 * period || !lines.slice(0, period).some((line) => FACT_ALONE.test(line)))
    return false;
  const marks = lines.map((line) => (FACT_ALONE.test(line) ? 'f' : 'n')).join('');
  const groups = marks.match(marks.startsWith('n') ? /nf*/g : /f*n/g) ?? [];
  return (
    groups.length >= 2 &&
    groups.filter(({ length }) => length === period).length >= NEARLY_ALL * groups.length
  );
}

/** `user:1 name ann`, then `user:1 age 41`. A name with spaces, such as `city:New York`, has no id before them. */
function hasElementLines(lines: string[]): boolean {
  const element = /^(\S*:(?:\w*\d|\S*\}\S*))(?: (?!\d\d:\d\d)\S|,[a-z_]+,)/;
  if (!nearlyAll(element)(lines)) return false;
  const keys = lines.map((line) => element.exec(line)?.[1]);
  const repeats = keys.filter((key, at) => key === keys[at - 1]).length;
  return new Set(keys).size > 1 && repeats >= lines.length / 4;
}
