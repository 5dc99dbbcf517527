// A Document for the terminal. Its warnings are left to the caller, since they belong on stderr.
import type { Block, Document, Section, Text, Tone } from '../../document.ts';
import { runsOf, splitTitle } from '../../document.ts';
import type { TerminalRun } from './graphics.ts';
import { drawHistogram } from './graphics.ts';
import type { Line, MeasureWidth } from './lines.ts';
import { measureFor, spaces, trimEnd, widthOf, wrap } from './lines.ts';
import { drawTable } from './table.ts';

const INDENT = 2;
const NARROWEST = 40;
/** Longer lines of prose are hard to follow, however wide the terminal. */
const WIDEST_PROSE = 100;

export interface TextOptions {
  /** Columns of the terminal; 100 by default. */
  width?: number;
  /** Whether to use ANSI colours; off by default. */
  color?: boolean;
  /** Whether to show every section and row, as the other formats do. */
  verbose?: boolean;
}

interface Settings {
  width: number;
  verbose: boolean;
  measure: MeasureWidth;
}

export function toText(document: Document, options: TextOptions): string {
  const { width, color = false, verbose = false } = options;
  const sections = document.sections.filter(
    ({ detail, blocks }) => (verbose || !detail) && blocks.length > 0,
  );
  // A table may have many thousands of rows that are not shown.
  const shown = (_: string, part?: Block): unknown =>
    part?.kind === 'table' && !verbose
      ? { ...part, rows: part.rows.slice(0, (part.brief ?? Infinity) + 1) }
      : part;
  const measure = measureFor(JSON.stringify({ ...document, sections }, shown));
  const settings = { width: Math.max(NARROWEST, width || WIDEST_PROSE), verbose, measure };
  const lines = separate([
    ...drawOpening(document, settings),
    ...sections.map((each) => drawSection(each, settings)),
  ]);
  return lines.map((line) => `${paint(line, color)}\n`).join('');
}

function drawOpening({ verdict, advice }: Document, settings: Settings): Line[][] {
  const tone = verdict.tone === 'muted' ? undefined : verdict.tone;
  const headline = runsOf(verdict.text).map((run) => ({ ...run, tone: run.tone ?? tone, strong: true }));
  return [
    prose(headline, settings),
    advice.flatMap((text) => prose(text, settings, [{ text: '→ ', graphic: true }])),
  ];
}

function drawSection({ title, blocks }: Section, settings: Settings): Line[] {
  if (title === '') return separate(blocks.map((block) => drawBlock(block, settings)));
  const [heading, remark] = splitTitle(title);
  const body = separate(
    blocks.map((block) => drawBlock(block, { ...settings, width: settings.width - INDENT })),
  );
  return [
    ...prose(
      [
        { text: heading, strong: true },
        { text: remark, tone: 'muted' },
      ],
      settings,
    ),
    ...body.map((line) => [spaces(INDENT), ...line]),
  ];
}

function drawBlock(block: Block, settings: Settings): Line[] {
  switch (block.kind) {
    case 'paragraph':
      return prose(block.text, settings);
    case 'list':
      return block.items.flatMap((item, index) => {
        const number = `${index + 1}.`.padStart(`${block.items.length}.`.length);
        return prose(item, settings, [{ text: `${block.ordered ? number : '•'} `, tone: 'muted' }]);
      });
    case 'table':
      return drawTable(block, settings);
    case 'histogram':
      return drawHistogram(block, settings.width);
    case 'commands':
      // Never wrapped or cut: they are for pasting.
      return block.lines.map((text) => runsOf({ text, code: true }));
  }
}

/** Wrapped text after a lead such as a bullet, with the later lines indented to match. */
function prose(text: Text, { width, measure }: Settings, lead: Line = []): Line[] {
  const hang = widthOf(lead, measure);
  const lines = wrap(runsOf(text), Math.min(width, WIDEST_PROSE) - hang, measure);
  return lines.map((line, index) => [...(index === 0 ? lead : [spaces(hang)]), ...line]);
}

/** Puts an empty line between the groups that have anything to show. */
function separate(groups: Line[][]): Line[] {
  return groups
    .filter((group) => group.some((line) => line.length > 0))
    .flatMap((group, index) => (index === 0 ? group : [[], ...group]));
}

// Only the terminal's own palette, so that the report suits light and dark themes alike.
const TONES: Record<Tone, number> = { good: 32, warning: 33, bad: 31, muted: 2 };
const [BOLD, INVERSE, CYAN] = [1, 7, 36];

function styleOf({ tone, strong, code, graphic, inverse }: TerminalRun): string {
  const colour = tone ? TONES[tone] : (code || graphic) && CYAN;
  return [strong && BOLD, inverse && INVERSE, colour].filter(Boolean).join(';');
}

function paint(line: Line, color: boolean): string {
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
