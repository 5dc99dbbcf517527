// The nodes.json that `redis-cli --cluster backup` writes beside its RDB files.
import { readSlot, type ListedNode, type Listing, type OpenSlot } from '../assemble.ts';
import { damaged, type Piece, type Place } from '../lines.ts';
import { UNKNOWN_NODE } from '../topology.ts';
import { parseJson } from './values.ts';

export function isBackup(lines: Piece[]): boolean {
  return lines[0].text.startsWith('[') && lines.some(({ text }) => text.includes('"replicate"'));
}

export function readBackup(lines: Piece[]): Listing {
  const place = { file: lines[0].file };
  const entries = parseJson(lines).flat() as Record<string, unknown>[];
  const nodes = entries.map((entry, index) => readNode(entry ?? {}, index, place));
  return { nodes, open: entries.flatMap((entry, index) => openSlots(entry, nodes[index])) };
}

function readNode(entry: Record<string, unknown>, index: number, place: Place): ListedNode {
  const { name, host, port, replicate, slots, flags } = entry;
  const isNamed = typeof name === 'string' && typeof host === 'string' && typeof port === 'number';
  if (!isNamed || typeof flags !== 'string' || !Array.isArray(slots) || !slots.every(isRange)) {
    throw damaged(place, `node ${index + 1} lacks its name, host, port, flags or slots`);
  }
  const primary = typeof replicate === 'string' ? replicate : UNKNOWN_NODE;
  return {
    id: name,
    address: `${host}:${port}`,
    failed: flags.split(',').includes('fail'),
    follows: replicate || /slave|replica/.test(flags) ? primary : undefined,
    ranges: slots.map((range) => range.join('-')),
    place,
  };
}

function isRange(value: unknown): value is number[] {
  return Array.isArray(value) && value.every(Number.isInteger);
}

/** `migrating` and `importing` each map a slot to the node at the other end. */
function openSlots({ migrating, importing }: Record<string, unknown>, { id, place }: ListedNode): OpenSlot[] {
  const peers = (map: unknown): [number, string | undefined][] =>
    Object.entries(map ?? {}).map(([slot, peer]) => [
      readSlot(slot, place),
      typeof peer === 'string' ? peer : undefined,
    ]);
  return [
    ...peers(migrating).map(([slot, to]) => ({ slot, from: id, to })),
    ...peers(importing).map(([slot, from]) => ({ slot, from, to: id })),
  ];
}
