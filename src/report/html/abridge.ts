// Keeps a page small enough to attach, whatever the number and the length of its names.
import { counted } from '../../model/quantities.ts';
import type { Block, Cell, Document, Section, Span } from '../document.ts';
import { abridgeName } from '../documents/cells.ts';
import { isBar } from '../spans.ts';

export interface Detail {
  /** Characters of a name in a table or chart. */
  name: number;
  /** Characters of a name in the inspector of slots, which holds thousands. */
  slotName: number;
  /** Rows of a table, other than that of the nodes. */
  rows: number;
  /** Whether to leave out the scripts of a change. Part of a script would be worse than none. */
  dropCommands?: boolean;
}

/** A page takes the first of these that fits. */
export const DETAILS: Detail[] = [
  { name: 400, slotName: 160, rows: Infinity },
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
    const limits = section.id === 'nodes' ? { ...detail, rows: Infinity } : detail;
    return { ...section, blocks: section.blocks.flatMap((block) => abridgeBlock(block, limits)) };
  });
  return { ...document, sections };
}
