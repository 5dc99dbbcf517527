// A reply as one flat stream of values, whichever way redis-cli printed it.
// Piped output has no nesting, and its empty values look like stray blank lines, so the stream has neither.
import { MAX_JSON_DEPTH } from '../../model/limits.ts';
import { formatCount } from '../../model/quantities.ts';
import { damaged, MAX_PIECES, tooLarge, type Piece, type Place } from '../lines.ts';

const TOKEN = /"([^"]*)"|\([a-z ]+\)|[^\s,]+/g;
/** Item numbers, arrows, type notes, nulls, and the address that `--cluster call` puts before a reply. */
const DECORATION = /^(?:\d+[)#~]|=>|\([a-z ]+\)|NULL|\S*:\d+:)$/;

export function isInteger(value: Piece | undefined): boolean {
  return value !== undefined && /^\d{1,20}$/.test(value.text);
}

export function replyValues(lines: Piece[]): Piece[] {
  const values: Piece[] = [];
  if (lines[0].text.startsWith('[')) {
    flatten(parseJson(lines), jsonPlace(lines), values);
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
export function parseJson(lines: Piece[]): unknown[] {
  const text = lines.map((line) => line.text).join('\n');
  try {
    return JSON.parse(`[${text.replaceAll(']\n[', '],[')}]`) as unknown[];
  } catch {
    throw damaged(jsonPlace(lines), 'the JSON is not valid');
  }
}

function jsonPlace([{ file, line }, ...more]: Piece[]): Place {
  return more.length > 0 ? { file } : { file, line };
}

function flatten(json: unknown, place: Place, values: Piece[], depth = 0): void {
  if (depth > MAX_JSON_DEPTH) throw damaged(place, `the JSON nests more than ${MAX_JSON_DEPTH} deep`);
  if (typeof json === 'object') {
    const items: unknown[] = Array.isArray(json) ? json : Object.entries(json ?? {}).flat();
    for (const item of items) flatten(item, place, values, depth + 1);
  } else if (json !== '') {
    append(values, { ...place, text: typeof json === 'string' ? json : JSON.stringify(json) });
  }
}

function append(values: Piece[], value: Piece): void {
  if (values.push(value) > MAX_PIECES) throw tooLarge(value.file, `${formatCount(MAX_PIECES)} values`);
}
