// The opening of the report, in three sentences: what fills, when, and what to buy. Advice on how follows.
import type { Capacity, NodeCapacity, SizingRow } from '../../../capacity/result.ts';
import { counted, formatBytes, formatCount, formatPercent } from '../../../model/quantities.ts';
import { code, nameSpan, nodeLabel } from '../../cells.ts';
import type { Document, Span, Text, Tone } from '../../document.ts';
import {
  hasGrowth,
  horizon,
  isGuess,
  lacksShards,
  mostPressedFirst,
  primaries,
  rangeText,
  share,
  slotName,
  whenText,
} from './phrases.ts';
import { resilienceAdvice } from './resilience.ts';

/** Warnings that mean that the cluster holds more than the report shows. */
const INCOMPLETE = new Set(['partial-dump', 'filtered', 'uncovered-slots']);

/** The share of a node's memory from which it is worth saying that it is not keys. */
const NOTABLE_OTHER = 0.2;

/** What to buy, as the verdict's last sentence, and how to go about it. */
interface Remedy {
  buy: string;
  how?: Text[];
}

export function verdictOf(capacity: Capacity): Pick<Document, 'verdict' | 'advice'> {
  const [first] = mostPressedFirst(capacity.nodes);
  if (!first) return { verdict: { tone: 'warning', text: 'The topology has no primaries.' }, advice: [] };
  const { buy, how = [] } = remedyOf(capacity);
  const isPartial = capacity.warnings.some(({ code }) => INCOMPLETE.has(code));
  const sentences = [whatFills(capacity, first), when(capacity, first), buy];
  if (isPartial) sentences.push('These figures may cover only part of the data.');
  const advice = [
    otherMemoryAdvice(first),
    shortOfHeadroom(capacity, first),
    ...how,
    growthAdvice(capacity),
    resilienceAdvice(capacity),
  ];
  return {
    verdict: {
      tone: toneOf(capacity, isPartial || isGuess(capacity)),
      text: sentences.filter(Boolean).join(' '),
    },
    advice: advice.filter((text) => text !== undefined),
  };
}

function toneOf({ nodes }: Capacity, isUnsure: boolean): Tone {
  if (nodes.some(({ status, evicts }) => status === 'full' && !evicts)) return 'bad';
  if (isUnsure || nodes.some(({ status }) => status !== 'ok' && status !== 'unlimited')) return 'warning';
  return nodes.some(({ status }) => status === 'ok') ? 'good' : 'muted';
}

function whatFills(capacity: Capacity, first: NodeCapacity): string {
  const { nodes, totals, headroom } = capacity;
  const name = nodeLabel(first);
  if (first.maxmemory === null) {
    return `The data takes ${formatBytes(totals.usedMemory)} on ${primaries(totals.primaries)}. The largest, ${name}, needs ${formatBytes(first.usedMemory)}.`;
  }
  if (first.status === 'full') {
    return `${name} ${first.evicts ? 'is at its limit, and evicts keys' : 'does not fit'}: it needs ${usage(first)}.`;
  }
  if (nodes.every(({ status }) => status === 'ok' || status === 'unlimited')) {
    const limited = nodes.some(({ status }) => status === 'unlimited') ? ' that has a limit' : '';
    const outlook = hasGrowth(capacity) ? ` for ${horizon(capacity)}` : '';
    const which = first.daysToFull === null ? 'the fullest' : 'the first to fill';
    return `Every primary${limited} keeps its ${share(headroom)} headroom${outlook}; ${which}, ${name}, needs ${usage(first)}.`;
  }
  const what = first.daysToFull === null ? `is short of its ${share(headroom)} headroom` : 'fills first';
  return `${name} ${what}: it needs ${usage(first)} today.`;
}

function when(capacity: Capacity, first: NodeCapacity): string | undefined {
  const { maxmemory, growth, daysToFull, fullOn, evicts, model } = first;
  if (first.status === 'full') {
    const count = capacity.nodes.filter(({ status }) => status === 'full').length;
    return count > 1
      ? `In all, ${primaries(count)} are over their limit now.`
      : 'No other primary is over its limit yet.';
  }
  if (maxmemory === null || growth === null) return undefined;
  if (daysToFull === null) return 'At the present trend, no primary ever fills.';
  const { data, keyTables, expiryTables } = first.parts;
  const pace =
    model === 'linear'
      ? `Gaining ${formatBytes(growth * (data + keyTables + expiryTables))} a month`
      : `Growing by ${share(growth)} a month`;
  const range = rangeText(first);
  const outcome = `${evicts ? 'starts to evict keys' : 'is full'} ${whenText(daysToFull, fullOn)}`;
  if (isGuess(capacity)) return `If the latest rise is a trend and not a single step, it ${outcome}.`;
  return `${pace}, it ${outcome}${range ? ` (the history allows ${range})` : ''}.`;
}

function usage({ usedMemory, maxmemory, utilisation }: NodeCapacity): string {
  return `${formatBytes(usedMemory)} of ${formatBytes(maxmemory ?? 0)} (${formatPercent(utilisation ?? 0)})`;
}

function otherMemoryAdvice(node: NodeCapacity): Text | undefined {
  const { status, parts, usedMemory } = node;
  if (status === 'ok' || status === 'unlimited' || parts.other < NOTABLE_OTHER * usedMemory) return undefined;
  return [
    `${formatBytes(parts.other)} on ${nodeLabel(node)} is not keys, and moving slots will not free it. Before you buy, look at `,
    code('MEMORY STATS'),
    ' there.',
  ];
}

/** The node that loses its headroom first need not be the one that fills first. */
function shortOfHeadroom(capacity: Capacity, first: NodeCapacity): Text | undefined {
  const [soonest, ...others] = capacity.nodes
    .filter(({ status }) => status === 'tight' || (status === 'filling' && !isGuess(capacity)))
    .sort((a, b) => a.daysToHeadroom! - b.daysToHeadroom!);
  if (!soonest || (soonest === first && first.daysToFull === null && others.length === 0)) return undefined;
  const headroom = `its ${share(capacity.headroom)} headroom`;
  const state =
    soonest.status === 'tight'
      ? `is short of ${headroom} already`
      : `runs out of ${headroom} ${whenText(soonest.daysToHeadroom!, soonest.headroomOn)}`;
  const count = others.length + 1 + capacity.nodes.filter(({ status }) => status === 'full').length;
  const within = hasGrowth(capacity) ? ` within ${horizon(capacity)}` : '';
  return `${nodeLabel(soonest)} ${state}.${count > 1 ? ` In all, ${primaries(count)} run short${within}.` : ''}`;
}

function remedyOf(capacity: Capacity): Remedy {
  if (lacksShards(capacity)) return { buy: 'What to buy depends on the primaries that the input lacks.' };
  if (capacity.filter?.slots) return { buy: 'What to buy depends on the slots that the filter leaves out.' };
  const current = capacity.sizing.rows.find((row) => row.current);
  const giveLimit = [
    'Give each primary a limit, as in ',
    code('--maxmemory 8gb'),
    ', to see when it fills and what to buy.',
  ];
  if (!current) return { buy: '', how: [giveLimit] };
  const row = hasGrowth(capacity) ? current : { ...current, atHorizon: current.now };
  const working = capacity.nodes.filter(({ failed, slotCount }) => !failed || slotCount > 0);
  if (!working.some(({ status }) => status === 'tight' || status === 'full') && isGuess(capacity)) {
    return { buy: 'Less than a week of history is too short to say what to buy.' };
  }
  if (working.every(({ status }) => status === 'ok' || status === 'unlimited')) {
    return { buy: `Nothing needs to be bought${hasGrowth(capacity) ? '' : ' now'}.` };
  }
  const { base } = capacity.sizing;
  if (row.maxmemory * (1 - capacity.headroom) <= base) {
    return {
      buy: `A limit of ${formatBytes(row.maxmemory)} leaves no room for keys, since the server itself takes ${formatBytes(base)}: check the unit.`,
    };
  }
  const unlimited = working.filter(({ maxmemory }) => maxmemory === null);
  if (unlimited.length > 0)
    return { buy: `No limit is known for ${primaries(unlimited.length)}.`, how: [giveLimit] };
  if (working.some(({ maxmemory }) => maxmemory !== row.maxmemory)) return forUnequalNodes(capacity, working);
  if (row.atHorizon) return resize(capacity, row, working);
  const isPressed = row.now && working.some(({ daysToHeadroom }) => daysToHeadroom === 0);
  const forNow = isPressed
    ? resize(capacity, { ...row, atHorizon: row.now }, working, ' for now')
    : undefined;
  const { buy, how = [] } = indivisible(capacity, row);
  return { buy, how: [...how, ...(forNow ? [forNow.buy, ...(forNow.how ?? [])] : [])] };
}

function planCommand(flags = ''): Span[] {
  return ['Find the moves with ', code(`slotscope plan${flags}`), '.'];
}

function resize(
  capacity: Capacity,
  row: SizingRow,
  nodes: readonly NodeCapacity[],
  until = hasGrowth(capacity) ? ` for ${horizon(capacity)}` : '',
): Remedy {
  const now = (row.now?.forMemory ?? 0) - nodes.length;
  const count = Math.max(now, (row.atHorizon?.forMemory ?? 0) - nodes.length);
  if (count <= 0)
    return { buy: `No new node is needed${until} if the load is evened out.`, how: [planCommand()] };
  const { replicasPerPrimary } = capacity.sizing;
  const what = `${counted(count, 'more primary', 'more primaries')} of ${formatBytes(row.maxmemory)}`;
  const replicas =
    replicasPerPrimary > 0 ? ` (${formatCount(count * (1 + replicasPerPrimary))} nodes with replicas)` : '';
  const urgent = now <= 0 ? '' : now === count ? ' now' : `, ${formatCount(now)} of them now`;
  const aim = nodes.every(({ evicts }) => evicts) ? 'To avoid evictions' : 'To keep the headroom';
  return {
    buy: `${aim}${until}, add ${what}${replicas}${urgent}.`,
    how: [planCommand(` --add ${now > 0 ? now : count}`)],
  };
}

/** The sizing table is for nodes of one size, so it cannot say how many to add to these. */
function forUnequalNodes(capacity: Capacity, nodes: readonly NodeCapacity[]): Remedy {
  const growing = hasGrowth(capacity);
  const then = growing ? ` in ${horizon(capacity)}` : '';
  const largest = capacity.sizing.largestSlot[growing ? 'atHorizon' : 'now'];
  if (nodes.every(({ maxmemory }) => (maxmemory ?? 0) < largest.leastMaxmemory)) {
    return {
      buy: `One primary needs a limit of ${formatBytes(largest.leastMaxmemory)}${then}.`,
      how: [
        [
          ...slotName(largest),
          ` is too big for any primary${then}. If its keys can be spread, do that instead.`,
        ],
      ],
    };
  }
  const shortfall = nodes.reduce(
    (sum, { forecast, maxmemory }) =>
      sum + forecast.at(growing ? -1 : 0)! / (1 - capacity.headroom) - (maxmemory ?? 0),
    0,
  );
  return shortfall > 0
    ? {
        buy: `Together the primaries need ${formatBytes(shortfall)} more maxmemory${then}: raise their limits, or add nodes.`,
      }
    : {
        buy: `Nothing needs to be bought, since together the primaries have room${then && ` even${then}`}.`,
        how: [['Weight each primary by its limit. ', ...planCommand(' --weight NODE=W')]],
      };
}

function indivisible(capacity: Capacity, { now, maxmemory }: SizingRow): Remedy {
  const slot = capacity.sizing.largestSlot[now ? 'atHorizon' : 'now'];
  const memory = formatBytes(slot.memory);
  return {
    buy: `More nodes of ${formatBytes(maxmemory)} cannot fix this${now ? ' for long' : ''}: one primary needs at least ${formatBytes(slot.leastMaxmemory)}.`,
    how: [
      [
        ...slotName(slot),
        ` alone ${now ? `will take ${memory} in ${horizon(capacity)}` : `takes ${memory}`}. If its keys can be spread, do that instead.`,
      ],
    ],
  };
}

function growthAdvice({ growth, measuredGrowth, sizing }: Capacity): Text | undefined {
  const [prefix] = measuredGrowth?.prefixes ?? [];
  if (prefix) return ['The prefix that grows fastest is ', nameSpan('prefix', prefix), '.'];
  if (growth !== null || !sizing.rows.some(({ current }) => current)) return undefined;
  return [
    'To see when each primary fills, add older dumps with ',
    code('--history'),
    ', or ',
    code('--growth 5%'),
    '.',
  ];
}
