import type { VNode } from 'preact';
import type { Amount, Analysis, NameColumn } from '../../../analysis/result.ts';
import type { NameFields } from '../../../model/name.ts';
import { counted, formatBytes, formatCount } from '../../../model/quantities.ts';
import { abridgeName, formatRatio, nameText, nodeLabel } from '../../documents/cells.ts';
import type { Detail } from '../abridge.ts';
import { Bars, FAIR_SHARE, hasLabelledRows, MAXMEMORY } from '../charts/bars.tsx';
import { SlotLoadHistogram } from '../charts/histogram.tsx';
import { BYTES, COUNT, largest } from '../charts/plot.tsx';
import { heatLayer, labelsBySlot, ownerLayer } from '../charts/slot-layers.ts';
import type { SlotFact } from '../charts/slot-map.tsx';
import { SlotMap } from '../charts/slot-map.tsx';
import { Treemap } from '../charts/treemap.tsx';
import type { Figures, Stat } from '../figures.ts';

const UNITS = { bytes: BYTES, keys: COUNT };

function loadOf({ keys, bytes }: Amount): number {
  return bytes ?? keys;
}

function stats({ totals, nodes, balance, distribution, measure }: Analysis): Stat[] {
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

function NodeBars({ nodes, balance, measure }: Analysis): VNode {
  const rows = nodes.map((node) => ({
    label: nodeLabel(node),
    values: [loadOf(node)],
    marks: [
      node.ratio === null ? null : (balance?.fairShare ?? null),
      measure === 'bytes' ? node.maxmemory : null,
    ],
    alert: balance?.status === 'skewed' && (node.ratio ?? 0) > balance.heavyAbove,
    note: node.ratio === null ? '-' : formatRatio(node.ratio),
  }));
  return (
    <Bars
      caption={`${measure === 'bytes' ? 'Bytes' : 'Keys'} on each primary`}
      rows={rows}
      series={[{ paint: 'main', label: measure }]}
      marks={[FAIR_SHARE, MAXMEMORY]}
      alert="Heavy"
      unit={UNITS[measure]}
    />
  );
}

function namesOf({ names, hex, length }: NameColumn, limit: number): (string | null)[] {
  return names.map((name, slot) => {
    if (name === null) return null;
    const fields: NameFields<'name'> = { name, nameHex: hex[slot], nameLength: length[slot] };
    return abridgeName(nameText('name', fields), limit) || '(empty)';
  });
}

function nameFacts({ slotDetails }: Analysis, limit: number): SlotFact[] {
  if (!slotDetails) return [];
  const { largestKey, largestKeyBytes, tag } = slotDetails;
  const tags = {
    label: 'Hash tag',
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

function HeatMap({ analysis, detail }: { analysis: Analysis; detail: Detail }): VNode {
  const { keys, bytes } = analysis.slots;
  const nodes = analysis.nodes.map((node) => ({ label: nodeLabel(node), slots: node.slots }));
  const layers = [
    bytes && heatLayer('Bytes', bytes, BYTES),
    heatLayer('Keys', keys, COUNT),
    nodes.length > 0 && ownerLayer('Owner', nodes, 'Uncovered'),
  ].filter((layer) => !!layer);
  const facts = [
    nodes.length > 0 && { label: 'Owner', values: labelsBySlot(nodes).map((label) => label ?? 'Uncovered') },
    { label: 'Keys', values: keys.map(formatCount) },
    bytes && { label: 'Bytes', values: bytes.map(formatBytes) },
    ...nameFacts(analysis, detail.slotName),
  ].filter((fact) => !!fact);
  const loads = bytes ?? keys;
  return <SlotMap layers={layers} facts={facts} nodes={nodes} firstSlot={loads.indexOf(largest(loads))} />;
}

function Prefixes({ analysis, detail }: { analysis: Analysis; detail: Detail }): VNode {
  const { topPrefixes, totals, measure } = analysis;
  const parts = topPrefixes.map((prefix) => ({
    label: abridgeName(nameText('prefix', prefix), detail.name) || '(empty)',
    value: loadOf(prefix),
  }));
  return (
    <Treemap caption={`Share of all ${measure}`} parts={parts} total={loadOf(totals)} unit={UNITS[measure]} />
  );
}

export function analysisFigures(analysis: Analysis, detail: Detail): Figures {
  const { nodes, slots, measure, totals } = analysis;
  const charts = [
    { section: 'nodes', view: <NodeBars {...analysis} />, replacesBars: hasLabelledRows(nodes.length) },
    {
      section: 'slots',
      last: true,
      view: <SlotLoadHistogram perSlot={slots.bytes ?? slots.keys} unit={UNITS[measure]} noun={measure} />,
    },
    { section: 'top-prefixes', view: <Prefixes analysis={analysis} detail={detail} /> },
  ];
  return {
    stats: stats(analysis),
    charts: loadOf(totals) > 0 ? charts : [],
    slotMap: <HeatMap analysis={analysis} detail={detail} />,
  };
}
