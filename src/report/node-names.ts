// Long node names lose what they all share, such as their domain, so that what tells them apart has room.
// Commands write full names; every format but JSON and CSV shortens them here, outside code and commands.
import { code, paragraph } from './cells.ts';
import type { Block, Cell, Document, Text } from './document.ts';
import { isBar } from './document.ts';

/** An IPv4 address with its port is never longer. */
const SHORT_ENOUGH = 24;
/** A word that could be an address, unless it is the value of a flag or part of a path. */
export const ADDRESS = /(?<![\w.:%[\]/-]|--[a-z-]+[ =])[\w[][\w.:%[\]-]*[\w\]]/g;

export interface NodeNames {
  /** Shortens each node's or host's name in a text. */
  shorten: (text: string) => string;
  /** Says how to get the full names back. Absent if none is shortened. */
  note?: Text;
}

export const FULL_NAMES: NodeNames = { shorten: (text) => text };

function splitPort(address: string): [host: string, port: string] {
  const [, host = address, port = ''] = /^(.+)(:\d+)$/.exec(address) ?? [];
  return [host, port];
}

/** The parts with which all the lists start. Each list keeps at least one more. */
function sharedStart(lists: string[][]): string[] {
  const end = lists[0].findIndex((part, at) =>
    lists.some((list) => list[at] !== part || at === list.length - 1),
  );
  return lists[0].slice(0, end);
}

export function nodeNamesOf(addresses: readonly string[]): NodeNames {
  const long = addresses.filter(({ length }) => length > SHORT_ENOUGH);
  if (long.length === 0) return FULL_NAMES;
  const hosts = long.map((address) => splitPort(address)[0]);
  const ports = new Set(long.map((address) => splitPort(address)[1]));
  const domain = sharedStart(hosts.map((host) => host.split(/(?=\.)/).reverse()))
    .reverse()
    .join('');
  const port = domain !== '' && ports.size === 1 ? [...ports][0] : '';
  const isStillLong = long.some(({ length }) => length - domain.length - port.length > SHORT_ENOUGH);
  const rests = hosts.map((host) => host.slice(0, host.length - domain.length).split(/(?<=[.:-])(?![.:-])/));
  const start = isStillLong ? sharedStart(rests).join('') : '';
  if (start + domain === '') return FULL_NAMES;

  const shortenName = (name: string): string => {
    const [host, ownPort] = domain === '' ? [name, ''] : splitPort(name);
    const isAlike = host.startsWith(start) && host.endsWith(domain) && host.length > (start + domain).length;
    if (!isAlike) return name;
    const middle = host.slice(start.length, host.length - domain.length);
    return `${start && '…'}${middle}${domain && '…'}${ownPort === port ? '' : ownPort}`;
  };
  return {
    shorten: (text) => text.replace(ADDRESS, shortenName),
    note: ['Node names are shortened: ', code(shortenName(long[0])), ' is ', code(long[0]), '.'],
  };
}

/** Ends the opening of a report with the note on its names. */
export function withNote(document: Document, { note }: NodeNames): Document {
  if (!note) return document;
  const opening = document.sections.findLastIndex(({ title }) => title === '') + 1;
  const section = { id: 'node-names', title: '', blocks: [paragraph(note)] };
  return { ...document, sections: document.sections.toSpliced(opening, 0, section) };
}

/** For the formats that are only text. The HTML page shortens as it draws, to keep each full name in a tooltip. */
export function shortenNames(document: Document, names: NodeNames): Document {
  if (!names.note) return document;
  const inText = (text: Text): Text =>
    [text].flat().map((span) => {
      if (typeof span === 'string') return names.shorten(span);
      return span.code ? span : { ...span, text: names.shorten(span.text) };
    });
  const inCell = (cell: Cell): Cell => (isBar(cell) ? cell : inText(cell));
  const inBlock = (block: Block): Block => {
    if (block.kind === 'paragraph') return { ...block, text: inText(block.text) };
    if (block.kind === 'list') return { ...block, items: block.items.map(inText) };
    if (block.kind !== 'table') return block;
    const columns = block.columns.map((column) => ({ ...column, title: names.shorten(column.title) }));
    return { ...block, columns, rows: block.rows.map((row) => row.map(inCell)) };
  };
  const shortened = {
    ...document,
    verdict: { ...document.verdict, text: inText(document.verdict.text) },
    advice: document.advice.map(inText),
    sections: document.sections.map((section) => ({ ...section, blocks: section.blocks.map(inBlock) })),
  };
  return withNote(shortened, names);
}
