// The sections that rank nodes, keys, slots, prefixes and commands by their traffic.
import { formatCount } from '../../../model/quantities.ts';
import { countSlots, SLOT_COUNT } from '../../../model/slots.ts';
import type { Activity, BusyName, Evidence, NodeTraffic } from '../../../traffic/result.ts';
import {
  abridgeName,
  countCell,
  figures,
  formatRatio,
  muted,
  names,
  nameSpan,
  nameText,
  nodeLabel,
  paragraph,
  percentCell,
  ratioCell,
  slotCell,
  table,
} from '../../cells.ts';
import {
  type BarChart,
  FAIR_SHARE,
  labelsBySlot,
  largest,
  type NameLengths,
  type SlotMapChart,
} from '../../charts.ts';
import type { Block, Cell, Section, Tone } from '../../document.ts';
import { commandText } from './verdict.ts';
import { formatSeconds, type View } from './view.ts';

const BRIEF_ROWS = 5;

const EVIDENCE: Record<Evidence, string> = {
  log: 'log',
  hotkeys: 'HOTKEYS',
  lfu: 'LFU counter',
  'idle-time': 'idle time',
};

function sectionOf(id: string, title: string, rows: readonly unknown[], blocks: Block[]): Section[] {
  return rows.length > 0 ? [{ id, title, blocks }] : [];
}

/** Of more primaries than this, the busiest come first, and a terminal shows only those. */
const FEW_NODES = 12;

export function nodeSections(view: View): Section[] {
  const { nodes, source, verdict } = view;
  const { columns, cells } = view.activityColumns(nodes);
  const most = largest(nodes.map(({ ratio }) => ratio));
  const isBusy = ({ id }: NodeTraffic): boolean =>
    id === verdict.node && !['idle', 'even'].includes(verdict.kind) && nodes.length > 1;
  const cpuColumns = source === 'cluster' ? figures('Process') : [];
  const cpuCells = (cpuUse: number | null): Cell[] => cpuColumns.map(() => percentCell(cpuUse));
  const listed = nodes.length > FEW_NODES ? nodes.toSorted((a, b) => (b.ratio ?? 0) - (a.ratio ?? 0)) : nodes;
  const rows = listed.map((node) => {
    const tone: Tone | undefined = isBusy(node) ? 'bad' : undefined;
    const bar = { bar: (node.ratio ?? 0) / (most || 1), mark: most > 0 ? 1 / most : undefined, tone };
    return [
      nodeLabel(node),
      countCell(countSlots(node.slots)),
      ...cells(node),
      ...cpuCells(node.cpuUse),
      ratioCell(node.ratio, tone),
      bar,
    ];
  });
  const replicas = nodes.flatMap((node) =>
    node.replicas.map((replica) => [
      nodeLabel(replica),
      nodeLabel(node),
      ...cells(replica),
      ...cpuCells(replica.cpuUse),
    ]),
  );
  const note =
    source === 'cluster'
      ? [
          paragraph(
            muted('CPU is the part of one core spent in commands. Process is all that the main thread used.'),
          ),
        ]
      : [];
  const primaries = sectionOf('nodes', 'Primaries', nodes, [
    table(
      [
        ...names('Primary'),
        ...figures('Slots'),
        ...columns,
        ...cpuColumns,
        ...figures('Share'),
        { title: '' },
      ],
      rows,
      FEW_NODES,
    ),
    ...note,
  ]);
  return [
    ...primaries.map((section) => ({
      ...section,
      keepAllRows: true,
      charts: () => (most > 0 ? [nodeChart(view, isBusy)] : []),
    })),
    ...sectionOf('replicas', 'Replicas', replicas, [
      table([...names('Replica', 'Of'), ...columns, ...cpuColumns], replicas),
    ]),
  ];
}

function nodeChart(
  { nodes, measure, units, perSecond }: View,
  isBusy: (node: NodeTraffic) => boolean,
): BarChart {
  const busiest = nodes.find(({ ratio }) => ratio)!;
  const fairShare = perSecond(busiest[measure]! / busiest.ratio!);
  return {
    kind: 'bars',
    caption: `${units[measure].title} on each primary`,
    rows: nodes.map((node) => ({
      label: nodeLabel(node),
      values: [perSecond(node[measure] ?? 0)],
      marks: [node.ratio === null ? null : fairShare],
      alert: isBusy(node),
      note: node.ratio === null ? '-' : formatRatio(node.ratio),
    })),
    series: [{ paint: 'main', label: units[measure].title }],
    marks: [FAIR_SHARE],
    alert: 'Busy',
    unit: units[measure],
    replacesTableBars: true,
  };
}

export function keySections(view: View): Section[] {
  const { hotKeys, source, ownerColumns, ownerCells } = view;
  const { columns, cells } = view.activityColumns(hotKeys, ['reads', 'writes', 'cpuMicroseconds', 'bytes']);
  const evidenceColumns = source === 'cluster' ? [{ title: 'Known from' }] : [];
  const rows = hotKeys.map((key) => [
    nameSpan('key', key),
    slotCell(key.slot),
    ...ownerCells(key.owner),
    ...cells(key),
    percentCell(key.shareOfSlot),
    ...evidenceColumns.map(() => EVIDENCE[key.evidence]),
  ]);
  const missed = largest(hotKeys.map(({ missedCommands }) => missedCommands));
  const note = `There were too many keys to count each exactly. A listed key may have had up to ${formatCount(missed)} more commands.`;
  return sectionOf('hot-keys', 'Busiest keys', rows, [
    table(
      [
        ...names('Key'),
        ...figures('Slot'),
        ...ownerColumns,
        ...columns,
        ...figures('Of slot'),
        ...evidenceColumns,
      ],
      rows,
      BRIEF_ROWS,
    ),
    ...(missed > 0 ? [paragraph(muted(note))] : []),
  ]);
}

function busiestSpan(busiest: BusyName | null): Cell {
  if (!busiest) return muted('-');
  return busiest.kind === 'tag' ? nameSpan('tag', busiest) : nameSpan('key', busiest);
}

export function slotSections(view: View): Section[] {
  const { hotSlots, ownerColumns, ownerCells } = view;
  const { columns, cells } = view.activityColumns(hotSlots, ['reads', 'writes', 'cpuMicroseconds', 'bytes']);
  const rows = hotSlots.map((slot) => [
    slotCell(slot.slot),
    ...ownerCells(slot.owner),
    ...cells(slot),
    percentCell(slot.share),
    busiestSpan(slot.busiest),
  ]);
  return sectionOf('hot-slots', 'Busiest slots', rows, [
    table(
      [...figures('Slot'), ...ownerColumns, ...columns, ...figures('Share'), ...names('Mostly')],
      rows,
      BRIEF_ROWS,
    ),
  ]);
}

export function rankingSections(view: View): Section[] {
  const { prefixes, commands, unknownCommands, logs } = view;
  const ranking = <Row extends Activity>(
    title: string,
    rows: Row[],
    name: (row: Row) => Cell,
    wanted: (keyof Activity)[],
  ): Block[] => {
    const { columns, cells } = view.activityColumns(rows, wanted);
    return [
      table(
        [...names(title), ...columns],
        rows.map((row) => [name(row), ...cells(row)]),
        BRIEF_ROWS,
      ),
    ];
  };
  const logRows = logs.map(({ name, commands, seconds }) => [
    name,
    countCell(commands),
    { value: seconds, text: formatSeconds(seconds) },
  ]);
  const unknownRows = unknownCommands.map(({ command, commands }) => [
    commandText(command),
    countCell(commands),
  ]);
  return [
    ...sectionOf(
      'prefixes',
      'Busiest prefixes',
      prefixes,
      ranking('Prefix', prefixes, (row) => nameSpan('prefix', row), ['reads', 'writes', 'bytes']),
    ),
    ...sectionOf(
      'commands',
      'Commands',
      commands,
      ranking('Command', commands, (row) => commandText(row.command), [
        'commands',
        'cpuMicroseconds',
        'bytes',
      ]),
    ),
    ...sectionOf('unknown-commands', 'Unknown commands', view.source === 'log' ? unknownRows : [], [
      table([...names('Command'), ...figures('Calls')], unknownRows, BRIEF_ROWS),
    ]),
    ...sectionOf('logs', 'Logs', logs, [
      table([...names('Log'), ...figures('Commands', 'Length')], logRows, BRIEF_ROWS),
    ]),
  ];
}

export function slotMapSections(view: View): Section[] {
  return view.verdict.slot
    ? [{ id: 'all-slots', title: 'Slot map', blocks: [], charts: (lengths) => [slotMap(view, lengths)] }]
    : [];
}

function slotMap(
  { slots, nodes, units, perSecond, verdict, hotKeys }: View,
  { slotName }: NameLengths,
): SlotMapChart {
  const owners = nodes.map((node) => ({ label: nodeLabel(node), slots: node.slots }));
  const layers = (['commands', 'writes', 'cpuMicroseconds', 'bytes'] as const).flatMap((figure) =>
    slots[figure]
      ? [
          {
            title: units[figure].title,
            perSlot: slots[figure].map(perSecond),
            unit: units[figure],
            zero: 'Idle',
          },
        ]
      : [],
  );
  const keys = Array<string | null>(SLOT_COUNT).fill(null);
  for (const key of hotKeys) keys[key.slot] ??= abridgeName(nameText('key', key), slotName) || '(empty)';
  const owned = owners.length > 0;
  return {
    kind: 'slot-map',
    layers: [...layers, ...(owned ? [{ title: 'Owner', owners, unowned: 'Uncovered' }] : [])],
    facts: [
      ...(owned
        ? [{ label: 'Owner', values: labelsBySlot(owners).map((label) => label ?? 'Uncovered') }]
        : []),
      ...layers.map(({ title, perSlot, unit }) => ({
        label: title,
        values: perSlot.map((value) => unit.format(value)),
      })),
      { label: 'Busy key', values: keys, code: true },
    ],
    nodes: owners,
    firstSlot: verdict.slot!.slot,
  };
}
