import type { VNode } from 'preact';
import type { Capacity } from '../../../capacity/result.ts';
import { counted, formatBytes, formatCount, formatPercent } from '../../../model/quantities.ts';
import { nodeLabel } from '../../documents/cells.ts';
import { Bars, FAIR_SHARE, hasLabelledRows, headroomMark, MAXMEMORY } from '../charts/bars.tsx';
import { GrowthCurves } from '../charts/growth.tsx';
import { BYTES, COUNT, largest } from '../charts/plot.tsx';
import type { Figures, Stat } from '../figures.ts';

function stats({ totals, nodes, growth, months, headroom }: Capacity): Stat[] {
  const limited = nodes.some(({ maxmemory }) => maxmemory !== null);
  const fullest = largest(nodes.map(({ utilisation }) => utilisation));
  const fullIn = nodes.reduce((soonest, { fullMonth }) => Math.min(soonest, fullMonth ?? Infinity), Infinity);
  const stats: (Stat | false)[] = [
    { label: 'Predicted memory', text: formatBytes(totals.usedMemory) },
    { label: 'Primaries', text: formatCount(totals.primaries) },
    limited && {
      label: 'Fullest node',
      text: formatPercent(fullest),
      tone: fullest >= 1 ? 'bad' : fullest > 1 - headroom ? 'warning' : undefined,
    },
    growth !== null && { label: 'Growth a month', text: formatPercent(growth) },
    fullIn < Infinity && {
      label: 'First node full',
      text: fullIn === 0 ? 'Now' : `in ${counted(fullIn, 'month')}`,
      tone: fullIn === 0 ? 'bad' : fullIn <= months ? 'warning' : undefined,
    },
  ];
  return stats.filter((stat) => !!stat);
}

function NodeBars({ nodes, headroom }: Capacity): VNode {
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
  return (
    <Bars
      caption="Predicted used_memory of each primary"
      rows={rows}
      series={[{ paint: 'main', label: 'used_memory' }]}
      marks={[FAIR_SHARE, headroomMark(headroom), MAXMEMORY]}
      alert="Past the headroom"
      unit={BYTES}
    />
  );
}

function HostBars({ resilience, totals }: Capacity): VNode | null {
  const costly = resilience?.hosts.filter(({ unavailable }) => unavailable.keys > 0) ?? [];
  if (costly.length === 0) return null;
  const rows = costly.map(({ host, unavailable }) => ({
    label: host,
    values: [unavailable.keys],
    marks: [totals.keys],
    note: formatPercent(unavailable.keys / totals.keys),
  }));
  return (
    <Bars
      caption="Keys that stay down, for each host that failover cannot make up for"
      rows={rows}
      series={[{ paint: 'alert', label: 'Down' }]}
      marks={[{ ...FAIR_SHARE, label: 'All keys' }]}
      unit={COUNT}
    />
  );
}

export function capacityFigures(capacity: Capacity): Figures {
  return {
    stats: stats(capacity),
    charts: [
      {
        section: 'nodes',
        view: <NodeBars {...capacity} />,
        replacesBars: hasLabelledRows(capacity.nodes.length),
      },
      { section: 'growth', view: <GrowthCurves capacity={capacity} /> },
      { section: 'hosts', view: <HostBars {...capacity} /> },
    ],
  };
}
