// The tables of a comparison, one for each way to divide the data, and the map of what each slot gained and lost.
import type { Amount } from '../../../analysis/result.ts';
import type { Difference, KeyDifference, TagDifference } from '../../../diff/result.ts';
import { formatBytes, formatCount } from '../../../model/quantities.ts';
import { figures, muted, names, nameSpan, nodeLabel, paragraph, slotCell, table } from '../../cells.ts';
import type { SlotMapChart } from '../../charts.ts';
import { labelsBySlot, largest } from '../../charts.ts';
import type { Cell, Column, NumberCell, Section } from '../../document.ts';
import { EXPIRY_NAMES } from '../analyze/inputs.ts';
import { UNITS } from '../analyze/view.ts';
import type { View } from './view.ts';
import { formatGrowth, keyGain, signed } from './view.ts';

const BRIEF_ROWS = 5;
/** Hash tags and keys that changed less than the first so many are left to JSON and CSV. */
const LISTED = 20;
const LISTED_PREFIXES = 100;
const NONE: NumberCell = { value: 0, text: 'none', tone: 'muted' };

const TTL_NAMES = { ...EXPIRY_NAMES, sometime: 'at some time', never: 'never' };

export function diffSections(view: View): Section[] {
  const { prefixes, groups, nodes, expiry, types, top } = view;
  const sections = [
    changes(view, 'groups', 'Group', groups, (row) => nameSpan('name', row)),
    prefixSection(view, prefixes.slice(0, top ?? LISTED_PREFIXES)),
    keySection(view),
    tagSection(view),
    changes(view, 'nodes', 'Primary', nodes, nodeLabel, { keepAllRows: true }),
    changes(view, 'expiry', 'Expires', expiry, expiryCell, { title: 'By TTL' }),
    changes(view, 'types', 'Type', types, ({ type }) => type, { detail: true }),
    { id: 'all-slots', title: 'Slot map', blocks: [], charts: () => [changeMap(view)] },
  ];
  return sections.filter((section) => section !== undefined);
}

function expiryCell({ within }: View['expiry'][number]): Cell {
  return { value: Object.keys(TTL_NAMES).indexOf(within), text: TTL_NAMES[within] };
}

function changeCell(change: number, format: (size: number) => string, suffix = ''): NumberCell {
  return { value: change, text: signed(change, format) + suffix, tone: change === 0 ? 'muted' : undefined };
}

/** A title's remark, where a table is not whole. */
function selection(listed: number, all: number): string {
  return listed < all ? ` (the largest ${formatCount(listed)} of ${formatCount(all)} changes)` : '';
}

type Row = Difference & { withoutTtl?: Difference | null };

function changes<Each extends Row>(
  view: View,
  id: string,
  heading: string,
  items: Each[],
  nameOf: (item: Each) => Cell,
  rest: Partial<Section> = {},
  extra: [Column, (item: Each) => Cell][] = [],
): Section | undefined {
  if (items.length === 0) return undefined;
  const { load, gain, figure, measure } = view;
  const scale = Math.abs(gain(items[0])) || 1;
  const loadCell = (amount: Amount): Cell => ({ value: load(amount), text: figure(load(amount)) });
  const parts: [Column, (item: Each) => Cell][] = [
    [{ title: heading, shrink: true }, nameOf],
    [
      { title: '' },
      (item) => ({ bar: Math.abs(gain(item)) / scale, tone: gain(item) < 0 ? 'muted' : undefined }),
    ],
    [{ title: 'Change', align: 'right' }, (item) => changeCell(gain(item), figure)],
    [{ title: 'Before', align: 'right' }, ({ before }) => loadCell(before)],
    [{ title: 'After', align: 'right' }, ({ after }) => loadCell(after)],
    [{ title: 'Growth', align: 'right' }, (item) => growthCell(view, item)],
  ];
  if (measure === 'bytes')
    parts.push([{ title: 'Keys', align: 'right' }, (item) => changeCell(gain(item, 'keys'), formatCount)]);
  if (items[0].withoutTtl)
    parts.push([{ title: 'No TTL', align: 'right' }, (item) => changeCell(gain(item.withoutTtl!), figure)]);
  parts.push(...extra);
  const rows = items.map((item) => parts.map(([, cellOf]) => cellOf(item)));
  const columns = parts.map(([column]) => column);
  return {
    id,
    title: `By ${heading.toLowerCase()}`,
    blocks: [table(columns, rows, view.top ?? BRIEF_ROWS)],
    ...rest,
  };
}

function growthCell({ load }: View, { before, after, margin }: Row & { margin?: Amount }): Cell {
  // A profile of version 1 may have held a prefix without listing it.
  if (before.keys === 0 && margin?.keys) return { value: 0, text: '-', tone: 'muted' };
  const growth = Math.min(load(after) / load(before) - 1, Number.MAX_SAFE_INTEGER) || 0;
  return { value: growth, text: formatGrowth(load(before), load(after)) };
}

function prefixSection(view: View, listed: View['prefixes']): Section | undefined {
  const { load, figure } = view;
  const sampled = listed.some(({ margin }) => margin.keys > 0);
  const marginCell = ({ margin }: { margin: Amount }): Cell => ({
    value: load(margin),
    text: `±${figure(load(margin))}`,
  });
  const extra: [Column, typeof marginCell][] = sampled ? [[figures('Margin')[0], marginCell]] : [];
  const title = `By prefix${selection(listed.length, view.prefixes.length)}`;
  const section = changes(
    view,
    'prefixes',
    'Prefix',
    listed,
    (row) => nameSpan('prefix', row),
    { title },
    extra,
  );
  const note =
    'A profile of version 1 counted prefixes from a sample. Changes within the margin are left out.';
  if (sampled) section?.blocks.push(paragraph(muted(note)));
  return section;
}

function tagSection(view: View): Section | undefined {
  const { tags, load, gain, figure } = view;
  if (tags.length === 0) return undefined;
  const rangeCell = (least: Amount, missed: Amount): Cell => {
    const ends = new Set([load(least), load(least) + load(missed)].map(figure));
    return { value: load(least), text: [...ends].join(' to ') };
  };
  const leastChange = (tag: TagDifference): Cell => {
    const doubt = gain(tag) > 0 ? -load(tag.missed.before) : load(tag.missed.after);
    const inexact = load(tag.missed.before) + load(tag.missed.after) > 0;
    return changeCell(gain(tag) + doubt, figure, inexact ? ' or more' : '');
  };
  const rows = tags
    .slice(0, view.top ?? LISTED)
    .map((tag) => [
      nameSpan('tag', tag),
      leastChange(tag),
      rangeCell(tag.before, tag.missed.before),
      rangeCell(tag.after, tag.missed.after),
      slotCell(tag.slot),
    ]);
  const columns = [...names('Hash tag'), ...figures('Change', 'Before', 'After', 'Slot')];
  return {
    id: 'tags',
    title: `By hash tag${selection(rows.length, tags.length)}`,
    blocks: [table(columns, rows, view.top ?? BRIEF_ROWS)],
  };
}

function keySection({ keys, top, filter }: View): Section | undefined {
  if (keys.length === 0) return undefined;
  const sizeCell = (amount: Amount | null, { atMost }: KeyDifference): Cell => {
    if (!amount) return { value: atMost!, text: `≤ ${formatBytes(atMost!)}`, tone: 'muted' };
    return amount.keys === 0 ? NONE : { value: amount.bytes!, text: formatBytes(amount.bytes!) };
  };
  const listed = keys.slice(0, top ?? LISTED);
  const rows = listed.map((key) => [
    nameSpan('key', key),
    changeCell(keyGain(key), formatBytes, key.atMost === null ? '' : ' or more'),
    sizeCell(key.before, key),
    sizeCell(key.after, key),
    slotCell(key.slot),
  ]);
  const notes = [
    listed.some(({ atMost }) => atMost !== null) &&
      '≤ means that the key was absent, or too small to be ranked.',
    filter && 'A key that the filter left out counts as absent.',
  ].filter((note) => typeof note === 'string');
  const columns = [...names('Key'), ...figures('Change', 'Before', 'After', 'Slot')];
  return {
    id: 'keys',
    title: `Large keys${selection(rows.length, keys.length)}`,
    blocks: [
      table(columns, rows, top ?? BRIEF_ROWS),
      ...(notes.length > 0 ? [paragraph(muted(notes.join(' ')))] : []),
    ],
  };
}

function changeMap({ slotChanges, measure, nodes: primaries }: View): SlotMapChart {
  const { keys, bytes } = slotChanges;
  const changed = slotChanges[measure]!;
  const nodes = primaries
    .toSorted((a, b) => (a.slots[0]?.[0] ?? 0) - (b.slots[0]?.[0] ?? 0))
    .map((node) => ({ label: nodeLabel(node), slots: node.slots }));
  const layer = (title: string, sign: number): SlotMapChart['layers'][number] => ({
    title,
    perSlot: changed.map((change) => Math.max(0, sign * change)),
    unit: UNITS[measure],
    zero: `No ${title.toLowerCase()}`,
  });
  const sizes = changed.map(Math.abs);
  return {
    kind: 'slot-map',
    layers: [
      layer('Gain', 1),
      layer('Loss', -1),
      ...(nodes.length > 0 ? [{ title: 'Owner', owners: nodes, unowned: 'Uncovered' }] : []),
    ],
    facts: [
      nodes.length > 0 && { label: 'Owner', values: labelsBySlot(nodes) },
      { label: 'Keys', values: keys.map((change) => signed(change, formatCount)) },
      bytes && { label: 'Bytes', values: bytes.map((change) => signed(change, formatBytes)) },
    ].filter((fact) => !!fact),
    nodes,
    firstSlot: sizes.indexOf(largest(sizes)),
  };
}
