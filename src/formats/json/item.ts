import { isUtf8 } from 'node:buffer';
import { toByteString } from '../../model/name.ts';
import type { JsonLayout } from '../layout.ts';
import { JsonFault } from './splitter.ts';

export interface Item {
  value: unknown;
  /** Whether its strings hold bytes, one to a character, because the text was not UTF-8. */
  isRaw: boolean;
}

export function parseItem(bytes: Buffer, line: number, items: JsonLayout['items']): Item {
  const isRaw = !isUtf8(bytes);
  try {
    const text = isRaw ? escapesAsBytes(bytes.toString('latin1')) : bytes.toString();
    return { value: JSON.parse(items === 'names' ? asPair(text) : text), isRaw };
  } catch {
    // The parser's message quotes the text, which may hold a key's name or value.
    throw new JsonFault('this is not valid JSON', line);
  }
}

/** `"name":value` as `["name",value]`: an object for each name would be several times slower. */
function asPair(member: string): string {
  let end = 1;
  while (end < member.length && member[end] !== '"') end += member[end] === '\\' ? 2 : 1;
  const colon = member[end + 1] === ' ' ? end + 2 : end + 1;
  if (member[0] !== '"' || member[colon] !== ':') throw new SyntaxError('not a member');
  return `[${member.slice(0, end + 1)},${member.slice(colon + 1)}]`;
}

/** Rewrites `\u00e9` as its UTF-8 bytes, which tells it from a raw byte E9. */
function escapesAsBytes(text: string): string {
  return text.replace(/\\\\|(?:\\u[0-9a-f]{4}){1,64}(?:\\ud[c-f][0-9a-f]{2})?/gi, (escapes) =>
    JSON.stringify(toByteString(JSON.parse(`"${escapes}"`) as string)).slice(1, -1),
  );
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
