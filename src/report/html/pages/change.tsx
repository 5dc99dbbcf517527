// The figures of a plan and of an impact.
import type { VNode } from 'preact';
import { formatBytes, formatCount } from '../../../model/quantities.ts';
import type { SlotRange } from '../../../model/slots.ts';
import { countSlots } from '../../../model/slots.ts';
import type { Change, Impact, Metric, NodeChange, NodeState, Plan } from '../../../plan/result.ts';
import { formatRatio, nodeLabel } from '../../documents/cells.ts';
import { Bars, FAIR_SHARE, MAXMEMORY } from '../charts/bars.tsx';
import { Flows } from '../charts/flows.tsx';
import type { LegendEntry, Unit } from '../charts/plot.tsx';
import { BYTES, COUNT } from '../charts/plot.tsx';
import type { MapNode } from '../charts/slot-layers.ts';
import { labelsBySlot, ownerLayer } from '../charts/slot-layers.ts';
import { SlotMap } from '../charts/slot-map.tsx';
import type { Chart, Figures, Stat } from '../figures.ts';

const LOADS: Record<Metric, { title: string; unit: Unit }> = {
  bytes: { title: 'Bytes', unit: BYTES },
  keys: { title: 'Keys', unit: COUNT },
  cpu: { title: 'CPU microseconds', unit: COUNT },
  network: { title: 'Network bytes', unit: BYTES },
};
const STAGES: LegendEntry[] = [
  { paint: 'faint', label: 'Before' },
  { paint: 'peak', label: 'Peak' },
  { paint: 'main', label: 'After' },
];
const STAGES_CAPTION = 'Before, during and after the moves';
const RIVALS: LegendEntry[] = [
  { paint: 'main', label: 'This plan' },
  { paint: 'faint', label: 'redis-cli' },
];

function stats({ moved, imbalance, blockingKeys }: Change): Stat[] {
  const stats: (Stat | false)[] = [
    { label: 'Slots moved', text: formatCount(moved.slots) },
    { label: 'Keys moved', text: formatCount(moved.keys) },
    moved.bytes !== null && { label: 'Data moved', text: formatBytes(moved.bytes) },
    { label: 'Heaviest node', text: `${formatRatio(imbalance.before)} → ${formatRatio(imbalance.after)}` },
    blockingKeys.length > 0 && {
      label: 'Blocking keys',
      text: formatCount(blockingKeys.length),
      tone: 'warning',
    },
  ];
  return stats.filter((stat) => !!stat);
}

function stagesOf({ before, peak, after }: NodeChange): NodeState[] {
  return [before, peak, after];
}

function LoadBars({ nodes, by }: Change): VNode {
  const rows = nodes.map((node) => ({
    label: nodeLabel(node),
    values: stagesOf(node).map(({ load }) => load),
    marks: [node.fairLoad || null],
  }));
  return (
    <Bars caption={STAGES_CAPTION} rows={rows} series={STAGES} marks={[FAIR_SHARE]} unit={LOADS[by].unit} />
  );
}

function MemoryBars({ nodes }: Change): VNode | null {
  if (!nodes.some(({ maxmemory, peak }) => maxmemory !== null && peak.memory !== null)) return null;
  const rows = nodes.map((node) => ({
    label: nodeLabel(node),
    values: stagesOf(node).map(({ memory }) => memory ?? 0),
    marks: [node.maxmemory],
  }));
  return <Bars caption={STAGES_CAPTION} rows={rows} series={STAGES} marks={[MAXMEMORY]} unit={BYTES} />;
}

function MoveFlows({ nodes, moves, moved }: Change): VNode | null {
  const measure = (['bytes', 'keys', 'slots'] as const).find((each) => moved[each]);
  if (!measure) return null;
  const labels = new Map(nodes.map((node) => [node.id, nodeLabel(node)]));
  const flows = moves.map((move) => ({
    from: labels.get(move.from) ?? move.from,
    to: labels.get(move.to) ?? move.to,
    value: measure === 'slots' ? countSlots(move.slots) : (move[measure] ?? 0),
  }));
  const caption = `From sources, on the left, to targets, in ${measure}`;
  return <Flows caption={caption} flows={flows} unit={measure === 'bytes' ? BYTES : COUNT} />;
}

function Rivalry({ moved, nodes, redisCli, by }: Plan): VNode {
  const amounts = [moved, redisCli.moved].map(({ bytes, keys }) => bytes ?? keys);
  const rows = nodes.map((node, index) => ({
    label: nodeLabel(node),
    values: [node.after.load, redisCli.nodes[index].after.load],
    marks: [node.fairLoad || null],
  }));
  const { title, unit } = LOADS[by];
  const sized = moved.bytes !== null;
  return (
    <>
      <Bars
        caption="What has to move"
        rows={[{ label: sized ? 'Bytes' : 'Keys', values: amounts }]}
        series={RIVALS}
        unit={sized ? BYTES : COUNT}
      />
      <Bars
        caption={`${title} on each primary afterwards`}
        rows={rows}
        series={RIVALS}
        marks={[FAIR_SHARE]}
        unit={unit}
      />
    </>
  );
}

function OwnerMap({ nodes, moves }: Change): VNode {
  const ownership = (slotsOf: (node: NodeChange) => SlotRange[]): MapNode[] =>
    nodes.map((node) => ({ label: nodeLabel(node), slots: slotsOf(node) }));
  const before = ownership(({ slots }) => slots);
  const after = ownership(({ slotsAfter }) => slotsAfter);
  const gains = new Map(nodes.map(({ id }): [string, SlotRange[]] => [id, []]));
  for (const { to, slots } of moves) gains.get(to)?.push(...slots);
  const gained = ownership(({ id }) => gains.get(id) ?? []);
  return (
    <SlotMap
      layers={[
        ownerLayer('Moving to', gained, 'Stays'),
        ownerLayer('Before', before, 'Uncovered'),
        ownerLayer('After', after, 'Uncovered'),
      ]}
      facts={[
        { label: 'Owner before', values: labelsBySlot(before) },
        { label: 'Owner after', values: labelsBySlot(after) },
      ]}
      nodes={ownership(({ slots, slotsAfter }) => [...slots, ...slotsAfter])}
      firstSlot={moves[0].slots[0][0]}
    />
  );
}

export function changeFigures(change: Plan | Impact): Figures {
  const charts: Chart[] = [
    { section: 'nodes', view: <LoadBars {...change} /> },
    { section: 'memory', view: <MemoryBars {...change} /> },
    { section: 'moves', view: <MoveFlows {...change} /> },
  ];
  if (change.kind === 'plan') charts.push({ section: 'comparison', view: <Rivalry {...change} /> });
  return {
    stats: stats(change),
    charts,
    slotMap: change.moves.length > 0 ? <OwnerMap {...change} /> : undefined,
  };
}
