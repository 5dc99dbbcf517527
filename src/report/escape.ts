// Characters that act on a terminal, reorder text or cannot be seen never reach a reader raw.

// Compiling the Unicode classes takes a millisecond, which ASCII and the reports' own punctuation are spared.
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
