// The reports of `plan` and `impact`. Their shared sections are in sections.ts and commands.ts, and their
// charts in charts.ts. This file adds each one's verdict and advice, and the sections that only a plan has.
import { counted, formatBytes, formatCount } from '../../../model/quantities.ts';
import type { Amount, Bounds, Change, Impact, NodeState, OversizedSlot, Plan } from '../../../plan/result.ts';
import {
  bytesCell,
  code,
  countCell,
  figures,
  fillerName,
  formatRatio,
  muted,
  percentCell,
  ratioCell,
  slotCell,
} from '../../cells.ts';
import type { Cell, Document, Section, Span, Text } from '../../document.ts';
import { comparisonBars, statsOf } from './charts.ts';
import { changeSections, hazards } from './sections.ts';
import { memoryAdvice, trafficVerdict } from './traffic.ts';
import { busyName } from '../../traffic-phrases.ts';
import type { View } from './view.ts';
import { createView, describeHeaviest, describeMoved, describeShare } from './view.ts';
import { otherWarnings, strayAdvice, withStrays } from '../../strays.ts';

const LIMITS: Record<NonNullable<Plan['limitedBy']>, string> = {
  budget: 'The budget stops short of an even load. Raise --budget, or plan again afterwards.',
  'pinned-slots': 'Pinned slots keep a node above its share.',
  memory: 'maxmemory keeps some nodes from taking their share, so the others carry more.',
  'slot-sizes':
    'No closer balance was found: a slot cannot be split, and these are large next to the tolerance.',
};

const REPLAN =
  "This plan balances the other keys. If you recover any, plan again: they add to their owner's load.";

export function planDocument(plan: Plan): Document {
  const view = createView(plan);
  const advice: Text[] = [
    ...strayAdvice(plan),
    ...(plan.strays.length > 0 ? [REPLAN] : []),
    ...toleranceAdvice(plan),
    ...oversizedAdvice(plan, view),
    ...(plan.limitedBy ? [LIMITS[plan.limitedBy]] : []),
    ...memoryAdvice(plan, view),
    ...hazards(plan, view),
  ];
  if (plan.gain?.worthwhile === false) advice.unshift('Leave the slots where they are.');
  else if (plan.moves.length > 0) {
    advice.push(
      'To carry it out, save it with --out plan.json and run slotscope apply. --out plan.md writes a change request with the commands.',
    );
  }
  return {
    title: 'Reshard plan',
    verdict: withStrays(
      plan,
      withFullNodes(plan, view, trafficVerdict(plan, view) ?? planVerdict(plan, view)),
    ),
    advice,
    warnings: otherWarnings(plan),
    stats: statsOf(plan),
    sections: changeSections(plan, view, [
      boundsSection(plan, view),
      ...oversizedSection(plan, view),
      comparisonSection(plan, view),
    ]),
  };
}

/** Adds the nodes that are over their limit afterwards, although no move takes them there. */
function withFullNodes(
  { nodes, overLimit }: Change,
  view: View,
  verdict: Document['verdict'],
): Document['verdict'] {
  const fullness = ({ after, maxmemory }: Change['nodes'][number]): number =>
    (after.memory ?? 0) / (maxmemory ?? Infinity);
  const full = nodes
    .filter((node) => fullness(node) > 1 && !node.removed && !overLimit.includes(node.id))
    .sort((a, b) => fullness(b) - fullness(a))
    .map(({ id }) => id);
  if (full.length === 0) return verdict;
  const sentence = ` ${view.labels(full)} ${full.length === 1 ? 'stays' : 'stay'} over maxmemory.`;
  return { tone: 'bad', text: [verdict.text, sentence].flat() };
}

function planVerdict(plan: Plan, view: View): Document['verdict'] {
  const { moved, totals, imbalance, limitedBy, oversizedSlots } = plan;
  const tone = limitedBy || oversizedSlots.length > 0 ? 'warning' : 'good';
  const share = `${formatRatio(imbalance.after)} its share${plan.strays.length > 0 ? ' with those keys, which stay where they are' : ''}`;
  if (moved.slots > 0) {
    return {
      tone,
      text: `Move ${describeMoved(moved, totals)}. The heaviest node ${describeHeaviest(plan, view)}, ${share}.`,
    };
  }
  const balanced = plan.strays.length > 0 ? 'the other keys are balanced' : 'the cluster is balanced';
  const state = tone === 'good' ? balanced : 'no better balance was found';
  return { tone, text: `Nothing to move: ${state}. The heaviest node is at ${share}.` };
}

function toleranceAdvice({ widerTolerance: wider, moved, totals }: Plan): Text[] {
  if (!wider) return [];
  const less = wider.moved.slots > 0 ? `only ${describeShare(wider.moved, totals)}` : 'nothing';
  return [
    [
      'With ',
      code(`--tolerance ${Math.round(wider.tolerance * 100)}%`),
      ` a plan would move ${less}, against ${describeShare(moved, totals)}, and leave the heaviest node at ${formatRatio(wider.imbalance)} its share.`,
    ],
  ];
}

function causeOf({ filler, busiest }: OversizedSlot): Span[] | null {
  return filler ? fillerName(filler) : busiest && busyName(busiest);
}

function oversizedAdvice({ oversizedSlots }: Plan, view: View): Text[] {
  if (oversizedSlots.length === 0) return [];
  const [first, ...more] = oversizedSlots;
  const { slot, load } = first;
  const name = causeOf(first);
  const others = more.length > 0 ? ` The same goes for ${counted(more.length, 'other slot')}.` : '';
  return [
    [
      `Slot ${slot}`,
      ...(name ? [' (', ...name, ')'] : []),
      ` has ${view.load(load)}, more than any node's share, and no reshard can split it.${others}`,
      ' Only a change to the keys would lighten its node.',
    ],
  ];
}

function boundsSection({ bounds, tolerance, nodes, strays }: Plan, view: View): Section {
  const { heaviest, others, moved } = bounds;
  const loadRow = (title: string, { load, lowerBound, gap }: Bounds['heaviest']): Cell[] => [
    title,
    view.loadCell(load),
    view.loadCell(lowerBound),
    percentCell(gap, gap > tolerance ? 'warning' : undefined),
  ];
  const movedCell = moved.unit === 'bytes' ? bytesCell : countCell;
  const weighted = new Set(nodes.map(({ fairLoad }) => fairLoad).filter(Boolean)).size > 1;
  const rows = [
    loadRow(weighted ? 'Heaviest node, scaled to the mean weight' : 'Heaviest node', heaviest),
    ...(others ? [loadRow('Heaviest of the other nodes', others)] : []),
    [
      `${moved.unit === 'bytes' ? 'Bytes' : 'Keys'} moved to get there`,
      movedCell(moved.amount),
      movedCell(moved.lowerBound),
      percentCell(moved.gap),
    ],
  ];
  const columns = [{ title: 'Figure' }, ...figures('This plan', 'Lower bound', 'Above it')];
  return {
    id: 'bounds',
    title: `Distance from the best possible${strays.length > 0 ? ', unreachable keys aside' : ''}`,
    blocks: [{ kind: 'table', columns, rows, fixedOrder: true }],
  };
}

function oversizedSection({ oversizedSlots, traffic }: Plan, view: View): Section[] {
  if (oversizedSlots.length === 0) return [];
  const rows = oversizedSlots.map((oversized) => [
    slotCell(oversized.slot),
    view.loadCell(oversized.load),
    view.label(oversized.node),
    causeOf(oversized) ?? muted(traffic ? 'not known' : 'no one tag or key'),
  ]);
  const columns = [
    ...figures('Slot', 'Load'),
    { title: 'Ends on', shrink: true },
    { title: 'Filled by', shrink: true },
  ];
  return [
    {
      id: 'oversized',
      title: "Slots too large for any node's share",
      blocks: [{ kind: 'table', columns, rows, brief: 5 }],
    },
  ];
}

function comparisonSection(plan: Plan, view: View): Section {
  type Outcome = Pick<Plan, 'ranges' | 'overLimit'> & { moved: Amount; nodes: { after: NodeState }[] };
  const row = (title: string, { moved, ranges, overLimit, nodes }: Outcome, imbalance: number): Cell[] => [
    title,
    countCell(moved.slots),
    countCell(ranges),
    {
      value: moved.bytes ?? moved.keys,
      text: moved.bytes === null ? formatCount(moved.keys) : formatBytes(moved.bytes),
    },
    view.loadCell(Math.max(...nodes.map(({ after }) => after.load))),
    ratioCell(imbalance),
    ...(limited
      ? [overLimit.length > 0 ? { text: `no: ${view.labels(overLimit)}`, tone: 'bad' as const } : 'yes']
      : []),
  ];
  const limited = plan.redisCli.overLimit.length > 0;
  const columns = [
    { title: 'Planner' },
    ...figures('Slots', 'Ranges', plan.moved.bytes === null ? 'Keys moved' : 'Moved', 'Heaviest', 'Of share'),
    ...(limited ? [{ title: 'Fits in memory', shrink: true }] : []),
  ];
  const rows = [
    row('This plan', plan, plan.imbalance.after),
    row('redis-cli', plan.redisCli, plan.redisCli.imbalance),
  ];
  const text =
    "redis-cli's result depends on the order in which the new nodes come to be listed; this is one of several.";
  return {
    id: 'comparison',
    title: 'Beside redis-cli --cluster rebalance',
    blocks: [
      { kind: 'table', columns, rows },
      ...(plan.nodes.some(({ added }) => added) ? [{ kind: 'paragraph' as const, text: muted(text) }] : []),
    ],
    charts: () => comparisonBars(plan),
  };
}

/** Above this multiple of its share, a node is worth a better plan. */
const UNEVEN = 1.1;

export function impactDocument(impact: Impact): Document {
  const view = createView(impact);
  const advice = [...memoryAdvice(impact, view), ...hazards(impact, view)];
  if (impact.overLimit.length > 0) {
    advice.unshift(
      'Do not run this: the migration or later writes would fail. slotscope plan looks for moves that fit.',
    );
  } else if (impact.imbalance.after > UNEVEN && impact.strays.length === 0) {
    advice.push('The load would be uneven. slotscope plan balances by data, not by slot count.');
  }
  return {
    title: 'Impact of a reshard',
    verdict: withStrays(impact, withFullNodes(impact, view, impactVerdict(impact, view))),
    advice: [...strayAdvice(impact), ...advice],
    warnings: otherWarnings(impact),
    stats: statsOf(impact),
    sections: changeSections(impact, view),
  };
}

function impactVerdict(impact: Impact, view: View): Document['verdict'] {
  const { source, moved, totals, overLimit, imbalance, blockingKeys } = impact;
  const subject = source === 'topology' || source === 'moves' ? 'This change' : source;
  const movement = `${subject} would move ${moved.slots > 0 ? describeMoved(moved, totals) : 'nothing'}`;
  if (overLimit.length > 0) {
    return { tone: 'bad', text: `${movement}, and take ${view.labels(overLimit)} past maxmemory.` };
  }
  return {
    tone: imbalance.after > UNEVEN || blockingKeys.length > 0 ? 'warning' : 'good',
    text: `${movement}. The heaviest node ${describeHeaviest(impact, view)}, ${formatRatio(imbalance.after)} its share.`,
  };
}
