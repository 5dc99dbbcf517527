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
      ...(result.joined.length + result.forgotten.length > 0 ? [membershipSection(result)] : []),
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

function adviceOf({ executed, targets, emptied, joined, forgotten }: Applied): Text[] {
  if (!executed && targets.length + joined.length + forgotten.length > 0)
    return [['To carry it out, run the same command with ', code('--execute'), '.']];
  if (forgotten.length > 0)
    return [`${counted(forgotten.length, 'node has', 'nodes have')} left the cluster, and can be stopped.`];
  if (emptied.length === 0) return [];
  return [
    [
      `Left without slots: ${emptied.map(nodeLabel).join(', ')}. To remove such shards from the cluster, run the same command with `,
      code('--forget'),
      '.',
    ],
  ];
}

function membershipSection({ executed, joined, forgotten }: Applied): Section {
  const list = (nodes: { id: string; address: string }[]): string => nodes.map(nodeLabel).join(', ');
  const items = [
    ...joined.map(
      (shard) =>
        `${nodeLabel(shard)} ${executed ? 'joined' : 'would join'} for ${shard.name}, with ${shard.replicas.length > 0 ? `${shard.replicas.length > 1 ? 'the replicas' : 'the replica'} ${list(shard.replicas)}` : 'no replica'}.`,
    ),
    ...(forgotten.length > 0
      ? [`${executed ? 'Reset and forgotten' : 'To be reset and forgotten'}: ${list(forgotten)}.`]
      : []),
  ];
  return { id: 'membership', title: 'Membership', blocks: [{ kind: 'list', items }] };
}

function label(node: AppliedNode): Text {
  // After a failover, the plan's name is the id of the shard's earlier primary.
  const name = node.name.replace(/^([\da-f]{8})[\da-f]{32}$/, '$1');
  return node.name === node.id ? nodeLabel(node) : [nodeLabel(node), muted(` (${name})`)];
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
