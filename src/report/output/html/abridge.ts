// Keeps a page small enough to attach, whatever the number and the length of its names.
import { counted } from '../../../model/quantities.ts';
import type { NameLengths } from '../../charts.ts';
import type { Block, Cell, Document, Section, Span } from '../../document.ts';
import { isBar } from '../../document.ts';
import { abridgeName } from '../../cells.ts';

interface Detail extends NameLengths {
  /** The most rows of a table. */
  rows: number;
  /** Whether to leave out the scripts of a change. Part of a script would be worse than none. */
  dropCommands?: boolean;
}

/** From the most detail to the least. A page takes the first that keeps it under its size limit. */
export const DETAILS: Detail[] = [
  { name: 400, slotName: 160, rows: 5000 },
  { name: 400, slotName: 64, rows: 1000 },
  { name: 160, slotName: 32, rows: 1000 },
  { name: 160, slotName: 32, rows: 250 },
  { name: 160, slotName: 16, rows: 250, dropCommands: true },
  { name: 80, slotName: 16, rows: 100, dropCommands: true },
  { name: 80, slotName: 6, rows: 50, dropCommands: true },
];

function abridgeCell(cell: Cell, length: number): Cell {
  const abridgeSpan = (span: Span): Span =>
    typeof span === 'object' && span.code ? { ...span, text: abridgeName(span.text, length) } : span;
  if (isBar(cell)) return cell;
  return Array.isArray(cell) ? cell.map(abridgeSpan) : abridgeSpan(cell);
}

function abridgeBlock(block: Block, { name, rows }: Detail): Block[] {
  if (block.kind !== 'table') return [block];
  const kept = block.rows.slice(0, rows).map((row) => row.map((cell) => abridgeCell(cell, name)));
  const left = block.rows.length - kept.length;
  const text = `${counted(left, 'more row')} would make this page too large. The JSON and Markdown reports have them all.`;
  return [{ ...block, rows: kept }, ...(left > 0 ? [{ kind: 'paragraph' as const, text }] : [])];
}

export function abridge(document: Document, detail: Detail): Document {
  const sections = document.sections.map((section): Section => {
    if (detail.dropCommands && section.blocks.some(({ kind }) => kind === 'commands')) {
      const text = 'These would make this page too large. The Markdown report has them.';
      return { ...section, blocks: [{ kind: 'paragraph', text }] };
    }
    const limits = section.keepAllRows ? { ...detail, rows: Infinity } : detail;
    return { ...section, blocks: section.blocks.flatMap((block) => abridgeBlock(block, limits)) };
  });
  return { ...document, sections };
}
