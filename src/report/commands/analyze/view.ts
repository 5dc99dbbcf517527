// An analysis, with the look-ups and the phrases that all its sections share.
import type {
  Amount,
  Analysis,
  HeavyNode,
  NameColumn,
  NodeLoad,
  SlotFiller,
} from '../../../analysis/result.ts';
import { counted, formatBytes } from '../../../model/quantities.ts';
import {
  bytesCell,
  countCell,
  figures,
  muted,
  names,
  nameSpan,
  nameText,
  nodeLabel,
  percentCell,
} from '../../cells.ts';
import { BYTES, COUNT } from '../../charts.ts';
import type { Cell, Column, Span } from '../../document.ts';

/** From this multiple of its share, a heavy primary is shown in red rather than yellow. */
export const SEVERE_RATIO = 1.25;

export interface View extends Analysis {
  node: (id: string) => NodeLoad;
  label: (id: string) => string;
  /** An amount in the measure. */
  load: (amount: Amount) => number;
  /** `12.0 MiB` or `300 keys`. */
  formatLoad: (load: number) => string;
  /** Keys, and bytes where there are sizes. */
  amountColumns: Column[];
  amountCells: (amount: Amount) => Cell[];
  shareCell: (amount: Amount) => Cell;
  /** Both are empty without a topology. */
  ownerColumns: Column[];
  ownerCells: (id: string | null) => Cell[];
  /** The rows of a list to show in a terminal: all, if their number was asked for. */
  brief: (rows: number) => number;
}

export function createView(analysis: Analysis): View {
  const { nodes, measure, totals, top } = analysis;
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const label = (id: string): string => nodeLabel(byId.get(id) ?? { id, address: '' });
  const load = (amount: Amount): number => amount[measure] ?? 0;
  const sized = totals.bytes !== null;
  return {
    ...analysis,
    node: (id) => byId.get(id)!,
    label,
    load,
    formatLoad: (amount) => (measure === 'bytes' ? formatBytes(amount) : counted(Math.round(amount), 'key')),
    amountColumns: figures('Keys', ...(sized ? ['Bytes'] : [])),
    amountCells: ({ keys, bytes }) => [countCell(keys), ...(sized ? [bytesCell(bytes)] : [])],
    shareCell: (amount) => percentCell(load(amount) / load(totals)),
    ownerColumns: nodes.length > 0 ? names('Owner') : [],
    ownerCells: (id) => (nodes.length > 0 ? [id === null ? muted('no owner') : label(id)] : []),
    brief: (rows) => top ?? rows,
  };
}

/** `300 keys, 12.0 MiB`. */
export function formatAmount({ keys, bytes }: Amount): string {
  return counted(keys, 'key') + (bytes === null ? '' : `, ${formatBytes(bytes)}`);
}

/** The heaviest tag or key behind a node's leading cause. */
export function culpritOf({ causes: [{ kind }], slots }: HeavyNode): SlotFiller | undefined {
  const wanted = kind === 'hot-tag' ? 'tag' : kind === 'big-key' ? 'key' : 'none';
  return slots.find(({ filler }) => filler?.kind === wanted)?.filler ?? undefined;
}

export function tagNames(tags: NonNullable<Analysis['withoutTags']>['tags']): Span[] {
  return tags.flatMap((tag, index) => [index === 0 ? '' : ', ', nameSpan('tag', tag)]);
}

export const UNITS = { bytes: BYTES, keys: COUNT };

/** False for an input without keys, or whose sizes are all zero: its charts would be blank. */
export function hasLoad({ totals }: Analysis): boolean {
  return (totals.bytes ?? totals.keys) > 0;
}

/** One slot's entry in a column of names, as readers see it. */
export function nameAt({ names, hex, length }: NameColumn, slot: number): string | null {
  const name = names[slot];
  return name === null ? null : nameText('name', { name, nameHex: hex[slot], nameLength: length[slot] });
}
