import type { Applied, AppliedMove, AppliedNode, TargetMemory } from '../../live/apply/result.ts';
import { counted, formatBytes, formatCount } from '../../model/quantities.ts';
import { countSlots, formatRanges } from '../../model/slots.ts';
import type { Cell, Document, Section, Sheet, Text } from '../document.ts';
import { bytesCell, code, countCell, figures, firstRanges, muted, nodeLabel, percentCell } from '../cells.ts';

const METHOD_WORDS = { atomic: 'by atomic migration', legacy: 'with MIGRATE' };
const RANGES_SHOWN = 2;

export function applyDocument(result: Applied): Document {
  const { executed, moves, targets, warnings } = result;
  return {
    title: executed ? 'Plan applied' : 'Dry run: nothing was changed',
    verdict: { tone: 'good', text: verdictOf(result) },
    advice: adviceOf(result),
    warnings: warnings.map(({ message }) => message),
    sections: [
      ...(moves.length > 0 ? [movesSection(result)] : []),
      ...(targets.length > 0 ? [memorySection(result)] : []),
    ],
  };
}

export function applySheet({ moves }: Applied): Sheet {
  return {
    header: ['from', 'from_address', 'to', 'to_address', 'slots', 'remaining', 'keys', 'memory'],
    rows: moves.map(({ from, to, slots, remaining, keys, memory }) => [
      from.id,
      from.address,
      to.id,
      to.address,
      formatRanges(slots),
      formatRanges(remaining),
      keys,
      memory,
    ]),
  };
}

function sum(moves: AppliedMove[], figure: (move: AppliedMove) => number): number {
  return moves.reduce((total, move) => total + figure(move), 0);
}

function verdictOf({ executed, method, moves, verifiedNodes }: Applied): string {
  const confirmed = `${counted(verifiedNodes, 'node confirms', 'nodes confirm')} the plan's ownership.`;
  const left = sum(moves, ({ remaining }) => countSlots(remaining));
  if (left === 0) return `Nothing is left to move: ${confirmed}`;
  const all = sum(moves, ({ slots }) => countSlots(slots));
  const slots =
    left < all ? `the last ${formatCount(left)} of ${counted(all, 'slot')}` : counted(all, 'slot');
  const keys = counted(
    sum(moves, (move) => move.keys),
    'key',
  );
  const work = `${slots} (${keys}, about ${formatBytes(sum(moves, ({ memory }) => memory))}) ${METHOD_WORDS[method]}`;
  return executed ? `Moved ${work}. ${confirmed}` : `Every check passes. This would move ${work}.`;
}

function adviceOf({ executed, targets, emptied }: Applied): Text[] {
  if (!executed && targets.length > 0)
    return [['To carry it out, run the same command with ', code('--execute'), '.']];
  if (emptied.length === 0) return [];
  return [
    [
      `Left without slots: ${emptied.map(nodeLabel).join(', ')}. Such a node and its replicas stay in the cluster, as a rule `,
      'as replicas of its last target, until removed with ',
      code('redis-cli --cluster del-node'),
      '.',
    ],
  ];
}

function label(node: AppliedNode): Text {
  return node.name === node.id ? nodeLabel(node) : [nodeLabel(node), muted(` (${node.name})`)];
}

function movesSection({ executed, moves }: Applied): Section {
  const rows = moves.map(({ from, to, slots, remaining, keys, memory }): Cell[] => [
    label(from),
    label(to),
    countCell(countSlots(remaining)),
    countCell(keys),
    bytesCell(memory),
    remaining.length > 0
      ? firstRanges(remaining, RANGES_SHOWN)
      : muted(`${counted(countSlots(slots), 'slot')} done earlier`),
  ]);
  const columns = [
    { title: 'From' },
    { title: 'To' },
    ...figures('Slots', 'Keys', 'Memory'),
    { title: 'Ranges', shrink: true },
  ];
  return {
    id: 'moves',
    title: executed ? 'Moves' : 'Moves, in order',
    blocks: [{ kind: 'table', columns, rows }],
  };
}

function memorySection({ executed, targets }: Applied): Section {
  const row = (target: TargetMemory): Cell[] => [
    label(target),
    bytesCell(target.usedMemory),
    bytesCell(target.peakMemory),
    bytesCell(target.limit),
    percentCell(target.limit && target.peakMemory / target.limit),
  ];
  const titles = [executed ? 'Before' : 'Now', 'Estimated peak', 'Limit', 'Of limit'];
  const columns = [{ title: 'Target' }, ...figures(...titles)];
  return { id: 'memory', title: 'Memory', blocks: [{ kind: 'table', columns, rows: targets.map(row) }] };
}
