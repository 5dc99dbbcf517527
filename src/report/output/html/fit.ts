// A page is drawn once for every width, and must read right without scripts. So whatever needs room says how much in
// a class, counted in characters, and the style sheet asks its container whether there is that much.
import { abridgeName } from '../../cells.ts';

export const WIDTHS = [
  6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 27, 30, 33, 36, 40, 44, 48, 54, 60, 66, 72, 80, 88, 96, 104, 112, 128,
  160,
];

/** The first of the widths that has room for so many characters. */
export function widthFor(characters: number): number {
  return WIDTHS.find((width) => width >= characters) ?? WIDTHS.at(-1)!;
}

/** A character outside Latin-1 may be twice as wide. */
export function textWidth(text: string): number {
  return text.length + (text.match(/[^\0-\xff…]/g)?.length ?? 0); // oxlint-disable-line no-control-regex
}

/** The classes that show an element only from one width on and, if `below` is given, only below that one. */
export function shownAt(from: number, below?: number): string {
  return [from > 0 && `from-${widthFor(from)}`, below && `below-${widthFor(below)}`]
    .filter(Boolean)
    .join(' ');
}

/** Ways to write a label, longest first, each with the classes that show it where it is the longest that fits. */
export function variants(
  texts: string[],
  roomFor: (width: number) => number,
): { text: string; class: string }[] {
  const distinct = [...new Set(texts)];
  const needs = distinct.map((text) => roomFor(textWidth(text)));
  return distinct.map((text, at) => ({ text, class: shownAt(needs[at], needs[at - 1]) }));
}

export function abridgedForms(name: string): string[] {
  return [48, 28, 17, 11].map((length) => abridgeName(name, length));
}

export const FIT_STYLE = WIDTHS.map(
  (width) => `
@container (width < ${width}ch) { .from-${width} { display: none !important; } }
@container (width >= ${width}ch) { .below-${width} { display: none !important; } }`,
).join('');
