// The report of `analyze`: the order of its sections, its key figures, and its CSV.
import type { Analysis, SlotDetails } from '../../../analysis/result.ts';
import { counted, formatBytes, formatCount } from '../../../model/quantities.ts';
import { formatRanges } from '../../../model/slots.ts';
import type { Document, Sheet, Stat } from '../../document.ts';
import { formatRatio } from '../../cells.ts';
import { adviceOf, verdictOf } from './verdict.ts';
import { breakdownSections, inputSection, summarySection } from './inputs.ts';
import { causeSection, migrationSection, nodeSection, withoutTagsSection } from './nodes.ts';
import { rankingSections } from './rankings.ts';
import { slotMapSection, slotSection } from './slots.ts';
import { createView, nameAt } from './view.ts';

export function analysisDocument(analysis: Analysis): Document {
  const view = createView(analysis);
  const findings =
    analysis.totals.keys === 0
      ? [nodeSection(view), slotMapSection(view), migrationSection(view)]
      : [
          nodeSection(view),
          causeSection(view),
          slotMapSection(view),
          withoutTagsSection(view),
          migrationSection(view),
          slotSection(view),
          ...rankingSections(view),
          ...breakdownSections(view),
        ];
  return {
    title: 'Cluster analysis',
    verdict: verdictOf(view),
    advice: adviceOf(view),
    warnings: analysis.warnings.map(({ message }) => message),
    stats: statsOf(analysis),
    sections: [summarySection(view), ...findings, inputSection(view)].filter(
      (section) => section !== undefined,
    ),
  };
}

function statsOf({ totals, nodes, balance, distribution, measure }: Analysis): Stat[] {
  const tone = balance?.status === 'skewed' ? 'bad' : undefined;
  return [
    { label: 'Keys', text: formatCount(totals.keys) },
    totals.bytes !== null && { label: 'Data', text: formatBytes(totals.bytes) },
    nodes.length > 0 && { label: 'Primaries', text: formatCount(nodes.length) },
    balance &&
      ({
        label: 'Heaviest node',
        text: formatRatio(balance.heaviest.ratio),
        note: 'its share',
        tone,
      } satisfies Stat),
    {
      label: 'Heaviest slot',
      text: measure === 'bytes' ? formatBytes(distribution.max) : counted(distribution.max, 'key'),
    },
  ].filter((stat) => !!stat);
}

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
