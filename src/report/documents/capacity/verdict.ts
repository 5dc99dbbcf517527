// The opening of the report: whether the data fits, until when, and what to do.
import type { Capacity, NodeCapacity, SizingRow } from '../../../analysis/capacity/result.js';
import { counted, formatBytes, formatPercent } from '../../../model/quantities.js';
import type { Document, Text } from '../../document.js';
import { code, nameSpan, nodeLabel } from '../cells.js';
import { hasGrowth, monthText, mostPressedFirst, primaries, share } from './phrases.js';
import { slotName } from './sizing.js';

const PLAN = 'slotscope plan';
/** Warnings that mean that the cluster holds more than the report shows. */
const INCOMPLETE = new Set(['partial-dump', 'filtered', 'uncovered-slots']);

export function verdictOf(capacity: Capacity): Pick<Document, 'verdict' | 'advice'> {
  const verdict = judge(capacity);
  const advice = [remedy(capacity), growthAdvice(capacity), hostAdvice(capacity)].filter(
    (text) => text !== undefined,
  );
  if (!capacity.warnings.some((warning) => INCOMPLETE.has(warning.code))) return { verdict, advice };
  return {
    verdict: {
      tone: verdict.tone === 'bad' ? 'bad' : 'warning',
      text: `${verdict.text} These figures may cover only part of the data.`,
    },
    advice,
  };
}

function judge(capacity: Capacity): Document['verdict'] & { text: string } {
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

function remedy(capacity: Capacity): Text | undefined {
  const row = capacity.sizing.rows.find(({ current }) => current);
  if (!row) return ['To see how full each primary is, give its limit, as in ', code('--maxmemory 8gb'), '.'];
  if (capacity.nodes.every(({ status }) => status === 'ok' || status === 'unlimited')) return undefined;
  return row.now && row.atHorizon
    ? resize(capacity, row, row.now.primaries, row.atHorizon.primaries)
    : indivisible(capacity, row);
}

function resize(capacity: Capacity, { maxmemory }: SizingRow, now: number, later: number): Text {
  const { totals, months } = capacity;
  const size = `of ${formatBytes(maxmemory)}`;
  const horizon = `in ${counted(months, 'month')}`;
  const add = (count: number): Text => code(`${PLAN} --add ${count - totals.primaries}`);
  if (now > totals.primaries) {
    const then = later > now ? `, and ${later} ${horizon}` : '';
    return [
      `It takes ${primaries(now)} ${size} now${then}; there are ${totals.primaries}. Find the moves with `,
      add(now),
      '.',
    ].flat();
  }
  if (later > totals.primaries) {
    return [
      `With the load evened out, ${primaries(totals.primaries)} ${size} will do for now, but it takes ${later} ${horizon}. Find the moves with `,
      add(later),
      '.',
    ].flat();
  }
  return [
    `No new node is needed${hasGrowth(capacity) ? ` for ${counted(months, 'month')}` : ''} if the load is evened out. Find the moves with `,
    code(PLAN),
    '.',
  ];
}

function indivisible({ sizing: { largestSlot }, months }: Capacity, { now, maxmemory }: SizingRow): Text {
  const slot = now ? largestSlot.atHorizon : largestSlot.now;
  const takes = now
    ? `will take ${formatBytes(slot.memory)} in ${counted(months, 'month')}`
    : `takes ${formatBytes(slot.memory)}`;
  return [
    `More nodes of ${formatBytes(maxmemory)} cannot fix this. `,
    ...slotName(slot),
    ` alone ${takes}: spread its keys, or give its node at least ${formatBytes(slot.leastMaxmemory)}.`,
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
