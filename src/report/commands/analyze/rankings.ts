// The sections that rank slots, keys and hash tags.
import type { Amount, TopKey } from '../../../analysis/result.ts';
import {
  bytesCell,
  countCell,
  figures,
  fillerSpan,
  muted,
  names,
  nameSpan,
  paragraph,
  slotCell,
  table,
} from '../../cells.ts';
import type { Block, Cell, Column, Section } from '../../document.ts';
import type { View } from './view.ts';
import { formatAmount } from './view.ts';

const BRIEF_ROWS = 3;

export function rankingSections(view: View): (Section | undefined)[] {
  const longest = keySection(view, 'longest-keys', 'Keys with the most elements', view.longestKeys);
  return [
    topSlotSection(view),
    keySection(view, 'top-keys', 'Largest keys', view.topKeys),
    tagSection(view),
    longest && { ...longest, detail: true },
  ];
}

function ranking(
  view: View,
  heading: Omit<Section, 'blocks'>,
  columns: Column[],
  rows: Cell[][],
  note = '',
): Section | undefined {
  if (rows.length === 0) return undefined;
  const blocks: Block[] = [table(columns, rows, view.brief(BRIEF_ROWS))];
  return { ...heading, blocks: note === '' ? blocks : [...blocks, paragraph(muted(note))] };
}

function topSlotSection(view: View): Section | undefined {
  const filled = view.topSlots.some(({ filler }) => filler);
  const columns = [
    ...figures('Slot'),
    ...view.amountColumns,
    ...figures('Of all'),
    ...view.ownerColumns,
    ...(filled ? names('Mostly') : []),
  ];
  const rows = view.topSlots.map((slot) => [
    slotCell(slot.slot),
    ...view.amountCells(slot),
    view.shareCell(slot),
    ...view.ownerCells(slot.owner),
    ...(filled ? [slot.filler ? fillerSpan(slot.filler) : muted('-')] : []),
  ]);
  return ranking(view, { id: 'top-slots', title: 'Heaviest slots' }, columns, rows);
}

function keySection(view: View, id: string, title: string, keys: TopKey[]): Section | undefined {
  const facts: [Column, (key: TopKey) => Cell, shown: boolean][] = [
    [
      { title: 'Bytes', align: 'right' },
      (key) => bytesCell(key.bytes),
      keys.some(({ bytes }) => bytes !== null),
    ],
    [{ title: 'Type' }, (key) => key.type ?? '', keys.some(({ type }) => type !== null)],
    [
      { title: 'Elements', align: 'right' },
      (key) => countCell(key.type === 'string' ? null : key.elements || null),
      keys.some(({ elements, type }) => elements && type !== 'string'),
    ],
    [
      { title: 'DB', align: 'right' },
      (key) => countCell(key.database),
      keys.some(({ database }) => database),
    ],
  ];
  const shown = facts.filter(([, , wanted]) => wanted);
  const columns = [
    ...names('Key'),
    ...shown.map(([column]) => column),
    ...figures('Slot'),
    ...view.ownerColumns,
  ];
  const rows = keys.map((key) => [
    nameSpan('key', key),
    ...shown.map(([, cellOf]) => cellOf(key)),
    slotCell(key.slot),
    ...view.ownerCells(key.owner),
  ]);
  return ranking(view, { id, title }, columns, rows);
}

function tagSection(view: View): Section | undefined {
  const columns = [
    ...names('Hash tag'),
    ...view.amountColumns,
    ...figures('Of all', 'Slot'),
    ...view.ownerColumns,
  ];
  const rows = view.topTags.map((tag) => [
    nameSpan('tag', tag),
    ...view.amountCells(tag),
    view.shareCell(tag),
    slotCell(tag.slot),
    ...view.ownerCells(tag.owner),
  ]);
  const note = undercount('tag', view.topTags, view.untracked.tag);
  return ranking(view, { id: 'top-tags', title: 'Heaviest hash tags' }, columns, rows, note);
}

/** The error bound of a list, where the scan met more names than it could keep. */
export function undercount(noun: string, listed: { missed: Amount }[], untracked: Amount): string {
  const worst = listed.reduce(
    (most, { missed }) => ({
      keys: Math.max(most.keys, missed.keys),
      bytes: missed.bytes === null ? null : Math.max(most.bytes ?? 0, missed.bytes),
    }),
    { keys: 0, bytes: null } as Amount,
  );
  const sentences = [
    worst.keys > 0 ? `A row may be short by up to ${formatAmount(worst)}.` : '',
    untracked.keys > 0 ? `No untracked ${noun} exceeds ${formatAmount(untracked)}.` : '',
  ];
  return sentences.join(' ').trim();
}
