// The opening of the report: whether the data fits and until when, then what to do about it.
import type { Capacity, NodeCapacity, SizingRow } from '../../../capacity/result.ts';
import { counted, formatBytes, formatCount, formatPercent } from '../../../model/quantities.ts';
import { code, nameSpan, nodeLabel } from '../../cells.ts';
import type { Document, Span, Text } from '../../document.ts';
import { hasGrowth, monthText, mostPressedFirst, primaries, share, slotName } from './phrases.ts';

/** Warnings that mean that the cluster holds more than the report shows. */
const INCOMPLETE = new Set(['partial-dump', 'filtered', 'uncovered-slots']);

export function verdictOf(capacity: Capacity): Pick<Document, 'verdict' | 'advice'> {
  const { tone, text } = headline(capacity);
  const caveats = caveatsOf(capacity);
  return {
    verdict: {
      tone: caveats.length > 0 && tone !== 'bad' ? 'warning' : tone,
      text: [text, ...caveats].join(' '),
    },
    advice: adviceOf(capacity),
  };
}

function caveatsOf({ nodes, warnings }: Capacity): string[] {
  const caveats: string[] = [];
  if (warnings.some(({ code }) => code === 'unexplained-memory')) {
    const excess = (node: NodeCapacity): number => (node.reportedMemory ?? 0) - node.usedMemory;
    const [worst] = nodes.toSorted((a, b) => excess(b) - excess(a));
    const limit = worst.maxmemory === null ? '' : ` of ${formatBytes(worst.maxmemory)}`;
    caveats.push(
      `But ${nodeLabel(worst)} itself reported ${formatBytes(worst.reportedMemory ?? 0)}${limit}, more than its keys explain.`,
    );
  }
  if (warnings.some(({ code }) => INCOMPLETE.has(code)))
    caveats.push('These figures may cover only part of the data.');
  return caveats;
}

function headline(capacity: Capacity): Document['verdict'] & { text: string } {
  const { nodes, headroom, growth, months, totals } = capacity;
  const ranked = mostPressedFirst(nodes);
  const [worst] = ranked;
  if (!worst) return { tone: 'warning', text: 'The topology has no primaries.' };
  const name = nodeLabel(worst);
  const alike = (what: string): string => {
    const count = nodes.filter(({ status }) => status === worst.status).length;
    return count > 1 ? ` In all, ${primaries(count)} ${what}.` : '';
  };
  const pace = `At ${share(worst.growth ?? 0)} a month`;
  const fills = worst.fullMonth === null ? '' : ` fills in ${monthText(capacity, worst.fullMonth)}`;
  switch (worst.status) {
    case 'unlimited':
      return {
        tone: 'muted',
        text: `The data takes ${formatBytes(totals.usedMemory)} on ${primaries(totals.primaries)}. The largest, ${name}, needs ${formatBytes(worst.usedMemory)}.`,
      };
    case 'full':
      return {
        tone: 'bad',
        text: `${name} does not fit: it needs ${usage(worst)}.${alike('are over their limit')}`,
      };
    case 'tight':
      return {
        tone: 'warning',
        text: `${name} is short of its ${share(headroom)} headroom: it needs ${usage(worst)}.${fills && ` ${pace} it${fills}.`}${alike('are short')}`,
      };
    case 'filling':
      return {
        tone: 'warning',
        text: `${pace}, ${name} runs out of headroom in ${monthText(capacity, worst.headroomMonth ?? 0)}${fills && ` and${fills}`}.${alike(`run out within ${counted(months, 'month')}`)}`,
      };
    case 'ok': {
      const [fullest] = nodes.toSorted((a, b) => (b.utilisation ?? 0) - (a.utilisation ?? 0));
      const limited = nodes.some(({ status }) => status === 'unlimited') ? ' that has a limit' : '';
      const outlook = hasGrowth(capacity)
        ? ` for ${counted(months, 'month')} at ${share(growth ?? 0)} a month`
        : '';
      return {
        tone: 'good',
        text: `Every primary${limited} keeps its ${share(headroom)} headroom${outlook}. The fullest, ${nodeLabel(fullest)}, needs ${usage(fullest)}.`,
      };
    }
  }
}

function usage({ usedMemory, maxmemory, utilisation }: NodeCapacity): string {
  return `${formatBytes(usedMemory)} of ${formatBytes(maxmemory ?? 0)} (${formatPercent(utilisation ?? 0)})`;
}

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
