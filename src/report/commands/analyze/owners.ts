// The sections that say who owns the memory: groups, the heaviest prefixes, and the tree of prefixes.
import type { Amount, Analysis, PrefixBranch, UsageDetails } from '../../../analysis/result.ts';
import { counted, formatCount, formatPercent } from '../../../model/quantities.ts';
import { SLOT_COUNT } from '../../../model/slots.ts';
import { OTHER_GROUP } from '../../../profile/groups.ts';
import {
  abridgeName,
  countCell,
  figures,
  muted,
  names,
  nameSpan,
  nameText,
  nodeLabel,
  paragraph,
  table,
} from '../../cells.ts';
import type { NameLengths, TreeBranch, TreeChart, TreemapChart } from '../../charts.ts';
import type { Cell, Column, Section, Sheet, Table } from '../../document.ts';
import { sheetOf } from '../../document.ts';
import { undercount } from './rankings.ts';
import type { View } from './view.ts';
import { UNITS } from './view.ts';

type Owner = Amount & UsageDetails;

const BRIEF_PREFIXES = 5;
const BRIEF_GROUPS = 10;
const MOST_GROUPS = 4000;
/** Up to this many primaries get a column each. Of more, a row names its heaviest few. */
const NODE_COLUMNS = 4;
const NAMED_NODES = 3;
/** The rows of a table by primary, and the branches of the tree as a table. */
const MOST_ROWS = 40;
/** A load is even if no primary has this many times what its slots would give it. */
const EVEN_BELOW = 1.25;

export function groupSections(view: View): Section[] {
  if (view.groups.length === 0) return [];
  const rest = view.groups.length - MOST_GROUPS;
  const rows = view.groups
    .slice(0, MOST_GROUPS)
    .map((group) => ({ ...group, cell: nameSpan('name', group) }));
  const parts = view.groups
    .filter(({ name }) => name !== OTHER_GROUP)
    .map((group) => ({ label: nameText('name', group), value: view.load(group) }));
  const grouped = parts.reduce((sum, { value }) => sum + value, 0);
  return [
    {
      id: 'groups',
      title: 'Groups',
      blocks: [
        ownerTable(view, 'Group', rows, view.brief(BRIEF_GROUPS)),
        ...(rest > 0
          ? [
              paragraph(
                muted(
                  `${counted(rest, 'lighter group is', 'lighter groups are')} listed only in CSV and JSON.`,
                ),
              ),
            ]
          : []),
      ],
      charts: (lengths) => treemap(view, `the ${view.measure} that are in a group`, parts, grouped, lengths),
    },
    ...byNodeSection(view, 'groups', 'Group', rows),
  ];
}

export function prefixSections(view: View): Section[] {
  const { topPrefixes, load, formatLoad } = view;
  if (topPrefixes.length === 0) return [];
  const sampled = topPrefixes.some(({ margin }) => margin.keys > 0);
  const rows = topPrefixes.map((prefix) => ({ ...prefix, cell: nameSpan('prefix', prefix) }));
  const ranking = ownerTable(view, 'Prefix', rows, view.brief(BRIEF_PREFIXES));
  if (sampled) {
    ranking.columns.push(...figures('Margin'));
    topPrefixes.forEach(({ margin }, row) =>
      ranking.rows[row].push({ value: load(margin), text: `±${formatLoad(load(margin))}` }),
    );
  }
  const note = [
    topPrefixes[0].cold ? 'Cold keys have been idle for 7 days or more, or have an LFU counter of 0.' : '',
    sampled ? 'Counted from a sample; the margin is three sigma.' : '',
    undercount('prefix', topPrefixes, view.untracked.prefix),
  ]
    .join(' ')
    .trim();
  const parts = topPrefixes.map((prefix) => ({ label: nameText('prefix', prefix), value: load(prefix) }));
  return [
    {
      id: 'top-prefixes',
      title: 'Heaviest prefixes',
      blocks: note === '' ? [ranking] : [ranking, paragraph(muted(note))],
      charts: (lengths) => treemap(view, `all ${view.measure}`, parts, load(view.totals), lengths),
    },
    ...treeSection(view),
    ...byNodeSection(view, 'prefixes', 'Prefix', rows),
  ];
}

/** A detail gets its column only if the input tells it. */
function ownerTable(view: View, heading: string, owners: (Owner & { cell: Cell })[], brief?: number): Table {
  const details: [Column, shown: boolean, (owner: Owner) => Cell][] = [
    [
      figures('No TTL')[0],
      owners.some((owner) => owner.withoutTtl),
      (owner) => loadCell(view, owner.withoutTtl),
    ],
    [figures('Cold')[0], owners.some((owner) => owner.cold), (owner) => loadCell(view, owner.cold)],
    [{ title: 'Type' }, owners.some((owner) => owner.byType), typeCell],
    [
      names('Most on')[0],
      view.nodes.length > 1 && owners.some((owner) => owner.nodes),
      (owner) => placeCell(view, owner),
    ],
  ];
  const shown = details.filter(([, wanted]) => wanted);
  return {
    kind: 'table',
    columns: [
      ...names(heading),
      ...view.amountColumns,
      ...figures('Of all'),
      ...shown.map(([column]) => column),
    ],
    rows: owners.map((owner) => [
      owner.cell,
      ...view.amountCells(owner),
      view.shareCell(owner),
      ...shown.map(([, , cellOf]) => cellOf(owner)),
    ]),
    brief,
  };
}

function loadCell({ measure, load }: View, amount: Amount | null): Cell {
  if (!amount) return countCell(null);
  const value = load(amount);
  return value === 0 ? { value, text: '0', tone: 'muted' } : { value, text: UNITS[measure].format(value) };
}

/** The heaviest type, and how many others there are. */
function typeCell({ byType }: Owner): Cell {
  if (!byType?.length) return muted('-');
  return byType.length === 1 ? byType[0].type : [byType[0].type, muted(` +${byType.length - 1}`)];
}

function heaviestNodes({ load }: View, { nodes }: Owner): NonNullable<Owner['nodes']> {
  return (nodes ?? []).toSorted((a, b) => load(b) - load(a));
}

function placeCell(view: View, owner: Owner): Cell {
  const { load } = view;
  const [heaviest] = heaviestNodes(view, owner);
  if (!heaviest || load(owner) === 0) return muted('-');
  const isEven = owner.nodes!.every(
    (node) => load(node) / load(owner) < (EVEN_BELOW * view.node(node.id).slotCount) / SLOT_COUNT,
  );
  if (isEven) return muted('even');
  const part = (100 * load(heaviest)) / load(owner);
  return [view.label(heaviest.id), muted(` ${part.toFixed(part < 10 ? 1 : 0)}%`)];
}

function byNodeSection(view: View, id: string, heading: string, all: (Owner & { cell: Cell })[]): Section[] {
  const owners = all.filter(({ nodes }) => nodes).slice(0, Math.max(MOST_ROWS, view.top ?? 0));
  if (view.nodes.length < 2 || owners.length === 0) return [];
  const isFew = view.nodes.length <= NODE_COLUMNS;
  const columns = isFew ? figures(...view.nodes.map(nodeLabel)) : names('Heaviest', 'Second', 'Third');
  const cellsOf = (owner: Owner): Cell[] =>
    isFew
      ? view.nodes.map(({ id }) => loadCell(view, owner.nodes!.find((node) => node.id === id) ?? NOTHING))
      : Array.from({ length: NAMED_NODES }, (_, rank) => {
          const node = heaviestNodes(view, owner).at(rank);
          if (!node) return countCell(null);
          return {
            value: view.load(node),
            text: `${view.formatLoad(view.load(node))} on ${view.label(node.id)}`,
          };
        });
  const rows = owners.map((owner) => [owner.cell, ...cellsOf(owner)]);
  const remark = owners.length < all.length ? ` (the heaviest ${formatCount(owners.length)})` : '';
  return [
    {
      id: `${id}-by-node`,
      title: `${id[0].toUpperCase()}${id.slice(1)} by primary${remark}`,
      detail: true,
      blocks: [table([...names(heading), ...columns], rows)],
    },
  ];
}

const NOTHING: Amount = { keys: 0, bytes: 0 };

function treemap(
  view: View,
  whole: string,
  parts: TreemapChart['parts'],
  total: number,
  { name }: NameLengths,
): TreemapChart[] {
  if (total === 0) return [];
  return [
    {
      kind: 'treemap',
      caption: `Share of ${whole}`,
      parts: parts.map(({ label, value }) => ({ label: abridgeName(label, name) || '(empty)', value })),
      total,
      unit: UNITS[view.measure],
    },
  ];
}

function treeSection(view: View): Section[] {
  const { prefixTree, load } = view;
  if (prefixTree.length === 0) return [];
  const below = (branches: PrefixBranch[], depth: number): (PrefixBranch & { depth: number })[] =>
    branches.flatMap((branch) => [{ ...branch, depth }, ...below(branch.children, depth + 1)]);
  const all = below(prefixTree, 0);
  // A parent is no lighter than its children and comes first, so each row that is kept has its parent.
  const kept = new Set(all.toSorted((a, b) => load(b) - load(a)).slice(0, view.top ?? MOST_ROWS));
  const rows = all
    .filter((branch) => kept.has(branch))
    .map((branch) => ({ ...branch, cell: [muted('· '.repeat(branch.depth)), nameSpan('prefix', branch)] }));
  const isFlat = rows.every(({ depth }) => depth === 0);
  return [
    {
      id: 'prefix-tree',
      title: 'Prefix tree',
      detail: true,
      blocks: isFlat ? [] : [{ ...ownerTable(view, 'Prefix', rows), fixedOrder: true }],
      charts: (lengths) => [treeChart(view, lengths)],
    },
  ];
}

function treeChart(view: View, lengths: NameLengths): TreeChart {
  const { nodes, totals, measure, load, formatLoad } = view;
  const indexes = new Map(nodes.map(({ id }, index) => [id, index]));
  const describe = (part: Amount, whole: Amount): string =>
    [
      ...new Set([counted(part.keys, 'key'), formatLoad(load(part))]),
      formatPercent(load(part) / load(whole) || 0),
    ].join(', ');
  const branchOf = (label: string, owner: Owner, children: PrefixBranch[]): TreeBranch => ({
    label,
    keys: owner.keys,
    load: load(owner),
    facts: [
      ...(owner.withoutTtl ? [['No TTL', describe(owner.withoutTtl, owner)]] : []),
      ...(owner.cold ? [['Cold', describe(owner.cold, owner)]] : []),
      ...(owner.byType ?? []).map((part) => [part.type, describe(part, owner)]),
    ],
    nodes: owner.nodes?.map((node) => [indexes.get(node.id)!, node.keys, load(node)]) ?? null,
    children: children.map((child) =>
      branchOf(abridgeName(nameText('prefix', child), lengths.name) || '(empty)', child, child.children),
    ),
  });
  const whole = {
    ...totals,
    withoutTtl: view.byExpiry?.never ?? null,
    cold: null,
    byType: view.byType,
    nodes,
  };
  return {
    kind: 'tree',
    root: branchOf('All keys', whole, view.prefixTree),
    nodes: nodes.map(nodeLabel),
    measure,
  };
}

/** A row for each prefix or group, with two columns for each primary. */
export function ownerSheet({ topPrefixes, groups, nodes }: Analysis, per: 'prefix' | 'group'): Sheet {
  const owners: Owner[] = per === 'prefix' ? topPrefixes : groups;
  const sampled = per === 'prefix' && topPrefixes.some(({ margin, missed }) => margin.keys + missed.keys > 0);
  const { header, rows } = sheetOf(owners, {
    [per]: (_, row) =>
      per === 'prefix' ? nameText('prefix', topPrefixes[row]) : nameText('name', groups[row]),
    keys: (owner) => owner.keys,
    bytes: (owner) => owner.bytes,
    keys_without_ttl: (owner) => owner.withoutTtl?.keys ?? null,
    bytes_without_ttl: (owner) => owner.withoutTtl?.bytes ?? null,
    cold_keys: (owner) => owner.cold?.keys ?? null,
    cold_bytes: (owner) => owner.cold?.bytes ?? null,
    types: (owner) => owner.byType?.map(({ type }) => type).join(' ') ?? null,
    ...(sampled && {
      keys_margin: (_, row) => topPrefixes[row].margin.keys + topPrefixes[row].missed.keys,
      bytes_margin: (_, row) => topPrefixes[row].margin.bytes! + topPrefixes[row].missed.bytes!,
    }),
  });
  const byNode = (owner: Owner): (number | null)[] => {
    const held = new Map(owner.nodes?.map((node) => [node.id, node]));
    return nodes.flatMap(({ id }) => {
      const { keys, bytes } = held.get(id) ?? NOTHING;
      return owner.nodes ? [keys, owner.bytes === null ? null : bytes] : [null, null];
    });
  };
  return {
    header: [...header, ...nodes.map(nodeLabel).flatMap((node) => [`keys on ${node}`, `bytes on ${node}`])],
    rows: rows.map((row, index) => row.concat(byNode(owners[index]))),
  };
}
