// Keeps a page small enough to attach, whatever the number and the length of its names.
import { counted } from '../../model/quantities.js';
import type { Block, Cell, Document, Span } from '../document.js';
import { isBar } from '../spans.js';

export interface Detail {
  /** Characters of a name in a table or chart. */
  name: number;
  /** Characters of a name in the inspector of slots, which holds thousands. */
  slotName: number;
  /** Rows of a table, other than that of the nodes. */
  rows: number;
}

/** A page takes the first of these that fits. */
export const DETAILS: Detail[] = [
  { name: 400, slotName: 160, rows: Infinity },
  { name: 400, slotName: 64, rows: 1000 },
  { name: 160, slotName: 32, rows: 1000 },
  { name: 160, slotName: 32, rows: 250 },
  { name: 80, slotName: 16, rows: 100 },
  { name: 80, slotName: 6, rows: 50 },
];

/** Cuts out the middle, since names tend to differ at their ends. */
export function abridgeName(text: string, length: number): string {
  if (text.length <= length) return text;
  const tail = Math.floor(length / 3);
  const start = text.slice(0, length - tail).replace(/\\(x[\da-f]?)?$|[\ud800-\udbff]$/, '');
  const end = text.slice(-tail - 3).replace(/^.{0,2}\\x[\da-f]{2}|^.{3}[\udc00-\udfff]?/, '');
  return `${start}…${end}`;
}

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
  const sections = document.sections.map((section) => {
    const limits = section.id === 'nodes' ? { ...detail, rows: Infinity } : detail;
    return { ...section, blocks: section.blocks.flatMap((block) => abridgeBlock(block, limits)) };
  });
  return { ...document, sections };
}
