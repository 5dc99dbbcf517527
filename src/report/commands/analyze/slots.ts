// The sections that show all the slots at once.
import type { Analysis, NameColumn } from '../../../analysis/result.ts';
import { formatBytes, formatCount } from '../../../model/quantities.ts';
import { SLOT_COUNT, sumOver } from '../../../model/slots.ts';
import { abridgeName, nodeLabel, paragraph } from '../../cells.ts';
import type { NameLengths, SlotFact, SlotMapChart } from '../../charts.ts';
import { BYTES, COUNT, labelsBySlot, largest } from '../../charts.ts';
import type { Section } from '../../document.ts';
import type { View } from './view.ts';
import { hasLoad, nameAt, UNITS } from './view.ts';

const HISTOGRAM_BARS = 64;
const SLOTS_PER_BAR = SLOT_COUNT / HISTOGRAM_BARS;

export function slotSection(view: View): Section {
  const { slots, measure, distribution, formatLoad } = view;
  const values = Array.from({ length: HISTOGRAM_BARS }, (_, bar) =>
    sumOver(slots[measure]!, [[bar * SLOTS_PER_BAR, (bar + 1) * SLOTS_PER_BAR - 1]]),
  );
  const { median, p99, max, empty } = distribution;
  const text =
    `Per slot: median ${formatLoad(median)}, p99 ${formatLoad(p99)}, max ${formatLoad(max)}; ` +
    `${formatCount(empty)} empty.`;
  return {
    id: 'slots',
    title: `Across the slots (${measure} per ${SLOTS_PER_BAR} slots)`,
    blocks: [
      {
        kind: 'histogram',
        values,
        firstLabel: '0',
        lastLabel: `${SLOT_COUNT - 1}`,
        format: measure === 'bytes' ? formatBytes : formatCount,
      },
      paragraph(text),
    ],
    charts: () =>
      hasLoad(view)
        ? [{ kind: 'slot-loads', perSlot: slots[measure]!, unit: UNITS[measure], noun: measure }]
        : [],
  };
}

export function slotMapSection(analysis: Analysis): Section {
  return {
    id: 'all-slots',
    title: 'Slot map',
    blocks: [],
    charts: (lengths) => [slotMap(analysis, lengths)],
  };
}

function slotMap(analysis: Analysis, { slotName }: NameLengths): SlotMapChart {
  const { keys, bytes } = analysis.slots;
  const nodes = analysis.nodes.map((node) => ({ label: nodeLabel(node), slots: node.slots }));
  const layers = [
    analysis.measure === 'bytes' && { title: 'Bytes', perSlot: bytes!, unit: BYTES },
    { title: 'Keys', perSlot: keys, unit: COUNT },
    nodes.length > 0 && { title: 'Owner', owners: nodes, unowned: 'Uncovered' },
  ].filter((layer) => !!layer);
  const facts = [
    nodes.length > 0 && { label: 'Owner', values: labelsBySlot(nodes).map((label) => label ?? 'Uncovered') },
    { label: 'Keys', values: keys.map(formatCount) },
    bytes && { label: 'Bytes', values: bytes.map(formatBytes) },
    ...nameFacts(analysis, slotName),
  ].filter((fact) => !!fact);
  const loads = analysis.slots[analysis.measure]!;
  return { kind: 'slot-map', layers, facts, nodes, firstSlot: loads.indexOf(largest(loads)) };
}

function nameFacts({ slotDetails }: Analysis, limit: number): SlotFact[] {
  if (!slotDetails) return [];
  const { largestKey, largestKeyBytes, tag } = slotDetails;
  const tags = {
    // It is the heaviest that the scan kept or, failing that, the largest key's.
    label: 'A hash tag',
    values: namesOf(tag, limit).map((name) => name && `{${name}}`),
    code: true,
  };
  if (!largestKeyBytes) return [tags];
  const keys = namesOf(largestKey, limit);
  return [
    { label: 'Largest key', values: keys, code: true },
    { label: 'Its size', values: keys.map((key, slot) => key && formatBytes(largestKeyBytes[slot])) },
    tags,
  ];
}

function namesOf(column: NameColumn, limit: number): (string | null)[] {
  return column.names.map((_, slot) => {
    const name = nameAt(column, slot);
    return name === null ? null : abridgeName(name, limit) || '(empty)';
  });
}
