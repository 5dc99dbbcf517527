// The charts and key figures of a plan and of an impact.
import { formatBytes, formatCount } from '../../../model/quantities.ts';
import type { SlotRange } from '../../../model/slots.ts';
import { countSlots } from '../../../model/slots.ts';
import type { Change, Metric, NodeChange, NodeState, Plan } from '../../../plan/result.ts';
import type { BarChart, Chart, LegendEntry, MapNode, SlotMapChart, Unit } from '../../charts.ts';
import { BYTES, COUNT, FAIR_SHARE, labelsBySlot, MAXMEMORY } from '../../charts.ts';
import type { Stat } from '../../document.ts';
import { formatRatio, nodeLabel } from '../../cells.ts';
import { formatCpu, formatRate } from '../../traffic-phrases.ts';
import { shownLoad } from './view.ts';

const LOADS: Record<Metric, { title: string; unit: Unit }> = {
  bytes: { title: 'Bytes', unit: BYTES },
  keys: { title: 'Keys', unit: COUNT },
  cpu: { title: 'CPU use', unit: { ...COUNT, format: formatCpu } },
  commands: { title: 'Commands', unit: { ...COUNT, format: formatRate } },
  network: { title: 'Network bytes', unit: BYTES },
};
const STAGES: LegendEntry[] = [
  { paint: 'faint', label: 'Before' },
  { paint: 'peak', label: 'Peak' },
  { paint: 'main', label: 'After' },
];
const STAGES_CAPTION = 'Before, during and after the moves';
const PLANNERS: LegendEntry[] = [
  { paint: 'main', label: 'This plan' },
  { paint: 'faint', label: 'redis-cli' },
];

export function statsOf({ moved, imbalance, blockingKeys, nodes }: Change): Stat[] {
  const ratio = ({ after, fairLoad }: NodeChange): number => (fairLoad > 0 ? after.load / fairLoad : 0);
  const heaviest = nodes.reduce((most, node) => (ratio(node) > ratio(most) ? node : most));
  const stats: (Stat | false)[] = [
    { label: 'Slots moved', text: formatCount(moved.slots) },
    { label: 'Keys moved', text: formatCount(moved.keys) },
    moved.bytes !== null && { label: 'Data moved', text: formatBytes(moved.bytes) },
    {
      label: 'Heaviest node',
      text: `${formatRatio(imbalance.before)} → ${formatRatio(imbalance.after)}`,
      note: `afterwards ${nodeLabel(heaviest)}`,
    },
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

export function loadBars(change: Change): BarChart {
  const { nodes, by } = change;
  const rows = nodes.map((node) => ({
    label: nodeLabel(node),
    values: stagesOf(node).map(({ load }) => shownLoad(change, load)),
    marks: [shownLoad(change, node.fairLoad) || null],
  }));
  return {
    kind: 'bars',
    caption: STAGES_CAPTION,
    rows,
    series: STAGES,
    marks: [{ ...FAIR_SHARE, label: 'Fair share afterwards' }],
    unit: LOADS[by].unit,
  };
}

export function memoryBars({ nodes }: Change): Chart[] {
  if (!nodes.some(({ maxmemory, peak }) => maxmemory !== null && peak.memory !== null)) return [];
  const rows = nodes.map((node) => ({
    label: nodeLabel(node),
    values: stagesOf(node).map(({ memory }) => memory ?? 0),
    marks: [node.maxmemory],
  }));
  return [{ kind: 'bars', caption: STAGES_CAPTION, rows, series: STAGES, marks: [MAXMEMORY], unit: BYTES }];
}

export function moveFlows({ nodes, moves, moved }: Change): Chart[] {
  const measure = (['bytes', 'keys', 'slots'] as const).find((each) => moved[each]);
  if (!measure) return [];
  const labels = new Map(nodes.map((node) => [node.id, nodeLabel(node)]));
  const flows = moves.map((move) => ({
    from: labels.get(move.from) ?? move.from,
    to: labels.get(move.to) ?? move.to,
    value: measure === 'slots' ? countSlots(move.slots) : (move[measure] ?? 0),
  }));
  const caption = `From sources, on the left, to targets, in ${measure}`;
  return [{ kind: 'flows', caption, flows, unit: measure === 'bytes' ? BYTES : COUNT }];
}

export function comparisonBars(plan: Plan): Chart[] {
  const { moved, nodes, redisCli, by } = plan;
  const amounts = [moved, redisCli.moved].map(({ bytes, keys }) => bytes ?? keys);
  const rows = nodes.map((node, index) => ({
    label: nodeLabel(node),
    values: [node.after.load, redisCli.nodes[index].after.load].map((load) => shownLoad(plan, load)),
    marks: [shownLoad(plan, node.fairLoad) || null],
  }));
  const { title, unit } = LOADS[by];
  const sized = moved.bytes !== null;
  return [
    {
      kind: 'bars',
      caption: 'What has to move',
      rows: [{ label: sized ? 'Bytes' : 'Keys', values: amounts }],
      series: PLANNERS,
      unit: sized ? BYTES : COUNT,
    },
    {
      kind: 'bars',
      caption: `${title} on each primary afterwards`,
      rows,
      series: PLANNERS,
      marks: [FAIR_SHARE],
      unit,
    },
  ];
}

export function ownerMap({ nodes, moves }: Change): SlotMapChart {
  const ownership = (slotsOf: (node: NodeChange) => SlotRange[]): MapNode[] =>
    nodes.map((node) => ({ label: nodeLabel(node), slots: slotsOf(node) }));
  const before = ownership(({ slots }) => slots);
  const after = ownership(({ slotsAfter }) => slotsAfter);
  const gains = new Map(nodes.map(({ id }): [string, SlotRange[]] => [id, []]));
  for (const { to, slots } of moves) gains.get(to)?.push(...slots);
  const gained = ownership(({ id }) => gains.get(id) ?? []);
  return {
    kind: 'slot-map',
    layers: [
      { title: 'Moving to', owners: gained, unowned: 'Stays' },
      { title: 'Before', owners: before, unowned: 'Uncovered' },
      { title: 'After', owners: after, unowned: 'Uncovered' },
    ],
    facts: [
      { label: 'Owner before', values: labelsBySlot(before) },
      { label: 'Owner after', values: labelsBySlot(after) },
    ],
    nodes: ownership(({ slots, slotsAfter }) => [...slots, ...slotsAfter]),
    firstSlot: moves[0].slots[0][0],
  };
}
