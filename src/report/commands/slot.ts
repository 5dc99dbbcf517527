import type {
  KeyLookup,
  KeyPlacement,
  Placement,
  SlotLookup,
  TagLookup,
} from '../../analysis/slot-lookup.ts';
import { counted, formatCount } from '../../model/quantities.ts';
import type { Cell, Column, Document, Section, Sheet, Span, Text } from '../document.ts';
import { code, muted, nameSpan, nameText, nodeLabel, slotCell } from '../cells.ts';

export function slotDocument(result: SlotLookup): Document {
  return {
    title: 'Hash slots',
    warnings: [],
    ...('keys' in result ? describeKeys(result) : describeTags(result)),
  };
}

export function slotSheet(result: SlotLookup): Sheet {
  const placements: Placement[] = 'keys' in result ? result.keys : result.tags;
  const header = 'keys' in result ? ['key', 'hashed', 'crc16', 'crc16_hex'] : ['tag'];
  const rows =
    'keys' in result
      ? result.keys.map((key) => [nameText('key', key), nameText('hashed', key), key.crc16, key.crc16Hex])
      : result.tags.map(({ tag }) => [`{${tag}}`]);
  return {
    header: [...header, 'slot', ...(hasOwners(placements) ? ['owner', 'owner_id'] : [])],
    rows: placements.map(({ slot, owner }, index) => [
      ...rows[index],
      slot,
      ...(owner === undefined ? [] : [owner?.address ?? null, owner?.id ?? null]),
    ]),
  };
}

type Description = Pick<Document, 'verdict' | 'advice' | 'sections'>;

function describeKeys({ keys, totals, crossSlot }: KeyLookup): Description {
  const sections = tableOf('Keys', keys, KEY_COLUMNS, keyCells);
  if (keys.length === 0)
    return { verdict: { tone: 'muted', text: 'No keys were given.' }, advice: [], sections: [] };
  const [first] = keys;
  const count = formatCount(totals.keys);
  if (crossSlot) {
    const text = `CROSSSLOT: these ${count} keys are in ${counted(totals.slots, 'slot')} and cannot share a multi-key command.`;
    return { verdict: { tone: 'warning', text }, advice: [SHARE_A_TAG], sections };
  }
  const text: Text =
    totals.keys === 1
      ? [nameSpan('key', first), ` is in ${where(first)}.`]
      : `All ${count} keys are in ${where(first)}. They can share a multi-key command.`;
  return { verdict: { tone: first.owner === null ? 'bad' : 'good', text }, advice: [], sections };
}

function describeTags({ tags }: TagLookup): Description {
  const tagSpan = (tag: string): Span => code(`{${tag}}`);
  if (tags.length === 1) {
    const text = ['Keys with the hash tag ', tagSpan(tags[0].tag), ` are in ${where(tags[0])}.`];
    return { verdict: { tone: 'good', text }, advice: [], sections: [] };
  }
  return {
    verdict: { tone: 'good', text: 'A key with one of these hash tags is in the slot beside it.' },
    advice: [],
    sections: tableOf('Tags', tags, [{ title: 'Hash tag' }], ({ tag }) => [tagSpan(tag)]),
  };
}

const SHARE_A_TAG = 'Keys share a slot when they share a hash tag, like {user:1}:cart and {user:1}:orders.';

const KEY_COLUMNS: Column[] = [
  { title: 'CRC16', align: 'right' },
  { title: 'Hex' },
  { title: 'Hashed part', shrink: true },
  { title: 'Key' },
];

function keyCells(key: KeyPlacement): Cell[] {
  const hashed = key.hasTag ? nameSpan('hashed', key) : muted('whole key');
  return [{ value: key.crc16, text: String(key.crc16) }, key.crc16Hex, hashed, nameSpan('key', key)];
}

/** Each row starts with its slot and, given a topology, the owner. */
function tableOf<Row extends Placement>(
  title: string,
  rows: Row[],
  columns: Column[],
  cells: (row: Row) => Cell[],
): Section[] {
  const ownerCells = ({ owner }: Placement): Cell[] =>
    owner === undefined ? [] : [owner ? nodeLabel(owner) : { text: 'uncovered', tone: 'bad' }];
  const table = {
    kind: 'table' as const,
    columns: [
      { title: 'Slot', align: 'right' as const },
      ...(hasOwners(rows) ? [{ title: 'Owner' }] : []),
      ...columns,
    ],
    rows: rows.map((row) => [slotCell(row.slot), ...ownerCells(row), ...cells(row)]),
  };
  return [{ id: title.toLowerCase(), title, blocks: [table] }];
}

function hasOwners(placements: Placement[]): boolean {
  return placements[0]?.owner !== undefined;
}

function where({ slot, owner }: Placement): string {
  if (owner === undefined) return `slot ${slot}`;
  return owner ? `slot ${slot}, on ${nodeLabel(owner)}` : `slot ${slot}, which no primary owns`;
}
