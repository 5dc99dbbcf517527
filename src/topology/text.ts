// Splits saved or pasted output into lines and values, without the prompts and colours that the terminal
// added. Each keeps its file and line, for error messages.
import { stripVTControlCharacters } from 'node:util';
import { InputError } from '../model/errors.ts';
import { MAX_JSON_DEPTH } from '../model/limits.ts';
import { formatCount } from '../model/quantities.ts';
import { ANY_PROMPT, ELAPSED_TIME, ERROR_LINE, NOTICE } from '../model/redis-cli.ts';

export interface Location {
  file: string;
  /** From 1. Absent inside JSON that spans lines. */
  line?: number;
}

/** A line, or one value of a reply. Never empty. */
export interface LocatedText extends Location {
  text: string;
}

const COMMAND =
  /(?:^|[\s/\\])(?:redis|valkey)-cli(?:\.exe)?\s|\bcluster +(?:nodes|slots|shards|slot-stats)\b/i;
const NOISE = /^(?:#|\/\/|```|OK$)/;
/** A prompt shows within this many characters; looking no further keeps long lines cheap. */
const PROMPT_REACH = 300;
/** Stripping colours overflows the stack on a huge line, and only JSON has those. */
const LONGEST_COLOURED = 100_000;
/** Twice the lines or values of CLUSTER SHARDS for 16,384 primaries with a replica each. */
const MAX_VALUES = 1_100_000;

export function topologyError({ file, line }: Location, message: string): InputError {
  return new InputError('bad-topology', `${file}${line ? `, line ${line}` : ''}: ${message}`);
}

export function damaged(location: Location, cause: string): InputError {
  return topologyError(
    location,
    `${cause}, so the text is cut short or damaged. Save the command's output again, whole.`,
  );
}

export function tooLarge(file: string, limit: string): InputError {
  return topologyError(
    { file },
    `this is over ${limit}, too large for a topology or slot statistics. If it is a key dump, give it as an input instead.`,
  );
}

/** The start of a piece of input, safe to show in a message. */
export function quoted(text: string, length = 48): string {
  return `"${text.slice(0, length).replace(/\p{C}/gu, '?')}${text.length > length ? '...' : ''}"`;
}

export function contentLines(text: string, file: string): LocatedText[] {
  const lines: LocatedText[] = [];
  const rawLines = text.split(/\r{0,2}\n|\r/, MAX_VALUES + 1);
  if (rawLines.length > MAX_VALUES) throw tooLarge(file, `${formatCount(MAX_VALUES)} lines`);
  rawLines.forEach((raw, index) => {
    const content = (raw.length > LONGEST_COLOURED ? raw : stripVTControlCharacters(raw)).trim();
    if (content && !isDecoration(content.slice(0, PROMPT_REACH))) {
      lines.push({ file, line: index + 1, text: content });
    }
  });
  return lines;
}

function isDecoration(text: string): boolean {
  return (
    !ERROR_LINE.test(text) &&
    [ANY_PROMPT, COMMAND, NOTICE, ELAPSED_TIME, NOISE].some((pattern) => pattern.test(text))
  );
}

/** redis-cli exits 0 on an error reply, so scripts save one without noticing. */
export function refuseServerError(lines: LocatedText[]): void {
  const error = lines.find(({ text }) => ERROR_LINE.test(text));
  if (!error) return;
  throw topologyError(
    error,
    `this is an error from the server or redis-cli: ${quoted(error.text, 120)}. Mend that, then save the output again.`,
  );
}

const TOKEN = /"([^"]*)"|\([a-z ]+\)|[^\s,]+/g;
/** Item numbers, arrows, type notes, nulls, and the address that `--cluster call` puts before a reply. */
const DECORATION = /^(?:\d+[)#~]|=>|\([a-z ]+\)|NULL|\S*:\d+:)$/;

export function isInteger(value: LocatedText | undefined): boolean {
  return value !== undefined && /^\d{1,20}$/.test(value.text);
}

/**
 * A reply as a flat list of values, whichever way redis-cli printed it. Piped output shows no nesting, and
 * its empty values look like stray blank lines, so both are dropped from every form.
 */
export function replyValues(lines: LocatedText[]): LocatedText[] {
  const values: LocatedText[] = [];
  if (lines[0].text.startsWith('[')) {
    flatten(parseJson(lines), jsonLocation(lines), values);
    return values;
  }
  for (const { file, line, text: content } of lines) {
    for (const [token, text = token] of content.matchAll(TOKEN)) {
      if (text && !DECORATION.test(token)) append(values, { file, line, text });
    }
  }
  return values;
}

/** One or more JSON arrays, each starting on a line of its own. */
export function parseJson(lines: LocatedText[]): unknown[] {
  const text = lines.map((line) => line.text).join('\n');
  try {
    return JSON.parse(`[${text.replaceAll(']\n[', '],[')}]`) as unknown[];
  } catch {
    throw damaged(jsonLocation(lines), 'the JSON is not valid');
  }
}

function jsonLocation([{ file, line }, ...more]: LocatedText[]): Location {
  return more.length > 0 ? { file } : { file, line };
}

function flatten(json: unknown, location: Location, values: LocatedText[], depth = 0): void {
  if (depth > MAX_JSON_DEPTH) throw damaged(location, `the JSON nests more than ${MAX_JSON_DEPTH} deep`);
  if (typeof json === 'object') {
    const items: unknown[] = Array.isArray(json) ? json : Object.entries(json ?? {}).flat();
    for (const item of items) flatten(item, location, values, depth + 1);
  } else if (json !== '') {
    append(values, { ...location, text: typeof json === 'string' ? json : JSON.stringify(json) });
  }
}

function append(values: LocatedText[], value: LocatedText): void {
  if (values.push(value) > MAX_VALUES) throw tooLarge(value.file, `${formatCount(MAX_VALUES)} values`);
}
