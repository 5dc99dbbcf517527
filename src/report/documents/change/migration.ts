// What the migration itself will be like.
import { counted, formatBytes, formatCount, formatPercent } from '../../../model/quantities.ts';
import type { Change } from '../../../plan/result.ts';
import type { Section, Text } from '../../document.ts';
import { bytesCell, countCell, figures, nameSpan, slotCell } from '../cells.ts';
import { peakUse, TIGHT_MEMORY } from './ownership.ts';
import type { View } from './view.ts';
import { formatSpan } from './view.ts';

const METHODS = { legacy: 'Legacy (MIGRATE)', atomic: 'Atomic (Redis 8.4+, Valkey 9)' };

export function blockingKeysSection({ blockingKeys, maxBulkBytes }: Change, view: View): Section[] {
  if (blockingKeys.length === 0) return [];
  const rows = blockingKeys.map((key) => [
    nameSpan('key', key),
    slotCell(key.slot),
    view.label(key.from),
    bytesCell(key.bytes),
    countCell(key.type === 'string' ? null : key.elements),
    key.problem === 'too-large'
      ? { text: `exceeds proto-max-bulk-len (${formatBytes(maxBulkBytes)})`, tone: 'bad' as const }
      : `stalls the source ${formatSpan(key.stallSeconds)}`,
  ]);
  const columns = [
    { title: 'Key', shrink: true },
    ...figures('Slot'),
    { title: 'On', shrink: true },
    ...figures('Bytes', 'Elements'),
    { title: 'With MIGRATE' },
  ];
  return [
    {
      id: 'blocking-keys',
      title: 'Keys that block a legacy migration',
      blocks: [{ kind: 'table', columns, rows, brief: 5 }],
    },
  ];
}

export function durationSection({ duration, moved, moves }: Change): Section {
  const rate = (perSecond: number): string => (perSecond < 10 ? String(perSecond) : formatCount(perSecond));
  const methods = ['legacy', 'atomic'] as const;
  const rows = [
    ['Takes', ...methods.map((method) => ({ text: formatSpan(duration[method]), strong: true }))],
    [
      'at slots a second',
      ...methods.map((method) => formatSpan(duration.rates[method].slotsPerSecond, rate)),
    ],
    [
      'plus keys a second',
      ...methods.map((method) => formatSpan(duration.rates[method].keysPerSecond, rate)),
    ],
    [
      'plus bytes a second',
      ...methods.map((method) => formatSpan(duration.rates[method].bytesPerSecond, formatBytes)),
    ],
  ];
  const columns = [{ title: 'Migration' }, ...methods.map((method) => ({ title: METHODS[method] }))];
  const unsized = moved.bytes === null && moves[0].memory === null;
  const note = 'The input has no sizes, so the time for the bytes is left out.';
  return {
    id: 'duration',
    title: 'Duration',
    blocks: [
      { kind: 'table', columns, rows },
      ...(unsized ? [{ kind: 'paragraph' as const, text: note }] : []),
    ],
  };
}

export function clientsSection({ clients: { movedShare, ask } }: Change): Section {
  const items = [
    `Afterwards, ${formatPercent(movedShare)} of the keys answer MOVED until a client reloads its slot map.`,
  ];
  if (ask) {
    items.push(
      'During a legacy migration the open slot answers ASK, or TRYAGAIN to a command on several keys. ' +
        `Slot ${ask.busiestSlot}, with ${counted(ask.keys, 'key')}, stays open longest: ${formatSpan(ask.seconds)}. ` +
        'Atomic migration causes neither.',
    );
  }
  return { id: 'clients', title: 'What clients see', blocks: [{ kind: 'list', items }] };
}

/** What to see to before starting. */
export function hazards({ nodes, blockingKeys, overLimit }: Change, view: View): Text[] {
  const advice: Text[] = [];
  const tooLarge = blockingKeys.filter(({ problem }) => problem === 'too-large');
  const stalling = blockingKeys.filter(({ problem }) => problem === 'stalls');
  const tight = nodes.filter(
    (node) => node.received.keys > 0 && (peakUse(node) ?? 0) > TIGHT_MEMORY && !overLimit.includes(node.id),
  );
  if (tooLarge.length > 0) {
    advice.push(
      `Raise proto-max-bulk-len on the targets first: MIGRATE cannot move ${counted(tooLarge.length, 'key')} of this size.`,
    );
  }
  if (stalling.length > 0) {
    advice.push(
      `Prefer atomic migration, or a quiet hour: MIGRATE would stall on ${counted(stalling.length, 'key')}, ` +
        `the worst for ${formatSpan(stalling[0].stallSeconds)}.`,
    );
  }
  if (tight.length > 0) {
    advice.push(
      `Watch memory on ${view.labels(tight.map(({ id }) => id))}: the peak is above ${TIGHT_MEMORY * 100}% of maxmemory.`,
    );
  }
  return advice;
}
