// The nodes.json that `redis-cli --cluster backup` writes beside its RDB files.
import type { ListedNode, Listing, OpenSlot } from '../assemble.ts';
import { readSlot } from '../assemble.ts';
import type { LocatedText, Location } from '../text.ts';
import { damaged, parseJson } from '../text.ts';
import { UNKNOWN_NODE } from '../topology.ts';

export function isBackup(lines: LocatedText[]): boolean {
  return lines[0].text.startsWith('[') && lines.some(({ text }) => text.includes('"replicate"'));
}

export function readBackup(lines: LocatedText[]): Listing {
  const location = { file: lines[0].file };
  const entries = parseJson(lines).flat() as Record<string, unknown>[];
  const nodes = entries.map((entry, index) => readNode(entry ?? {}, index, location));
  return { nodes, open: entries.flatMap((entry, index) => openSlots(entry, nodes[index])) };
}

function readNode(entry: Record<string, unknown>, index: number, location: Location): ListedNode {
  const { name, host, port, replicate, slots, flags } = entry;
  const isNamed = typeof name === 'string' && typeof host === 'string' && typeof port === 'number';
  if (!isNamed || typeof flags !== 'string' || !Array.isArray(slots) || !slots.every(isRange)) {
    throw damaged(location, `node ${index + 1} lacks its name, host, port, flags or slots`);
  }
  const primary = typeof replicate === 'string' ? replicate : UNKNOWN_NODE;
  return {
    id: name,
    address: `${host}:${port}`,
    failed: flags.split(',').includes('fail'),
    primaryId: replicate || /slave|replica/.test(flags) ? primary : undefined,
    ranges: slots.map((range) => range.join('-')),
    location,
  };
}

function isRange(value: unknown): value is number[] {
  return Array.isArray(value) && value.every(Number.isInteger);
}

/** `migrating` and `importing` each map a slot to the node at the other end. */
function openSlots(
  { migrating, importing }: Record<string, unknown>,
  { id, location }: ListedNode,
): OpenSlot[] {
  const peers = (map: unknown): [number, string | undefined][] =>
    Object.entries(map ?? {}).map(([slot, peer]) => [
      readSlot(slot, location),
      typeof peer === 'string' ? peer : undefined,
    ]);
  return [
    ...peers(migrating).map(([slot, to]) => ({ slot, from: id, to })),
    ...peers(importing).map(([slot, from]) => ({ slot, from, to: id })),
  ];
}
