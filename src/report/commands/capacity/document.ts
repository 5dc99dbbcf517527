// The report of `capacity`: the order of its sections, its key figures, its CSV, and each primary's memory today.
import type { Capacity, MemoryParts } from '../../../capacity/result.ts';
import { DAYS_IN_MONTH, formatBytes, formatCount, formatPercent } from '../../../model/quantities.ts';
import {
  bytesCell,
  countCell,
  describeInputs,
  figures,
  names,
  nodeLabel,
  percentCell,
  roundShare,
  table,
} from '../../cells.ts';
import type { BarChart } from '../../charts.ts';
import { BYTES, FAIR_SHARE, headroomMark, MAXMEMORY } from '../../charts.ts';
import type { Cell, Document, Section, Sheet, Stat, Text } from '../../document.ts';
import { sheetOf } from '../../document.ts';
import { growthSection, prefixSection, sizingSection } from './forecast.ts';
import { BRIEF_ROWS, dayCount, listedNodes, mostPressedFirst, share, STATUS_TONES } from './phrases.ts';
import { resilienceSections } from './resilience.ts';
import { verdictOf } from './verdict.ts';
import { otherWarnings, strayAdvice, straySection, withStrays } from '../../strays.ts';

export function capacityDocument(capacity: Capacity): Document {
  const sections = [
    nodeSection,
    straySection,
    growthSection,
    prefixSection,
    sizingSection,
    resilienceSections,
    memorySection,
  ];
  const { verdict, advice } = verdictOf(capacity);
  return {
    title: 'Cluster capacity',
    verdict: withStrays(capacity, verdict),
    advice: [...strayAdvice(capacity), ...advice],
    warnings: otherWarnings(capacity),
    stats: statsOf(capacity),
    sections: [
      ...sections.flatMap((section) => section(capacity) ?? []),
      {
        id: 'assumptions',
        title: 'Assumptions',
        blocks: [{ kind: 'list', items: [...inputText(capacity), ...capacity.assumptions] }],
      },
    ],
  };
}

function inputText({ inputs }: Capacity): Text[] {
  return inputs.length > 0
    ? [['The figures, and the days that are counted, start from ', ...describeInputs(inputs), '.']]
    : [];
}

function statsOf({ totals, nodes, growth, months, headroom, takenOn }: Capacity): Stat[] {
  const [first] = mostPressedFirst(nodes);
  const [fullest] = nodes.toSorted((a, b) => (b.utilisation ?? -1) - (a.utilisation ?? -1));
  const [utilisation, days] = [fullest?.utilisation ?? null, first?.daysToFull ?? null];
  const stats: (Stat | false)[] = [
    {
      label: 'Predicted memory',
      text: formatBytes(totals.usedMemory),
      note: takenOn ? `on ${takenOn}` : undefined,
    },
    { label: 'Primaries', text: formatCount(totals.primaries) },
    utilisation !== null && {
      label: 'Fullest node',
      text: formatPercent(utilisation),
      tone: utilisation > 1 ? 'bad' : utilisation > 1 - headroom ? 'warning' : undefined,
      note: nodeLabel(fullest),
    },
    growth !== null && { label: 'Growth next month', text: formatPercent(growth) },
    days !== null && {
      label: 'First node full',
      text: days === 0 ? 'Now' : `in ${dayCount(days)}`,
      tone: days === 0 ? 'bad' : days <= months * DAYS_IN_MONTH ? 'warning' : undefined,
      note: nodeLabel(first),
    },
  ];
  return stats.filter((stat) => !!stat);
}

const PART_NAMES: Record<keyof MemoryParts, string> = {
  data: 'Keys and values',
  keyTables: 'Key tables',
  expiryTables: 'Expiry tables',
  base: 'Server base',
  correction: 'Correction to the reported figure',
  other: 'Buffers and other memory that is not keys',
};

function nodeSection(capacity: Capacity): Section {
  const { nodes, headroom, totals } = capacity;
  const limited = nodes.some(({ maxmemory }) => maxmemory !== null);
  const reported = nodes.some(({ reportedMemory }) => reportedMemory !== null);
  const scale = nodes.reduce((most, node) => Math.max(most, node.usedMemory, node.maxmemory ?? 0), 1);
  const rows = listedNodes(capacity).map((node): Cell[] => {
    const tone = STATUS_TONES[node.status];
    const mark = node.maxmemory === null ? undefined : (node.maxmemory * (1 - headroom)) / scale;
    return [
      [nodeLabel(node), ...(node.failed ? [{ text: ' (failed)', tone: 'bad' } as const] : [])],
      { bar: node.usedMemory / scale, mark, tone },
      bytesCell(node.usedMemory),
      ...(reported ? [bytesCell(node.reportedMemory)] : []),
      ...(limited ? [bytesCell(node.maxmemory), percentCell(node.utilisation, tone)] : []),
      countCell(node.keys),
    ];
  });
  const columns = [
    ...names('Primary'),
    { title: '' },
    ...figures('Predicted', ...(reported ? ['Reported'] : []), ...(limited ? ['Limit', 'Used'] : []), 'Keys'),
  ];
  const marked = limited ? `; the mark is ${share(1 - headroom)} of the limit` : '';
  return {
    id: 'nodes',
    title: `Memory (${formatBytes(totals.usedMemory)} in all${marked})`,
    blocks: [table(columns, rows, BRIEF_ROWS)],
    charts: () => [nodeBars(capacity)],
    keepAllRows: true,
  };
}

function nodeBars({ nodes, headroom }: Capacity): BarChart {
  const owners = nodes.filter(({ slotCount }) => slotCount > 0);
  const fairShare = owners.reduce((sum, { usedMemory }) => sum + usedMemory, 0) / owners.length;
  const rows = nodes.map((node) => ({
    label: nodeLabel(node),
    values: [node.usedMemory],
    marks: [
      node.slotCount > 0 ? fairShare : null,
      node.maxmemory && node.maxmemory * (1 - headroom),
      node.maxmemory,
    ],
    alert: node.status === 'tight' || node.status === 'full',
    note: node.utilisation === null ? undefined : formatPercent(node.utilisation),
  }));
  return {
    kind: 'bars',
    caption: 'Predicted used_memory of each primary',
    rows,
    series: [{ paint: 'main', label: 'used_memory' }],
    marks: [FAIR_SHARE, headroomMark(headroom), MAXMEMORY],
    alert: 'Past the headroom',
    unit: BYTES,
    replacesTableBars: true,
  };
}

function memorySection({ totals: { parts, usedMemory, keys } }: Capacity): Section {
  const shown = Object.entries(PART_NAMES).filter(
    ([part]) => !['correction', 'other'].includes(part) || parts[part as keyof MemoryParts] !== 0,
  );
  const rows = shown.map(([part, name]): Cell[] => {
    const bytes = parts[part as keyof MemoryParts];
    return [
      name,
      { bar: Math.min(1, Math.max(0, bytes / usedMemory)) },
      bytesCell(bytes),
      percentCell(bytes / usedMemory),
      bytesCell(keys > 0 ? bytes / keys : null),
    ];
  });
  const columns = [{ title: 'Part' }, { title: '' }, ...figures('Memory', 'Share', 'Per key')];
  return { id: 'memory', title: 'Where the memory goes', detail: true, blocks: [table(columns, rows)] };
}

/** A row for each primary. */
export function capacitySheet({ nodes }: Capacity): Sheet {
  return sheetOf(nodes, {
    id: (node) => node.id,
    address: (node) => node.address,
    slots: (node) => node.slotCount,
    keys: (node) => node.keys,
    bytes: (node) => node.bytes,
    used_memory: (node) => node.usedMemory,
    reported_memory: (node) => node.reportedMemory,
    maxmemory: (node) => node.maxmemory,
    utilisation: (node) => roundShare(node.utilisation),
    status: (node) => node.status,
    monthly_growth: (node) => roundShare(node.growth),
    used_memory_at_horizon: (node) => (node.growth === null ? null : node.forecast.at(-1)!),
    headroom_month: (node) => node.headroomMonth,
    full_month: (node) => node.fullMonth,
    days_to_headroom: (node) => node.daysToHeadroom,
    days_to_full: (node) => node.daysToFull,
    full_on: (node) => node.fullOn,
  });
}
