// The look-ups and phrases that the sections of a plan and of an impact share.
import { counted, formatBytes, formatCount, formatPercent } from '../../../model/quantities.ts';
import type { Amount, Change, Metric, NodeChange } from '../../../plan/result.ts';
import type { NumberCell, Tone } from '../../document.ts';
import { nodeLabel } from '../../cells.ts';
import { formatCpu, formatRate } from '../../traffic-phrases.ts';

/** Rows of a long table that a terminal shows. */
export const BRIEF_ROWS = 12;

export interface View {
  node: (id: string) => NodeChange;
  label: (id: string) => string;
  /** `a`, `a and b`, `a, b and 5 more`. */
  labels: (ids: string[]) => string;
  /** `12.0 MiB`, `300 keys` or `2,000 commands a second`. */
  load: (load: number) => string;
  /** The same without the words, for a table. */
  loadCell: (load: number, tone?: Tone) => NumberCell;
}

const LOAD_FORMATS: Record<Metric, { figure: (load: number) => string; unit: string }> = {
  bytes: { figure: formatBytes, unit: '' },
  keys: { figure: formatCount, unit: ' keys' },
  cpu: { figure: formatCpu, unit: ' of a core' },
  network: { figure: formatBytes, unit: '' },
  commands: { figure: formatRate, unit: ' commands' },
};

/** Traffic is shown for each second, where the length of its window is known. */
export function shownLoad({ traffic }: Change, load: number): number {
  return load / (traffic?.seconds ?? 1);
}

export function createView(change: Change): View {
  const { nodes, by } = change;
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const label = (id: string): string => nodeLabel(byId.get(id)!);
  const figure = (load: number): string => LOAD_FORMATS[by].figure(shownLoad(change, load));
  const unit = LOAD_FORMATS[by].unit + (change.traffic?.seconds && by !== 'cpu' ? ' a second' : '');
  return {
    node: (id) => byId.get(id)!,
    label,
    labels: (ids) =>
      ids.length > 2
        ? `${label(ids[0])} and ${formatCount(ids.length - 1)} more`
        : ids.map(label).join(' and '),
    load: (load) => (by === 'keys' ? counted(Math.round(load), 'key') : figure(load) + unit),
    loadCell: (load, tone) => ({ value: load, text: figure(load), tone }),
  };
}

function formatSeconds(seconds: number): string {
  const rounded = (amount: number): string => (amount < 9.95 ? amount.toFixed(1) : formatCount(amount));
  if (seconds < 0.9995) return `${seconds > 0 && seconds < 0.001 ? '<1' : formatCount(seconds * 1000)} ms`;
  if (seconds < 120) return `${rounded(seconds)} s`;
  return seconds < 7200 ? `${rounded(seconds / 60)} min` : `${rounded(seconds / 3600)} h`;
}

export function formatSpan(range: [number, number], format = formatSeconds): string {
  return [...new Set(range.map((end) => format(end)))].join(' to ');
}

/** `4,096 slots, 250,000 keys and 1.20 GiB (25.0% of the data)`. */
export function describeMoved(moved: Amount, totals: Change['totals']): string {
  const [slots, keys] = [counted(moved.slots, 'slot'), counted(moved.keys, 'key')];
  const amount =
    moved.bytes === null ? `${slots} and ${keys}` : `${slots}, ${keys} and ${formatBytes(moved.bytes)}`;
  return `${amount} (${describeShare(moved, totals)})`;
}

/** `25.0% of the data`. */
export function describeShare({ keys, bytes }: Amount, totals: Change['totals']): string {
  const share = formatPercent((totals.bytes ? bytes! / totals.bytes : keys / totals.keys) || 0);
  return `${share} of the ${bytes === null ? 'keys' : 'data'}`;
}

/** `from 90.0 MiB to 30.0 MiB`, of the heaviest node. */
export function describeHeaviest({ nodes }: Change, view: View): string {
  const [before, after] = (['before', 'after'] as const).map((stage) =>
    view.load(Math.max(0, ...nodes.map((node) => node[stage].load))),
  );
  return before === after ? `stays at ${after}` : `goes from ${before} to ${after}`;
}
