// Characters that act on a terminal, reorder text or cannot be seen.

// Compiling HIDDEN takes a millisecond, so it waits for a text with more than ASCII and our own punctuation.
const UNUSUAL = /[^\n -~±×…’→]/;
const HIDDEN = '(?!\\n)[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}\\p{Default_Ignorable_Code_Point}]';

let hidden: RegExp | undefined;

/** Replaces every hidden character but the newline. */
export function replaceHidden(text: string, replace: (character: string) => string): string {
  return UNUSUAL.test(text) ? text.replace((hidden ??= new RegExp(HIDDEN, 'gu')), replace) : text;
}

export function isHidden(codePoint: number): boolean {
  return replaceHidden(String.fromCodePoint(codePoint), () => '') === '';
}
