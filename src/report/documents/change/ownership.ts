// Who gives what to whom, and what each node holds on the way.
import { countSlots } from '../../../model/slots.ts';
import type { Amount, Change, NodeChange } from '../../../plan/result.ts';
import type { Cell, Section, Sheet, Tone } from '../../document.ts';
import { bytesCell, countCell, figures, firstRanges, muted, percentCell, ratioCell } from '../cells.ts';
import type { View } from './view.ts';
import { BRIEF_ROWS } from './view.ts';

/** A peak above this part of maxmemory leaves little for buffers and for writes in the meantime. */
export const TIGHT_MEMORY = 0.9;
const RANGES_SHOWN = 4;
const LOAD_TITLES = { bytes: 'Bytes', keys: 'Keys', cpu: 'CPU time', network: 'Network traffic' };

export function peakUse({ peak, maxmemory }: NodeChange): number | null {
  return peak.memory === null || maxmemory === null ? null : peak.memory / maxmemory;
}

function nameCell(node: NodeChange, view: View): Cell {
  const note = node.failed ? 'failed' : node.removed ? 'leaves' : undefined;
  return note ? [view.label(node.id), muted(` ${note}`)] : view.label(node.id);
}

/** In a long list, the nodes that change most come first. */
function listed({ nodes }: Change): NodeChange[] {
  const change = ({ before, after }: NodeChange): number => Math.abs(after.load - before.load);
  return nodes.length > BRIEF_ROWS ? nodes.toSorted((a, b) => change(b) - change(a)) : nodes;
}

export function nodesSection(change: Change, view: View): Section {
  const limited = change.nodes.some((node) => peakUse(node) !== null);
  const useTone = (use: number): Tone | undefined =>
    use > 1 ? 'bad' : use > TIGHT_MEMORY ? 'warning' : undefined;
  const rows = listed(change).map((node) => [
    nameCell(node, view),
    {
      value: node.after.slots,
      text: [...new Set([node.before.slots, node.after.slots])]
        .map((count) => countCell(count).text)
        .join(' > '),
    },
    ...[node.before, node.peak, node.after].map(({ load }) => view.loadCell(load)),
    ratioCell(node.fairLoad > 0 ? node.after.load / node.fairLoad : null),
    ...(limited ? [percentCell(peakUse(node), useTone(peakUse(node) ?? 0))] : []),
  ]);
  const columns = figures(
    'Slots',
    'Before',
    'Peak',
    'After',
    'Of share',
    ...(limited ? ['Peak of maxmemory'] : []),
  );
  return {
    id: 'nodes',
    title: `${LOAD_TITLES[change.by]} on each primary`,
    blocks: [
      { kind: 'table', columns: [{ title: 'Primary', shrink: true }, ...columns], rows, brief: BRIEF_ROWS },
    ],
  };
}

export function memorySection(change: Change, view: View): Section[] {
  if (change.nodes.some(({ before }) => before.memory === null)) return [];
  const rows = listed(change).map((node) => [
    nameCell(node, view),
    ...[node.before.memory, node.peak.memory, node.after.memory, node.maxmemory].map((size) =>
      bytesCell(size),
    ),
  ]);
  const columns = [{ title: 'Primary', shrink: true }, ...figures('Before', 'Peak', 'After', 'maxmemory')];
  return [
    {
      id: 'memory',
      title: 'Predicted used_memory',
      detail: true,
      blocks: [{ kind: 'table', columns, rows }],
    },
  ];
}

export function movesSections(change: Change, view: View): Section[] {
  const sized = change.moved.bytes !== null;
  const titles = ['Slots', 'Keys', ...(sized ? ['Bytes'] : [])];
  const cells = ({ slots, keys, bytes }: Amount): Cell[] => [
    countCell(slots),
    countCell(keys),
    ...(sized ? [bytesCell(bytes)] : []),
  ];
  const moves = change.moves.map((move, index) => [
    countCell(index + 1),
    view.label(move.from),
    view.label(move.to),
    ...cells({ ...move, slots: countSlots(move.slots) }),
    firstRanges(move.slots, RANGES_SHOWN),
  ]);
  const totals = (['sent', 'received'] as const).flatMap((way) =>
    change.nodes
      .filter((node) => node[way].slots > 0)
      .map((node) => [view.label(node.id), way === 'sent' ? 'sends' : 'receives', ...cells(node[way])]),
  );
  const [from, to, ranges, primary] = ['From', 'To', 'Ranges', 'Primary'].map((title) => ({
    title,
    shrink: true,
  }));
  return [
    {
      id: 'moves',
      title: 'Moves, in order',
      blocks: [
        {
          kind: 'table',
          columns: [...figures('#'), from, to, ...figures(...titles), ranges],
          rows: moves,
          brief: BRIEF_ROWS,
        },
      ],
    },
    {
      id: 'sources-and-targets',
      title: 'Totals for each source and target',
      detail: true,
      blocks: [{ kind: 'table', columns: [primary, { title: 'Role' }, ...figures(...titles)], rows: totals }],
    },
  ];
}

/** A row for each move, in order. */
export function changeSheet(change: Change): Sheet {
  const addresses = new Map(change.nodes.map(({ id, address }) => [id, address]));
  return {
    header: [
      'step',
      'from',
      'from_address',
      'to',
      'to_address',
      'ranges',
      'slots',
      'keys',
      'bytes',
      'memory',
    ],
    rows: change.moves.map(({ from, to, slots, keys, bytes, memory }, index) => [
      index + 1,
      from,
      addresses.get(from)!,
      to,
      addresses.get(to)!,
      // With both ends and spaces, a spreadsheet cannot take 1,234 for a number.
      slots.map((range) => range.join('-')).join(' '),
      countSlots(slots),
      keys,
      bytes,
      memory,
    ]),
  };
}
