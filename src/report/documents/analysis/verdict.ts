// The first sentence of the report: what is the matter, and why.
import type { Balance, HeavyNode } from '../../../analysis/result.ts';
import { counted, formatCount, formatPercent } from '../../../model/quantities.ts';
import { countSlots, SLOT_COUNT } from '../../../model/slots.ts';
import type { Document, Span } from '../../document.ts';
import type { View } from './view.ts';
import { fillerName, formatRatio } from '../cells.ts';
import { culpritOf, SEVERE_RATIO } from './view.ts';

type Verdict = Document['verdict'];

export function verdictOf(view: View): Verdict {
  const { totals, nodes, balance, filter } = view;
  if (totals.keys === 0) {
    return {
      tone: 'warning',
      text: filter?.leftOut.keys ? 'No key passes the filter.' : 'The input holds no keys.',
    };
  }
  if (nodes.length === 0) return heaviestSlot(view);
  const verdict = balance ? JUDGEMENTS[balance.status](view, balance) : undefined;
  if (verdict && totals.uncovered.keys === 0) return verdict;
  const stranded = `${counted(totals.uncovered.keys, 'key is', 'keys are')} in slots that no primary owns.`;
  return { tone: 'bad', text: verdict ? [`${stranded} `, verdict.text].flat() : stranded };
}

const JUDGEMENTS = { 'partial-dump': partialDump, balanced, skewed };

function subject({ measure, filter }: View): string {
  return `the ${filter ? 'filtered ' : ''}${measure}`;
}

function heaviestSlot(view: View): Verdict {
  const [slot] = view.topSlots;
  const part = formatPercent(view.distribution.max / view.load(view.totals));
  const text: Span[] = [
    `The heaviest slot${slot ? `, ${slot.slot},` : ''} holds ${part} of ${subject(view)}`,
    ...(slot?.filler ? [', mostly in the ', ...fillerName(slot.filler)] : []),
    '.',
  ];
  return { tone: 'muted', text };
}

function partialDump(_: View, { missing, primaries }: Balance): Verdict {
  const absent = `${formatCount(missing.length)} of ${formatCount(missing.length + primaries)} primaries`;
  return {
    tone: 'warning',
    text: `The dump probably covers only part of the cluster: ${absent} ${missing.length === 1 ? 'has' : 'have'} no keys.`,
  };
}

function balanced(view: View, { primaries, heaviest }: Balance): Verdict {
  if (primaries === 1)
    return { tone: 'muted', text: `${view.label(heaviest.id)} is the only primary that owns slots.` };
  const share = `${formatRatio(heaviest.ratio)} its share of ${subject(view)}`;
  return {
    tone: 'good',
    text: `Balanced: the heaviest of ${formatCount(primaries)} primaries holds ${share}.`,
  };
}

function skewed(view: View, { heavyNodes: [node], heavyCount }: Balance): Verdict {
  const text: Span[] = [
    `${view.label(node.id)} holds ${formatRatio(node.ratio)} its share of ${subject(view)}`,
    ...reason(view, node),
    heavyCount > 1 ? `. ${counted(heavyCount - 1, 'more primary is', 'more primaries are')} heavy.` : '.',
  ];
  const severe = node.ratio >= SEVERE_RATIO && node.causes[0].kind !== 'chance';
  return { tone: severe ? 'bad' : 'warning', text };
}

function reason(view: View, node: HeavyNode): Span[] {
  const [{ kind, part, slots = 0 }] = node.causes;
  if (kind === 'unexplained') return [', more than chance gives'];
  const lead = part >= 0.9 ? ', ' : part > 0.5 ? ', mostly ' : ', partly ';
  if (kind === 'chance') return [`${lead}by chance`];
  const because = `${lead}because of`;
  if (kind === 'slot-count') {
    const even = (SLOT_COUNT - countSlots(view.uncovered)) / view.balance!.primaries;
    const owned = `${counted(view.node(node.id).slotCount, 'slot')}, against a mean of ${formatCount(even)}`;
    return [`${because} uneven slot counts: it owns ${owned}`];
  }
  const culprit = culpritOf(node);
  const [adjective, plural] = kind === 'hot-tag' ? ['hot', 'hot hash tags'] : ['big', 'big keys'];
  if (!culprit) return [`${because} ${plural}`];
  if (slots > 1) return [`${because} ${slots} ${plural}, led by `, fillerName(culprit)[1]];
  return [`${because} the ${adjective} `, ...fillerName(culprit)];
}
