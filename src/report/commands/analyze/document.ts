// The report of `analyze`: the order of its sections, its key figures, and its CSV.
import type { Analysis } from '../../../analysis/result.ts';
import { formatBytes, formatCount } from '../../../model/quantities.ts';
import { formatRanges } from '../../../model/slots.ts';
import { formatRatio, roundShare } from '../../cells.ts';
import type { Document, Sheet, Stat } from '../../document.ts';
import { sheetOf } from '../../document.ts';
import { coldAdvice, ttlFinding } from './findings.ts';
import { breakdownSections, inputSection, summarySection } from './inputs.ts';
import { memoryAdvice, memorySections, memoryStats, withMemory } from './memory.ts';
import { causeSection, migrationSection, nodeSection, withoutTagsSection } from './nodes.ts';
import { groupSections, ownerSheet, prefixSections } from './owners.ts';
import { rankingSections } from './rankings.ts';
import { slotMapSection, slotSection } from './slots.ts';
import { adviceOf, verdictOf } from './verdict.ts';
import type { View } from './view.ts';
import { createView, nameAt } from './view.ts';
import { otherWarnings, straySection } from '../../strays.ts';

export function analysisDocument(analysis: Analysis): Document {
  const view = createView(analysis);
  const findings =
    analysis.totals.keys === 0
      ? [nodeSection(view), slotMapSection(view), migrationSection(view)]
      : [
          nodeSection(view),
          straySection(view),
          causeSection(view),
          ...groupSections(view),
          slotMapSection(view),
          withoutTagsSection(view),
          migrationSection(view),
          slotSection(view),
          ...rankingSections(view),
          ...prefixSections(view),
          ...breakdownSections(view),
        ];
  const { tone, text } = withMemory(view, verdictOf(view));
  return {
    title: 'Cluster analysis',
    verdict: { tone, text: [text, ttlFinding(view)].flat() },
    advice: [...memoryAdvice(view), ...adviceOf(view), ...coldAdvice(view)],
    warnings: otherWarnings(analysis),
    stats: [...memoryStats(view), ...statsOf(view)],
    sections: [summarySection(view), ...memorySections(view), ...findings, inputSection(view)].filter(
      (section) => section !== undefined,
    ),
  };
}

function statsOf({ totals, nodes, balance, distribution, slots, measure, formatLoad, label }: View): Stat[] {
  const stats: Stat[] = [{ label: 'Keys', text: formatCount(totals.keys) }];
  if (totals.bytes !== null) stats.push({ label: 'Data', text: formatBytes(totals.bytes) });
  if (nodes.length > 0) stats.push({ label: 'Primaries', text: formatCount(nodes.length) });
  if (balance) {
    const tone = balance.status === 'skewed' ? 'bad' : undefined;
    stats.push({
      label: 'Heaviest node',
      text: formatRatio(balance.heaviest.ratio),
      note: label(balance.heaviest.id),
      tone,
    });
  }
  const note = totals.keys > 0 ? `slot ${slots[measure]!.indexOf(distribution.max)}` : undefined;
  return [...stats, { label: 'Heaviest slot', text: formatLoad(distribution.max), note }];
}

export type SheetRows = 'slot' | 'node' | 'prefix' | 'group';

export function analysisSheet(
  analysis: Analysis,
  per: SheetRows = analysis.slotDetails || analysis.nodes.length === 0 ? 'slot' : 'node',
): Sheet {
  if (per === 'prefix' || per === 'group') return ownerSheet(analysis, per);
  return per === 'slot' ? slotSheet(analysis) : nodeSheet(analysis);
}

function slotSheet({ slots, nodes, slotDetails: details, withoutTags }: Analysis): Sheet {
  return sheetOf([...slots.keys.keys()], {
    slot: (slot) => slot,
    keys: (slot) => slots.keys[slot],
    bytes: (slot) => slots.bytes?.[slot] ?? null,
    ...(details && {
      owner_id: (slot) => nodes[details.owner[slot]]?.id ?? null,
      owner_address: (slot) => nodes[details.owner[slot]]?.address ?? null,
      largest_key: (slot) => nameAt(details.largestKey, slot),
      largest_key_bytes: (slot) =>
        details.largestKey.names[slot] === null ? null : details.largestKeyBytes![slot],
      hash_tag: (slot) => nameAt(details.tag, slot),
    }),
    ...(withoutTags && {
      keys_without_tags: (slot) => withoutTags.slots.keys[slot],
      bytes_without_tags: (slot) => withoutTags.slots.bytes?.[slot] ?? null,
    }),
  });
}

function nodeSheet({ nodes, withoutTags }: Analysis): Sheet {
  return sheetOf(nodes, {
    id: (node) => node.id,
    address: (node) => node.address,
    slots: (node) => node.slotCount,
    keys: (node) => node.keys,
    bytes: (node) => node.bytes,
    share: (node) => roundShare(node.ratio),
    replicas: (node) => node.replicas.length,
    failed: (node) => String(node.failed),
    slot_ranges: (node) => formatRanges(node.slots),
    ...(withoutTags && {
      keys_without_tags: (_, index) => withoutTags.nodes[index].keys,
      bytes_without_tags: (_, index) => withoutTags.nodes[index].bytes,
      share_without_tags: (_, index) => roundShare(withoutTags.nodes[index].ratio),
    }),
  });
}
