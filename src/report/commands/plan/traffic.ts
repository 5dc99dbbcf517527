// What the report says when a plan balances traffic: whether the moves are worth it, and what they do to memory.
import { counted, formatBytes, formatPercent } from '../../../model/quantities.ts';
import type { Change, NodeState, Plan } from '../../../plan/result.ts';
import { formatRatio } from '../../cells.ts';
import type { Document, Text } from '../../document.ts';
import { describeHeaviest, describeMoved, type View } from './view.ts';

/** Undefined where the verdict of any plan will do. */
export function trafficVerdict(plan: Plan, view: View): Document['verdict'] | undefined {
  const { traffic, gain, moved, totals, nodes, imbalance } = plan;
  if (traffic && moved.slots === 0 && nodes.every(({ before }) => before.load === 0))
    return { tone: 'good', text: 'Nothing to move: there was too little traffic to plan by.' };
  if (!gain || gain.worthwhile) return undefined;
  return {
    tone: 'warning',
    text: `Not worth it: moving ${describeMoved(moved, totals)} would take only ${formatPercent(gain.relief)} off the busiest node. It ${describeHeaviest(plan, view)}, ${formatRatio(imbalance.after)} its share.`,
  };
}

export function memoryAdvice({ traffic, nodes, moves }: Change, view: View): Text[] {
  if (!traffic || moves.length === 0) return [];
  const size = ({ memory, keys }: NodeState): number => memory ?? keys;
  const format = (state: NodeState): string =>
    state.memory === null ? counted(state.keys, 'key') : formatBytes(state.memory);
  const fullest = (stage: 'before' | 'after'): Change['nodes'][number] =>
    nodes.reduce((most, node) => (size(node[stage]) > size(most[stage]) ? node : most));
  const [{ before }, { id, after }] = [fullest('before'), fullest('after')];
  const unlimited = size(after) > size(before) && nodes.every(({ maxmemory }) => maxmemory === null);
  return [
    `Memory: the fullest node has ${format(before)} now, and would have ${format(after)} (${view.label(id)}).` +
      (unlimited ? ' No limit is known, so give --maxmemory to keep within one.' : ''),
  ];
}
