// The sections about primaries.
import type {
  CauseKind,
  HeavyNode,
  HeavySlot,
  NodeLoad,
  SlotDistribution,
} from '../../../analysis/result.ts';
import { counted, formatCount, formatPercent } from '../../../model/quantities.ts';
import { countSlots } from '../../../model/slots.ts';
import {
  countCell,
  figures,
  fillerName,
  formatRatio,
  muted,
  names,
  nodeLabel,
  paragraph,
  ratioCell,
  slotCell,
  strong,
  table,
} from '../../cells.ts';
import type { BarChart } from '../../charts.ts';
import { FAIR_SHARE, MAXMEMORY } from '../../charts.ts';
import type { Block, Cell, Section, Text, Tone } from '../../document.ts';
import type { View } from './view.ts';
import { formatAmount, hasLoad, SEVERE_RATIO, tagNames, UNITS } from './view.ts';

/** Up to this many primaries are all shown in a terminal, and in the order of the topology. */
const FEW_NODES = 12;
const BRIEF_NODES = 8;
const BRIEF_CAUSES = 3;
/** Smaller causes, and slots that hold less of the excess, are left to the JSON. */
const NOTABLE_PART = 0.05;

const CAUSE_NAMES: Record<CauseKind, string> = {
  'stray-keys': 'unreachable keys',
  'slot-count': 'uneven slot counts',
  'hot-tag': 'large tag',
  'big-key': 'large key',
  chance: 'chance',
  unexplained: 'heavy slots with no one tag or key to blame',
};

export function nodeSection(view: View): Section | undefined {
  const { nodes, balance, totals, uncovered, load } = view;
  if (nodes.length === 0) return undefined;
  const many = nodes.length > FEW_NODES;
  const ordered = many ? nodes.toSorted((a, b) => load(b) - load(a)) : nodes;
  const scale = nodes.reduce((most, node) => Math.max(most, load(node)), load(totals.uncovered)) || 1;
  const mark = balance ? balance.fairShare / scale : undefined;
  const missing = new Set(balance?.missing);
  const rows = ordered.map((node): Cell[] => [
    node.failed ? [nodeLabel(node), { text: ' (failed)', tone: 'bad' }] : nodeLabel(node),
    { bar: load(node) / scale, mark, tone: toneOf(view, node) },
    missing.has(node.id)
      ? { value: -1, text: 'missing', tone: 'warning' }
      : ratioCell(node.ratio, toneOf(view, node)),
    countCell(node.slotCount),
    ...view.amountCells(node),
    countCell(node.replicas.length),
  ]);
  if (uncovered.length > 0) {
    // First, so that a shortened table still shows it.
    rows.unshift([
      { text: 'no owner', tone: 'bad' },
      { bar: load(totals.uncovered) / scale, mark, tone: 'bad' },
      ratioCell(null),
      countCell(countSlots(uncovered)),
      ...view.amountCells(totals.uncovered),
      countCell(null),
    ]);
  }
  const columns = [
    ...names('Primary'),
    { title: '' },
    ...figures('Share', 'Slots'),
    ...view.amountColumns,
    ...figures('Replicas'),
  ];
  const primaries = table(columns, rows, many ? Math.max(BRIEF_NODES, view.top ?? 0) : undefined);
  const fair = balance ? ` (1.00x is ${view.formatLoad(balance.fairShare)})` : '';
  return {
    id: 'nodes',
    title: `Primaries${fair}`,
    blocks: many ? [primaries, ...lightest(view, ordered)] : [primaries],
    charts: () => (hasLoad(view) ? [nodeBars(view)] : []),
    keepAllRows: true,
  };
}

function nodeBars({ nodes, balance, measure, load }: View): BarChart {
  return {
    kind: 'bars',
    caption: `${measure === 'bytes' ? 'Bytes' : 'Keys'} on each primary`,
    rows: nodes.map((node) => ({
      label: nodeLabel(node),
      values: [load(node)],
      marks: [
        node.ratio === null ? null : (balance?.fairShare ?? null),
        measure === 'bytes' ? node.maxmemory : null,
      ],
      alert: balance?.status === 'skewed' && (node.ratio ?? 0) > balance.heavyAbove,
      note: node.ratio === null ? '-' : formatRatio(node.ratio),
    })),
    series: [{ paint: 'main', label: measure }],
    marks: [FAIR_SHARE, MAXMEMORY],
    alert: 'Heavy',
    unit: UNITS[measure],
    replacesTableBars: true,
  };
}

function toneOf({ balance }: View, { ratio }: NodeLoad): Tone | undefined {
  if (!balance || balance.heavyCount === 0 || ratio === null || ratio <= balance.heavyAbove) return undefined;
  return ratio >= SEVERE_RATIO ? 'bad' : 'warning';
}

function lightest(view: View, heaviestFirst: NodeLoad[]): Block[] {
  const node = heaviestFirst.findLast(({ ratio }) => ratio !== null);
  if (!node) return [];
  return [paragraph(`The lightest is ${view.label(node.id)}, at ${formatRatio(node.ratio!)}.`)];
}

export function causeSection(view: View): Section | undefined {
  const heavyNodes = view.balance?.heavyNodes ?? [];
  if (heavyNodes.length === 0 || view.filter?.slots) return undefined;
  const rows = heavyNodes.map((node) => causeRows(view, node));
  const columns = [{ title: '' }, { title: '', shrink: true }];
  const brief = rows.slice(0, view.brief(BRIEF_CAUSES)).flat().length;
  const { heavyCount } = view.balance!;
  const remark =
    heavyCount > rows.length
      ? ` (the heaviest ${formatCount(rows.length)} of ${formatCount(heavyCount)} heavy primaries)`
      : '';
  return { id: 'causes', title: `Why${remark}`, blocks: [table(columns, rows.flat(), brief)] };
}

/** A row for the node's causes, then one for each of its heavy slots, with the tag or key that fills it. */
function causeRows(view: View, { id, excess, causes, slots }: HeavyNode): Cell[][] {
  const parts = causes
    .filter(({ part }) => part >= NOTABLE_PART)
    .map(({ kind, part, slots = 1 }) => {
      const name = slots > 1 ? `${slots} ${CAUSE_NAMES[kind]}s` : CAUSE_NAMES[kind];
      return `${name} ${Math.round(part * 100)}%`;
    });
  const notable = slots.filter(
    (slot) => view.load(slot) >= Math.max(excess * NOTABLE_PART, view.distribution.p99),
  );
  return [
    [strong(view.label(id)), `${view.formatLoad(excess)} over its share: ${parts.join(', ')}`],
    ...notable.map((slot) => [`  slot ${slot.slot}`, describeSlot(view, slot, view.node(id))]),
  ];
}

function describeSlot(view: View, slot: HeavySlot, node: NodeLoad): Text {
  const { filler } = slot;
  const figure = `${view.formatLoad(view.load(slot))}, ${formatPercent(view.load(slot) / view.load(node))} of the node`;
  if (!filler) return figure;
  const size = filler.kind === 'tag' ? formatAmount(filler) : view.formatLoad(view.load(filler));
  return [`${figure}: `, ...fillerName(filler), muted(` (${size})`)];
}

export function withoutTagsSection(view: View): Section | undefined {
  const { withoutTags: after, nodes, load } = view;
  if (!after) return undefined;
  const tags = tagNames(after.tags);
  const unchanged = after.slots.keys.every((keys, slot) => keys === view.slots.keys[slot]);
  const text: Text = unchanged
    ? [
        'Dropping ',
        ...tags,
        " changes no slot's count of keys. Check the spelling, and give a tag without its braces.",
      ]
    : ['Without ', ...tags, slotChange(view, after.distribution)];
  const scale = after.nodes.reduce((most, node) => Math.max(most, load(node)), 1);
  const rows = nodes
    .map((node, index) => ({ node, later: after.nodes[index] }))
    .sort((a, b) =>
      nodes.length > FEW_NODES
        ? Math.max(load(b.node), load(b.later)) - Math.max(load(a.node), load(a.later))
        : 0,
    )
    .map(({ node, later }) => [
      nodeLabel(node),
      { bar: load(later) / scale },
      ratioCell(node.ratio),
      ratioCell(later.ratio),
      ...view.amountCells(later),
    ]);
  const columns = [...names('Primary'), { title: '' }, ...figures('Now', 'Without'), ...view.amountColumns];
  const brief = nodes.length > FEW_NODES ? BRIEF_NODES : undefined;
  return {
    id: 'without-tags',
    title: 'If hash tags were dropped',
    blocks: [paragraph(text), ...(unchanged || rows.length === 0 ? [] : [table(columns, rows, brief)])],
  };
}

function slotChange({ distribution: now, formatLoad }: View, later: SlotDistribution): string {
  return (
    ` the heaviest slot would hold ${formatLoad(later.max)} (now ${formatLoad(now.max)}), and ` +
    `${counted(later.empty, 'slot')} would be empty (now ${formatCount(now.empty)}).`
  );
}

export function migrationSection(view: View): Section | undefined {
  if (view.migrating.length === 0) return undefined;
  const rows = view.migrating.map(({ slot, from, to }) => [
    slotCell(slot),
    view.label(from),
    view.label(to),
    ...view.amountCells({ keys: view.slots.keys[slot], bytes: view.slots.bytes?.[slot] ?? null }),
  ]);
  const columns = [...figures('Slot'), ...names('From', 'To'), ...view.amountColumns];
  return { id: 'migrating', title: 'Open migrations', blocks: [table(columns, rows, BRIEF_CAUSES)] };
}
