// Characters that act on a terminal, reorder text or cannot be seen never reach a reader raw.
import { replaceHidden } from '../model/hidden.ts';

/** Each byte as `\xhh`, the way redis-cli reads it inside double quotes. */
export function hexEscape(source: string | Uint8Array): string {
  return Buffer.from(source).toString('hex').replace(/../g, '\\x$&');
}

/** Makes a text safe to print: control, bidirectional and invisible characters become `\xhh`. Keeps newlines. */
export function printable(text: string): string {
  return replaceHidden(text, hexEscape);
}

export function printableLine(text: string): string {
  return printable(text).replaceAll('\n', '\\x0a');
}

/** Quotes a word for a POSIX shell, if it needs that. */
export function shellWord(word: string): string {
  return /^[\w./:@%+=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
