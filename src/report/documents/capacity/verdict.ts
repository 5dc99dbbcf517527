// The opening of the report: whether the data fits, and until when.
import type { Capacity, NodeCapacity } from '../../../capacity/result.ts';
import { counted, formatBytes, formatPercent } from '../../../model/quantities.ts';
import type { Document } from '../../document.ts';
import { nodeLabel } from '../cells.ts';
import { adviceOf } from './advice.ts';
import { hasGrowth, monthText, mostPressedFirst, primaries, share } from './phrases.ts';

/** Warnings that mean that the cluster holds more than the report shows. */
const INCOMPLETE = new Set(['partial-dump', 'filtered', 'uncovered-slots']);

export function verdictOf(capacity: Capacity): Pick<Document, 'verdict' | 'advice'> {
  const { tone, text } = judge(capacity);
  const doubts = doubtsAbout(capacity);
  return {
    verdict: {
      tone: doubts.length > 0 && tone !== 'bad' ? 'warning' : tone,
      text: [text, ...doubts].join(' '),
    },
    advice: adviceOf(capacity),
  };
}

function doubtsAbout({ nodes, warnings }: Capacity): string[] {
  const doubts: string[] = [];
  if (warnings.some(({ code }) => code === 'unexplained-memory')) {
    const excess = (node: NodeCapacity): number => (node.reportedMemory ?? 0) - node.usedMemory;
    const [worst] = nodes.toSorted((a, b) => excess(b) - excess(a));
    const limit = worst.maxmemory === null ? '' : ` of ${formatBytes(worst.maxmemory)}`;
    doubts.push(
      `But ${nodeLabel(worst)} itself reported ${formatBytes(worst.reportedMemory ?? 0)}${limit}, more than its keys explain.`,
    );
  }
  if (warnings.some(({ code }) => INCOMPLETE.has(code)))
    doubts.push('These figures may cover only part of the data.');
  return doubts;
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
