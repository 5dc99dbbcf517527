// What to buy.
import type { Capacity, LargestSlot, Need, Sizing } from '../../../capacity/result.ts';
import { counted, formatBytes } from '../../../model/quantities.ts';
import type { Block, Cell, Section, Span } from '../../document.ts';
import { bytesCell, countCell, figures, fillerName, muted } from '../cells.ts';
import { hasGrowth, share } from './phrases.ts';

export function sizingSection(capacity: Capacity): Section {
  const {
    sizing: { rows, replicasPerPrimary },
    headroom,
    months,
  } = capacity;
  const growing = hasGrowth(capacity);
  const replicated = replicasPerPrimary > 0;
  const table: Block = {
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
    blocks: [table, ...notes.map((text): Block => ({ kind: 'paragraph', text }))],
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

/** `Slot 12 (mostly the hash tag {acme})`. */
export function slotName({ slot, filler }: LargestSlot): Span[] {
  return [`Slot ${slot}`, ...(filler ? [' (mostly the ', ...fillerName(filler), ')'] : [])];
}
