// Characters that act on a terminal, reorder text or cannot be seen never reach a reader raw.

// Compiling HIDDEN takes a millisecond, so it waits for a text with more than ASCII and our own punctuation.
const UNUSUAL = /[^\n -~±×…’→]/;
const HIDDEN = '(?!\\n)[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}\\p{Default_Ignorable_Code_Point}]';

let hidden: RegExp | undefined;

/** Replaces every hidden character but the newline. */
export function replaceHidden(text: string, replace: (character: string) => string): string {
  return UNUSUAL.test(text) ? text.replace((hidden ??= new RegExp(HIDDEN, 'gu')), replace) : text;
}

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
