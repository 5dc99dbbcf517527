// Each primary's memory today, and what it is made of.
import type { Capacity, MemoryParts } from '../../../capacity/result.ts';
import { formatBytes } from '../../../model/quantities.ts';
import type { Cell, Section } from '../../document.ts';
import { bytesCell, countCell, figures, nodeLabel, percentCell } from '../cells.ts';
import { BRIEF_ROWS, listedNodes, share, STATUS_TONES } from './phrases.ts';

const PART_NAMES: Record<keyof MemoryParts, string> = {
  data: 'Keys and values',
  keyTables: 'Key tables',
  expiryTables: 'Expiry tables',
  base: 'Server base',
  correction: 'Correction to the reported figure',
};

export function nodeSection(capacity: Capacity): Section {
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
    { title: 'Primary', shrink: true },
    { title: '' },
    ...figures('Predicted', ...(reported ? ['Reported'] : []), ...(limited ? ['Limit', 'Used'] : []), 'Keys'),
  ];
  const marked = limited ? `; the mark is ${share(1 - headroom)} of the limit` : '';
  return {
    id: 'nodes',
    title: `Memory (${formatBytes(totals.usedMemory)} in all${marked})`,
    blocks: [{ kind: 'table', columns, rows, brief: BRIEF_ROWS }],
  };
}

export function memorySection({ totals: { parts, usedMemory, keys } }: Capacity): Section {
  const shown = Object.entries(PART_NAMES).filter(
    ([part]) => part !== 'correction' || parts.correction !== 0,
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
  return {
    id: 'memory',
    title: 'Where the memory goes',
    detail: true,
    blocks: [{ kind: 'table', columns, rows }],
  };
}
