// The sections that look ahead: when each primary fills, which prefixes are behind it, and what to buy.
import type { Capacity, MeasuredGrowth, Need, Sizing, Trend } from '../../../capacity/result.ts';
import { counted, formatBytes, formatCount } from '../../../model/quantities.ts';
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
import type { Block, Cell, NumberCell, Section, Span, Tone } from '../../document.ts';
import { BRIEF_ROWS, hasGrowth, listedNodes, monthText, share, slotName } from './phrases.ts';

const BRIEF_PREFIXES = 5;

export function growthSection(capacity: Capacity): Section | undefined {
  const { growth, months, headroom, nodes, measuredGrowth } = capacity;
  if (growth === null) return undefined;
  const limited = nodes.some(({ maxmemory }) => maxmemory !== null);
  const trends = new Map(measuredGrowth?.nodes.map((trend) => [trend.id, trend]));
  const rows = listedNodes(capacity).map((node): Cell[] => [
    nodeLabel(node),
    ...(measuredGrowth ? [percentCell(trends.get(node.id)?.monthly)] : []),
    bytesCell(node.forecast[months]),
    ...(!limited
      ? []
      : node.maxmemory === null
        ? [countCell(null), countCell(null)]
        : [monthCell(capacity, node.headroomMonth, 'warning'), monthCell(capacity, node.fullMonth, 'bad')]),
  ]);
  const columns = [
    ...names('Primary'),
    ...figures(...(measuredGrowth ? ['Measured a month'] : []), `In ${counted(months, 'month')}`),
    ...(limited ? [{ title: 'Headroom gone' }, { title: 'Full' }] : []),
  ];
  return {
    id: 'growth',
    title: `Growth at ${share(growth)} a month`,
    blocks: [
      table(columns, rows, BRIEF_ROWS),
      ...(measuredGrowth ? [paragraph(measurement(measuredGrowth, growth))] : []),
    ],
    charts: () => [
      { kind: 'growth', nodes: nodes.map((node) => ({ ...node, label: nodeLabel(node) })), months, headroom },
    ],
  };
}

function monthCell(capacity: Capacity, month: number | null, tone: Tone): NumberCell {
  if (month === null) return { value: Number.MAX_SAFE_INTEGER, text: 'never', tone: 'muted' };
  const text = month === 0 ? 'now' : monthText(capacity, month);
  return { value: month, text, tone: month <= capacity.months ? tone : undefined };
}

function measurement({ days, measure, total }: MeasuredGrowth, growth: number): string {
  const format = measure === 'bytes' ? formatBytes : formatCount;
  const span = days < 2 ? counted(Math.round(days * 24), 'hour') : counted(Math.round(days), 'day');
  const use =
    growth === total.monthly
      ? 'Each primary is taken to go on at its own rate, compounded.'
      : `That is ${share(total.monthly ?? 0)} a month; the forecast uses the given rate.`;
  return `In ${span} the ${measure === 'bytes' ? 'data' : 'keys'} went from ${format(total.before)} to ${format(total.now)}. ${use}`;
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
  const inexact = prefixes.some(({ margin }) => margin > 0);
  const rows = prefixes.map((prefix): Cell[] => [
    nameSpan('prefix', prefix),
    { bar: gain(prefix) / gain(prefixes[0]) },
    cell(gain(prefix)),
    ...(inexact ? [cell(prefix.margin, 'muted')] : []),
    cell(prefix.before),
    cell(prefix.now),
    prefix.monthly === null ? { value: Number.MAX_SAFE_INTEGER, text: 'new' } : percentCell(prefix.monthly),
  ]);
  const columns = [
    ...names('Prefix'),
    { title: '' },
    ...figures(
      measure === 'bytes' ? 'Gained' : 'Keys gained',
      ...(inexact ? ['±'] : []),
      'Before',
      'Now',
      'A month',
    ),
  ];
  return { ...heading, blocks: [table(columns, rows, BRIEF_PREFIXES)] };
}

export function sizingSection(capacity: Capacity): Section {
  const {
    sizing: { rows, replicasPerPrimary },
    headroom,
    months,
  } = capacity;
  const growing = hasGrowth(capacity);
  const replicated = replicasPerPrimary > 0;
  const sizes: Block = {
    kind: 'table',
    columns: [
      { title: 'Node size' },
      ...figures(
        ...(growing ? ['Primaries now', `In ${counted(months, 'month')}`] : ['Primaries']),
        ...(replicated ? ['With replicas'] : []),
        'Total memory',
      ),
    ],
    rows: rows.map(({ maxmemory, current, now, atHorizon }): Cell[] => [
      { value: maxmemory, text: formatBytes(maxmemory) + (current ? ' (current)' : '') },
      ...(growing ? [primariesCell(now)] : []),
      primariesCell(atHorizon),
      ...(replicated ? [countCell(atHorizon?.nodes)] : []),
      bytesCell(atHorizon?.memory),
    ]),
  };
  const needs = rows.flatMap(({ now, atHorizon }) => [now, atHorizon]);
  const notes: Span[][] = [];
  if (needs.includes(null)) notes.push(whyTooSmall(capacity.sizing));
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

function whyTooSmall({ rows, base, largestSlot: { now, atHorizon } }: Sizing): Span[] {
  const slot = rows.some((row) => !row.now) ? now : atHorizon;
  const [least, later] = [now, atHorizon].map(({ leastMaxmemory }) => formatBytes(leastMaxmemory));
  return [
    ...(slot.memory > base
      ? [...slotName(slot), ' cannot be split.']
      : [`A server takes ${formatBytes(base)} before its keys.`]),
    ` The least node size is ${least}${later === least ? '' : ` now, and ${later} by then`}.`,
  ];
}

function primariesCell(need: Need | null): Cell {
  if (!need) return { value: Number.MAX_SAFE_INTEGER, text: 'too small', tone: 'bad' };
  const cell = countCell(need.primaries);
  return need.forMemory < need.primaries ? { ...cell, text: `*${cell.text}` } : cell;
}
