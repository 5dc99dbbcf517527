// The sections that look ahead: when each primary fills, which prefixes are behind it, and what to buy.
import type {
  Capacity,
  MeasuredGrowth,
  Need,
  NodeCapacity,
  Sizing,
  Trend,
} from '../../../capacity/result.ts';
import {
  counted,
  DAYS_IN_MONTH,
  formatBytes,
  formatCount,
  formatPercent,
} from '../../../model/quantities.ts';
import {
  bytesCell,
  countCell,
  figures,
  muted,
  names,
  nameSpan,
  nodeLabel,
  paragraph,
  percentCell,
  table,
} from '../../cells.ts';
import { largest } from '../../charts.ts';
import type { Block, Cell, NumberCell, Section, Span, Tone } from '../../document.ts';
import {
  BRIEF_ROWS,
  dayCount,
  hasGrowth,
  horizon,
  lacksShards,
  listedNodes,
  mostPressedFirst,
  rangeText,
  share,
  slotName,
} from './phrases.ts';

const BRIEF_PREFIXES = 5;
/** Sorts after every figure. */
const NEVER = Number.MAX_SAFE_INTEGER;

export function growthSection(capacity: Capacity): Section | undefined {
  const { growth, months, headroom, nodes, measuredGrowth } = capacity;
  if (growth === null) return undefined;
  const limited = nodes.some(({ maxmemory }) => maxmemory !== null);
  const ranged = nodes.some((node) => node.daysToFull !== 0 && rangeText(node));
  const isMeasured = nodes.some(({ history }) => history.length > 0);
  const ahead = hasGrowth(capacity);
  const rows = listedNodes(capacity).map((node): Cell[] => [
    nodeLabel(node),
    ...(limited ? [dayCell(capacity, node, node.daysToFull, node.fullOn, 'bad')] : []),
    ...(ranged
      ? [
          {
            value: node.daysToFullRange?.earliest ?? NEVER,
            text: rangeText(node) ?? '-',
            tone: 'muted' as const,
          },
        ]
      : []),
    ...(limited ? [dayCell(capacity, node, node.daysToHeadroom, null, 'warning')] : []),
    ...(isMeasured ? [percentCell(node.growth)] : []),
    ...(ahead ? [bytesCell(node.forecast[months])] : []),
  ]);
  const columns = [
    ...names('Primary'),
    ...figures(
      ...(limited ? ['Full in', ...(ranged ? ['Range'] : []), 'Headroom gone in'] : []),
      ...(isMeasured ? ['Next month'] : []),
      ...(ahead ? [`In ${horizon(capacity)}`] : []),
    ),
  ];
  const shape =
    isMeasured && measuredGrowth?.model === 'linear'
      ? 'in a straight line'
      : `compounding at ${share(growth)} a month`;
  return {
    id: 'growth',
    title: `Growth (${shape})`,
    blocks: [
      table(columns, rows, BRIEF_ROWS),
      ...(measuredGrowth ? [paragraph(measurement(measuredGrowth, isMeasured))] : []),
    ],
    charts: () => {
      const curves = mostPressedFirst(nodes).map((node) => ({ ...node, label: nodeLabel(node) }));
      return ahead && curves.length > 0 ? [{ kind: 'growth', nodes: curves, months, headroom }] : [];
    },
  };
}

function dayCell(
  { months }: Capacity,
  { maxmemory }: NodeCapacity,
  days: number | null,
  date: string | null,
  tone: Tone,
): NumberCell {
  if (days === null) return { value: NEVER, text: maxmemory === null ? '-' : 'never', tone: 'muted' };
  const text = days === 0 ? 'now' : dayCount(days) + (date === null ? '' : ` (${date})`);
  return { value: days, text, tone: days <= months * DAYS_IN_MONTH ? tone : undefined };
}

function measurement(
  { days, measure, model, total, points, step, check }: MeasuredGrowth,
  isUsed: boolean,
): string {
  const format = measure === 'bytes' ? formatBytes : formatCount;
  const span = days < 2 ? counted(Math.round(days * 24), 'hour') : counted(Math.round(days), 'day');
  const dayText = (day: number): string =>
    points.find((point) => point.day === day)?.date ?? (day === 0 ? 'now' : `${dayCount(-day)} ago`);
  const sentences = [
    `In ${span} the ${measure === 'bytes' ? 'data' : 'keys'} went from ${format(total.before)} to ${format(total.now)}, measured at ${points.length} dates.`,
    step &&
      `A ${step.size < 0 ? 'drop' : 'rise'} of ${format(Math.abs(step.size))} between ${dayText(step.fromDay)} and ${dayText(step.toDay)} was a single step, and is not taken to repeat.`,
    !isUsed && 'The forecast uses the given rate instead.',
    isUsed && model === 'linear' && `The trend is ${format(total.perDay * DAYS_IN_MONTH)} a month.`,
    isUsed && points.length === 2 && 'Two dates cannot tell a step from a trend: give more with --history.',
    check &&
      `The earlier dates predicted ${format(check.predicted)} for the last one, an error of ${formatPercent(Math.abs(check.error))}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

export function prefixSection({ measuredGrowth }: Capacity): Section | undefined {
  if (!measuredGrowth) return undefined;
  const { prefixes, measure } = measuredGrowth;
  const heading = { id: 'growing-prefixes', title: 'Growing prefixes' };
  if (!prefixes?.length) {
    const text = prefixes
      ? 'No prefix grew measurably.'
      : 'Prefixes cannot be compared: an input was saved with --redact.';
    return { ...heading, blocks: [paragraph(text)] };
  }
  const cell = measure === 'bytes' ? bytesCell : countCell;
  const gain = ({ before, now }: Trend): number => now - before;
  const mostGained = largest(prefixes.map(gain));
  const inexact = prefixes.some(({ margin }) => margin > 0);
  const rows = prefixes.map((prefix): Cell[] => [
    nameSpan('prefix', prefix),
    { bar: gain(prefix) / mostGained },
    cell(gain(prefix)),
    ...(inexact ? [cell(prefix.margin, 'muted')] : []),
    cell(prefix.before),
    cell(prefix.now),
    cell(Math.max(0, prefix.perDay) * DAYS_IN_MONTH),
  ]);
  const columns = [
    ...names('Prefix'),
    { title: '' },
    ...figures(
      measure === 'bytes' ? 'Gained' : 'Keys gained',
      ...(inexact ? ['±'] : []),
      'Before',
      'Now',
      'Trend a month',
    ),
  ];
  return { ...heading, blocks: [table(columns, rows, BRIEF_PREFIXES)] };
}

export function sizingSection(capacity: Capacity): Section | undefined {
  if (lacksShards(capacity)) return undefined;
  const {
    sizing: { rows, replicasPerPrimary },
    headroom,
  } = capacity;
  const growing = hasGrowth(capacity);
  const replicated = replicasPerPrimary > 0;
  const shown = growing ? rows : rows.map((row) => ({ ...row, atHorizon: row.now }));
  const sizes: Block = {
    kind: 'table',
    columns: [
      { title: 'Node size' },
      ...figures(
        ...(growing ? ['Needed now', `Needed in ${horizon(capacity)}`] : ['Primaries needed']),
        ...(replicated ? [`With replicas${growing ? ' then' : ''}`] : []),
        `Total memory${growing ? ' then' : ''}`,
      ),
    ],
    rows: shown.map(({ maxmemory, current, now, atHorizon }): Cell[] => [
      { value: maxmemory, text: formatBytes(maxmemory) + (current ? ' (current)' : '') },
      ...(growing ? [primariesCell(now)] : []),
      primariesCell(atHorizon),
      ...(replicated ? [countCell(atHorizon?.nodes)] : []),
      bytesCell(atHorizon?.memory),
    ]),
  };
  const needs = shown.flatMap(({ now, atHorizon }) => [now, atHorizon]);
  const notes: Span[][] = [];
  if (needs.includes(null)) notes.push(whyTooSmall(capacity.sizing, growing));
  if (needs.some((need) => need && need.forMemory < need.primaries)) {
    notes.push([muted('* Fewer would hold the data, but failover takes three primaries.')]);
  }
  const replicas = replicated ? `, ${counted(replicasPerPrimary, 'replica')} each` : '';
  return {
    id: 'sizing',
    title: `Fewest primaries (${share(headroom)} headroom${replicas})`,
    blocks: [sizes, ...notes.map(paragraph)],
  };
}

function whyTooSmall({ rows, base, largestSlot: { now, atHorizon } }: Sizing, growing: boolean): Span[] {
  const slot = rows.some((row) => !row.now) ? now : atHorizon;
  const [least, later] = [now, atHorizon].map(({ leastMaxmemory }) => formatBytes(leastMaxmemory));
  return [
    ...(slot.memory > base
      ? [...slotName(slot), ' cannot be split.']
      : [`A server takes ${formatBytes(base)} before its keys.`]),
    ` The least node size is ${least}${later === least || !growing ? '' : ` now, and ${later} by then`}.`,
  ];
}

function primariesCell(need: Need | null): Cell {
  if (!need) return { value: NEVER, text: 'too small', tone: 'bad' };
  const cell = countCell(need.primaries);
  return need.forMemory < need.primaries ? { ...cell, text: `*${cell.text}` } : cell;
}
