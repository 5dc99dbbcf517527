// A Document as GitHub-flavoured Markdown, for a ticket or a pull request.
import type { Block, Cell, Column, Document, Text, Run } from '../document.ts';
import { printableLine } from '../escape.ts';
import { isBar, plainText, runsOf } from '../document.ts';
import { drawBar, drawHistogram } from './text/graphics.ts';

const BAR_WIDTH = 16;
const HISTOGRAM_WIDTH = 80;

export function toMarkdown({ title, verdict, advice, warnings, sections }: Document): string {
  const parts = [
    `# ${inline(title)}`,
    paragraph(runsOf(verdict.text).map((run) => ({ ...run, strong: true }))),
    ...advice.map(paragraph),
    ...warnings.map((warning) => `> **Warning:** ${inline(warning)}`),
    ...sections
      .filter(({ blocks }) => blocks.length > 0)
      .flatMap((section) => [`## ${inline(section.title)}`, ...section.blocks.map(block)]),
  ];
  return `${parts.filter((part) => part !== '').join('\n\n')}\n`;
}

function block(content: Block): string {
  switch (content.kind) {
    case 'paragraph':
      return paragraph(content.text);
    case 'list':
      return content.items
        .map((item, index) => `${content.ordered ? `${index + 1}.` : '-'} ${paragraph(item)}`)
        .join('\n');
    case 'table':
      return table(content.columns, content.rows);
    case 'histogram':
      return fenced('text', drawHistogram(content, HISTOGRAM_WIDTH).map(plainText));
    case 'commands':
      return fenced('sh', content.lines.map(printableLine));
  }
}

function table(columns: Column[], rows: Cell[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return [
    line(columns.map(({ title }) => tableCell(title))),
    line(columns.map(({ align }) => (align === 'right' ? '--:' : '---'))),
    ...rows.map((row) => line(row.map(tableCell))),
  ].join('\n');
}

function tableCell(cell: Cell): string {
  const text = isBar(cell) ? codeSpan(plainText(drawBar(cell, BAR_WIDTH))) : inline(cell);
  // Renderers disagree on a backslash before an escaped pipe, and some would end the cell there.
  return text.replaceAll('\\|', '\\x5c|').replaceAll('|', '\\|');
}

/** Keeps the first characters from starting a list, a heading or a code block. */
function paragraph(text: Text): string {
  return inline(text)
    .trimStart()
    .replace(/^[-+=]/, '\\$&')
    .replace(/^(\d+)([.)](?: |$))/, '$1\\$2');
}

/** Marks up neighbouring runs of one style together, since `**a****b**` would not render as bold `ab`. */
function markUp(
  runs: Run[],
  style: 'strong' | 'code',
  write: (group: Run[], styled: boolean) => string,
): string {
  const groups: Run[][] = [];
  for (const run of runs) {
    const last = groups.at(-1);
    if (last && !last[0][style] === !run[style]) last.push(run);
    else groups.push([run]);
  }
  return groups.map((group) => write(group, !!group[0][style])).join('');
}

function inline(text: Text): string {
  const runs = runsOf(text).filter((run) => run.text !== '');
  return markUp(runs, 'strong', (group, strong) => {
    const markup = markUp(group, 'code', (part, code) => (code ? codeSpan : escape)(plainText(part)));
    return strong ? markup.replace(/\S(?:.*\S)?/, '**$&**') : markup;
  });
}

function escape(text: string): string {
  return text.replace(/[\\`*_[\]<>~&$#@]|:(?=\/\/)|(?<=www)\./gi, '\\$&');
}

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}

function codeSpan(text: string): string {
  const fence = fenceFor(text, 1);
  const padding = /^[` ]|`$/.test(text) ? ' ' : '';
  return fence + padding + text + padding + fence;
}

function fenced(language: string, lines: string[]): string {
  const body = lines.join('\n');
  const fence = fenceFor(body, 3);
  return `${fence}${language}\n${body}\n${fence}`;
}
