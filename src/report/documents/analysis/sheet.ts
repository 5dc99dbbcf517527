import type { Analysis, NameColumn, SlotDetails } from '../../../analysis/result.ts';
import { formatRanges } from '../../../model/slots.ts';
import type { Sheet } from '../../document.ts';
import { nameText } from '../cells.ts';

type Value = Sheet['rows'][number][number];
type SheetColumn = [title: string, valueAt: (index: number) => Value];

/** A row for each slot if the analysis has slot details or no primaries; otherwise one for each primary. */
export function analysisSheet(analysis: Analysis): Sheet {
  const perSlot = analysis.slotDetails !== undefined || analysis.nodes.length === 0;
  const columns = perSlot ? slotColumns(analysis) : nodeColumns(analysis);
  return {
    header: columns.map(([title]) => title),
    rows: (perSlot ? analysis.slots.keys : analysis.nodes).map((_, index) =>
      columns.map(([, valueAt]) => valueAt(index)),
    ),
  };
}

function slotColumns({ slots, nodes, slotDetails, withoutTags }: Analysis): SheetColumn[] {
  const columns: SheetColumn[] = [
    ['slot', (slot) => slot],
    ['keys', (slot) => slots.keys[slot]],
    ['bytes', (slot) => slots.bytes?.[slot] ?? null],
  ];
  if (slotDetails) columns.push(...detailColumns(slotDetails, nodes));
  if (withoutTags) {
    columns.push(
      ['keys_without_tags', (slot) => withoutTags.slots.keys[slot]],
      ['bytes_without_tags', (slot) => withoutTags.slots.bytes?.[slot] ?? null],
    );
  }
  return columns;
}

function detailColumns(
  { owner, largestKey, largestKeyBytes, tag }: SlotDetails,
  nodes: Analysis['nodes'],
): SheetColumn[] {
  return [
    ['owner_id', (slot) => nodes[owner[slot]]?.id ?? null],
    ['owner_address', (slot) => nodes[owner[slot]]?.address ?? null],
    ['largest_key', (slot) => nameAt(largestKey, slot)],
    ['largest_key_bytes', (slot) => (largestKey.names[slot] === null ? null : largestKeyBytes![slot])],
    ['hash_tag', (slot) => nameAt(tag, slot)],
  ];
}

function nameAt({ names, hex, length }: NameColumn, slot: number): string | null {
  const name = names[slot];
  return name === null ? null : nameText('name', { name, nameHex: hex[slot], nameLength: length[slot] });
}

function nodeColumns({ nodes, withoutTags }: Analysis): SheetColumn[] {
  const rounded = (ratio: number | null): Value => (ratio === null ? null : Number(ratio.toFixed(4)));
  const columns: SheetColumn[] = [
    ['id', (index) => nodes[index].id],
    ['address', (index) => nodes[index].address],
    ['slots', (index) => nodes[index].slotCount],
    ['keys', (index) => nodes[index].keys],
    ['bytes', (index) => nodes[index].bytes],
    ['share', (index) => rounded(nodes[index].ratio)],
    ['replicas', (index) => nodes[index].replicas.length],
    ['failed', (index) => String(nodes[index].failed)],
    ['slot_ranges', (index) => formatRanges(nodes[index].slots)],
  ];
  if (withoutTags) {
    columns.push(
      ['keys_without_tags', (index) => withoutTags.nodes[index].keys],
      ['bytes_without_tags', (index) => withoutTags.nodes[index].bytes],
      ['share_without_tags', (index) => rounded(withoutTags.nodes[index].ratio)],
    );
  }
  return columns;
}
