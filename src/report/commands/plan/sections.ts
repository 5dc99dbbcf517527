// The sections that a plan and an impact share: what each node holds, what moves, and what the migration will be like.
import { counted, formatBytes, formatCount, formatPercent } from '../../../model/quantities.ts';
import { countSlots } from '../../../model/slots.ts';
import type { Amount, Change, NodeChange } from '../../../plan/result.ts';
import type { Cell, Section, Sheet, Text, Tone } from '../../document.ts';
import {
  bytesCell,
  countCell,
  describeInputs,
  figures,
  firstRanges,
  muted,
  nameSpan,
  paragraph,
  percentCell,
  ratioCell,
  slotCell,
} from '../../cells.ts';
import { loadBars, memoryBars, moveFlows, ownerMap } from './charts.ts';
import { commandsSection, missingReplicas } from './commands.ts';
import type { View } from './view.ts';
import { BRIEF_ROWS, formatSpan } from './view.ts';
import { straySection } from '../../strays.ts';

/** The sections of any change, with those that only a plan has after the moves. */
export function changeSections(change: Change, view: View, planSections: Section[] = []): Section[] {
  const moving = change.moves.length > 0;
  const [moves, totals] = moving ? movesSections(change, view) : [];
  const findings = [...planSections, ...blockingKeysSection(change, view)];
  const map: Section = { id: 'all-slots', title: 'Slot map', blocks: [], charts: () => [ownerMap(change)] };
  // The map follows the last section that explains the verdict.
  const aboutMoves = findings.length > 0 ? [moves, totals, ...findings, map] : [moves, map, totals];
  return [
    { id: 'summary', title: '', blocks: [paragraph(['From ', ...describeInputs(change.inputs), '.'])] },
    nodesSection(change, view),
    ...[straySection(change)].filter((section) => section !== undefined),
    ...memorySection(change, view),
    ...(moving ? [...aboutMoves, durationSection(change), clientsSection(change)] : findings),
    ...commandsSection(change, view),
  ];
}

/** A peak above this part of maxmemory leaves little for buffers and for writes in the meantime. */
const TIGHT_MEMORY = 0.9;
const RANGES_SHOWN = 4;
const LOAD_TITLES = {
  bytes: 'Bytes',
  keys: 'Keys',
  cpu: 'CPU use',
  network: 'Network traffic',
  commands: 'Commands',
};

function peakUse({ peak, maxmemory }: NodeChange): number | null {
  return peak.memory === null || maxmemory === null ? null : peak.memory / maxmemory;
}

function nameCell(node: NodeChange, view: View): Cell {
  const note = node.failed ? 'failed' : node.removed ? 'leaves' : undefined;
  return note ? [view.label(node.id), muted(` ${note}`)] : view.label(node.id);
}

/** In a long list, the nodes over their limit come first, and then those that change most. */
function listed({ nodes }: Change): NodeChange[] {
  const change = ({ before, after }: NodeChange): number => Math.abs(after.load - before.load);
  const excess = (node: NodeChange): number => Math.max(1, peakUse(node) ?? 0);
  if (nodes.length <= BRIEF_ROWS) return nodes;
  return nodes.toSorted((a, b) => excess(b) - excess(a) || change(b) - change(a));
}

function nodesSection(change: Change, view: View): Section {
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
    title: `${LOAD_TITLES[change.by]}${change.traffic?.seconds && change.by !== 'cpu' ? ' a second' : ''} on each primary`,
    blocks: [
      { kind: 'table', columns: [{ title: 'Primary', shrink: true }, ...columns], rows, brief: BRIEF_ROWS },
    ],
    charts: () => [loadBars(change)],
    keepAllRows: true,
  };
}

function memorySection(change: Change, view: View): Section[] {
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
      detail: !change.traffic,
      blocks: [{ kind: 'table', columns, rows }],
      charts: () => memoryBars(change),
    },
  ];
}

function movesSections(change: Change, view: View): Section[] {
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
      charts: () => moveFlows(change),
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

const METHODS = { legacy: 'Legacy (MIGRATE)', atomic: 'Atomic (Redis 8.4+, Valkey 9)' };

function blockingKeysSection({ blockingKeys, maxBulkBytes }: Change, view: View): Section[] {
  if (blockingKeys.length === 0) return [];
  const rows = blockingKeys.map((key) => [
    nameSpan('key', key),
    slotCell(key.slot),
    view.label(key.from),
    bytesCell(key.bytes),
    countCell(key.type === 'string' ? null : key.elements),
    key.problem === 'too-large'
      ? {
          value: Number.MAX_SAFE_INTEGER,
          text: `exceeds proto-max-bulk-len (${formatBytes(maxBulkBytes)})`,
          tone: 'bad' as const,
        }
      : { value: key.stallSeconds[1], text: `stalls the source ${formatSpan(key.stallSeconds)}` },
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

function durationSection({ duration, moved, moves, hasAtomicMigration, blockingKeys }: Change): Section {
  const rate = (perSecond: number): string => (perSecond < 10 ? String(perSecond) : formatCount(perSecond));
  const methods = hasAtomicMigration === false ? (['legacy'] as const) : (['legacy', 'atomic'] as const);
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
  const notes = [
    ...(unsized ? ['The input has no sizes, so the time for the bytes is left out.'] : []),
    ...(blockingKeys.length > 0 ? ['This includes the time for the blocking keys.'] : []),
  ];
  return {
    id: 'duration',
    title: 'Duration',
    blocks: [{ kind: 'table', columns, rows, fixedOrder: true }, ...notes.map(paragraph)],
  };
}

function clientsSection({ clients: { movedShare, ask }, hasAtomicMigration }: Change): Section {
  const items = [
    `Afterwards, ${formatPercent(movedShare)} of the keys answer MOVED until a client reloads its slot map.`,
  ];
  if (ask) {
    items.push(
      'During a legacy migration the open slot answers ASK, or TRYAGAIN to a command on several keys. ' +
        `Slot ${ask.busiestSlot}, with ${counted(ask.keys, 'key')}, stays open longest: ${formatSpan(ask.seconds)}.` +
        (hasAtomicMigration === false ? '' : ' Atomic migration causes neither.'),
    );
  }
  return { id: 'clients', title: 'What clients see', blocks: [{ kind: 'list', items }] };
}

function stallRemedy({ hasAtomicMigration }: Change): string {
  if (hasAtomicMigration === false) return 'Choose a quiet hour, or split the blocking keys first';
  return `Prefer atomic migration${hasAtomicMigration ? '' : ' (Redis 8.4, Valkey 9 or later)'}, or a quiet hour`;
}

/** What to deal with before the moves start. */
export function hazards(change: Change, view: View): Text[] {
  const { nodes, blockingKeys, overLimit } = change;
  const advice: Text[] = [];
  const tooLarge = blockingKeys.filter(({ problem }) => problem === 'too-large');
  const stalling = blockingKeys.filter(({ problem }) => problem === 'stalls');
  const tight = nodes.filter(
    (node) => node.received.keys > 0 && (peakUse(node) ?? 0) > TIGHT_MEMORY && !overLimit.includes(node.id),
  );
  const unreplicated = missingReplicas(change, view).map(([{ id }]) => id);
  if (unreplicated.length > 0) {
    advice.push(
      `Add replicas to ${view.labels(unreplicated)} first, or the moved keys will have fewer copies than they have now.`,
    );
  }
  if (tooLarge.length > 0) {
    advice.push(
      `Raise proto-max-bulk-len on the targets first: MIGRATE cannot move ${counted(tooLarge.length, 'key')} of this size.`,
    );
  }
  if (stalling.length > 0) {
    advice.push(
      `${stallRemedy(change)}: MIGRATE would stall on ${counted(stalling.length, 'key')}, ` +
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
