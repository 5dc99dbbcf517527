// What to do about the verdict.
import type { Capacity, NodeCapacity, SizingRow } from '../../../capacity/result.ts';
import { counted, formatBytes, formatCount } from '../../../model/quantities.ts';
import type { Span, Text } from '../../document.ts';
import { code, nameSpan } from '../cells.ts';
import { hasGrowth, primaries } from './phrases.ts';
import { slotName } from './sizing.ts';

export function adviceOf(capacity: Capacity): Text[] {
  return [...remedies(capacity), growthAdvice(capacity), hostAdvice(capacity)].filter(
    (text) => text !== undefined,
  );
}

function remedies(capacity: Capacity): Text[] {
  const row = capacity.sizing.rows.find(({ current }) => current);
  if (!row)
    return [['To see how full each primary is, give its limit, as in ', code('--maxmemory 8gb'), '.']];
  const working = capacity.nodes.filter(({ failed, slotCount }) => !failed || slotCount > 0);
  if (working.every(({ status }) => status === 'ok' || status === 'unlimited')) return [];
  const { base } = capacity.sizing;
  if (row.maxmemory * (1 - capacity.headroom) <= base) {
    return [
      `A limit of ${formatBytes(row.maxmemory)} leaves no room for keys: the server itself takes ${formatBytes(base)}. Check the unit.`,
    ];
  }
  const unlimited = working.filter(({ maxmemory }) => maxmemory === null);
  if (unlimited.length > 0) {
    const which = `No limit is known for ${primaries(unlimited.length)}. `;
    return [
      [which, 'To see whether moving slots would help, give one, as in ', code('--maxmemory 8gb'), '.'],
    ];
  }
  if (working.some(({ maxmemory }) => maxmemory !== row.maxmemory))
    return [forUnequalNodes(capacity, working)];
  if (!row.now) return [indivisible(capacity, row)];
  if (row.atHorizon) return [resize(capacity, row, working.length)];
  const pressed = working.some(({ headroomMonth }) => headroomMonth === 0);
  return [...(pressed ? [resize(capacity, row, working.length)] : []), indivisible(capacity, row)];
}

function planCommand(flags = ''): Span[] {
  return [' Find the moves with ', code(`slotscope plan${flags}`), '.'];
}

function horizon({ months }: Capacity): string {
  return counted(months, 'month');
}

function resize(capacity: Capacity, row: SizingRow, present: number): Text {
  const now = row.now?.forMemory ?? 0;
  const later = row.atHorizon?.forMemory ?? 0;
  const size = `of ${formatBytes(row.maxmemory)}`;
  const then = `${formatCount(later)} in ${horizon(capacity)}`;
  if (now > present) {
    return [
      `It takes ${primaries(now)} ${size} now${later > now ? `, and ${then}` : ''}; the cluster has ${formatCount(present)}.`,
      ...planCommand(` --add ${now - present}`),
    ];
  }
  if (later > present) {
    return [
      `With the load evened out, ${primaries(present)} ${size} will do for now, but it takes ${then}.`,
      ...planCommand(` --add ${later - present}`),
    ];
  }
  const until = hasGrowth(capacity) ? ` for ${row.atHorizon ? horizon(capacity) : 'now'}` : '';
  return [`No new node is needed${until} if the load is evened out.`, ...planCommand()];
}

/** The sizing table is for nodes of one size, so it cannot say how many to add to these. */
function forUnequalNodes(capacity: Capacity, nodes: readonly NodeCapacity[]): Text {
  const usable = ({ maxmemory }: NodeCapacity): number => (maxmemory ?? 0) * (1 - capacity.headroom);
  const when = hasGrowth(capacity) ? ` in ${horizon(capacity)}` : '';
  const largest = capacity.sizing.largestSlot.atHorizon;
  if (nodes.every(({ maxmemory }) => (maxmemory ?? 0) < largest.leastMaxmemory)) {
    return [
      ...slotName(largest),
      ` is too big for any primary${when}: spread its keys, or give it a node of ${formatBytes(largest.leastMaxmemory)}.`,
    ];
  }
  const shortfall = nodes.reduce(
    (sum, node) => sum + node.forecast[node.forecast.length - 1] - usable(node),
    0,
  );
  return shortfall > 0
    ? `Together the primaries are ${formatBytes(shortfall)} short${when}: raise their limits, or add nodes.`
    : [
        `Together the primaries have room${when && ` even${when}`}: weight each by its limit.`,
        ...planCommand(' --weight NODE=W'),
      ];
}

function indivisible(capacity: Capacity, { now, maxmemory }: SizingRow): Text {
  const slot = capacity.sizing.largestSlot[now ? 'atHorizon' : 'now'];
  const memory = formatBytes(slot.memory);
  return [
    `More nodes of ${formatBytes(maxmemory)} cannot fix this${now ? ' for long' : ''}. `,
    ...slotName(slot),
    ` alone ${now ? `will take ${memory} in ${horizon(capacity)}` : `takes ${memory}`}: `,
    `spread its keys, or give its node at least ${formatBytes(slot.leastMaxmemory)}.`,
  ];
}

function growthAdvice({ growth, measuredGrowth, sizing }: Capacity): Text | undefined {
  const [prefix] = measuredGrowth?.prefixes ?? [];
  if (prefix) return ['The prefix that grew most is ', nameSpan('prefix', prefix), '.'];
  if (growth !== null || !sizing.rows.some(({ current }) => current)) return undefined;
  return [
    'To see when each primary fills, add ',
    code('--growth 5%'),
    ', or an older dump with ',
    code('--since'),
    '.',
  ];
}

function hostAdvice({ resilience }: Capacity): Text | undefined {
  const fatal = resilience?.hosts.filter(({ unavailable }) => unavailable.slots > 0) ?? [];
  if (fatal.length === 0) return undefined;
  const hosts = fatal.length === 1 ? `host ${fatal[0].host}` : `any one of ${counted(fatal.length, 'host')}`;
  const cures = [
    fatal.some(({ majority }) => !majority) && 'spread the primaries so that no host has half of them',
    fatal.some(({ lost }) => lost.slots > 0) && 'give every primary a replica on another host',
  ];
  return `Losing ${hosts} would be an outage: ${cures.filter(Boolean).join(', and ')}.`;
}
