// The cells, names and short phrases that every command's document is written with.
import { isUtf8 } from 'node:buffer';
import type { AnalyzedInput, SlotFiller } from '../analysis/result.ts';
import type { NameFields } from '../model/name.ts';
import { counted, formatBytes, formatCount, formatPercent } from '../model/quantities.ts';
import type { SlotRange } from '../model/slots.ts';
import { formatRanges } from '../model/slots.ts';
import type { Block, Cell, Column, NumberCell, Span, Text, Tone } from './document.ts';
import { hexEscape, printableLine } from './escape.ts';

const NAME_IN_PROSE = 70;
const UNKNOWN: NumberCell = { value: -1, text: '-', tone: 'muted' };
// A backslash that would read as an escape, a space at either end, and blanks that pass for a space.
const MISLEADING = /\\(?=x[\da-f]{2})|^ | $|[\xa0\u1680\u2000-\u200a\u202f\u205f\u2800\u3000]/gi;

function escapeName(text: string): string {
  return printableLine(text.replace(MISLEADING, hexEscape));
}

function escapeNameBytes(bytes: Buffer): string {
  const sequences =
    /[\0-\x7f]+|[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^]/g; // oxlint-disable-line no-control-regex
  return bytes.toString('latin1').replace(sequences, (sequence) => {
    const part = Buffer.from(sequence, 'latin1');
    return isUtf8(part) ? escapeName(part.toString()) : hexEscape(part);
  });
}

/** A name as readers see it: `\xhh` is one byte, all else stands for itself, and `…` ends a cut name. */
export function nameText<Field extends string>(field: Field, fields: NameFields<NoInfer<Field>>): string {
  const named = fields as Record<string, string | undefined>;
  const hex = named[`${field}Hex`];
  const text = hex === undefined ? escapeName(fields[field]) : escapeNameBytes(Buffer.from(hex, 'hex'));
  return named[`${field}Length`] === undefined ? text : `${text}…`;
}

/** `nameSpan('key', row)`. A hash tag gets its braces. */
export function nameSpan<Field extends string>(field: Field, fields: NameFields<NoInfer<Field>>): Span {
  const text = nameText(field, fields);
  if (text === '') return { text: '(empty)', tone: 'muted' };
  return code(field === 'tag' ? `{${text}}` : text);
}

export function code(text: string): Span {
  return { text, code: true };
}

export function strong(text: string, tone?: Tone): Span {
  return { text, strong: true, tone };
}

export function muted(text: string): Span {
  return { text, tone: 'muted' };
}

type CellMaker = (value: number | null | undefined, tone?: Tone) => NumberCell;

function cellOf(format: (value: number) => string): CellMaker {
  return (value, tone) =>
    value === null || value === undefined ? UNKNOWN : { value, text: format(value), tone };
}

export const countCell = cellOf(formatCount);
export const bytesCell = cellOf(formatBytes);
/** From a fraction. */
export const percentCell = cellOf(formatPercent);

/** A page leads from such a cell to the slot on its map. */
export function slotCell(slot: number): NumberCell & { isSlot: true } {
  return { value: slot, text: String(slot), isSlot: true };
}

/** `0-99,200 and 3 more`: a list cut inside a number would read as other slots. */
export function firstRanges(ranges: readonly SlotRange[], count: number): string {
  return (
    formatRanges(ranges.slice(0, count)) + (ranges.length > count ? ` and ${ranges.length - count} more` : '')
  );
}

/** A node's address, or the start of its id where it has no host. */
export function nodeLabel({ id, address }: { id: string; address: string }): string {
  return /^(:\d+)?$/.test(address) ? id.slice(0, 8) + address.replace(/^:0$/, '') : address;
}

/** Cuts out the middle, since names tend to differ at their ends. */
export function abridgeName(text: string, length: number): string {
  if (text.length <= length) return text;
  const tail = Math.floor(length / 3);
  const start = text.slice(0, length - tail).replace(/\\(x[\da-f]?)?$|[\ud800-\udbff]$/, '');
  const end = text.slice(-tail - 3).replace(/^.{0,2}\\x[\da-f]{2}|^.{3}[\udc00-\udfff]?/, '');
  return `${start}…${end}`;
}

/** Right-aligned columns, for numbers. */
export function figures(...titles: string[]): Column[] {
  return titles.map((title) => ({ title, align: 'right' }));
}

/** Columns of names, which a narrow terminal may shorten. */
export function names(...titles: string[]): Column[] {
  return titles.map((title) => ({ title, shrink: true }));
}

export function table(columns: Column[], rows: Cell[][], brief?: number): Block {
  return { kind: 'table', columns, rows, brief };
}

export function paragraph(text: Text): Block {
  return { kind: 'paragraph', text };
}

export function formatRatio(ratio: number): string {
  return `${ratio < 99.95 ? ratio.toFixed(ratio < 1.995 ? 2 : 1) : formatCount(ratio)}x`;
}

export function ratioCell(ratio: number | null, tone?: Tone): NumberCell {
  return ratio === null ? countCell(null) : { value: ratio, text: formatRatio(ratio), tone };
}

export function fillerSpan(filler: SlotFiller): Span {
  return filler.kind === 'tag' ? nameSpan('tag', filler) : nameSpan('key', filler);
}

/** `hash tag {acme}` or `key cart:7`, short enough for a sentence. */
export function fillerName(filler: SlotFiller): Span[] {
  return filler.kind === 'tag'
    ? ['hash tag ', nameInProse('tag', filler)]
    : ['key ', nameInProse('key', filler)];
}

/** As `nameSpan`, but short enough for a sentence. */
export function nameInProse<Field extends string>(field: Field, fields: NameFields<NoInfer<Field>>): Span {
  const name = nameSpan(field, fields);
  return typeof name === 'string' ? name : { ...name, text: abridgeName(name.text, NAME_IN_PROSE) };
}

/** `2027-01-05 18:30`, in UTC. */
export function formatTime(unixMilliseconds: number): string {
  return new Date(unixMilliseconds).toISOString().slice(0, 16).replace('T', ' ');
}

/** `dump.rdb, taken 2027-01-05 18:30 UTC`, or `a.rdb and 2 more inputs`. */
export function describeInputs(inputs: readonly Pick<AnalyzedInput, 'name' | 'takenAt'>[]): Span[] {
  const times = inputs.flatMap(({ takenAt }) => takenAt ?? []);
  return [
    code(inputs[0].name),
    inputs.length > 1 ? ` and ${counted(inputs.length - 1, 'more input')}` : '',
    times.length === inputs.length ? `, taken ${formatTime(Math.min(...times))} UTC` : '',
  ];
}

/** A share as a CSV gives it. */
export function roundShare(share: number | null): number | null {
  return share === null ? null : Number(share.toFixed(4));
}
