import type { Impact } from '../../../plan/result.ts';
import type { Document } from '../../document.ts';
import { formatRatio } from '../../cells.ts';
import { statsOf } from './charts.ts';
import { hazards, changeSections } from './sections.ts';
import type { View } from './view.ts';
import { createView, describeHeaviest, describeMoved } from './view.ts';

/** Above this multiple of its share, a node is worth a better plan. */
const UNEVEN = 1.1;

export function impactDocument(impact: Impact): Document {
  const view = createView(impact);
  const advice = hazards(impact, view);
  if (impact.overLimit.length > 0) {
    advice.unshift(
      'Do not run this: the migration or later writes would fail. slotscope plan looks for moves that fit.',
    );
  } else if (impact.imbalance.after > UNEVEN) {
    advice.push('The load would be uneven. slotscope plan balances by data, not by slot count.');
  }
  return {
    title: 'Impact of a reshard',
    verdict: verdictOf(impact, view),
    advice,
    warnings: impact.warnings.map(({ message }) => message),
    stats: statsOf(impact),
    sections: changeSections(impact, view),
  };
}

function verdictOf(impact: Impact, view: View): Document['verdict'] {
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
