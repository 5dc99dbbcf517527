import type { Tone } from '../document.ts';
import type { Stroke } from './graphics.ts';
import type { Line } from './lines.ts';
import { trimEnd } from './lines.ts';

// Only the terminal's own palette, so that the report suits light and dark themes alike.
const TONES: Record<Tone, number> = { good: 32, warning: 33, bad: 31, muted: 2 };
const [BOLD, INVERSE, CYAN] = [1, 7, 36];

function styleOf({ tone, strong, code, graphic, inverse }: Stroke): string {
  const colour = tone ? TONES[tone] : (code || graphic) && CYAN;
  return [strong && BOLD, inverse && INVERSE, colour].filter(Boolean).join(';');
}

export function paint(line: Line, color: boolean): string {
  let output = '';
  let current = '';
  for (const run of trimEnd(line)) {
    const style = color ? styleOf(run) : '';
    if (style !== current) output += `\x1b[0${style && ';'}${style}m`;
    output += run.text;
    current = style;
  }
  return current === '' ? output : `${output}\x1b[0m`;
}
