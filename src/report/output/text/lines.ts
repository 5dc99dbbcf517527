// Measuring, cutting and wrapping styled text by terminal columns.
import { requireDependency } from '../../../package.ts';
import type { Run } from '../../document.ts';
import type { TerminalRun } from './graphics.ts';

export type Line = TerminalRun[];
export type MeasureWidth = (text: string) => number;

// Latin letters, and the punctuation, arrows, signs and blocks that reports use: one column each.
const NOT_NARROW = /[^ -\u02ff\u2010-\u2027\u2190-\u2193\u2212\u2248\u2264\u2265\u2500-\u259f]/;
// A figure stays on one line with its unit.
const WORDS = / +|(?:\d (?=(?:[KMGTP]i)?B\b)|[^ ])+/g;

/** Loads the tables of wide characters only if the sample needs them. */
export function measureFor(sample: string): MeasureWidth {
  if (!NOT_NARROW.test(sample)) return (text) => text.length;
  const { default: stringWidth } = requireDependency('string-width') as typeof import('string-width');
  return (text) => (NOT_NARROW.test(text) ? stringWidth(text) : text.length);
}

export function widthOf(line: Line, measure: MeasureWidth): number {
  return line.reduce((width, run) => width + measure(run.text), 0);
}

export function spaces(count: number): Run {
  return { text: ' '.repeat(Math.max(0, count)) };
}

/** One run for each character or `\xhh`, neither of which may be split. */
function characters(line: Line): Line {
  return line.flatMap((run) => (run.text.match(/\\x[\da-f]{2}|./gu) ?? []).map((text) => ({ ...run, text })));
}

function take(line: Line, width: number, measure: MeasureWidth): Line {
  let used = 0;
  const over = line.findIndex((run) => (used += measure(run.text)) > width);
  return over < 0 ? line : line.slice(0, over);
}

/** Replaces part of a line with `…`. `tailShare` is how much of what is kept comes from the line's end. */
export function shorten(line: Line, width: number, tailShare: number, measure: MeasureWidth): Line {
  if (widthOf(line, measure) <= width) return line;
  const all = characters(line);
  const tail = take(all.toReversed(), Math.floor((width - 1) * tailShare), measure).reverse();
  const head = take(all, width - 1 - widthOf(tail, measure), measure);
  return [...head, { text: '…', tone: 'muted' }, ...tail];
}

/** Words and the gaps between them. Code is never split at its own spaces. */
export function wordsOf(line: Line): Line[] {
  const words: Line[] = [];
  let inWord = false;
  for (const run of line) {
    for (const text of run.code ? [run.text] : (run.text.match(WORDS) ?? [])) {
      const isGap = !run.code && text.startsWith(' ');
      if (inWord && !isGap) words[words.length - 1].push({ ...run, text });
      else words.push([{ ...run, text }]);
      inWord = !isGap;
    }
  }
  return words;
}

/** A word wider than the line stays whole, so that a path or a command can be copied. */
export function wrap(line: Line, width: number, measure: MeasureWidth): Line[] {
  const lines: Line[] = [[]];
  let used = 0;
  for (const word of wordsOf(line)) {
    const length = widthOf(word, measure);
    const isGap = !word[0].code && word[0].text.startsWith(' ');
    if (!isGap && used > 0 && used + length > width) {
      lines.push([]);
      used = 0;
    }
    lines[lines.length - 1].push(...word);
    used += length;
  }
  return lines.map(trimEnd);
}

export function trimEnd(line: Line): Line {
  const last = line.findLastIndex((run) => run.text.trimEnd() !== '');
  return last < 0 ? [] : [...line.slice(0, last), { ...line[last], text: line[last].text.trimEnd() }];
}
