// Saved or pasted output, without what the terminal and the shell added to it.
import { stripVTControlCharacters } from 'node:util';
import { InputError } from '../model/errors.ts';
import { formatCount } from '../model/quantities.ts';

export interface Place {
  file: string;
  /** From 1. Absent inside JSON that spans lines. */
  line?: number;
}

/** A line, or one value of a reply. Never empty. */
export interface Piece extends Place {
  text: string;
}

const PROMPT = /^(?!\d+#|>>>)(?:\[[^\]]*\]|PS [^>]*|(?:\(\S+\) )?\S+@\S+(?: \S+ ?)?|\S*)[>$#%❯➜](?:\s|$)/;
const COMMAND =
  /(?:^|[\s/\\])(?:redis|valkey)-cli(?:\.exe)?\s|\bcluster +(?:nodes|slots|shards|slot-stats)\b/i;
const CHATTER = /^(?:#|\/\/|```|OK$|\(\d+\.\d+s\)$|Warning: Using a password|Defaulted container )/;
const SERVER_ERROR =
  /^(?:\(error\) |error:"|-?(?:ERR|NOAUTH|NOPERM|WRONGPASS|LOADING|DENIED|CLUSTERDOWN) |AUTH failed|Error: |Could not connect)/;
/** A prompt shows within this many characters; looking no further keeps long lines cheap. */
const PROMPT_REACH = 300;
/** Stripping colours overflows the stack on a huge line, and only JSON has those. */
const LONGEST_COLOURED = 100_000;
/** Twice the lines or values of CLUSTER SHARDS for 16,384 primaries with a replica each. */
export const MAX_PIECES = 1_100_000;

export function fault({ file, line }: Place, message: string): InputError {
  return new InputError('bad-topology', `${file}${line ? `, line ${line}` : ''}: ${message}`);
}

export function damaged(place: Place, cause: string): InputError {
  return fault(
    place,
    `${cause}, so the text is cut short or damaged. Save the command's output again, whole.`,
  );
}

export function tooLarge(file: string, limit: string): InputError {
  return fault(
    { file },
    `this is over ${limit}, too large for a topology or slot statistics. If it is a key dump, give it as an input instead.`,
  );
}

/** The start of a piece of input, safe to show in a message. */
export function quoted(text: string, length = 48): string {
  return `"${text.slice(0, length).replace(/\p{C}/gu, '?')}${text.length > length ? '...' : ''}"`;
}

export function contentLines(text: string, file: string): Piece[] {
  const lines: Piece[] = [];
  const rawLines = text.split(/\r{0,2}\n|\r/, MAX_PIECES + 1);
  if (rawLines.length > MAX_PIECES) throw tooLarge(file, `${formatCount(MAX_PIECES)} lines`);
  rawLines.forEach((raw, index) => {
    const content = (raw.length > LONGEST_COLOURED ? raw : stripVTControlCharacters(raw)).trim();
    if (content && !isDecoration(content.slice(0, PROMPT_REACH))) {
      lines.push({ file, line: index + 1, text: content });
    }
  });
  return lines;
}

function isDecoration(text: string): boolean {
  return !SERVER_ERROR.test(text) && (PROMPT.test(text) || COMMAND.test(text) || CHATTER.test(text));
}

/** redis-cli exits 0 on an error reply, so scripts save one without noticing. */
export function refuseServerError(lines: Piece[]): void {
  const error = lines.find(({ text }) => SERVER_ERROR.test(text));
  if (!error) return;
  throw fault(
    error,
    `this is an error from the server or redis-cli: ${quoted(error.text, 120)}. Mend that, then save the output again.`,
  );
}
